"""Reductions within a repeat: of each pair, each block, or all of its lanes."""

from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial

import numpy as np

from ..core.instruction import Instruction
from ..core.kinds import S32, U16, BitMask, RepeatTime, kind_of
from ..core.state import BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES
from ..core.storage import Region, retyped
from ..core.table import Call, Parameter
from ..operands.tensors import LocalTensor
from ..shapes.forms import mask_forms
from ..shapes.overlap import forbid_feeding_forward
from ..shapes.reduction import NEUTRAL, ReduceType, ResultRegisters, combine, first_extreme, in_rows, with_indices
from ..shapes.sweep import Operand, Request, Strides
from ..undefined.flow import made_from, whole_rows

__all__ = [
    "BlockReduceMax", "BlockReduceMin", "BlockReduceSum", "PairReduceSum", "ReduceDataBlock", "ReduceOrder",
    "ReducePairElem", "ReduceRepeat", "ReduceType", "RepeatReduceSum", "WholeReduceMax", "WholeReduceMin",
    "WholeReduceSum",
]  # fmt: skip


class ReduceOrder(Enum):
    """What a maximum or minimum stores. An index is an unsigned integer's bits: read it through ReinterpretCast."""

    ORDER_VALUE_INDEX = 0
    ORDER_INDEX_VALUE = 1
    ORDER_ONLY_VALUE = 2
    ORDER_ONLY_INDEX = 3


_MASKED = "a masked lane counts as +0 in a sum, and is left out of a maximum or minimum."

ReducePairElem = Call("ReducePairElem", "dst = the sum of each two neighbouring lanes of src", inferred=_MASKED)
ReduceDataBlock = Call(
    "ReduceDataBlock",
    "dst = the sum, maximum or minimum of each block of src. A sum is a tree of pairs, rounded at every node",
    inferred=f"{_MASKED} On the 310P too, a block with no active lane leaves its result unwritten.",
)
ReduceRepeat = Call(
    "ReduceRepeat",
    "dst = the sum, or the maximum or minimum and its lane, of each repeat of src. A sum is a tree of pairs",
    inferred=f"{_MASKED} The index of a NaN result is that of the first NaN; +0 and -0 tie for the index.",
)


class _Reduction:
    """The source of one call, as a row for each repeat."""

    def __init__(self, op: Instruction, dst: LocalTensor, src: LocalTensor, kind: ReduceType, request: Request) -> None:
        op.require_types(src.dtype, dst.dtype)
        for shown_as_setting in ("mask", "repeatTime", "srcBlkStride", "srcRepStride"):
            op.operands.pop(shown_as_setting, None)
        self.op, self.kind, self.lane_bytes = op, kind, src.dtype.itemsize
        self.sweep = request.sweep(op, self.lane_bytes)
        self.source = self.sweep.region(Operand("src", src, *request.strides))
        self.rows = self.sweep.spread(op.fetch(self.source), NEUTRAL[kind])

    def combined(self, group: int) -> np.ndarray:
        """One result for each `group` lanes, in a row for each repeat."""
        results = combine(self.op.state.alu, self.kind, self.rows.values.reshape(-1, group))
        return results.reshape(self.sweep.repeats, self.sweep.lanes // group)

    def store(self, dst: LocalTensor, results: np.ndarray, stride: int, group: int) -> None:
        """`stride` counts rows of `results`. A `group` of lanes with none active leaves its results unwritten."""
        repeats, per_repeat = results.shape
        kept = self.sweep.active.reshape(repeats, self.sweep.lanes // group, group).any(axis=2)
        repeat, column = np.nonzero(np.broadcast_to(kept, results.shape))
        offsets = (repeat * stride * per_repeat + column) * results.itemsize
        alignment = min(per_repeat * results.itemsize, BLOCK_BYTES)
        written = Region("dst", retyped(dst, results.dtype), results.itemsize, offsets, alignment)
        forbid_feeding_forward(self.op, written, repeat, self.source, self.sweep.positions[0])
        groups = whole_rows(self.rows.reshape(repeats, self.sweep.lanes // group, group))
        self.op.write(written, made_from(results, groups).at((repeat, column)))
        self.op.record_repeats(repeats, self.lane_bytes)


def _in_groups(call: Call, group_bytes: int | None) -> None:
    """Give `call` the forms that reduce each `group_bytes` of a repeat, or with None each pair of lanes."""

    @mask_forms(call)
    def _(
        op: Instruction,
        reduceType: ReduceType,
        dst: LocalTensor,
        src: LocalTensor,
        mask: BitMask,
        repeatTime: RepeatTime,
        dstRepStride: U16,
        srcBlkStride: U16,
        srcRepStride: U16,
        *,
        isSetMask: bool = True,
    ) -> None:
        if group_bytes is None and reduceType is not ReduceType.SUM:
            op.fail("unsupported", f"pairs can only be summed, but reduceType is {reduceType.name}")
        request = Request(None, mask, repeatTime, (Strides(srcBlkStride, srcRepStride),), isSetMask)
        reduction = _Reduction(op, dst, src, reduceType, request)
        group = group_bytes // src.dtype.itemsize if group_bytes else 2
        reduction.store(dst, reduction.combined(group), dstRepStride, group)


_in_groups(ReducePairElem, None)
_in_groups(ReduceDataBlock, BLOCK_BYTES)


@mask_forms(ReduceRepeat)
def _(
    op: Instruction,
    reduceType: ReduceType,
    dst: LocalTensor,
    src: LocalTensor,
    mask: BitMask,
    repeatTime: RepeatTime,
    dstRepStride: U16,
    srcBlkStride: U16,
    srcRepStride: U16,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
    *,
    isSetMask: bool = True,
) -> None:
    strides = Strides(srcBlkStride, srcRepStride)
    reduction = _Reduction(op, dst, src, reduceType, Request(None, mask, repeatTime, (strides,), isSetMask))
    lanes = REPEAT_BYTES // src.dtype.itemsize
    results = reduction.combined(lanes)
    if reduceType is not ReduceType.SUM:
        indices = first_extreme(reduceType, reduction.rows.values, reduction.sweep.active)
        _leave_extreme(reduction, strides, results[:, 0], indices)
        results = _in_order(op, order, results[:, 0], indices)
    reduction.store(dst, results, dstRepStride, lanes)


def _in_order(op: Instruction, order: ReduceOrder, values: np.ndarray, indices: np.ndarray) -> np.ndarray:
    if order is ReduceOrder.ORDER_VALUE_INDEX:
        return with_indices(values, indices)
    if order is ReduceOrder.ORDER_INDEX_VALUE:
        return with_indices(values, indices)[:, ::-1]
    if op.chip.is_310p_family:
        op.fail("unsupported", f"{op.chip.name} does not have {order.name}", "use ORDER_VALUE_INDEX")
    return (values if order is ReduceOrder.ORDER_ONLY_VALUE else indices.astype(np.uint32))[:, None]


def _leave_extreme(reduction: _Reduction, strides: Strides, values: np.ndarray, indices: np.ndarray) -> None:
    """The extreme over all repeats, for GetReduceRepeatMaxMinSpr. It is documented only for a dense source."""
    state, kind, sweep = reduction.op.state, reduction.kind, reduction.sweep
    if not sweep.count:
        return
    held = None
    if strides.block == 1 and (strides.repeat == BLOCKS_PER_REPEAT or sweep.repeats == 1) and not state.counter_mode:
        every_repeat = in_rows(kind, values, 1 << (values.size - 1).bit_length())
        winner = first_extreme(kind, values[None])
        index = winner * sweep.lanes + indices[winner]
        extreme = with_indices(combine(state.alu, kind, every_repeat), index)[0]
        held = made_from(extreme, whole_rows(reduction.rows.reshape(-1)))
    reduction.op.keep(state.part(ResultRegisters).extreme, held)


def _old_name(name: str, new: Call, kind: ReduceType, arguments: Sequence[str]) -> Call:
    """`new` for one kind of reduction, with `arguments` after dst and src. Any that `new` lacks is ignored."""
    old = Call(name, f"{new.name} with ReduceType.{kind.name}", inferred=new.inferred, renamed_to=new)
    for form in new.forms:
        known = {each.name: each for each in form.parameters}
        names = ("dst", "src", *arguments, "isSetMask")
        parameters = [known.get(each) or Parameter(each, kind_of(S32)) for each in names]
        old.add(form._replace(parameters=parameters, body=partial(_forward, form.body, reduceType=kind)))
    return old


def _forward(body: Callable[..., None], op: Instruction, dstBlkStride: int = 0, **arguments: object) -> None:
    body(op, **arguments)


_STRIDES = ("dstRepStride", "srcBlkStride", "srcRepStride")
_MASK_FIRST, _REPEATS_FIRST = ("mask", "repeatTime", *_STRIDES), ("repeatTime", "mask", *_STRIDES)

WholeReduceSum = _old_name("WholeReduceSum", ReduceRepeat, ReduceType.SUM, _MASK_FIRST)
WholeReduceMax = _old_name("WholeReduceMax", ReduceRepeat, ReduceType.MAX, (*_MASK_FIRST, "order"))
WholeReduceMin = _old_name("WholeReduceMin", ReduceRepeat, ReduceType.MIN, (*_MASK_FIRST, "order"))
BlockReduceSum = _old_name("BlockReduceSum", ReduceDataBlock, ReduceType.SUM, _REPEATS_FIRST)
BlockReduceMax = _old_name("BlockReduceMax", ReduceDataBlock, ReduceType.MAX, _REPEATS_FIRST)
BlockReduceMin = _old_name("BlockReduceMin", ReduceDataBlock, ReduceType.MIN, _REPEATS_FIRST)
PairReduceSum = _old_name("PairReduceSum", ReducePairElem, ReduceType.SUM, _REPEATS_FIRST)
RepeatReduceSum = _old_name(
    "RepeatReduceSum",
    ReduceRepeat,
    ReduceType.SUM,
    ("repeatTime", "mask", "dstBlkStride", "srcBlkStride", "dstRepStride", "srcRepStride"),
)

for _call in (ReducePairElem, ReduceDataBlock, ReduceRepeat):
    _call.in_cpp("reduceType T:dst U:src")
WholeReduceSum.in_cpp("T:dst", also="T:dst U:")
