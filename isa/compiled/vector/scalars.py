"""Scalar operands and results: x and f registers and immediates, seen at the element's width (10.1)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...numerics.formats import format_of
from ...rvv.flow import Planes, raw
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
        self._bits: int | None = None
        self._value = None

    def read(self) -> Any:
        bits = self._registers[self._index]
        if bits != self._bits:
            self._bits, self._value = bits, scalar_of(bits, self.type)
        return self._value

    def planes(self) -> Planes:
        unsigned, every_bit = np.dtype(f"u{self.type.bits // 8}").type, (1 << self.type.bits) - 1
        marks = self._hart.undefined.get(self.number, {})
        return {origin: np.array(unsigned(bits & every_bit)) for origin, bits in marks.items() if bits & every_bit}


def scalar_of(bits: int, type: ScalarType) -> Any:
    """An integer is cut to size. A float that is not NaN-boxed is read as the canonical NaN."""
    if type.is_float and bits >> type.bits != _EVERY_BIT >> type.bits:
        bits = format_of(type.dtype).canonical_nan_bits
    return np.frombuffer((bits & _EVERY_BIT).to_bytes(8, "little"), type.dtype)[0]


def write_scalar(hart: "Hart", number: int, value: Any, planes: Planes) -> None:
    """A float is NaN-boxed."""
    dtype = ""
    if not isinstance(value, int):
        dtype, value = value.dtype.name, int(raw(value)) | _EVERY_BIT << 8 * value.itemsize
    hart.write(number, value, {origin: int(bits[0]) for origin, bits in planes.items()} or None, dtype)
