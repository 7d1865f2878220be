"""The scalar registers in the journal: the spaces "x" and "f", with a label for each register."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ....emulator.dtypes import dtype_named
from ....emulator.journal import Area, Journal
from ....emulator.timing.rvv.work import FIRST_F
from .arithmetic import box
from .definition import Instruction
from .flow import union
from .registers import NAMES

if TYPE_CHECKING:
    from ..hart import Hart


@cache
def _size_of(dtype: str) -> int:
    return dtype_named(dtype).itemsize


class RegisterJournal:
    """An x register is labelled int64. An f register is labelled as the float that it holds, in its low bytes."""

    def __init__(self, journal: Journal, hart: "Hart") -> None:
        self._journal = journal
        self._hart = hart
        self._spaces = journal.private("x", 8 * 32), journal.private("f", 8 * 32)
        self._types = ["int64"] * 32 + ["float64"] * 32
        for number in range(len(NAMES)):
            self._label(number, already=True)

    def read(self, role: str, number: int, dtype: str = "", is_source: bool = True) -> None:
        """Note an operand of the running instruction: the low bytes of a register, as many as `dtype` has."""
        dtype = dtype or self._types[number]
        self._journal.read(role, self._area(number, _size_of(dtype)), dtype)
        if not is_source:
            self._journal.came_from(role, -1)

    def read_operands(self, instruction: Instruction) -> None:
        definition = instruction.definition
        for role in definition.sources:
            if number := instruction.operands[role]:
                self.read(role, number, definition.type_of(role), role != definition.address)

    def wrote(self, number: int, dtype: str, by_instruction: bool) -> None:
        value, marks = self._hart.read(number)
        data = value.to_bytes(8, "little")
        undefined = np.frombuffer(union(marks).to_bytes(8, "little"), np.uint8) if marks else None
        dtype = "int64" if number < FIRST_F else dtype or _float_type(value)
        if dtype != self._types[number]:
            self._types[number] = dtype
            self._label(number, already=not by_instruction)
        if not by_instruction:
            self._journal.stored(self._area(number, 8), undefined, data)
            return
        self._journal.wrote("rd" if number < FIRST_F else "fd", self._area(number, 8), dtype, undefined, data=data)
        if number >= FIRST_F:
            self._journal.result_in(self._area(number, _size_of(dtype)), dtype, (1,))

    def _label(self, number: int, already: bool) -> None:
        dtype = self._types[number]
        space, start = self._spaces[number // FIRST_F], 8 * (number % FIRST_F)
        self._journal.label(NAMES[number], space, start, _size_of(dtype), dtype, already, "register")

    def _area(self, number: int, size: int) -> Area:
        return Area(self._spaces[number // FIRST_F], 8 * (number % FIRST_F), size)


def _float_type(value: int) -> str:
    """The narrowest float that is NaN-boxed in a register."""
    return next(f"float{bits}" for bits in (16, 32, 64) if value == box(value, bits))
