"""Races in global memory, between blocks and between the pipes of one.

Each span of bytes keeps the accesses that a later one could still race with: a few for each core at most.
"""

from collections.abc import Hashable
from typing import NamedTuple

from ....emulator.memory import Buffer
from ....emulator.timing.pipes import LOAD, SCALAR
from ..core.global_writes import Footprint
from ..core.rows import interned
from ..core.state import VectorCore
from .clocks import Clocks
from .history import Access, Accesses, History, Met
from .polling import LARGEST_POLL, MOST_POLLS_AT_ONCE, decides_a_while_loop, is_in_while_loop
from .repeats import Update
from .reports import Act, Overlap, report_core_overlap, report_pipe_race

# Kinds of access. Any other kind is an atomic operation with its type.
READ, POLL, WRITE, STORE_IN_CACHE = "read", "poll", "write", "store in cache"


class _PossiblePoll(NamedTuple):
    access: Access
    buffer: Buffer
    footprint: Footprint
    writes: list[Access]


class SharedRaces:
    def __init__(self, state: VectorCore) -> None:
        self._state, self._core = state, state.core
        self._clocks = state.part(Clocks)
        self._history = state.core.launch.shared(History)
        self._undecided: list[_PossiblePoll] = []
        state.at_exit.append(self.rule_out_polls)

    def read(self, act: Act, stamp: int, buffer: Buffer, footprint: Footprint, is_cached: bool) -> None:
        is_small = footprint.end - footprint.first <= LARGEST_POLL
        is_retried = is_in_while_loop if act.pipe == LOAD else decides_a_while_loop
        may_poll = is_small and self._core.launch.blocks > 1 and is_retried()
        access = self._access(act, POLL if may_poll else READ, stamp, buffer, footprint)
        met = self._enter_read(access, footprint)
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
        before = self._clocks.progress(act.pipe, once_idle=False)
        clears = update is not None and update.clears()
        access = self._access(act, kind, stamp, buffer, footprint)
        access = access._replace(clears=clears, heard=interned(before.heard.tobytes()), own=before.own)
        met = self._history.enter_write(access, footprint, lambda earlier: self._after_write(earlier, access))
        unordered = [other for other in met if not self._is_over(other, act.pipe)]
        array_end = buffer.start + buffer.bytes.size
        clashes = {each: met[each] for each in unordered if not _commute(each, access, update, met[each], array_end)}
        self._judge(access, buffer, clashes)
        self.rule_out_polls()

    def confirm_polls(self) -> None:
        """The scalar unit looks at the unified buffer. If it is still in a loop, the copies before were polls."""
        if self._undecided and decides_a_while_loop():
            polls, arrived = self._undecided, self._clocks.known(SCALAR, LOAD)
            self._undecided = [poll for poll in polls if poll.access.stamp > arrived]
            self._hear_from([write for poll in polls if poll.access.stamp <= arrived for write in poll.writes])

    def rule_out_polls(self) -> None:
        """Judge the copies that nobody has looked at as plain reads. Due before the block tells or hears anything."""
        polls, self._undecided = self._undecided, []
        for poll, buffer, footprint, _ in polls:
            access = poll._replace(kind=READ)
            met = self._enter_read(access, footprint)
            self._judge(access, buffer, {other: met[other] for other in met if other.block != access.block})

    def _access(self, act: Act, kind: Hashable, stamp: int, buffer: Buffer, footprint: Footprint) -> Access:
        core, first = self._core, footprint.first
        array = core.launch.addresses.of(buffer) - buffer.start
        return Access(act, kind, array, footprint.end - first, False, b"", core.block, core.index, stamp, first, ())

    def _hear_from(self, writes: list[Access]) -> None:
        block, core = self._core.block, self._core.index
        news = [each for each in writes if each.block != block and not self._history.was_polled(each, core)]
        for write in news:
            self._history.note_poll(write, core)
        if news:
            self._clocks.hear(each.before() for each in news)

    def _enter_read(self, read: Access, footprint: Footprint) -> Met:
        return self._history.enter_read(read, footprint, lambda earlier: _joined(earlier, read))

    def _after_write(self, earlier: Accesses, write: Access) -> Accesses:
        if write.kind == WRITE:  # Whatever races with a write that this one follows, races with this one too.
            earlier = tuple(each for each in earlier if not self._is_over(each, write.act.pipe))
        return _joined(earlier, write)

    def _is_over(self, other: Access, pipe: str) -> bool:
        """Whether `other` is sure to be complete before `pipe` starts its next instruction."""
        if other.block != self._core.block:
            is_polled = self._history.was_polled(other, self._core.index)
            return is_polled or other.stamp <= self._clocks.heard(other.core, other.act.pipe)
        # Inferred: a scalar load from global memory is over once issued. Cached stores are for `DataCache` to judge.
        if other.act.pipe == SCALAR and (pipe == SCALAR or other.kind != WRITE):
            return True
        return other.stamp <= self._clocks.known(pipe, other.act.pipe)

    def _judge(self, access: Access, buffer: Buffer, met: Met) -> None:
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


def _commute(earlier: Access, write: Access, update: Update | None, shared: tuple[int, int], array_end: int) -> bool:
    """Whether the two may come in either order. `shared` is the first and the end of the bytes that both touch."""
    if earlier.kind != write.kind:
        return False
    if write.kind not in (WRITE, STORE_IN_CACHE):
        return True
    if update is None or earlier.act.pipe != write.act.pipe:
        return False
    if write.act.pipe == SCALAR:
        return update.keeps(*shared)
    if earlier.clears and write.clears:
        return earlier.block != write.block and earlier.extent == write.extent
    if earlier.block != write.block and array_end not in (earlier.extent[1], write.extent[1]):
        return False  # Between blocks, only the array's tail has a reason to step back.
    return update.steps_back(earlier.extent, *shared)


def _joined(accesses: Accesses, new: Access) -> Accesses:
    """`new` stands in for its like from the same block. Of those from its core's earlier blocks, the last is enough."""
    others, of_earlier_blocks = [], []
    for each in accesses:
        if each.core != new.core or each.kind != new.kind or each.act.pipe != new.act.pipe:
            others.append(each)
        elif each.block != new.block:
            of_earlier_blocks.append(each)
    return (*others, *of_earlier_blocks[-1:], new)
