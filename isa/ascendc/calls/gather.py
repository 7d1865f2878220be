"""Elements and blocks that are fetched from, or sent to, byte offsets held in a tensor."""

import numpy as np
from attrs import define

from ..core.instruction import Instruction
from ..core.kinds import U8, U16, U32, BitMask, RepeatTime
from ..core.state import ALL_LANES, BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES
from ..core.storage import Region, address_of
from ..core.table import Call, call
from ..operands.tensors import LocalTensor
from ..shapes.forms import mask_forms
from ..shapes.overlap import forbid_feeding_forward, forbid_overlap
from ..shapes.sweep import Operand, Request, Strides, Sweep, first_lanes, require_normal_mode

__all__ = ["Gather", "GatherRepeatParams", "Gatherb", "Scatter"]

_MOST_REPEATS = 255
_DENSE_OFFSETS = "every repeat takes a whole repeat's worth of offsets, whatever the mask."

Gather = Call("Gather", "dst[i] = the element srcBaseAddr + srcOffset[i] bytes into src", inferred=_DENSE_OFFSETS)
Scatter = Call(
    "Scatter",
    "The element dstBaseAddr + dstOffset[i] bytes into dst = src[i]",
    inferred=f"{_DENSE_OFFSETS} Of lanes with equal offsets, which are reported, the last one stays.",
)


@define
class GatherRepeatParams:
    """Strides of dst, in blocks. A block stride of 0 acts as 1."""

    dstBlkStride: U8 = 1
    dstRepStride: U16 = 8


@Gather.form("count")
def _(
    op: Instruction, dst: LocalTensor, src: LocalTensor, srcOffset: LocalTensor, srcBaseAddr: U32, count: U32
) -> None:
    _gather(op, _first(op, dst, src, count), Operand("dst", dst), src, srcOffset, srcBaseAddr)


@mask_forms(Gather)
def _(
    op: Instruction,
    dst: LocalTensor,
    src: LocalTensor,
    srcOffset: LocalTensor,
    srcBaseAddr: U32,
    mask: BitMask,
    repeatTime: RepeatTime,
    dstRepStride: U16,
) -> None:
    sweep = _masked(op, dst, src, mask, repeatTime)
    _gather(op, sweep, Operand("dst", dst, Strides(1, dstRepStride)), src, srcOffset, srcBaseAddr)


@Scatter.form("count")
def _(
    op: Instruction, dst: LocalTensor, src: LocalTensor, dstOffset: LocalTensor, dstBaseAddr: U32, count: U32
) -> None:
    _scatter(op, _first(op, dst, src, count), dst, Operand("src", src), dstOffset, dstBaseAddr)


@mask_forms(Scatter)
def _(
    op: Instruction,
    dst: LocalTensor,
    src: LocalTensor,
    dstOffset: LocalTensor,
    dstBaseAddr: U32,
    mask: BitMask,
    repeatTime: RepeatTime,
    srcRepStride: U8,
) -> None:
    sweep = _masked(op, dst, src, mask, repeatTime)
    _scatter(op, sweep, dst, Operand("src", src, Strides(1, srcRepStride)), dstOffset, dstBaseAddr)


@call()
def Gatherb(
    op: Instruction,
    dst: LocalTensor,
    src: LocalTensor,
    offset: LocalTensor,
    repeatTime: RepeatTime,
    repeatParams: GatherRepeatParams,
) -> None:
    """Each block of dst = the block offset[i] bytes into src, 8 to a repeat. It sets the mask register to all ones"""
    op.require_types(src.dtype, dst.dtype)
    op.state.mask = ALL_LANES
    listed = Region("offset", offset, 4 * BLOCKS_PER_REPEAT * repeatTime)
    offsets = _byte_offsets(op, listed, 0, BLOCK_BYTES)
    sweep = Sweep(REPEAT_BYTES // dst.dtype.itemsize, repeatTime)
    destination = Operand("dst", dst, Strides(repeatParams.dstBlkStride or 1, repeatParams.dstRepStride))
    _fetch(op, sweep, destination, Region("src", src, BLOCK_BYTES, offsets, listed_in=listed))
    # Each 8 repeats first fetch their offsets, which takes as long as they do.
    op.record_repeats(repeatTime + 8 * -(-repeatTime // 8), dst.dtype.itemsize)


def _first(op: Instruction, dst: LocalTensor, src: LocalTensor, count: int) -> Sweep:
    """The vendor's count form is a mask form for the whole repeats and one for the rest, whose mask stays set."""
    op.require_types(src.dtype, dst.dtype)
    require_normal_mode(op)
    lanes = REPEAT_BYTES // dst.dtype.itemsize
    if count // lanes > _MOST_REPEATS:
        message = f"a count of {count} makes {count // lanes} whole repeats, of which the chip would keep only 8 bits"
        op.fail("repeat-range", message, f"split the call into several of at most {_MOST_REPEATS * lanes} elements")
    if count:
        op.state.mask = first_lanes(count % lanes or lanes)
    return Sweep(lanes, -(-count // lanes), count=count)


def _masked(op: Instruction, dst: LocalTensor, src: LocalTensor, mask: int, repeats: int) -> Sweep:
    op.require_types(src.dtype, dst.dtype)
    del op.operands["mask"], op.operands["repeatTime"]
    return Request(mask=mask, repeats=repeats).sweep(op, dst.dtype.itemsize)


def _gather(op: Instruction, sweep: Sweep, dst: Operand, src: LocalTensor, table: LocalTensor, base: int) -> None:
    size, listed = src.dtype.itemsize, sweep.region(Operand("srcOffset", table))
    offsets = _byte_offsets(op, listed, base, size)
    forbid_feeding_forward(op, sweep.region(dst), sweep.positions[0], listed, sweep.positions[0])
    _fetch(op, sweep, dst, Region("src", src, size, offsets, listed_in=listed))
    op.record_repeats(sweep.repeats, size)


def _fetch(op: Instruction, sweep: Sweep, dst: Operand, source: Region) -> None:
    data, written = op.fetch(source), sweep.region(dst)
    forbid_overlap(op, written, source)
    sweep.write(op, dst, data, written)


def _scatter(op: Instruction, sweep: Sweep, dst: LocalTensor, src: Operand, table: LocalTensor, base: int) -> None:
    size, listed = dst.dtype.itemsize, sweep.region(Operand("dstOffset", table))
    offsets = _byte_offsets(op, listed, base, size)
    written, source = Region("dst", dst, size, offsets, listed_in=listed), sweep.region(src)
    distinct, uses = np.unique(offsets, return_counts=True)
    if distinct.size < offsets.size:
        message = f"dstOffset holds {distinct[uses > 1][0] - base} more than once, so what is stored there is undefined"
        op.report("colliding-lanes", message, "give each lane an offset of its own")
    op.write(written, op.fetch(source).copy())
    if not np.array_equal(offsets + address_of(dst), sweep.offsets(src)[sweep.active] + address_of(src.tensor)):
        forbid_overlap(op, written, source)
    op.record_repeats(sweep.repeats, size)


def _byte_offsets(op: Instruction, table: Region, base: int, multiple: int) -> np.ndarray:
    if table.tensor.dtype != np.uint32:
        op.fail("bad-argument", f"{table.name} must hold uint32, not {table.tensor.dtype}", "use ReinterpretCast")
    if base % multiple:
        op.fail("ub-alignment", f"the base address is {base} bytes, which is not a multiple of {multiple}")
    offsets = op.read(table, "takes an address from").astype(np.int64)
    for stray in offsets[offsets % multiple != 0][:1]:
        message = f"{table.name} holds {stray}, which is not a multiple of {multiple}"
        op.fail("ub-alignment", message, f"offsets are in bytes: multiply each index by {multiple}")
    return offsets + base
