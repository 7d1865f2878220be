"""Filling lanes with one value."""

import numpy as np

from ..core.instruction import Instruction
from ..core.kinds import U8, U16, Scalar
from ..core.table import Call
from ..operands.tensors import LocalTensor
from ..shapes.forms import vector_forms
from ..shapes.sweep import Request

__all__ = ["Duplicate"]

Duplicate = Call("Duplicate", "dst = scalarValue")


@vector_forms(Duplicate, {"dstBlockStride": U16, "dstRepeatStride": U8})
def _(op: Instruction, request: Request, dst: LocalTensor, scalarValue: Scalar) -> None:
    op.require_types(dst.dtype)
    sweep = request.sweep(op, dst.dtype.itemsize)
    [destination] = request.operands(dst=dst)
    sweep.write(op, destination, np.full(sweep.count, op.scalar("scalarValue", scalarValue, dst.dtype)))
    op.record_repeats(sweep.repeats, dst.dtype.itemsize)
