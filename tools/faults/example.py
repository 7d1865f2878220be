"""How a fault's two kernels are run."""

from collections.abc import Callable
from typing import Any

from attrs import field, frozen

from ...emulator import Machine, Run


@frozen
class Example:
    """`arguments` makes fresh ones each time. `options` are the machine's."""

    chip: str
    arguments: Callable[[], tuple[Any, ...]]
    blocks: int = 1
    options: dict[str, Any] = field(factory=dict)

    def run(self, kernel: Callable[..., None], arguments: tuple[Any, ...]) -> Run:
        return Machine(self.chip, strict=False, **self.options).run(kernel, *arguments, blocks=self.blocks)
