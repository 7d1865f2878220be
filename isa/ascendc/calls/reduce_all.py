"""Reductions of a whole tensor, which the vendor builds from rounds of ReduceRepeat, and the result registers."""

from typing import Any

import numpy as np

from ....emulator.memory import UNDEFINED_BYTE
from ....emulator.timing.pipes import SCALAR, VECTOR, Barrier, ScalarAccess
from ..core.instruction import Instruction
from ..core.kinds import U16, BitMask, Count, ElementType
from ..core.registers import Register
from ..core.state import BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES, whole_blocks
from ..core.storage import Region
from ..core.table import Call, call
from ..operands.tensors import LocalTensor
from ..ordering.clocks import Clocks
from ..shapes.forms import mask_forms
from ..shapes.overlap import forbid_feeding_forward, may_meet
from ..shapes.reduction import (
    NEUTRAL,
    ReduceType,
    ResultRegisters,
    combine,
    first_extreme,
    in_rows,
    running_total,
    with_indices,
    work_results,
)
from ..shapes.sweep import Operand, Request, Strides, first_lanes, require_normal_mode
from ..undefined.data import Data
from ..undefined.flow import made_from, whole_rows

__all__ = [
    "GetAccVal", "GetReduceMaxMinCount", "GetReduceRepeatMaxMinSpr", "GetReduceRepeatSumSpr", "ReduceMax", "ReduceMin",
    "ReduceSum",
]  # fmt: skip

_EVEN_LANES = int("01" * 64, 2)


class _Rounds:
    """One call. Each round reduces every repeat of the round before, and stores its results in the work buffer.

    The rounds run in normal mode, and the mask register is left as the last of them set it.
    """

    def __init__(
        self, op: Instruction, kind: ReduceType, dst: LocalTensor, src: LocalTensor, work: LocalTensor, indexed: bool
    ) -> None:
        op.require_types(op.same_type(src=src, sharedTmpBuffer=work), dst.dtype)
        require_normal_mode(op)
        self.op, self.kind, self.dst, self.src, self.work, self.indexed = op, kind, dst, src, work, indexed
        self.size = src.dtype.itemsize
        self.lanes = REPEAT_BYTES // self.size
        self.slots = 1 if kind is ReduceType.SUM else 2  # An extreme is always stored with its index.
        self.repeats_run = self.rounds_run = 0
        self.sources: list[Data] = []

    def by_mask(self, mask: int, repeats: int, stride: int) -> None:
        del self.op.operands["mask"]
        has_lanes = repeats and mask % (1 << self.lanes)
        ends_on_vector_pipe = self.kind is ReduceType.SUM and repeats > self.lanes  # A third round writes dst itself.
        self._finish(self._reduce(0, mask, repeats, stride) if has_lanes else None, waits=not ends_on_vector_pipe)

    def by_count(self, count: int) -> None:
        """The whole repeats and the rest are reduced apart, and then with each other."""
        repeats, rest = divmod(count, self.lanes)
        parts = [self._reduce(0, first_lanes(self.lanes), repeats)] if repeats else []
        parts += [self._reduce(count - rest, first_lanes(rest), 1)] if rest else []
        if len(parts) == 2:
            values = np.array([value for value, _ in parts])
            self._keep(0, values)
            self.op.state.mask = first_lanes(2)
            [total], [winner] = self._round(values[None])
            parts = [(total, parts[winner][1])]
        self.op.settings = {"count": count}
        self._finish(parts[0] if parts else None)

    def _reduce(self, first: int, mask: int, repeats: int, stride: int = BLOCKS_PER_REPEAT) -> tuple[Any, int]:
        """The result for the repeats from element `first` on, and the element that an extreme came from."""
        op, strides = self.op, Strides(1, stride)
        sweep = Request(None, mask, repeats, (strides,)).sweep(op, self.size)
        source = sweep.region(Operand("src", self.src[first], strides))
        data = op.fetch(source)
        self.sources.append(whole_rows(data))
        values, lanes = self._round(sweep.spread(data, NEUTRAL[self.kind]).values, sweep.active)
        origins = first + np.arange(repeats) * stride * BLOCK_BYTES // self.size + lanes
        if repeats == 1 and self.indexed:  # This goes straight to dst.
            return values[0], origins[0]
        written = self._keep(0, self._stored(values, lanes))
        if may_meet(written, source):
            forbid_feeding_forward(op, written, np.arange(repeats), source, sweep.positions[0])
        start, per_repeat = 0, self.lanes // self.slots
        while values.size > 1:
            # To trace an index back, every round is kept. Otherwise each overwrites the one before.
            start += whole_blocks(values.nbytes * self.slots) if self.indexed else 0
            op.state.mask = first_lanes(values.size * self.slots) & (_EVEN_LANES if self.slots == 2 else -1)
            values, winners = self._round(in_rows(self.kind, values, per_repeat))
            origins = origins[np.arange(values.size) * per_repeat + winners]
            self._keep(start, self._stored(values, winners * self.slots))
        return values[0], origins[0]

    def _round(self, rows: np.ndarray, active: np.ndarray | bool = True) -> tuple[np.ndarray, np.ndarray]:
        self.repeats_run += len(rows)
        self.rounds_run += 1
        lanes = np.zeros(len(rows), int) if self.kind is ReduceType.SUM else first_extreme(self.kind, rows, active)
        return combine(self.op.state.alu, self.kind, rows), lanes

    def _stored(self, values: np.ndarray, lanes: np.ndarray) -> np.ndarray:
        return values if self.kind is ReduceType.SUM else with_indices(values, lanes)

    def _keep(self, start: int, results: np.ndarray) -> Region:
        region = Region("sharedTmpBuffer", self.work, results.nbytes, start, is_by_product=True)
        self.op.write(region, work_results(self.op, results))
        return region

    def _finish(self, result: tuple[Any, int] | None, waits: bool = True) -> None:
        op = self.op
        if result is not None:
            stored = with_indices(np.array([result[0]]), np.array([result[1]]))[0]
            if self.indexed and result[1] >> 8 * self.size:
                message = f"the index is {result[1]}, but beside a half only 16 bits of it are stored"
                op.fail("bad-argument", message, "reduce at most 65536 elements at a time")
            _store(op, self.dst, made_from(stored[: 1 + self.indexed], *self.sources), self.slots * self.size)
            if self.kind is not ReduceType.SUM:
                stored[1:].view(np.uint8)[:] = UNDEFINED_BYTE  # The register's index counts within the last round.
                op.keep(op.state.part(ResultRegisters).extreme, made_from(stored, *self.sources))
        op.record_repeats(self.repeats_run, self.size, rounds=max(1, self.rounds_run))
        if waits and self.repeats_run > self.indexed:
            _wait_for_vector_pipe(op)


def _store(op: Instruction, dst: LocalTensor, result: Data, alignment: int) -> None:
    op.write(Region("dst", dst, result.values.nbytes, alignment=alignment), result)


def _wait_for_vector_pipe(op: Instruction) -> None:
    """The vendor's code fetches the result with the scalar unit, which so stalls until the vector pipe is done."""
    op.state.part(Clocks).wait_for(SCALAR, VECTOR)
    wait = Instruction(op.name, SCALAR)
    wait.operands["pipe"] = VECTOR
    with wait.step("wait"):
        wait.record(Barrier((VECTOR,)))


ReduceSum = Call(
    "ReduceSum",
    "dst[0] = the sum of src: a tree within each repeat, and across them. The 910B's count form adds them in turn",
    inferred="a masked lane counts as +0, and the running total of the 910B's count form is rounded at each repeat.",
)


@ReduceSum.form("count")
def _(
    op: Instruction,
    dst: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor,
    count: Count,
    *,
    isSetMask: bool = True,
) -> None:
    if op.chip.is_310p_family:
        _Rounds(op, ReduceType.SUM, dst, src, sharedTmpBuffer, indexed=False).by_count(count)
        return
    op.require_types(op.same_type(src=src, sharedTmpBuffer=sharedTmpBuffer), dst.dtype)
    if not count:  # The vendor's code returns at once, even with isSetMask false.
        op.record_repeats(0, src.dtype.itemsize)
        return
    alu, sweep = op.state.alu, Request(count, is_set_mask=isSetMask).sweep(op, src.dtype.itemsize)
    if sweep.count:
        data = op.fetch(sweep.region(Operand("src", src)))
        sums = combine(alu, ReduceType.SUM, sweep.spread(data, 0).values)
        total = made_from(running_total(alu, sums), whole_rows(data))
        op.keep(op.state.part(ResultRegisters).sum, total)
        _store(op, dst, total, src.dtype.itemsize)
    op.record_repeats(sweep.repeats, src.dtype.itemsize)
    _wait_for_vector_pipe(op)


@mask_forms(ReduceSum)
def _(
    op: Instruction,
    dst: LocalTensor,
    src: LocalTensor,
    sharedTmpBuffer: LocalTensor,
    mask: BitMask,
    repeatTime: Count,
    srcRepStride: U16,
) -> None:
    _Rounds(op, ReduceType.SUM, dst, src, sharedTmpBuffer, indexed=False).by_mask(mask, repeatTime, srcRepStride)


def _extreme(name: str, kind: ReduceType, word: str) -> Call:
    defined = Call(
        name,
        f"dst[0] = the {word} element of src. With calIndex, the bits of dst[1] are its lowest index in src",
        inferred="the index of a NaN result is that of the first NaN; +0 and -0 tie for the index.",
    )

    @defined.form("count")
    def _(
        op: Instruction,
        dst: LocalTensor,
        src: LocalTensor,
        sharedTmpBuffer: LocalTensor,
        count: Count,
        calIndex: bool = False,
    ) -> None:
        _Rounds(op, kind, dst, src, sharedTmpBuffer, calIndex).by_count(count)

    @mask_forms(defined)
    def _(
        op: Instruction,
        dst: LocalTensor,
        src: LocalTensor,
        sharedTmpBuffer: LocalTensor,
        mask: BitMask,
        repeatTime: Count,
        srcRepStride: U16,
        calIndex: bool = False,
    ) -> None:
        _Rounds(op, kind, dst, src, sharedTmpBuffer, calIndex).by_mask(mask, repeatTime, srcRepStride)

    return defined


ReduceMax = _extreme("ReduceMax", ReduceType.MAX, "largest")
ReduceMin = _extreme("ReduceMin", ReduceType.MIN, "smallest")


@call(SCALAR)
def GetReduceRepeatSumSpr(op: Instruction, T: ElementType) -> Any:
    """The result of the last ReduceSum in its count form"""
    return _read_register(op, T, op.state.part(ResultRegisters).sum, "ReduceSum in its count form")[0]


@call(SCALAR, inferred="after ReduceMax or ReduceMin the index, which the manual calls unreliable, is undefined.")
def GetReduceRepeatMaxMinSpr(op: Instruction, T: ElementType) -> Any:
    """The extreme over all repeats of the last maximum or minimum and, except on the 310P, its index as bits of a T"""
    source = "ReduceMax, ReduceMin, or ReduceRepeat for either in normal mode with source strides 1 and 8"
    value, index = _read_register(op, T, op.state.part(ResultRegisters).extreme, source)
    return value if op.chip.is_310p_family else (value, index)


GetAccVal = GetReduceRepeatSumSpr.old_name("GetAccVal")
GetReduceMaxMinCount = GetReduceRepeatMaxMinSpr.old_name("GetReduceMaxMinCount")


def _read_register(op: Instruction, dtype: np.dtype, register: Register, source: str) -> list[Any]:
    op.require_types(dtype)
    held = op.recall(register)
    if held is None:
        op.fail("bad-argument", "the register holds no defined result", f"it is set by {source}")
    if held.values.dtype != dtype:
        op.fail("bad-argument", f"T is {dtype}, but the reduction was of {held.values.dtype}")
    op.use(held.lane_marks(), "gives the result of a reduction over undefined data")
    scalars = [op.give(held.values[0]), *held.values[1:]]
    op.record(ScalarAccess(VECTOR))
    return scalars


GetReduceRepeatSumSpr.in_cpp("T -> T")
GetReduceRepeatMaxMinSpr.in_cpp()
