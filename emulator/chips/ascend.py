"""The schema of an Ascend chip file."""

from typing import ClassVar

from attrs import frozen

from .base import Chip


@frozen(kw_only=True, eq=False)
class AscendChip(Chip):
    most_blocks: ClassVar[int] = 65535
