"""Scalar operands and results: x and f registers and immediates, seen at the element's width (10.1)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ....emulator.dtypes import name_of
from ...numerics.formats import format_of
from ...rvv.flow import Planes
from ...rvv.types import ScalarType

if TYPE_CHECKING:
    from ..hart import Hart

_EVERY_BIT = (1 << 64) - 1


class ScalarOperand:
    """`number` counts x 0-31 and f 32-63."""

    def __init__(self, hart: "Hart", number: int, type: ScalarType) -> None:
        self.number = number
        self.type = type
        self._hart = hart
        self._registers, self._index = (hart.f if type.is_float else hart.x), number % 32
        self._cell = memoryview(bytearray(8)).cast("Q")
        self._typed = np.frombuffer(self._cell, type.dtype)
        self._box = _EVERY_BIT >> type.bits << type.bits if type.is_float else 0

    def read(self) -> Any:
        """An integer is cut to size. A float that is not NaN-boxed is read as the canonical NaN."""
        bits = self._registers[self._index]
        self._cell[0] = bits if bits >= self._box else format_of(self.type.dtype).canonical_nan_bits
        return self._typed[0]

    def planes(self) -> Planes:
        unsigned, every_bit = np.dtype(f"u{self.type.bits // 8}").type, (1 << self.type.bits) - 1
        marks = self._hart.undefined.get(self.number, {})
        return {origin: np.array(unsigned(bits & every_bit)) for origin, bits in marks.items() if bits & every_bit}


def immediate(number: int, type: ScalarType) -> Any:
    return np.frombuffer((number & _EVERY_BIT).to_bytes(8, "little"), type.dtype)[0]


def write_scalar(hart: "Hart", number: int, value: Any, planes: Planes | None = None) -> None:
    """A float is NaN-boxed."""
    dtype = ""
    if not isinstance(value, int):
        dtype, value = (
            name_of(value.dtype),
            int.from_bytes(value.tobytes(), "little") | _EVERY_BIT << 8 * value.itemsize,
        )
    hart.write(number, value, {origin: int(bits[0]) for origin, bits in planes.items()} if planes else None, dtype)
