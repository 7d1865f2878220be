"""The vector pipe: what one instruction costs, and where the compiler puts a barrier."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

from ..accounts import Account
from ..pipes import Compute, Extent, Stream
from .banks import BLOCK_BYTES, Pace, conflicts

if TYPE_CHECKING:
    from ...chips.ascend_timing import Timing

REPEAT_BYTES = 256
_CALLS_REMEMBERED = 4096
# After this many extents with no barrier, the oldest instructions count as done.
_EXTENTS_REMEMBERED = 32

_MOVES = {
    "Brcb", "Copy", "DataCopy", "Duplicate", "Gather", "Gatherb", "GatherMask", "GatherMask.tensor", "GetCmpMask",
    "ProposalConcat", "ProposalExtract", "Scatter", "SetCmpMask", "TransDataTo5HD", "Transpose", "VectorPadding",
}  # fmt: skip
_MULTIPLY_ADDS = {"Axpy", "FusedMulAdd", "MulAddDst", "MulAddRelu"}


def cost_of(timing: "Timing", work: Compute) -> tuple[int, int, Account]:
    """The cycles for which it holds the pipe, those from then until all is written, and its account."""
    return _cost_of(timing, *work[:7], work.ends_mid_block)


@lru_cache(_CALLS_REMEMBERED)
def _cost_of(
    timing: "Timing",
    name: str,
    repeats: int,
    lane_bytes: int,
    lanes: int,
    rounds: int,
    streams: tuple[Stream, ...],
    repeats_a_step: int,
    ends_mid_block: bool,
) -> tuple[int, int, Account]:
    cost, banks = timing.vector.get(name) or timing.vector["default"], timing.banks
    a_repeat = cost.narrow if lane_bytes <= 2 else cost.wide
    lost, advice = 0.0, ""
    if streams:
        steps, passes = repeats // repeats_a_step, cost.passes * repeats_a_step
        layer = banks.bank_bytes * banks.groups // BLOCK_BYTES
        lost, advice = conflicts(
            streams, Pace(steps, passes, a_repeat / cost.passes, banks.write_lag, banks.groups, banks.per_group, layer)
        )
    unhindered = cost.fixed + repeats * a_repeat + cost.part_block * ends_mid_block + (rounds - 1) * cost.drain
    least, busy = (max(timing.shortest_vector, math.ceil(each)) for each in (unhindered, unhindered + lost))
    account = Account(
        busy,
        (("bank-conflict", busy - least),) if busy > least else (),
        lanes,
        max(lanes, repeats * REPEAT_BYTES // lane_bytes),
        0 if name in _MOVES else lanes * (2 if name in _MULTIPLY_ADDS else 1),
        advice=advice if busy > least else "",
    )
    return busy, cost.drain if repeats else 0, account


class Hazards:
    """What the instructions since the pipe was last empty read and write.

    Inferred: the compiler compares whole extents, so operands that interleave count as dependent.
    """

    def __init__(self) -> None:
        self._reads: list[Extent] = []
        self._writes: list[Extent] = []

    def depends(self, work: Compute) -> bool:
        return _meet(work.reads + work.writes, self._writes) or _meet(work.writes, self._reads)

    def add(self, work: Compute, is_alone: bool) -> None:
        for kept, new in ((self._reads, work.reads), (self._writes, work.writes)):
            del kept[: len(kept) if is_alone else -_EXTENTS_REMEMBERED]
            kept += new


def _meet(some: tuple[Extent, ...], others: list[Extent]) -> bool:
    for first, end in some:
        for other_first, other_end in others:
            if first < other_end and other_first < end:
                return True
    return False
