"""Values in the unified buffer. Each operator issues AscendC vector calls, so that a formula reads as one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import ascendc as asc
from ...ascendc.core.state import BLOCK_BYTES
from .unit import Lease, Unit

BYTE, FLOAT16, FLOAT32 = np.dtype(np.uint8), np.dtype(np.float16), np.dtype(np.float32)
INT16, INT32, UINT16, UINT32 = np.dtype(np.int16), np.dtype(np.int32), np.dtype(np.uint16), np.dtype(np.uint32)

# Compare reads whole repeats of 32-bit lanes, so every value has room for a multiple of this many.
REPEAT_LANES = 64


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


class Lanes:
    """`count` elements from the start of `tensor`."""

    __slots__ = ("_lease", "count", "tensor", "unit")

    def __init__(self, unit: Unit, tensor: asc.LocalTensor, count: int, lease: Lease) -> None:
        self.unit, self.tensor, self.count, self._lease = unit, tensor, count, lease

    @classmethod
    def empty(cls, unit: Unit, dtype: np.dtype, count: int) -> "Lanes":
        lease = Lease(unit, unit.take(round_up(count, REPEAT_LANES) * dtype.itemsize))
        return cls(unit, unit.memory[lease.start].ReinterpretCast(dtype), count, lease)

    @classmethod
    def full(cls, unit: Unit, dtype: np.dtype, count: int, value: Any) -> "Lanes":
        result = cls.empty(unit, dtype, count)
        unit.use("V")
        asc.Duplicate(result.tensor, value, count)
        return result

    @property
    def dtype(self) -> np.dtype:
        return self.tensor.dtype

    @property
    def per_block(self) -> int:
        return BLOCK_BYTES // self.dtype.itemsize

    def part(self, start: int, count: int) -> "Lanes":
        return Lanes(self.unit, self.tensor[start], count, self._lease)

    def bits_as(self, dtype: np.dtype) -> "Lanes":
        count = self.count * self.dtype.itemsize // dtype.itemsize
        return Lanes(self.unit, self.tensor.ReinterpretCast(dtype), count, self._lease)

    def like(self, other: "Operand") -> "Lanes":
        """`other` itself, or if it is a number, as many lanes of it as there are here."""
        return other if isinstance(other, Lanes) else Lanes.full(self.unit, self.dtype, self.count, other)

    def through(self, call: Callable[..., Any], *others: Any, dtype: np.dtype | None = None) -> "Lanes":
        """The result of `call(dst, self, *others, count)`."""
        result = Lanes.empty(self.unit, self.dtype if dtype is None else dtype, self.count)
        self.unit.use("V")
        call(result.tensor, self.tensor, *map(_argument, others), self.count)
        return result

    def cast(self, dtype: np.dtype, mode: asc.RoundMode = asc.RoundMode.CAST_NONE) -> "Lanes":
        return self.through(asc.Cast, mode, dtype=dtype)

    def __add__(self, other: "Operand") -> "Lanes":
        return self.through(asc.Add if isinstance(other, Lanes) else asc.Adds, other)

    def __sub__(self, other: "Operand") -> "Lanes":
        return self.through(asc.Sub, other) if isinstance(other, Lanes) else self + -other

    def __mul__(self, other: "Operand") -> "Lanes":
        return self.through(asc.Mul if isinstance(other, Lanes) else asc.Muls, other)

    def __truediv__(self, other: "Operand") -> "Lanes":
        return self.through(asc.Div, self.like(other))

    def __neg__(self) -> "Lanes":
        return self * -1

    def __abs__(self) -> "Lanes":
        return self.maximum(-self) if self.dtype.kind == "i" else self.through(asc.Abs)

    def maximum(self, other: "Operand") -> "Lanes":
        return self.through(asc.Max if isinstance(other, Lanes) else asc.Maxs, other)

    def minimum(self, other: "Operand") -> "Lanes":
        return self.through(asc.Min if isinstance(other, Lanes) else asc.Mins, other)

    def keep_bits(self, mask: int) -> "Lanes":
        """Each 32-bit lane ANDed with `mask`. And itself works on halves of them."""
        masks = Lanes.full(self.unit, UINT32, self.count, mask)
        return self.bits_as(UINT16).through(asc.And, masks.bits_as(UINT16)).bits_as(self.dtype)

    def compare(self, mode: asc.CMPMODE, other: "Operand") -> "Lanes":
        """One bit for each 32-bit lane, for `select`."""
        count = round_up(self.count, REPEAT_LANES)
        bits = Lanes.empty(self.unit, BYTE, count // 8)
        self.unit.use("V")
        call: Callable[..., Any] = asc.Compare if isinstance(other, Lanes) else asc.Compares
        call(bits.tensor, self.tensor, _argument(other), mode, count)
        return bits

    def largest(self) -> float:
        """Brings the largest float32 lane to the scalar unit."""
        result, scratch = (Lanes.empty(self.unit, FLOAT32, count) for count in (1, self.count))
        self.unit.use("V")
        asc.ReduceMax(result.tensor, self.tensor, scratch.tensor, self.count)
        self.unit.use("S")
        return result.tensor.GetValue(0)


Operand = Lanes | int | float


def _argument(operand: Any) -> Any:
    return operand.tensor if isinstance(operand, Lanes) else operand


def select(bits: Lanes, chosen: Lanes, otherwise: Operand) -> Lanes:
    """`chosen` where the bit is set. Select takes only floats, but moves their bits unchanged."""
    if chosen.dtype != FLOAT32:
        return select(bits, chosen.bits_as(FLOAT32), chosen.like(otherwise).bits_as(FLOAT32)).bits_as(chosen.dtype)
    modes = asc.SELMODE
    mode = modes.VSEL_TENSOR_TENSOR_MODE if isinstance(otherwise, Lanes) else modes.VSEL_TENSOR_SCALAR_MODE
    result = Lanes.empty(chosen.unit, FLOAT32, chosen.count)
    chosen.unit.use("V")
    asc.Select(result.tensor, bits.tensor, chosen.tensor, _argument(otherwise), mode, chosen.count)
    return result
