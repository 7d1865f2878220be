"""Sorting and merging records by descending score. Equal scores keep their order.

On the 910B a record is 8 bytes: the score first, and a uint32 index in the upper 4.
On the 310P it is a proposal of 8 elements: x1, y1, x2, y2, score, label and two spare.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from attrs import define, field

from ....emulator.memory import UNDEFINED_BYTE
from ....emulator.timing.pipes import SCALAR, VECTOR, ScalarAccess
from ..core.instruction import Instruction
from ..core.kinds import U16, RepeatTime, integer
from ..core.state import BLOCK_BYTES, VectorCore
from ..core.storage import Region, address_of
from ..core.table import Call, call
from ..operands.tensors import LocalTensor
from ..shapes.overlap import forbid_feeding_forward, forbid_overlap
from ..undefined.data import FILLER, Data, joined
from ..undefined.flow import spoiled, steered, whole_rows

__all__ = [
    "GetMrgSortResult", "MrgSort", "MrgSort4", "MrgSort4Info", "MrgSortSrcList", "ProposalConcat", "ProposalExtract",
    "RpSort16", "Sort32",
]  # fmt: skip

_RECORD_BYTES, _RECORDS_PER_REPEAT = 8, 32
_PROPOSAL_FIELDS, _SCORE_FIELD, _PROPOSALS_PER_REPEAT = 8, 4, 16
_MOST_LISTS, _LONGEST_LIST = 4, 4095
_LISTS_BY_VALID_BITS = {0b11: 2, 0b111: 3, 0b1111: 4}
_Field = Annotated[int, integer("int32_t", 0, 5, help="0 to 5 are x1, y1, x2, y2, score and label")]

_ORDER = "NaN sorts above every number, and +0 and -0 are equal."
_MERGING = f"{_ORDER} With ifExhaustedSuspension, a list that is empty from the start stops the merge at once."


def _no_list() -> LocalTensor:
    return LocalTensor(np.float32)


@define
class MrgSortSrcList:
    """The lists to merge. Those that validBit leaves out are not looked at."""

    src1: LocalTensor = field(factory=_no_list)
    src2: LocalTensor = field(factory=_no_list)
    src3: LocalTensor = field(factory=_no_list)
    src4: LocalTensor = field(factory=_no_list)


@define
class MrgSort4Info:
    """Lengths count records. `validBit` is 3, 7 or 15, for the first 2, 3 or 4 lists.

    `repeatTimes` counts only with four lists of one length that lie end to end, and no suspension.
    """

    elementLengths: Sequence[U16] = field(factory=lambda: [0] * _MOST_LISTS)
    ifExhaustedSuspension: bool = False
    validBit: U16 = 0
    repeatTimes: RepeatTime = 1


class _MergeRegister:
    """How many records the last merge took from each list. Only a merge with suspension is documented to set it."""

    def __init__(self, state: VectorCore) -> None:
        self.taken: tuple[int, ...] = (0,) * _MOST_LISTS
        self.is_defined = False
        self.marks: np.ndarray | None = None

    def counts(self, op: Instruction) -> tuple[int, ...]:
        op.use(self.marks, "gives counts that depend on undefined scores")
        return self.taken


def _ranks(scores: np.ndarray) -> np.ndarray:
    """Keys that ascend as the scores descend. Inferred: NaN comes first."""
    return np.nan_to_num(-scores.astype(np.float64), nan=-np.inf)


def _in_order(records: Data, order: np.ndarray) -> Data:
    return records.moved(lambda each: np.take_along_axis(each, order[..., None], axis=1))


def _descending(records: Data, scores: Data) -> Data:
    """Each row of records, sorted. One undefined score could move any record of its row."""
    ordered = _in_order(records, np.argsort(_ranks(scores.values), axis=1, kind="stable"))
    return steered(ordered, whole_rows(scores.at(np.s_[:, None, None])))


@call(inferred=f"{_ORDER} The two bytes after a half score are undefined. Operands need only 32-byte alignment.")
def Sort32(op: Instruction, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeatTime: RepeatTime) -> None:
    """Sort each 32 scores of src0, with their uint32 indices in src1, into 8-byte records, highest first"""
    op.require_types(src0.dtype, dst.dtype)
    if src1.dtype != np.uint32:
        op.fail("bad-argument", f"src1 must hold uint32, not {src1.dtype}", "use ReinterpretCast")
    shape, count = (repeatTime, _RECORDS_PER_REPEAT), repeatTime * _RECORDS_PER_REPEAT
    sources = Region("src0", src0, count * src0.dtype.itemsize), Region("src1", src1, count * 4)
    scores, indices = (op.fetch(source).reshape(*shape) for source in sources)
    fields = [each.at(np.s_[..., None]).view(dst.dtype) for each in (scores, indices)]
    if dst.dtype.itemsize == 2:
        mark = op.undefined("the two bytes after each half score", "take only the score and the index from a record")
        gaps = np.full((*shape, 2), UNDEFINED_BYTE, np.uint8).view(dst.dtype)
        fields.insert(1, Data.by_lane(gaps, mark | FILLER))
    records = joined(lambda *each: np.concatenate(each, axis=2), *fields)
    _store(op, dst, _descending(records, scores), sources, repeatTime)


@call(inferred=_ORDER)
def RpSort16(op: Instruction, dst: LocalTensor, src: LocalTensor, repeatTime: RepeatTime) -> None:
    """Sort each 16 proposals of src by score, highest first"""
    op.require_types(src.dtype, dst.dtype)
    source = Region("src", src, repeatTime * _PROPOSALS_PER_REPEAT * _PROPOSAL_FIELDS * src.dtype.itemsize)
    proposals = op.fetch(source).reshape(repeatTime, _PROPOSALS_PER_REPEAT, _PROPOSAL_FIELDS)
    _store(op, dst, _descending(proposals, proposals.at(np.s_[..., _SCORE_FIELD])), [source], repeatTime)


@call(inferred="the proposals' other fields keep their contents.")
def ProposalConcat(
    op: Instruction, dst: LocalTensor, src: LocalTensor, repeatTime: RepeatTime, modeNumber: _Field
) -> None:
    """Store the elements of src, 16 to a repeat, as field modeNumber of the proposals in dst"""
    op.require_types(src.dtype, dst.dtype)
    source = Region("src", src, repeatTime * _PROPOSALS_PER_REPEAT * src.dtype.itemsize)
    written = _one_field("dst", dst, repeatTime, modeNumber)
    forbid_overlap(op, written, source)
    op.write(written, op.fetch(source).copy())
    op.record_repeats(repeatTime, src.dtype.itemsize)


@call()
def ProposalExtract(
    op: Instruction, dst: LocalTensor, src: LocalTensor, repeatTime: RepeatTime, modeNumber: _Field
) -> None:
    """dst = field modeNumber of the proposals in src, 16 to a repeat"""
    op.require_types(src.dtype, dst.dtype)
    source = _one_field("src", src, repeatTime, modeNumber)
    _store(op, dst, op.fetch(source), [source], repeatTime)


def _one_field(name: str, proposals: LocalTensor, repeats: int, number: int) -> Region:
    size = proposals.dtype.itemsize
    return Region(
        name, proposals, size, (np.arange(repeats * _PROPOSALS_PER_REPEAT) * _PROPOSAL_FIELDS + number) * size
    )


def _store(op: Instruction, dst: LocalTensor, data: Data, sources: Sequence[Region], repeats: int) -> None:
    written = Region("dst", dst, data.values.nbytes)
    for source in sources:
        forbid_feeding_forward(op, written, np.arange(repeats), source, np.arange(repeats))
    op.write(written, data)
    op.record_repeats(repeats, dst.dtype.itemsize)


MrgSort = Call("MrgSort", "Merge 2 to 4 sorted lists of 8-byte records, highest score first", inferred=_MERGING)


@MrgSort.form()
def _merge_records(op: Instruction, dst: LocalTensor, src: MrgSortSrcList, params: MrgSort4Info) -> None:
    _merge(op, dst, src, params, _RECORD_BYTES // dst.dtype.itemsize, 0, BLOCK_BYTES)


@MrgSort.form("counts")
def _(
    op: Instruction,
    dst: LocalTensor,
    sortList: MrgSortSrcList,
    elementCountList: Sequence[U16],
    validBit: U16,
    repeatTime: RepeatTime,
    *,
    isExhaustedSuspension: bool = False,
) -> tuple[int, ...]:
    _merge_records(op, dst, sortList, MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime))
    return op.state.part(_MergeRegister).counts(op)


@call(inferred=_MERGING)
def MrgSort4(op: Instruction, dst: LocalTensor, src: MrgSortSrcList, params: MrgSort4Info) -> None:
    """Merge 2 to 4 sorted lists of proposals, highest score first"""
    _merge(op, dst, src, params, _PROPOSAL_FIELDS, _SCORE_FIELD, _PROPOSAL_FIELDS * dst.dtype.itemsize)


@call(SCALAR)
def GetMrgSortResult(op: Instruction) -> tuple[int, ...]:
    """How many records the last merge, which must have had ifExhaustedSuspension, took from each of the four lists"""
    register = op.state.part(_MergeRegister)
    if not register.is_defined:
        op.report("sort-misuse", "the counts are defined only after a merge with ifExhaustedSuspension")
    op.record(ScalarAccess(VECTOR))
    return register.counts(op)


def _merge(
    op: Instruction, dst: LocalTensor, src: MrgSortSrcList, params: MrgSort4Info, width: int, score: int, alignment: int
) -> None:
    """A record is `width` elements, of which number `score` is its score. dst starts on `alignment` bytes."""
    lists, lengths = _valid_lists(op, dst, src, params)
    record = width * dst.dtype.itemsize
    repeats = _repeats(params, list(lists.values()), lengths, record)
    starts = np.arange(repeats) * sum(lengths) * record
    sources = [Region(name, lists[name], n * record, starts, record) for name, n in zip(lists, lengths, strict=True)]
    parts = [op.fetch(source).reshape(repeats, source.size // record, width) for source in sources]
    # A record cannot pass those ahead of it in its list, so it ranks as the worst score up to it.
    scores = [part.at(np.s_[..., score]) for part in parts]
    ranks = [np.maximum.accumulate(_ranks(each.values), axis=1) for each in scores]
    for name, own, rank in zip(lists, scores, ranks, strict=True):
        if (rank != _ranks(own.values))[~own.byte_marks().any(axis=(1, 2))].any():
            op.report("sort-misuse", f"{name} is not in descending order, so the result is undefined", "sort it first")
    order = np.argsort(np.concatenate(ranks, axis=1), axis=1, kind="stable")
    doubts = _in_doubt(scores, order)
    if repeats:
        order = _note_taken(op, order, lengths, params.ifExhaustedSuspension, doubts)
    merged = _in_order(joined(lambda *each: np.hstack(each), *parts), order)
    merged = spoiled(merged, None if doubts is None else doubts[:, : order.shape[1], None])
    for each in scores:
        merged = merged.following(whole_rows(each.at(np.s_[:, None, None])), steers=True)
    written = Region("dst", dst, merged.values.nbytes, alignment=alignment)
    for source in sources:
        forbid_overlap(op, written, source)
    op.write(written, merged)
    op.record_repeats(-(-order.size // _RECORDS_PER_REPEAT), dst.dtype.itemsize)


def _in_doubt(scores: Sequence[Data], order: np.ndarray) -> np.ndarray | None:
    """A mark for each place in the result from the point at which an undefined score comes to the head of its list."""
    marks = joined(lambda *each: np.hstack(each), *scores).lane_marks()
    if marks is None:
        return None
    lengths = [each.values.shape[1] for each in scores]
    is_head = np.concatenate([np.arange(length) == 0 for length in lengths])
    # Taking a record uncovers the next one of its list.
    uncovered = np.take_along_axis(np.roll(marks * ~is_head, -1, axis=1), order, axis=1)
    at_start = (marks * is_head).max(axis=1, keepdims=True)
    return np.maximum.accumulate(np.hstack([at_start, uncovered[:, :-1]]), axis=1)


def _valid_lists(
    op: Instruction, dst: LocalTensor, src: MrgSortSrcList, params: MrgSort4Info
) -> tuple[dict[str, LocalTensor], Sequence[int]]:
    if params.validBit not in _LISTS_BY_VALID_BITS:
        op.fail("bad-argument", f"validBit is {params.validBit}, but must be 3, 7 or 15, for 2, 3 or 4 lists")
    count = _LISTS_BY_VALID_BITS[params.validBit]
    lengths = params.elementLengths[:count]
    if not count <= len(params.elementLengths) <= _MOST_LISTS or max(lengths) > _LONGEST_LIST:
        op.fail("bad-argument", f"there must be 4 lengths of at most {_LONGEST_LIST}, not {params.elementLengths}")
    lists = {f"src{number}": getattr(src, f"src{number}") for number in range(1, count + 1)}
    op.require_types(op.same_type(**lists), dst.dtype)
    op.operands = {"dst": dst, **lists, "params": params}
    return lists, lengths


def _repeats(params: MrgSort4Info, lists: list[LocalTensor], lengths: Sequence[int], record: int) -> int:
    gaps = set(np.diff([address_of(each) for each in lists]).tolist())
    is_regular = len(lists) == _MOST_LISTS and len(set(lengths)) == 1 and gaps == {lengths[0] * record}
    return params.repeatTimes if is_regular and not params.ifExhaustedSuspension else min(params.repeatTimes, 1)


def _note_taken(
    op: Instruction, order: np.ndarray, lengths: Sequence[int], suspends: bool, doubts: np.ndarray | None
) -> np.ndarray:
    """With suspension, `order` is cut after the first record that ends a list."""
    if suspends:
        stop = np.isin(order[0], np.cumsum(lengths) - 1).argmax() + 1 if all(lengths) else 0
        order = order[:, :stop]
    register = op.state.part(_MergeRegister)
    list_of = np.repeat(np.arange(len(lengths)), lengths)
    register.taken = tuple(np.bincount(list_of[order[-1]], minlength=_MOST_LISTS).tolist())
    register.is_defined = suspends
    register.marks = doubts[0, : order.shape[1]] if suspends and doubts is not None else None
    return order


MrgSort.in_cpp("T:src")
GetMrgSortResult.in_cpp()
