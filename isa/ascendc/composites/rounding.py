"""Rounding to whole numbers, which stay floats, and what that leaves over."""

from ..calls.cast import RoundMode
from ..core.instruction import Instruction
from .formula import Value, magnitude_below, undefined_beyond, where
from .frame import FLOAT, INT
from .lanewise import lanewise

__all__ = ["Ceil", "Floor", "Fmod", "Frac", "Round", "Trunc"]

_COUNTED = "dstTensor srcTensor [sharedTmpBuffer] calCount"
_ZERO = "a result of zero is +0, as from Cast."
_ZERO_AND_RANGE = f"{_ZERO} On the 310P, beyond the manual's range of +-2 ** 31, the result is NaN."


def _whole(op: Instruction, x: Value, mode: RoundMode) -> Value:
    if (FLOAT.name, FLOAT.name) in op.chip.cast_modes:
        return x.cast(FLOAT, mode)
    rounded = x.cast(INT, mode).cast(FLOAT)  # The 310P has to go by way of int32.
    if mode is RoundMode.CAST_RINT:  # Round has no limit. From 2 ** 23 on, every float is whole already.
        return where(magnitude_below(x, 2**23), rounded, x)
    return undefined_beyond(2**31, rounded)


@lanewise(_COUNTED, _ZERO_AND_RANGE)
def Floor(op: Instruction, x: Value) -> Value:
    """dst = src rounded down"""
    return _whole(op, x, RoundMode.CAST_FLOOR)


@lanewise(_COUNTED, _ZERO_AND_RANGE)
def Ceil(op: Instruction, x: Value) -> Value:
    """dst = src rounded up"""
    return _whole(op, x, RoundMode.CAST_CEIL)


@lanewise(_COUNTED, _ZERO, in_place=True)
def Round(op: Instruction, x: Value) -> Value:
    """dst = the whole number nearest to src. Ties go to the even one, unlike with C's round"""
    return _whole(op, x, RoundMode.CAST_RINT)


@lanewise(inferred=_ZERO_AND_RANGE, in_place=True)
def Trunc(op: Instruction, x: Value) -> Value:
    """dst = src rounded toward zero"""
    return _whole(op, x, RoundMode.CAST_TRUNC)


@lanewise()
def Frac(op: Instruction, x: Value) -> Value:
    """dst = src - Trunc(src), within the range of Trunc"""
    return x - _whole(op, x, RoundMode.CAST_TRUNC)


@lanewise("dstTensor src0Tensor src1Tensor [sharedTmpBuffer] [calCount]")
def Fmod(op: Instruction, x: Value, y: Value) -> Value:
    """dst = src0 - Trunc(src0 / src1) * src1, within the range of Trunc. Each step rounds, unlike in C's fmod"""
    return x - _whole(op, x / y, RoundMode.CAST_TRUNC) * y


Ceil.in_cpp("T:dstTensor")
