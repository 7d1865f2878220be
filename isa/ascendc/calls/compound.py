"""Calls of several steps. Each step rounds, so a multiply-add here rounds twice, unlike a fused one."""

import numpy as np

from ...numerics.integers import widen
from ..core.alu import Alu, is_integer
from ..core.kinds import Scalar
from ..shapes.elementwise import Lanes, elementwise
from ..shapes.overlap import Overlap

__all__ = [
    "AddRelu", "AddReluCast", "Axpy", "FusedMulAdd", "FusedMulAddRelu", "MulAddDst", "MulAddRelu", "MulCast",
    "SubRelu", "SubReluCast",
]  # fmt: skip


@elementwise(overlap=Overlap.ACCUMULATE)
def AddRelu(alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = Relu(src0 + src1)"""
    return alu.relu(alu.add(src0, src1))


@elementwise(overlap=Overlap.ACCUMULATE)
def SubRelu(alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = Relu(src0 - src1)"""
    return alu.relu(alu.subtract(src0, src1))


@elementwise()
def Axpy(alu: Alu, dst: Lanes, src: Lanes, scalarValue: Scalar) -> Lanes:
    """dst = src * scalarValue + dst, with the product formed in the type of dst"""
    return alu.add(alu.multiply(src.astype(dst.dtype), dst.dtype.type(scalarValue)), dst)


@elementwise()
def MulAddDst(alu: Alu, dst: Lanes, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = src0 * src1 + dst, with the product formed in the type of dst"""
    return alu.add(alu.multiply(src0.astype(dst.dtype), src1.astype(dst.dtype)), dst)


@elementwise()
def FusedMulAdd(alu: Alu, dst: Lanes, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = src0 * dst + src1, with the product rounded before the sum"""
    return alu.add(alu.multiply(src0, dst), src1)


@elementwise()
def MulAddRelu(alu: Alu, dst: Lanes, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = Relu(src0 * dst + src1)"""
    return alu.relu(alu.add(alu.multiply(src0, dst), src1))


FusedMulAddRelu = MulAddRelu.old_name("FusedMulAddRelu")


@elementwise()
def AddReluCast(alu: Alu, dtype: np.dtype, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = Relu(src0 + src1), narrowed with ties to even"""
    return _narrow(alu, alu.relu(alu.add(_with_room(src0), _with_room(src1))), dtype)


@elementwise()
def SubReluCast(alu: Alu, dtype: np.dtype, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = Relu(src0 - src1), narrowed with ties to even"""
    return _narrow(alu, alu.relu(alu.subtract(_with_room(src0), _with_room(src1))), dtype)


@elementwise()
def MulCast(alu: Alu, dtype: np.dtype, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = src0 * src1, narrowed with ties to even"""
    return _narrow(alu, alu.multiply(src0, src1), dtype)


def _with_room(values: Lanes) -> Lanes:
    """An int16 sum that is about to be narrowed does not wrap."""
    return widen(values) if is_integer(values.dtype) else values


def _narrow(alu: Alu, values: Lanes, dtype: np.dtype) -> Lanes:
    return alu.to_integer(values, dtype) if is_integer(dtype) else alu.to_float(values, dtype)


Axpy.in_cpp("T:dst U:src", "T:dstTensor U:srcTensor")
for _call in (MulAddDst, AddReluCast, SubReluCast, MulCast):
    _call.in_cpp("T:dst U:src0")
