"""The high-level forms of Exp and Axpy, which work in float and round once."""

import math
from typing import Any

from ..calls.arithmetic import Exp, Maxs
from ..calls.cast import RoundMode
from ..calls.compound import Axpy
from ..core.instruction import Instruction
from ..core.kinds import U8, U32, Scalar
from ..operands.tensors import LocalTensor
from .formula import Program, Value, at_most, exp, polynomial
from .frame import FLOAT, FLOATS, HALF, SHARED, Frame, add_forms, require_910b, type_among
from .lanewise import Stretch, in_chunks

__all__ = []

_BEYOND_FLOAT = 200  # exp is infinite or 0 long before this.


def _widened(x: Value) -> Value:
    return x.cast(FLOAT) if x.dtype == HALF else x


def _exp(op: Instruction, dstLocal: LocalTensor, srcLocal: LocalTensor, calCount: int, **given: Any) -> None:
    """Inferred: the series for the fraction ends with the power `taylorExpandLevel`."""
    require_910b(op)
    dtype, frame = type_among(op, FLOATS, dstLocal=dstLocal, srcLocal=srcLocal), Frame(op, given[SHARED])
    frame.reads("srcLocal", srcLocal, calCount)
    frame.writes("dstLocal", dstLocal, calCount)
    program = Program()
    x = _widened(*program.inputs(dtype))
    if level := given["taylorExpandLevel"]:
        x = at_most(x, _BEYOND_FLOAT).then(Maxs, -_BEYOND_FLOAT)
        whole = x.cast(FLOAT, RoundMode.CAST_FLOOR)
        result = exp(whole) * polynomial(x - whole, [1 / math.factorial(n) for n in range(level + 1)])
    else:
        result = exp(x)
    if dtype == HALF:
        result.cast(HALF)
    in_chunks(frame, [Stretch(program, dstLocal, [srcLocal])], calCount, dst_is_spare=dtype == FLOAT)


def _axpy(op: Instruction, dstTensor: LocalTensor, srcTensor: LocalTensor, calCount: int, **given: Any) -> None:
    dtype = type_among(op, FLOATS, dstTensor=dstTensor)
    source = type_among(op, FLOATS if dtype == FLOAT else [HALF], srcTensor=srcTensor)
    frame = Frame(op, given[SHARED])
    frame.reads("srcTensor", srcTensor, calCount)
    frame.writes("dstTensor", dstTensor, calCount)
    program = Program()
    x, total = map(_widened, program.inputs(source, dtype))
    result = x * op.scalar("scalarValue", given["scalarValue"], source) + total
    if dtype == HALF:
        result.cast(HALF)
    in_chunks(frame, [Stretch(program, dstTensor, [srcTensor, dstTensor])], calCount)


_KINDS, _REUSE = {"taylorExpandLevel": U8, "scalarValue": Scalar, "calCount": U32}, {"isReuseSource": False}
add_forms(Exp, _exp, f"taylorExpandLevel dstLocal srcLocal [{SHARED}] calCount", _KINDS, _REUSE)
add_forms(Axpy, _axpy, f"dstTensor srcTensor scalarValue {SHARED} calCount", _KINDS, _REUSE)
Exp.in_cpp("T:dst", "T:dstLocal taylorExpandLevel")
