"""Reductions along one axis of a matrix."""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from typing import Any

from ....emulator.chips.ascend import ARCHITECTURE_910B
from ..calls.arithmetic import Muls
from ..calls.reduce_all import ReduceMax, ReduceMin, ReduceSum
from ..core.instruction import Instruction
from ..core.kinds import U32
from ..core.state import whole_blocks
from ..operands.tensors import LocalTensor
from ..shapes.reduction import ReduceType
from .frame import FLOAT, FLOATS, SHARED, Frame, add_forms, composite, require_910b, step, type_among
from .rows import COMBINING, Shape, batches

__all__ = ["ReduceMean", "ReducePattern"]

ReduceMean = composite("ReduceMean", "dst = the mean of each row of src, or of each column", only_on=ARCHITECTURE_910B)


class ReducePattern(Enum):
    """Which axis of a matrix is reduced (R), and which is kept (A)."""

    AR = 0
    RA = 1


def _reduce(kind: ReduceType, op: Instruction, dstTensor: LocalTensor, srcTensor: LocalTensor, **given: Any) -> None:
    require_910b(op)
    dtype = type_among(op, [FLOAT] if kind is ReduceType.SUM else FLOATS, dstTensor=dstTensor, srcTensor=srcTensor)
    if len(given["srcShape"]) != 2 or not all(given["srcShape"]):
        op.fail("bad-argument", f"srcShape is {given['srcShape']}, but must be two extents of at least 1")
    (rows, length), along_rows = given["srcShape"], given["pattern"] is ReducePattern.AR
    shape = Shape(rows, whole_blocks(length * dtype.itemsize) // dtype.itemsize, length)
    if not given["srcInnerPad"] and shape.pitch != length:
        op.fail("unsupported", "srcInnerPad must be true", "pad each row to whole 32-byte blocks")
    frame, count = Frame(op, given[SHARED]), rows if along_rows else length
    frame.reads("srcTensor", srcTensor, shape.size)
    frame.writes("dstTensor", dstTensor, count)
    if along_rows:
        for batch in batches(frame, shape, dtype, figures=1, may_narrow=True):
            [figure] = batch.figures
            batch.reduce(kind, figure, batch.load(srcTensor))
            batch.store_figure(dstTensor, figure, dense=True)
    else:
        step(Muls, dstTensor, srcTensor, 1, length)
        for row in range(1, rows):
            step(COMBINING[kind], dstTensor, dstTensor, srcTensor[row * shape.pitch], length)
    if op.name == ReduceMean.name:
        step(Muls, dstTensor, dstTensor, count / (rows * length), count)


_KINDS = {"pattern": ReducePattern, "srcShape": Sequence[U32], "srcInnerPad": bool}
_SIGNATURE = f"pattern dstTensor srcTensor [{SHARED}] srcShape srcInnerPad"
for _call, _kind in ((ReduceSum, "SUM"), (ReduceMean, "SUM"), (ReduceMax, "MAX"), (ReduceMin, "MIN")):
    add_forms(_call, partial(_reduce, ReduceType[_kind]), _SIGNATURE, _KINDS, {"isReuseSource": False})
    _call.in_cpp("T:dst")
