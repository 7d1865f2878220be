"""Registers that carry data from one call to another. Calls reach them by `Instruction.keep` and `recall`."""

from ..undefined.data import Data


class Register:
    """`name` is what a debugger calls its `size` bytes. `data` is None where the manual does not say what it holds."""

    def __init__(self, name: str, size: int, holds_bits: bool = False) -> None:
        self.name = name
        self.size = size
        self.holds_bits = holds_bits
        self.data: Data | None = None
