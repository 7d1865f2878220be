"""Broadcast, of one element, one row or one column."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..calls.arithmetic import Muls
from ..calls.cast import Cast, RoundMode
from ..calls.data_copy import Copy, DataCopy
from ..calls.duplicate import Duplicate
from ..calls.fill import Brcb, BrcbRepeatParams, CreateVecIndex
from ..calls.gather import Gather
from ..calls.logic import Or
from ..calls.masks import ResetMask, SetMaskCount, SetMaskNorm
from ..core.instruction import Instruction
from ..core.kinds import S32, U32
from ..core.state import BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES
from ..operands.enums import MAX_REPEAT_TIMES
from ..operands.repeat_params import CopyRepeatParams
from ..operands.tensors import LocalTensor
from .frame import BYTE, FLOAT, FLOATS, HALF, INT, SHARED, Frame, add_forms, composite, step, type_among, values_of

__all__ = ["BroadCast", "Broadcast"]

Broadcast = composite("Broadcast", "dst = src, repeated along the axis on which its size is 1. Rows are not padded")
_LONGEST_COPY_STRIDE = 4095 * BLOCK_BYTES


def _broadcast(
    op: Instruction,
    dstLocal: LocalTensor,
    srcLocal: LocalTensor,
    dstShape: list[int],
    srcShape: list[int],
    **given: Any,
) -> None:
    dtype = type_among(op, (np.dtype(np.int8), BYTE, *FLOATS), dstLocal=dstLocal, srcLocal=srcLocal)
    axis = _checked_axis(op, dtype, dstShape, srcShape, given.get("dim"), given.get("axis"))
    total, count = math.prod(dstShape), math.prod(srcShape)
    frame = Frame(op, given[SHARED])
    frame.reads("srcLocal", srcLocal, count)
    frame.writes("dstLocal", dstLocal, total)
    SetMaskNorm()
    if total and dtype in FLOATS:
        _repeat(frame, dstLocal, srcLocal, total, count, axis)
    elif total:  # The vector unit has no lanes of 8 bits, but half holds every such value.
        _, buffers = frame.temporaries([total * HALF.itemsize, count * HALF.itemsize], 1)
        dst, src = (each.ReinterpretCast(HALF) for each in buffers)
        step(Cast, src, srcLocal, RoundMode.CAST_NONE, count)
        _repeat(frame, dst, src, total, count, axis)
        step(Cast, dstLocal, dst, RoundMode.CAST_NONE, total)
    ResetMask()


def _checked_axis(
    op: Instruction, dtype: np.dtype, dst: list[int], src: list[int], dim: int | None, axis: int | None
) -> int:
    """Where dim and axis are left out, the shapes give them."""
    if len(dst) not in (1, 2) or len(src) != len(dst) or dim not in (None, len(dst)):
        message = f"dim must be 1 or 2 and be the length of both shapes, but they are {dst} and {src}"
        op.fail("bad-argument", message if dim is None else f"{message}, and dim is {dim}")
    if axis is None:
        axis = int(src[1:] != dst[1:])
    if not 0 <= axis < len(dst):
        op.fail("bad-argument", f"axis is {axis}, but must be from 0 to {len(dst) - 1}")
    if src == dst or math.prod(src) == 1:
        return axis
    if src != [*dst[:axis], 1, *dst[axis + 1 :]]:
        op.fail("bad-argument", f"{src} does not broadcast to {dst} along axis {axis}", "srcShape must be 1 there")
    if math.prod(src) * dtype.itemsize % BLOCK_BYTES and (axis == 0 or op.chip.is_310p_family):
        message = f"along axis {axis}, {op.chip.name} needs a source of whole 32-byte blocks, but srcShape is {src}"
        op.fail("ub-alignment", message, f"pad it to a multiple of {BLOCK_BYTES // dtype.itemsize} elements")
    return axis


def _repeat(frame: Frame, dst: LocalTensor, src: LocalTensor, total: int, count: int, axis: int) -> None:
    row_bytes = total // count * dst.dtype.itemsize
    if count == total:
        bits = src.ReinterpretCast(np.uint16)
        step(Or, dst.ReinterpretCast(np.uint16), bits, bits, total * dst.dtype.itemsize // 2)
    elif count == 1:
        [value] = values_of(frame.op, src, 1)
        step(Duplicate, dst, value, total)
    elif axis == 0:
        _double_rows(dst, src, total, count)
    elif Copy.types_on(frame.op.chip) and row_bytes % BLOCK_BYTES == 0 and row_bytes <= _LONGEST_COPY_STRIDE:
        _copy_blocks(frame, dst, src, count, total // count)
    else:
        _gather(frame, dst, src, total, total // count)


def _double_rows(dst: LocalTensor, src: LocalTensor, total: int, done: int) -> None:
    step(DataCopy, dst, src, done)
    while done < total:
        step(DataCopy, dst[done], dst, min(done, total - done))
        done *= 2


def _copy_blocks(frame: Frame, dst: LocalTensor, src: LocalTensor, rows: int, columns: int) -> None:
    """For rows of whole blocks: fill one block with each element, and copy it along its row."""
    per_block = BLOCK_BYTES // dst.dtype.itemsize
    # Brcb starts on a block of src, and fills 8 blocks to a repeat.
    wanted = min(-(-rows // per_block), MAX_REPEAT_TIMES // per_block)
    groups, [buffer] = frame.temporaries([per_block * BLOCK_BYTES], wanted)
    blocks, strides = buffer.ReinterpretCast(dst.dtype), CopyRepeatParams(1, 0, columns // per_block, 1)
    for first in range(0, rows, groups * per_block):
        batch = min(groups * per_block, rows - first)
        step(Brcb, blocks, src[first], -(-batch // BLOCKS_PER_REPEAT), BrcbRepeatParams())
        SetMaskCount()
        step(Copy, dst[first * columns], blocks, [columns, 0], batch, strides)
        SetMaskNorm()


def _gather(frame: Frame, dst: LocalTensor, src: LocalTensor, total: int, columns: int) -> None:
    """Element i comes from element i // columns. The 0.5 keeps the float quotient clear of whole numbers."""
    size, most = dst.dtype.itemsize, MAX_REPEAT_TIMES * REPEAT_BYTES // FLOAT.itemsize
    lanes, [buffer] = frame.temporaries([FLOAT.itemsize], min(total, most), multiple=BLOCK_BYTES // size)
    quotients, offsets = buffer.ReinterpretCast(FLOAT), buffer.ReinterpretCast(INT)
    for first in range(0, total, lanes):
        count = min(lanes, total - first)
        step(CreateVecIndex, quotients, first + 0.5, count)
        step(Muls, quotients, quotients, 1 / columns, count)
        step(Cast, offsets, quotients, RoundMode.CAST_FLOOR, count)
        step(Muls, offsets, offsets, size, count)
        step(Gather, dst[first], src, offsets.ReinterpretCast(np.uint32), 0, count)


_KINDS = {"dim": S32, "axis": S32, "dstShape": Sequence[U32], "srcShape": Sequence[U32]}
for _leading in ("dim axis", ""):
    _signature = f"{_leading} dstLocal srcLocal dstShape srcShape [{SHARED}]"
    add_forms(Broadcast, _broadcast, _signature, _KINDS, {"isReuseSource": False})
BroadCast = Broadcast.old_name("BroadCast")

Broadcast.in_cpp("T:dstLocal dim axis", length="dim")
