"""Fills whose lanes differ: Brcb and CreateVecIndex."""

from itertools import accumulate, repeat
from typing import Any

import numpy as np
from attrs import define

from ..core.alu import Alu, is_integer
from ..core.instruction import Instruction
from ..core.kinds import U8, U16, U32, BitMask, RepeatTime, Scalar
from ..core.state import ALL_LANES, BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES
from ..core.storage import Region
from ..core.table import Call, call
from ..operands.tensors import LocalTensor
from ..shapes.forms import BIT_MASK, mask_forms
from ..shapes.overlap import forbid_overlap
from ..shapes.sweep import Operand, Request, Strides, Sweep, first_lanes, require_normal_mode

__all__ = ["Brcb", "BrcbRepeatParams", "CreateVecIndex"]


@define
class BrcbRepeatParams:
    """Strides of dst, in blocks."""

    dstBlkStride: U16 = 1
    dstRepStride: U16 = 8


@call()
def Brcb(
    op: Instruction, dst: LocalTensor, src: LocalTensor, repeatTime: RepeatTime, repeatParams: BrcbRepeatParams
) -> None:
    """Fill a block of dst with each element of src, 8 to a repeat. It sets the mask register to all ones"""
    op.require_types(src.dtype, dst.dtype)
    op.state.mask = ALL_LANES
    size = src.dtype.itemsize
    if op.chip.is_310p_family:
        op.state.counter_mode = False
        # It has no such instruction. For adjacent blocks, the vendor transposes in the scratch area.
        if repeatTime and repeatParams.dstBlkStride <= 1:
            op.use_scratch(*((3 * REPEAT_BYTES, 1024) if size == 2 else (REPEAT_BYTES, 0)))
    sweep = Sweep(REPEAT_BYTES // size, repeatTime)
    source = Region("src", src, size * BLOCKS_PER_REPEAT * repeatTime)
    destination = Operand("dst", dst, Strides(repeatParams.dstBlkStride, repeatParams.dstRepStride))
    blocks, written = op.fetch(source).moved(lambda each: each.repeat(BLOCK_BYTES // size)), sweep.region(destination)
    forbid_overlap(op, written, source)
    sweep.write(op, destination, blocks, written)
    op.record_repeats(repeatTime, size)


CreateVecIndex = Call(
    "CreateVecIndex",
    "dst = firstValue, firstValue + 1, ... Each block or repeat is the one before plus a step, so large halves drift",
    inferred="the 310P takes the same types as the 910B. The mask forms leave their mask in the mask register.",
)


@CreateVecIndex.form("count")
def _(op: Instruction, dst: LocalTensor, firstValue: Scalar, count: U32) -> None:
    _check_index_call(op, dst)
    mask, site, size = op.state.mask, op.state.mask_site, dst.dtype.itemsize
    sweep = Request(count).sweep(op, size)
    # The mask register is left as the last of the vendor's additions set it.
    step = sweep.lanes if count > sweep.lanes else BLOCK_BYTES // size
    op.state.mask, op.state.mask_site = mask, site
    if count > step:
        op.state.mask = first_lanes(count % step or step)
    _write_indices(op, sweep, Operand("dst", dst), firstValue)


@mask_forms(CreateVecIndex)
def _(
    op: Instruction,
    dst: LocalTensor,
    firstValue: Scalar,
    mask: BitMask,
    repeatTime: RepeatTime,
    dstBlkStride: U16,
    dstRepStride: U8,
) -> None:
    _check_index_call(op, dst)
    sweep = Request(mask=mask, repeats=repeatTime).sweep(op, dst.dtype.itemsize)
    _write_indices(op, sweep, Operand("dst", dst, Strides(dstBlkStride, dstRepStride)), firstValue)


def _check_index_call(op: Instruction, dst: LocalTensor) -> None:
    op.require_types(dst.dtype)
    require_normal_mode(op)


def _write_indices(op: Instruction, sweep: Sweep, dst: Operand, first: Any) -> None:
    """The scalar unit writes the first block, or with a bit mask the first repeat. Additions make the rest."""
    dtype, alu = dst.tensor.dtype, op.state.alu
    seeded = sweep.lanes if op.form == BIT_MASK else BLOCK_BYTES // dtype.itemsize
    wide = np.int64 if is_integer(dtype) else np.float32
    seed = (wide(op.scalar("firstValue", first, dtype)) + np.arange(seeded, dtype=wide)).astype(dtype)
    indices = _continued(alu, _continued(alu, seed, sweep.lanes // seeded), sweep.repeats)
    sweep.write(op, dst, indices[: sweep.active.size][sweep.active.reshape(-1)])
    op.record_repeats(sweep.repeats and sweep.lanes // seeded + sweep.repeats - 1, dtype.itemsize)


def _continued(alu: Alu, run: np.ndarray, times: int) -> np.ndarray:
    """`times` runs, each of which is the one before plus its length."""
    steps = repeat(run.dtype.type(run.size), times - 1)
    return np.concatenate(list(accumulate(steps, alu.add, initial=run)))
