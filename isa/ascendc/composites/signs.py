"""Clamping, signs and exclusive or."""

from typing import Any

import numpy as np

from ..calls.arithmetic import Maxs
from ..calls.logic import And, Not, Or
from ..core.instruction import Instruction
from .formula import SIGN_BIT, Value, at_most, below, is_zero
from .frame import FLOAT, INT, SHORT
from .lanewise import lanewise

__all__ = ["ClampMax", "ClampMin", "Sign", "Xor"]

_INFINITY = int(FLOAT.type(np.inf).view(INT))  # Only a NaN has higher bits, the sign aside.
_clamp = lanewise("dstTensor srcTensor [sharedTmpBuffer] scalar calCount", widens=False)


@_clamp
def ClampMax(op: Instruction, x: Value, limit: Any) -> Value:
    """dst = the smaller of src and scalar"""
    return at_most(x, limit)


@_clamp
def ClampMin(op: Instruction, x: Value, limit: Any) -> Value:
    """dst = the larger of src and scalar"""
    return x.then(Maxs, limit)


@lanewise()
def Sign(op: Instruction, x: Value) -> Value:
    """dst = 1 where src is above 0, -1 where it is below, and otherwise 0, for NaN too"""
    unit = x & SIGN_BIT | x.program.constant(1, FLOAT)
    is_number = below(abs(x).view(INT), _INFINITY + 1)
    return unit & is_number & ~is_zero(x)


@lanewise("dstTensor src0Tensor src1Tensor [sharedTmpBuffer] [calCount]", types=(SHORT, np.dtype(np.uint16)))
def Xor(op: Instruction, a: Value, b: Value) -> Value:
    """dst = src0 ^ src1"""
    a, b = a.view(SHORT), b.view(SHORT)
    return a.then(Or, b).then(And, a.then(And, b).then(Not))
