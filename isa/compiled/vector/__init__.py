"""The vector unit: runs instruction words on a register file, with the definitions in isa/rvv."""

from collections.abc import Callable
from typing import Any

__all__ = ["VectorUnit", "disassemble"]


class VectorUnit:
    def __init__(self, hart: Any) -> None:
        self.hart = hart

    def decode(self, word: int, pc: int) -> Callable[[], None] | None:
        """A callable that executes the 32-bit `word` and emits its event, or None if it is no vector instruction."""
        return None


def disassemble(word: int) -> str | None:
    """As llvm-objdump prints it without aliases, or None if `word` is no vector instruction."""
    return None
