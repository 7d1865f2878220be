"""Arange and CumSum, in which each element builds on those before it."""

from enum import Enum
from typing import Any

import numpy as np
from attrs import define

from ..calls.arithmetic import Add, Adds, Muls
from ..calls.cast import Cast, RoundMode
from ..calls.duplicate import Duplicate
from ..calls.fill import CreateVecIndex
from ..calls.gather import Gather
from ..calls.masks import ResetMask, SetMaskNorm
from ..core.instruction import Instruction
from ..core.kinds import S32, U32, Scalar
from ..core.state import BLOCK_BYTES
from ..operands.tensors import LocalTensor
from .frame import FLOAT, FLOATS, HALF, INT, SHARED, SHORT, Frame, add_forms, composite, step, type_among

__all__ = ["Arange", "ArithProgression", "CumSum", "CumSumAlgorithm", "CumSumConfig", "CumSumInfo"]

Arange = composite("Arange", "dst[i] = firstValue + i * diffValue")
CumSum = composite("CumSum", "dst = the running sums along each row of src, or down each column")


@define
class CumSumInfo:
    """`outter` rows of `inner` elements."""

    outter: U32 = 0
    inner: U32 = 0


class CumSumAlgorithm(Enum):
    """Only the Ascend 950 heeds it."""

    CUMSUM_ALGORITHM_LINEBYLINE = 0
    CUMSUM_ALGORITHM_SKLANSKY = 1


@define
class CumSumConfig:
    """A call that is given no config at all does output its last row."""

    isLastAxis: bool = True
    isReuseSource: bool = False
    outputLastRow: bool = False
    algorithm: CumSumAlgorithm = CumSumAlgorithm.CUMSUM_ALGORITHM_LINEBYLINE


def _arange(op: Instruction, dst: LocalTensor, firstValue: Any, diffValue: Any, count: int) -> None:
    dtype = type_among(op, (*FLOATS, SHORT, INT), dst=dst)
    first, difference = op.scalar("firstValue", firstValue, dtype), op.scalar("diffValue", diffValue, dtype).item()
    if count < 1:
        op.fail("bad-argument", f"count is {count}, but must be at least 1")
    if difference < 0:
        op.fail("bad-argument", f"diffValue is {difference}, but must not be negative", "negate the result with Muls")
    Frame(op).writes("dst", dst, count)
    SetMaskNorm()
    done = span = min(count, BLOCK_BYTES // dtype.itemsize)
    step(CreateVecIndex, dst, 0, done)
    step(Muls, dst, dst, difference, done)
    step(Adds, dst, dst, first, done)
    while done < count:  # Doubling takes few roundings. It stops where the distance to add would overflow.
        if dtype not in FLOATS or done * difference <= float(np.finfo(dtype).max):
            span = done
        step(Adds, dst[done], dst[done - span], span * difference, min(span, count - done))
        done += span
    ResetMask()


def _cum_sum(
    op: Instruction,
    dstTensor: LocalTensor,
    lastRowTensor: LocalTensor,
    srcTensor: LocalTensor,
    sharedTmpBuffer: LocalTensor | None,
    cumSumInfo: CumSumInfo,
    config: CumSumConfig,
) -> None:
    dtype = type_among(op, FLOATS, dstTensor=dstTensor, lastRowTensor=lastRowTensor, srcTensor=srcTensor)
    rows, columns = cumSumInfo.outter, cumSumInfo.inner
    if not rows or not columns:
        op.fail("bad-argument", f"outter and inner must be at least 1, but are {rows} and {columns}")
    if columns * dtype.itemsize % BLOCK_BYTES:
        op.fail("ub-alignment", f"inner is {columns}, but rows must be whole 32-byte blocks", "pad each row")
    frame = Frame(op, sharedTmpBuffer)
    frame.reads("srcTensor", srcTensor, rows * columns)
    frame.writes("dstTensor", dstTensor, rows * columns, may_replace=["srcTensor"])
    frame.writes("lastRowTensor", lastRowTensor, columns * config.outputLastRow)
    SetMaskNorm()
    (_along_rows if config.isLastAxis else _down_columns)(frame, dstTensor, srcTensor, rows, columns)
    if config.outputLastRow:
        _copy(lastRowTensor, dstTensor[(rows - 1) * columns], columns)
    ResetMask()


def _down_columns(frame: Frame, dst: LocalTensor, src: LocalTensor, rows: int, columns: int) -> None:
    _copy(dst, src, columns)
    later_rows = range(columns, rows * columns, columns)
    if src.dtype == FLOAT:
        for start in later_rows:
            step(Add, dst[start], dst[start - columns], src[start], columns)
    elif later_rows:
        lanes, buffers = frame.temporaries([FLOAT.itemsize] * 2, columns, multiple=BLOCK_BYTES // HALF.itemsize)
        total, row = (each.ReinterpretCast(FLOAT) for each in buffers)
        for column in range(0, columns, lanes):
            count = min(lanes, columns - column)
            _copy(total, src[column], count)
            for start in later_rows:
                _copy(row, src[start + column], count)
                step(Add, total, total, row, count)
                _copy(dst[start + column], total, count)


def _along_rows(frame: Frame, dst: LocalTensor, src: LocalTensor, rows: int, columns: int) -> None:
    """Add to a row itself moved right by 1, then 2, 4 and so on. Zeros lie before it, and move in from the left."""
    size = FLOAT.itemsize
    _, buffers = frame.temporaries([2 * columns * size, columns * size, columns * size], 1)
    padded, moved, offsets = (
        each.ReinterpretCast(kind) for each, kind in zip(buffers, (FLOAT, FLOAT, INT), strict=True)
    )
    row = padded[columns]
    step(Duplicate, padded, 0, columns)
    step(CreateVecIndex, offsets, 0, columns)
    step(Muls, offsets, offsets, size, columns)
    for start in range(0, rows * columns, columns):
        _copy(row, src[start], columns)
        for power in range((columns - 1).bit_length()):
            step(Gather, moved, padded, offsets.ReinterpretCast(np.uint32), (columns - 2**power) * size, columns)
            step(Add, row, row, moved, columns)
        _copy(dst[start], row, columns)


def _copy(dst: LocalTensor, src: LocalTensor, count: int) -> None:
    """Between half and float, or within one of them."""
    if dst.dtype == src.dtype:
        step(Muls, dst, src, 1, count)
    else:
        step(Cast, dst, src, RoundMode.CAST_NONE, count)


add_forms(
    Arange, _arange, "dst firstValue diffValue count", {"firstValue": Scalar, "diffValue": Scalar, "count": S32}, {}
)
ArithProgression = Arange.old_name("ArithProgression")
add_forms(
    CumSum,
    _cum_sum,
    f"dstTensor lastRowTensor srcTensor [{SHARED}] cumSumInfo",
    {"cumSumInfo": CumSumInfo},
    {"config": CumSumConfig(outputLastRow=True)},
)

CumSum.in_cpp("T:dstTensor config=defaultCumSumConfig")
