"""Concat, Sort and Extract, which hide the difference between the 910B's records and the 310P's proposals."""

import numpy as np

from ....emulator.timing.pipes import SCALAR
from ..calls.data_copy import DataCopy
from ..calls.gather_mask import GatherMask, GatherMaskParams
from ..calls.sort import (
    MrgSort,
    MrgSort4,
    MrgSort4Info,
    MrgSortSrcList,
    ProposalConcat,
    ProposalExtract,
    RpSort16,
    Sort32,
)
from ..core.instruction import Instruction
from ..core.kinds import U32, ElementType, RepeatTime
from ..core.table import call
from ..operands.tensors import LocalTensor
from ..shapes.overlap import forbid_overlap
from .frame import FLOAT, FLOATS, HALF, Frame, add_forms, composite, step, type_among

__all__ = ["Concat", "Extract", "GetConcatTmpSize", "GetSortLen", "GetSortOffset", "GetSortTmpSize", "Sort"]

_INDEX = np.dtype(np.uint32)
_LISTS = 4
# Fields of a proposal. The index is kept in the label; with half scores, its low 16 bits are in y1.
_Y1, _SCORE, _LABEL = 1, 4, 5
# GatherMask's patterns.
_EVEN, _ODD, _FIRST_OF_FOUR, _SECOND_OF_FOUR = 1, 2, 3, 4

Concat = composite("Concat", "Point concat at the scores in the layout that Sort takes: src itself, or on the 310P tmp")
Sort = composite(
    "Sort", "Sort scores with their indices, highest first: all of them, or each 32 (on the 310P, 16) on their own"
)
Extract = composite(
    "Extract",
    "Split sorted records into scores and indices, 32 (on the 310P, 16) to a repeat",
    inferred="with half scores too, a repeat gives 32 indices. The vendor's code for the 910B stores twice as many.",
)


def records_per_repeat(op: Instruction) -> int:
    return 16 if op.chip.is_310p_family else 32


def record_width(op: Instruction, itemsize: int) -> int:
    """The elements in a record."""
    return 8 if op.chip.is_310p_family else 8 // itemsize


def _concat(op: Instruction, concat: LocalTensor, src: LocalTensor, tmp: LocalTensor, repeatTime: int) -> None:
    dtype = type_among(op, FLOATS, concat=concat, src=src, tmp=tmp)
    if op.chip.is_310p_family:
        frame, count = Frame(op), repeatTime * records_per_repeat(op)
        frame.reads("src", src, count)
        frame.writes("tmp", tmp, count * record_width(op, dtype.itemsize))
        step(ProposalConcat, tmp, src, repeatTime, _SCORE)
    # C++ passes concat by reference, and assigns to it.
    concat._become(tmp if op.chip.is_310p_family else src)


def _sort(
    op: Instruction,
    isFullSort: bool,
    dst: LocalTensor,
    concat: LocalTensor,
    index: LocalTensor,
    tmp: LocalTensor,
    repeatTime: int,
) -> None:
    dtype = type_among(op, FLOATS, dst=dst, concat=concat, tmp=tmp)
    count, width, proposals = (
        repeatTime * records_per_repeat(op),
        record_width(op, dtype.itemsize),
        op.chip.is_310p_family,
    )
    frame = Frame(op)
    frame.reads("concat", concat, count * width if proposals else count)
    has_index = _has_index(op, "index", index)
    frame.reads("index", index, count * has_index)
    # In place, longer records would overtake their scores, and half indices pass through dst.
    in_place = (dtype == FLOAT or not has_index) if proposals else repeatTime == 1
    written = frame.writes("dst", dst, count * width, may_replace=["concat"] if in_place else ())
    merges = isFullSort and repeatTime > 1
    if merges:  # The sources are finished with by then, so tmp may lie over them.
        forbid_overlap(op, Frame(op).writes("tmp", tmp, count * width), written)

    if not proposals:
        step(Sort32, dst, concat, index, repeatTime)
    else:
        if has_index:
            label(concat, index.ReinterpretCast(dtype), dst, repeatTime, count)
        step(RpSort16, dst, concat, repeatTime)
    if merges:
        _merge_runs(op, dst, tmp, count, width)


def _has_index(op: Instruction, name: str, index: LocalTensor) -> bool:
    """The 310P does without indices if their tensor is empty."""
    if index.dtype != _INDEX:
        op.fail("bad-argument", f"{name} must hold uint32, not {index.dtype}", "use ReinterpretCast(np.uint32)")
    return bool(index.GetSize()) or not op.chip.is_310p_family


def label(proposals: LocalTensor, index: LocalTensor, spare: LocalTensor, repeats: int, count: int) -> None:
    """Put indices, seen as the proposals' type, into the proposals."""
    if index.dtype == FLOAT:
        step(ProposalConcat, proposals, index, repeats, _LABEL)
        return
    for pattern, field in ((_EVEN, _Y1), (_ODD, _LABEL)):
        step(GatherMask, spare, index, pattern, True, 2 * count, GatherMaskParams(1, 1, 8, 0))
        step(ProposalConcat, proposals, spare, repeats, field)


def _merge_runs(op: Instruction, dst: LocalTensor, tmp: LocalTensor, count: int, width: int) -> None:
    """Merge the sorted runs in dst four at a time, to and fro between dst and tmp, until one is left."""
    merge = MrgSort4 if op.chip.is_310p_family else MrgSort
    source, target, run = dst, tmp, records_per_repeat(op)

    def merge_from(first: int, lengths: list[int], repeats: int) -> None:
        lists = MrgSortSrcList(*(source[(first + number * run) * width] for number in range(_LISTS)))
        info = MrgSort4Info(lengths + [0] * (_LISTS - len(lengths)), False, (1 << len(lengths)) - 1, repeats)
        step(merge, target[first * width], lists, info)

    while run < count:
        groups, rest = divmod(count, _LISTS * run)
        if groups:
            merge_from(0, [run] * _LISTS, groups)
        if rest > run:
            merge_from(count - rest, [min(run, rest - start) for start in range(0, rest, run)], 1)
        elif rest:
            step(DataCopy, target[(count - rest) * width], source[(count - rest) * width], rest * width)
        source, target, run = target, source, _LISTS * run
    if source is not dst:
        step(DataCopy, dst, source, count * width)


def _extract(
    op: Instruction, dstValue: LocalTensor, dstIndex: LocalTensor, sorted: LocalTensor, repeatTime: int
) -> None:
    dtype = type_among(op, FLOATS, dstValue=dstValue, sorted=sorted)
    count, has_index = repeatTime * records_per_repeat(op), _has_index(op, "dstIndex", dstIndex)
    frame, size = Frame(op), count * record_width(op, dtype.itemsize)
    frame.reads("sorted", sorted, size)
    frame.writes("dstValue", dstValue, count)
    # The indices are taken last, and stay behind the records that they come from.
    frame.writes("dstIndex", dstIndex, count * has_index, may_replace=["sorted"])

    repeats = GatherMaskParams(1, repeatTime, 8, 0)
    if not op.chip.is_310p_family:
        step(GatherMask, dstValue, sorted, _FIRST_OF_FOUR if dtype == HALF else _EVEN, False, 0, repeats)
        step(GatherMask, dstIndex, sorted.ReinterpretCast(_INDEX), _ODD, False, 0, repeats)
        return
    step(ProposalExtract, dstValue, sorted, repeatTime, _SCORE)
    if has_index and dtype == HALF:
        step(GatherMask, dstIndex.ReinterpretCast(HALF), sorted, _SECOND_OF_FOUR, False, 0, repeats)
    elif has_index:
        step(ProposalExtract, dstIndex.ReinterpretCast(FLOAT), sorted, repeatTime, _LABEL)


_KINDS = {"isFullSort": bool, "repeatTime": RepeatTime}
add_forms(Concat, _concat, "concat src tmp repeatTime", _KINDS, {})
add_forms(Sort, _sort, "isFullSort dst concat index tmp repeatTime", _KINDS, {})
add_forms(Extract, _extract, "dstValue dstIndex sorted repeatTime", _KINDS, {})

size_call = call(SCALAR, on_every_chip=True)


def _record_elements(op: Instruction, dtype: np.dtype, records: int) -> int:
    type_among(op, FLOATS, T=LocalTensor(dtype))
    return records * record_width(op, dtype.itemsize)


def _record_bytes(op: Instruction, itemsize: int, records: int) -> int:
    if itemsize not in (HALF.itemsize, FLOAT.itemsize):
        op.fail("bad-argument", f"dataTypeSize is {itemsize}, but must be 2 for half or 4 for float")
    return records * record_width(op, itemsize) * itemsize


@size_call
def GetSortLen(op: Instruction, T: ElementType, elemCount: U32) -> int:
    """How many elements of type T that many sorted records take. The manual says bytes, but its code gives elements"""
    return _record_elements(op, T, elemCount)


@size_call
def GetSortOffset(op: Instruction, T: ElementType, elemOffset: U32) -> int:
    """The element of type T at which a sorted record starts"""
    return _record_elements(op, T, elemOffset)


@size_call
def GetSortTmpSize(op: Instruction, elemCount: U32, dataTypeSize: U32) -> int:
    """The bytes that Sort needs in tmp. On the chip the host works this out"""
    return _record_bytes(op, dataTypeSize, elemCount)


@size_call
def GetConcatTmpSize(op: Instruction, elemCount: U32, dataTypeSize: U32) -> int:
    """The bytes that Concat needs in tmp. On the chip the host works this out"""
    return _record_bytes(op, dataTypeSize, elemCount if op.chip.is_310p_family else 0)


Concat.in_cpp()
Sort.in_cpp("T:dst isFullSort")
GetSortLen.in_cpp("T -> uint32_t")
GetSortOffset.in_cpp("T -> uint32_t")
GetSortTmpSize.in_cpp()
GetConcatTmpSize.in_cpp()
