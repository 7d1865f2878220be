"""The Ascend rows: single instructions, single copies and whole kernels."""

from collections.abc import Iterator
from pathlib import Path

import ascend_copies
import ascend_kernels
import ascend_vector
from rows import Row, Unusable


def rows(data: Path) -> Iterator[Row | Unusable]:
    for family in (ascend_vector.sweeps, ascend_vector.lone, ascend_copies.rows, ascend_kernels.rows):
        yield from family(data / "ascend")
