"""Arithmetic of the scalar unit: bit counts, conversions and rounding up."""

from typing import Annotated, Any

import numpy as np

from ....emulator.chips.ascend import ARCHITECTURE_910B
from ....emulator.dtypes import dtype_named
from ....emulator.timing.pipes import SCALAR
from ..composites.rounding import Ceil
from ..core.alu import Alu
from ..core.instruction import Instruction
from ..core.kinds import U32, Count, ElementType, Scalar, Word, integer
from ..core.table import Call, call
from .cast import ROUNDINGS, Cast, RoundMode, convert

__all__ = [
    "AlignUp", "CeilDivision", "CountBitsCntSameAsSignBit", "CountLeadingZero", "DivCeil", "GetBitCount",
    "GetSFFValue", "ScalarCast", "ScalarCountLeadingZero", "ScalarGetCountOfValue", "ScalarGetSFFValue", "ToBfloat16",
    "ToFloat",
]  # fmt: skip

Bit = Annotated[int, integer("int", 0, 1)]
Divisor = Annotated[int, integer("uint32_t", 1, (1 << 32) - 1)]

_ONES = (1 << 64) - 1
_FLOAT = np.dtype(np.float32)
_MODES = {"float16": ("CAST_ODD",), "int32": ("CAST_ROUND", "CAST_CEIL", "CAST_FLOOR", "CAST_RINT")}


def _bits_equal_to(bit: int, word: int) -> int:
    return word if bit else word ^ _ONES


@call(SCALAR, on_every_chip=True)
def GetBitCount(op: Instruction, countValue: Bit, valueIn: Word) -> int:
    """How many of the 64 bits equal countValue"""
    op.record()
    return _bits_equal_to(countValue, valueIn).bit_count()


@call(SCALAR, on_every_chip=True)
def GetSFFValue(op: Instruction, countValue: Bit, valueIn: Word) -> int:
    """The position of the lowest bit that equals countValue, or -1"""
    op.record()
    found = _bits_equal_to(countValue, valueIn)
    return (found & -found).bit_length() - 1


@call(SCALAR, on_every_chip=True)
def CountLeadingZero(op: Instruction, valueIn: Word) -> int:
    """How many of the 64 bits are zero before the highest one"""
    op.record()
    return 64 - valueIn.bit_length()


@call(SCALAR, on_every_chip=True)
def CountBitsCntSameAsSignBit(op: Instruction, valueIn: Word) -> int:
    """How many bits straight after the sign bit equal it, or -1 if all do"""
    op.record()
    differing = _bits_equal_to(1 - (valueIn >> 63), valueIn)
    return 63 - differing.bit_length() if differing else -1


ScalarGetCountOfValue = GetBitCount.old_name("ScalarGetCountOfValue")
ScalarGetSFFValue = GetSFFValue.old_name("ScalarGetSFFValue")
ScalarCountLeadingZero = CountLeadingZero.old_name("ScalarCountLeadingZero")


@call(SCALAR, on_every_chip=True)
def CeilDivision(op: Instruction, num1: Count, num2: Count) -> int:
    """num1 / num2, rounded up, or 0 if num2 is 0"""
    return -(-num1 // num2) if num2 else 0


@call(SCALAR, on_every_chip=True)
def DivCeil(op: Instruction, a: U32, b: Divisor) -> int:
    """a / b, rounded up, in 32-bit unsigned arithmetic"""
    return (a + b - 1) % (1 << 32) // b


@call(SCALAR, on_every_chip=True)
def AlignUp(op: Instruction, a: U32, b: Divisor) -> int:
    """a, rounded up to a multiple of b, in 32-bit unsigned arithmetic"""
    return DivCeil(a, b) * b


@Ceil.form("integers, as DivCeil", SCALAR)
def _(op: Instruction, a: U32, b: Divisor) -> int:
    return DivCeil(a, b)


ScalarCast = Call(
    "ScalarCast",
    "A float32 as float16 or int32",
    pipe=SCALAR,
    inferred="a result outside int32 saturates and NaN gives 0, as in the vector Cast.",
    on_every_chip=True,
    renamed_to=Cast,
)
ToBfloat16 = Call(
    "ToBfloat16",
    "A float32 as the nearest bfloat16, ties to even",
    pipe=SCALAR,
    only_on=ARCHITECTURE_910B,
    renamed_to=Cast,
)
ToFloat = Call("ToFloat", "A bfloat16 as float32", pipe=SCALAR, only_on=ARCHITECTURE_910B, renamed_to=Cast)


@Cast.form("scalar", SCALAR)
@ScalarCast.form()
def _(op: Instruction, T: ElementType, U: ElementType, roundMode: RoundMode, valueIn: Scalar) -> Any:
    if T != _FLOAT or roundMode.name not in _MODES.get(U.name, ()):
        help = "; ".join(f"float32 to {name} takes {', '.join(modes)}" for name, modes in _MODES.items())
        op.fail("unsupported", f"the scalar unit cannot convert {T} to {U} with {roundMode.name}", help)
    [value] = convert(Alu(), np.array([op.scalar("valueIn", valueIn, T)]), U, ROUNDINGS[roundMode])
    op.record()
    return int(value) if U.kind == "i" else value


@ToBfloat16.form()
def _to_bfloat16(op: Instruction, fVal: Scalar) -> Any:
    _require_bfloat16(op)
    [value] = Alu().to_float(np.array([op.scalar("fVal", fVal, _FLOAT)]), dtype_named("bfloat16"))
    op.record()
    return value


@ToFloat.form()
def _to_float(op: Instruction, bVal: Scalar) -> Any:
    _require_bfloat16(op)
    value = np.float32(op.scalar("bVal", bVal, dtype_named("bfloat16")))
    op.record()
    return value


@Cast.form("scalar", SCALAR)
def _(op: Instruction, value: Scalar) -> Any:
    """The argument's type picks the direction."""
    del op.operands["value"]
    if isinstance(value, np.generic) and value.dtype.name == "bfloat16":
        return _to_float(op, value)
    if type(value) not in (float, np.float32, np.float64):
        op.fail("bad-argument", f"it converts between float32 and bfloat16, and was given {type(value).__name__}")
    return _to_bfloat16(op, value)


def _require_bfloat16(op: Instruction) -> None:
    if op.chip.is_310p_family:
        op.fail("unsupported", f"{op.chip.name} has no bfloat16")


GetBitCount.in_cpp("countValue")
GetSFFValue.in_cpp("countValue")
ScalarCast.in_cpp("T:valueIn U roundMode -> U")
ToBfloat16.in_cpp("-> bfloat16_t")
ToFloat.in_cpp("-> float", also="T: -> float")
for _call in (CeilDivision, DivCeil, AlignUp):
    _call.in_cpp()
