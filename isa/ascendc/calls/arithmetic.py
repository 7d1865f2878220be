"""Element-wise arithmetic."""

import numpy as np

from ..core.alu import Alu
from ..core.kinds import Scalar
from ..shapes.elementwise import Lanes, elementwise
from ..shapes.overlap import Overlap
from ..undefined.flow import as_product

__all__ = [
    "Abs", "Add", "Adds", "Div", "Exp", "LeakyRelu", "Ln", "Max", "Maxs", "Min", "Mins", "Mul", "Muls", "Reciprocal",
    "Relu", "Rsqrt", "Sqrt", "Sub",
]  # fmt: skip

_ROUNDED = "the result is correctly rounded. No error bound is published, so the chip agrees only to a tolerance."
_COARSE = "the result is correctly rounded. The chip's is an estimate, off by up to about 3 parts in 1000."

accumulating = elementwise(overlap=Overlap.ACCUMULATE)
with_scalar = elementwise(count_has_is_set_mask=True)


@accumulating
def Add(alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = src0 + src1"""
    return alu.add(src0, src1)


@accumulating
def Sub(alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = src0 - src1"""
    return alu.subtract(src0, src1)


@elementwise(overlap=Overlap.ACCUMULATE, flow=as_product)
def Mul(alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = src0 * src1"""
    return alu.multiply(src0, src1)


@elementwise(inferred=_ROUNDED)
def Div(alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = src0 / src1"""
    return alu.result(src0 / src1)


@accumulating
def Max(alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = the larger of src0 and src1, or NaN if either is"""
    return alu.maximum(src0, src1)


@accumulating
def Min(alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = the smaller of src0 and src1, or NaN if either is"""
    return alu.minimum(src0, src1)


@with_scalar
def Adds(alu: Alu, src: Lanes, scalarValue: Scalar) -> Lanes:
    """dst = src + scalarValue"""
    return alu.add(src, scalarValue)


@elementwise(count_has_is_set_mask=True, flow=as_product)
def Muls(alu: Alu, src: Lanes, scalarValue: Scalar) -> Lanes:
    """dst = src * scalarValue"""
    return alu.multiply(src, scalarValue)


@with_scalar
def Maxs(alu: Alu, src: Lanes, scalarValue: Scalar) -> Lanes:
    """dst = the larger of src and scalarValue, or NaN if either is"""
    return alu.maximum(src, scalarValue)


@with_scalar
def Mins(alu: Alu, src: Lanes, scalarValue: Scalar) -> Lanes:
    """dst = the smaller of src and scalarValue, or NaN if either is"""
    return alu.minimum(src, scalarValue)


@elementwise()
def Abs(alu: Alu, src: Lanes) -> Lanes:
    """dst = |src|"""
    return alu.result(np.abs(src))


@elementwise()
def Relu(alu: Alu, src: Lanes) -> Lanes:
    """dst = src where it is above zero or NaN, and +0 elsewhere"""
    return alu.relu(src)


@with_scalar
def LeakyRelu(alu: Alu, src: Lanes, scalarValue: Scalar) -> Lanes:
    """dst = src * scalarValue where the sign bit of src is set, and src elsewhere"""
    return alu.result(np.where(np.signbit(src), src * scalarValue, src))


@elementwise(inferred=_ROUNDED)
def Exp(alu: Alu, src: Lanes) -> Lanes:
    """dst = e to the power of src"""
    return alu.function(np.exp, src)


@elementwise(inferred=_ROUNDED)
def Ln(alu: Alu, src: Lanes) -> Lanes:
    """dst = the natural logarithm of src"""
    return alu.function(np.log, src)


@elementwise(inferred=_ROUNDED)
def Sqrt(alu: Alu, src: Lanes) -> Lanes:
    """dst = the square root of src"""
    return alu.function(np.sqrt, src)


@elementwise(inferred=_COARSE)
def Reciprocal(alu: Alu, src: Lanes) -> Lanes:
    """dst = 1 / src, roughly"""
    return alu.function(np.reciprocal, src)


@elementwise(inferred=_COARSE)
def Rsqrt(alu: Alu, src: Lanes) -> Lanes:
    """dst = 1 / the square root of src, roughly"""
    return alu.function(lambda lanes: 1 / np.sqrt(lanes), src)


for _call in (Adds, Muls, Maxs, Mins, LeakyRelu):
    _call.in_cpp("T:dst", also="T:dst U:")
