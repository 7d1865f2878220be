"""Races in global memory, between blocks and between the pipes of one.

Each span of bytes keeps the accesses that a later one could still race with: a few for each core at most.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from attrs import define, evolve

from ....emulator.launch import Launch
from ....emulator.memory import Buffer
from ....emulator.timing.pipes import LOAD, SCALAR
from ..core.global_writes import Footprint
from ..core.state import VectorCore
from .clocks import Clocks, Progress
from .polling import LARGEST_POLL, MOST_POLLS_AT_ONCE, is_in_while_loop
from .repeats import Update
from .reports import Act, Overlap, report_core_overlap, report_pipe_race
from .spans import Spans

# Kinds of access. Any other kind is an atomic operation with its type.
READ, POLL, WRITE, STORE_IN_CACHE = "read", "poll", "write", "store in cache"


@define(eq=False)
class _Access:
    """`before` is what was complete when a write started. `polled_by` has a bit for each core that has seen it."""

    act: Act
    kind: Hashable
    block: int
    core: int
    stamp: int
    extent: tuple[int, int]
    before: Progress | None = None
    clears: bool = False
    polled_by: int = 0


class _History(NamedTuple):
    writes: tuple[_Access, ...] = ()
    reads: tuple[_Access, ...] = ()


# The earlier accesses that one meets, each with the first and the end of the bytes that they share.
_Met = dict[_Access, tuple[int, int]]


class _PossiblePoll(NamedTuple):
    access: _Access
    buffer: Buffer
    footprint: Footprint
    writes: list[_Access]


def _histories(launch: Launch) -> dict[int, Spans[_History]]:
    """By the emulated address of the array that a buffer is a view of."""
    return defaultdict(lambda: Spans(_History()))


class SharedRaces:
    def __init__(self, state: VectorCore) -> None:
        self._state, self._core = state, state.core
        self._clocks = state.part(Clocks)
        self._histories = state.core.launch.shared(_histories)
        self._undecided: list[_PossiblePoll] = []
        state.at_exit.append(self.rule_out_polls)

    def read(self, act: Act, stamp: int, buffer: Buffer, footprint: Footprint, is_cached: bool) -> None:
        is_small = footprint.end - footprint.first <= LARGEST_POLL
        may_poll = is_small and self._core.launch.blocks > 1 and is_in_while_loop()
        access = self._access(act, POLL if may_poll else READ, stamp, footprint)
        met = self._enter(access, buffer, footprint)
        if is_cached and self._core.launch.options.auto_sync:
            for other in [each for each in met if each.block == access.block and not self._is_over(each, SCALAR)]:
                self._clocks.wait_for(SCALAR, other.act.pipe)
        self._judge(access, buffer, met)
        if may_poll and act.pipe == LOAD:
            if len(self._undecided) == MOST_POLLS_AT_ONCE:
                self.rule_out_polls()
            self._undecided.append(_PossiblePoll(access, buffer, footprint, list(met)))
        elif may_poll:
            self._hear_from(list(met))

    def write(
        self, act: Act, stamp: int, buffer: Buffer, footprint: Footprint, kind: Hashable, update: Update | None
    ) -> None:
        access = self._access(act, kind, stamp, footprint)
        access.before = self._clocks.progress(act.pipe, once_idle=False)
        access.clears = update is not None and update.clears()
        met = self._enter(access, buffer, footprint)
        unordered = [other for other in met if not self._is_over(other, act.pipe)]
        self._judge(access, buffer, {e: met[e] for e in unordered if not _commute(e, access, update, *met[e])})
        self.rule_out_polls()

    def confirm_polls(self) -> None:
        """The scalar unit looks at the unified buffer. If it is still in a loop, the copies before were polls."""
        if self._undecided and is_in_while_loop():
            polls, arrived = self._undecided, self._clocks.known(SCALAR, LOAD)
            self._undecided = [poll for poll in polls if poll.access.stamp > arrived]
            self._hear_from([write for poll in polls if poll.access.stamp <= arrived for write in poll.writes])

    def rule_out_polls(self) -> None:
        """Judge the copies that nobody has looked at as plain reads. Due before the block tells or hears anything."""
        polls, self._undecided = self._undecided, []
        for poll, buffer, footprint, _ in polls:
            access = evolve(poll, kind=READ)
            met = self._enter(access, buffer, footprint)
            self._judge(access, buffer, {other: met[other] for other in met if other.block != access.block})

    def _access(self, act: Act, kind: Hashable, stamp: int, footprint: Footprint) -> _Access:
        return _Access(act, kind, self._core.block, self._core.index, stamp, (footprint.first, footprint.end))

    def _hear_from(self, writes: list[_Access]) -> None:
        bit = 1 << self._core.index
        news = [each for each in writes if each.block != self._core.block and not each.polled_by & bit]
        for write in news:
            write.polled_by |= bit
        if news:
            self._clocks.hear(each.before for each in news if each.before)

    def _enter(self, access: _Access, buffer: Buffer, footprint: Footprint) -> _Met:
        """Add an access to the history of its bytes, and give those there that it conflicts with."""
        met: _Met = {}
        updated: dict[_History, _History] = {}
        spans = self._histories[self._core.launch.addresses.of(buffer) - buffer.start]
        for first, end, histories, index in spans.within(footprint):
            old = histories[index]
            for other in old.writes + old.reads if access.before else old.writes:
                met[other] = met.get(other, (first,))[0], end
            if old not in updated:
                updated[old] = self._updated(old, access)
            histories[index] = updated[old]
        return met

    def _updated(self, old: _History, access: _Access) -> _History:
        if not access.before:
            return _History(old.writes, _joined(old.reads, access))
        writes = old.writes
        if access.kind == WRITE:  # Whatever races with a write that this one follows, races with this one too.
            writes = tuple(each for each in writes if not self._is_over(each, access.act.pipe))
        return _History(_joined(writes, access), old.reads)

    def _is_over(self, other: _Access, pipe: str) -> bool:
        """Whether `other` is sure to be complete before `pipe` starts its next instruction."""
        if other.block != self._core.block:
            is_polled = other.polled_by >> self._core.index & 1
            return bool(is_polled) or other.stamp <= self._clocks.heard(other.core, other.act.pipe)
        # Inferred: a scalar load from global memory is over once issued. Cached stores are for `DataCache` to judge.
        if other.act.pipe == SCALAR and (pipe == SCALAR or other.kind != WRITE):
            return True
        return other.stamp <= self._clocks.known(pipe, other.act.pipe)

    def _judge(self, access: _Access, buffer: Buffer, met: _Met) -> None:
        reported = set()
        for other, (first, end) in met.items():
            is_own = other.block == access.block
            if self._is_over(other, access.act.pipe) or (not is_own and POLL in (access.kind, other.kind)):
                continue
            if (key := (is_own, other.act.site)) in reported:
                continue
            reported.add(key)
            overlap = Overlap(first - buffer.start, end - buffer.start, buffer.dtype.itemsize)
            if is_own:
                report_pipe_race(self._core, other.act, access.act, overlap)
            else:
                report_core_overlap(self._state, other.block, other.act, access.act, overlap)


def _commute(earlier: _Access, write: _Access, update: Update | None, first: int, end: int) -> bool:
    """Whether the two, which share the bytes from `first` to `end`, may come in either order."""
    if earlier.kind != write.kind:
        return False
    if write.kind not in (WRITE, STORE_IN_CACHE):
        return True
    if update is None or earlier.act.pipe != write.act.pipe:
        return False
    if write.act.pipe == SCALAR:
        return update.keeps(first, end)
    if earlier.clears and write.clears:
        return earlier.block != write.block and earlier.extent == write.extent
    return update.steps_back(earlier.extent, first, end)


def _joined(accesses: tuple[_Access, ...], new: _Access) -> tuple[_Access, ...]:
    """`new` stands in for its like from the same block. Of those from its core's earlier blocks, the last is enough."""
    alike = [e for e in accesses if e.core == new.core and e.kind == new.kind and e.act.pipe == new.act.pipe]
    if not alike:
        return (*accesses, new)
    last_of_earlier_blocks = [each for each in alike if each.block != new.block][-1:]
    return (*(each for each in accesses if each not in alike), *last_of_earlier_blocks, new)
