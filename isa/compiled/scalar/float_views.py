"""How translated code reaches the f registers: `doubles`, `singles`, `words` and `shorts` are views of their bytes."""

import numpy as np

from ....emulator.timing.rvv.work import FIRST_F

_BOXED = 0xFFFF_FFFF
CHECK_ROUNDING = "if state.frm: raise Unusual"


def float_register(number: int, dtype: np.dtype) -> str:
    return f"doubles[{number - FIRST_F:d}]" if dtype == np.float64 else f"singles[{2 * (number - FIRST_F):d}]"


def word_of(number: int, upper: bool = False) -> str:
    return f"words[{2 * (number - FIRST_F) + upper:d}]"


def check_boxed(number: int) -> str:
    return f"if {word_of(number, upper=True)} != {_BOXED}: raise Unusual"


def make_boxed(number: int) -> str:
    return f"{word_of(number, upper=True)} = {_BOXED}"


class Settled:
    """Drops the lines of a block that earlier ones have made needless. Translated code never writes frm."""

    def __init__(self) -> None:
        self._needless: set[str] = set()

    def needed(self, lines: list[str], reads: tuple[int, ...], destination: int) -> list[str]:
        """Call this for each instruction in turn."""
        needed = [line for line in lines if line not in self._needless]
        self._needless |= {CHECK_ROUNDING}.intersection(lines)
        for number in reads:
            if number >= FIRST_F and check_boxed(number) in lines:
                self._needless |= {check_boxed(number), make_boxed(number)}
        if destination >= FIRST_F:
            both = {check_boxed(destination), make_boxed(destination)}
            self._needless = self._needless | both if make_boxed(destination) in lines else self._needless - both
        return needed
