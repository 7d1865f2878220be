"""Sum and Mean, which give one number for each row."""

from typing import Any

import numpy as np
from attrs import define

from ..calls.arithmetic import Muls
from ..calls.cast import Cast, RoundMode
from ..calls.masks import ResetMask, SetMaskNorm
from ..calls.reduce import ReduceRepeat
from ..core.instruction import Instruction
from ..core.kinds import S32, U32, ElementType
from ..core.state import BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES
from ..operands.enums import MAX_REPEAT_TIMES
from ..operands.tensors import LocalTensor
from ..shapes.reduction import ReduceType
from .frame import FLOAT, FLOATS, HALF, SHARED, Frame, add_forms, composite, step, type_among
from .rows import Shape

__all__ = ["Mean", "MeanParams", "Sum", "SumParams"]

Sum = composite("Sum", "dst = the sum of each row of src: a tree of pairs, rounded to the type of src at every node")
Mean = composite("Mean", "dst = the sum of each row of src * (1 / n), worked out in accType")


@define
class SumParams:
    """`outter` rows of `inner` elements, of which `n` are data."""

    outter: U32 = 1
    inner: U32 = 0
    n: U32 = 0


@define
class MeanParams(SumParams):
    """As SumParams."""


def _sum(op: Instruction, dstTensor: LocalTensor, srcTensor: LocalTensor, sumParams: SumParams, **given: Any) -> None:
    frame, shape = _begin(op, dstTensor, srcTensor, sumParams, given)
    _sum_rows(frame, dstTensor, srcTensor, shape)
    ResetMask()


def _mean(
    op: Instruction,
    dstTensor: LocalTensor,
    srcTensor: LocalTensor,
    meanParams: MeanParams,
    accType: np.dtype | None,
    **given: Any,
) -> None:
    frame, shape = _begin(op, dstTensor, srcTensor, meanParams, given)
    if accType is None or accType == srcTensor.dtype:
        _sum_rows(frame, dstTensor, srcTensor, shape)
        step(Muls, dstTensor, dstTensor, 1 / shape.length, shape.rows)
    elif accType == FLOAT:
        _means_as_floats(frame, dstTensor, srcTensor, shape)
    else:
        op.fail("unsupported", f"accType must be float32 or the type of srcTensor, not {accType}")
    ResetMask()


def _begin(
    op: Instruction, dst: LocalTensor, src: LocalTensor, params: SumParams, given: dict[str, Any]
) -> tuple[Frame, Shape]:
    dtype = type_among(op, FLOATS, dstTensor=dst, srcTensor=src)
    if given["reduceDim"] != -1:
        op.fail("unsupported", "reduceDim must be -1: only the last axis is reduced")
    shape = Shape(params.outter, params.inner, params.n)
    shape.check(op, dtype, "inner", "n")
    frame = Frame(op, given[SHARED])
    frame.reads("srcTensor", src, shape.size)
    frame.writes("dstTensor", dst, shape.rows)
    SetMaskNorm()
    return frame, shape


def _sum_rows(frame: Frame, dst: LocalTensor, src: LocalTensor, shape: Shape) -> None:
    (rows, pitch, length), size = shape, src.dtype.itemsize
    if length * size <= REPEAT_BYTES:
        for first in range(0, rows, MAX_REPEAT_TIMES):
            repeats, stride = min(MAX_REPEAT_TIMES, rows - first), pitch * size // BLOCK_BYTES
            step(ReduceRepeat, ReduceType.SUM, dst[first], src[first * pitch], length, repeats, 1, 1, stride)
        return
    slots, [buffer] = frame.temporaries([size], -(-length * size // REPEAT_BYTES), multiple=BLOCK_BYTES // size)
    for row in range(rows):
        _add_up(dst[row], src[row * pitch], length, buffer.ReinterpretCast(src.dtype), slots)


def _means_as_floats(frame: Frame, dst: LocalTensor, src: LocalTensor, shape: Shape) -> None:
    rows, pitch, length = shape
    _, [buffer] = frame.temporaries([length * FLOAT.itemsize], 1)
    floats, rounded = buffer.ReinterpretCast(FLOAT), buffer.ReinterpretCast(HALF)
    for row in range(rows):
        step(Cast, floats, src[row * pitch], RoundMode.CAST_NONE, length)
        _add_up(floats, floats, length, floats, length)
        step(Muls, floats, floats, 1 / length, 1)
        step(Cast, rounded, floats, RoundMode.CAST_NONE, 1)
        _sum_repeats(dst[row], rounded, 1, 1)  # Unlike Cast, a reduction can write in the middle of a block.


def _add_up(total: LocalTensor, src: LocalTensor, count: int, partials: LocalTensor, slots: int) -> None:
    """Sum each repeat into `partials`, and then those. When its `slots` are full, sum them into the first."""
    lanes = REPEAT_BYTES // src.dtype.itemsize
    if count <= lanes:
        _sum_repeats(total, src, count, 1)
        return
    done = held = 0
    while done < count:
        if held == slots:
            _add_up(partials, partials, held, partials, slots)
            held = 1
        mask = min(lanes, count - done)
        repeats = min((count - done) // mask, slots - held, MAX_REPEAT_TIMES)
        _sum_repeats(partials[held], src[done], mask, repeats)
        done, held = done + mask * repeats, held + repeats
    _add_up(total, partials, held, partials, slots)


def _sum_repeats(dst: LocalTensor, src: LocalTensor, mask: int, repeats: int) -> None:
    step(ReduceRepeat, ReduceType.SUM, dst, src, mask, repeats, 1, 1, BLOCKS_PER_REPEAT)


_KINDS = {"sumParams": SumParams, "meanParams": MeanParams, "reduceDim": S32, "accType": ElementType}
_TEMPLATES = {"reduceDim": -1, "isReuseSource": False, "isBasicBlock": False}
add_forms(Sum, _sum, f"dstTensor srcTensor [{SHARED}] sumParams", _KINDS, _TEMPLATES)
add_forms(Mean, _mean, f"dstTensor srcTensor [{SHARED}] meanParams", _KINDS, {"accType": None} | _TEMPLATES)

Mean.in_cpp("T:dstTensor accType isReuseSource isBasicBlock reduceDim")
