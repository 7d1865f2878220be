"""What follows a softmax: its gradient, and the repair of rows that were wholly masked."""

from typing import Any

from ..calls.arithmetic import Mul, Muls, Sub
from ..calls.cast import Cast, RoundMode
from ..calls.duplicate import Duplicate
from ..core.instruction import Instruction
from ..core.kinds import U8, U32, Scalar
from ..core.state import BLOCK_BYTES
from ..operands.tensors import LocalTensor
from ..shapes.reduction import ReduceType
from .frame import FLOATS, HALF, SHARED, Frame, add_forms, composite, step, type_among, values_of
from .rows import Batch, batches
from .softmax import shape_of
from .tilings import SoftmaxConfig, SoftMaxShapeInfo, SoftMaxTiling

__all__ = ["AdjustSoftMaxRes", "SoftmaxGrad", "SoftmaxGradFront"]

SoftmaxGrad = composite("SoftmaxGrad", "Each row of dst = (grad - the sum of grad * src) * src, or that sum if isFront")
SoftmaxGradFront = composite("SoftmaxGradFront", "A block of dst for each row = the sum of grad * src")
AdjustSoftMaxRes = composite(
    "AdjustSoftMaxRes", "Fill each row whose maximum has the bits `from_` with `to`, and tell whether there was one"
)


def _gradient(op: Instruction, dstTensor: LocalTensor, srcTensor: LocalTensor, **given: Any) -> None:
    grad, is_front = given["gradTensor"], given.get("isFront", True)  # Only SoftmaxGradFront lacks the parameter.
    dtype = type_among(op, FLOATS, dstTensor=dstTensor, gradTensor=grad, srcTensor=srcTensor)
    shape = shape_of(op, srcTensor, config=SoftmaxConfig(), **{"isBasicBlock": False, "softmaxShapeInfo": None} | given)
    frame = Frame(op, given[SHARED])
    frame.reads("gradTensor", grad, shape.size)
    frame.reads("srcTensor", srcTensor, shape.size)
    count = shape.rows * BLOCK_BYTES // dtype.itemsize if is_front else shape.size
    frame.writes("dstTensor", dstTensor, count, may_replace=["srcTensor", "gradTensor"])
    for batch in batches(frame, shape, dtype, figures=1):
        [total], y = batch.figures, batch.load(srcTensor)
        step(Mul, batch.spare, _in_spare(batch, grad), y, batch.size)
        batch.reduce(ReduceType.SUM, total, batch.spare)
        if is_front:
            batch.store_figure(dstTensor, total, dense=False)
        else:
            batch.by_row(Sub, batch.spare, _in_spare(batch, grad), total)
            step(Mul, batch.floats_for(dstTensor), batch.spare, y, batch.size)
            batch.store(dstTensor)


def _in_spare(batch: Batch, matrix: LocalTensor) -> LocalTensor:
    rows = matrix[batch.first * batch.shape.pitch]
    if matrix.dtype == HALF:
        step(Cast, batch.spare, rows, RoundMode.CAST_NONE, batch.size)
    else:
        step(Muls, batch.spare, rows, 1, batch.size)
    return batch.spare


def _adjust(op: Instruction, softMaxRes: LocalTensor, maxTensor: LocalTensor, **given: Any) -> bool:
    type_among(op, FLOATS, softMaxRes=softMaxRes)
    size = type_among(op, FLOATS, maxTensor=maxTensor).itemsize
    shape = shape_of(op, softMaxRes, SoftMaxTiling(), config=SoftmaxConfig(), isBasicBlock=False, **given)
    frame, stride = Frame(op), 1 if given["stepSizeMode"] else BLOCK_BYTES // size
    frame.reads("maxTensor", maxTensor, shape.rows * stride)
    frame.writes("softMaxRes", softMaxRes, shape.size)
    maxima = values_of(op, maxTensor.ReinterpretCast(f"u{size}"), shape.rows, stride)
    rows = [row for row, bits in enumerate(maxima) if bits == given["from_"] % (1 << 8 * size)]
    for row in rows:
        step(Duplicate, softMaxRes[row * shape.pitch], given["to"], shape.pitch)
    return bool(rows)


_KINDS = {"tiling": SoftMaxTiling, "softmaxShapeInfo": SoftMaxShapeInfo, "isFront": bool}
_TENSORS, _NZ = f"dstTensor gradTensor srcTensor [{SHARED}] tiling", {"isDataFormatNZ": False}
for _rest in ("[isFront]", "isFront softmaxShapeInfo"):
    add_forms(SoftmaxGrad, _gradient, f"{_TENSORS} {_rest}", _KINDS, {"isReuseSource": False} | _NZ)
add_forms(SoftmaxGradFront, _gradient, f"{_TENSORS} [softmaxShapeInfo]", _KINDS, {"isBasicBlock": False} | _NZ)
add_forms(
    AdjustSoftMaxRes,
    _adjust,
    "softMaxRes maxTensor from_ to softmaxShapeInfo",
    _KINDS | {"from_": U32, "to": Scalar, "stepSizeMode": U8},
    _NZ | {"stepSizeMode": 0},
    returns="bool",
)
AdjustSoftMaxRes.in_cpp("T1:softMaxRes T2:maxTensor")
