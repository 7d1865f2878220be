"""An Ascend vector core: a scalar unit that feeds three pipes, which only flags and barriers put in order."""

import math
from typing import TYPE_CHECKING, NamedTuple

from ..events import Pending, Timed
from .accounts import NO_ACCOUNT

if TYPE_CHECKING:
    from ..chips.ascend import Timing

PIPES: tuple[str, ...] = ("S", "V", "MTE2", "MTE3")
SCALAR, VECTOR, LOAD, STORE = PIPES
# Copies are timed in program order, not in order of time. One can slip in ahead of this many earlier ones.
_COPIES_REMEMBERED = 16


class Moment:
    """When something happened on some core: known once that core has timed the work that carries it.

    A core times its events before it lets another run, so a moment may be awaited on any core that can see it.
    """

    __slots__ = ("cycle",)

    def __init__(self) -> None:
        self.cycle = 0


class Compute(NamedTuple):
    """Repeats on the vector pipe, at the chip's cost for the call named `cost`."""

    cost: str
    repeats: int
    lane_bytes: int


class Transfer(NamedTuple):
    """A copy to or from global memory. `landed` notes when it is complete, for other cores to await."""

    bytes: int
    rows: int
    landed: Moment | None = None


class ScalarAccess(NamedTuple):
    """The scalar unit reads or writes one element, once the pipe `after` is idle."""

    after: str = SCALAR


class Signal(NamedTuple):
    """Notes when the pipe's earlier work is complete, and holds nothing up."""

    moment: Moment


class Await(NamedTuple):
    """Stalls the pipe until all these moments have come."""

    moments: tuple[Moment, ...]


class Barrier(NamedTuple):
    """Stalls the pipe until the earlier work of `pipes` is complete."""

    pipes: tuple[str, ...]


# None is an instruction that only takes its issue slot.
Work = Compute | Transfer | ScalarAccess | Signal | Await | Barrier | None


class PipedCore:
    def __init__(self, timing: "Timing", resident: int, start: int) -> None:
        self._timing = timing
        self._memory_share = timing.memory_bytes_per_cycle / resident
        self._free = dict.fromkeys(PIPES, start)  # When each pipe can start its next instruction,
        self._done = dict.fromkeys(PIPES, start)  # and when all that it has started is complete.
        self._memory_busy: list[tuple[int, int]] = []

    @property
    def finish_time(self) -> int:
        return max(self._done.values())

    @property
    def scalar_time(self) -> int:
        """The cycle that the kernel's own code has reached, which is what a clock reads."""
        return self._free[SCALAR]

    def advance(self, events: list[Pending]) -> list[Timed]:
        return [(*self._place(operation.pipe, work), NO_ACCOUNT) for operation, _, _, work, _, _ in events]

    def _place(self, pipe: str, work: Work) -> tuple[int, int]:
        free, done = self._free, self._done
        start = max(free[SCALAR], free[pipe])
        free[SCALAR] = done[SCALAR] = free[SCALAR] + self._timing.issue
        match work:
            case Compute():
                # The compiler puts a barrier between dependent vector instructions. Here all count as dependent.
                start = max(start, done[pipe])
                released, end = self._compute(start, work)
            case Transfer():
                released, end = self._transfer(pipe, start, work)
                if work.landed is not None:
                    work.landed.cycle = end
            case Signal(moment):
                released = start
                start = end = moment.cycle = max(start, done[pipe])
            case Await(moments):
                released = end = max(start, *(moment.cycle for moment in moments))
            case Barrier(pipes):
                released = end = max(start, *(done[each] for each in pipes))
            case ScalarAccess(after):
                start = start if after == SCALAR else max(start, done[after])
                released = end = start + self._timing.scalar_access
            case None:
                released = end = start + self._timing.issue
        free[pipe], done[pipe] = max(free[pipe], released), max(done[pipe], end)
        return start, end

    def _compute(self, start: int, work: Compute) -> tuple[int, int]:
        costs = self._timing.vector
        cost = costs.get(work.cost) or costs["default"]
        busy = math.ceil(work.repeats * (cost.narrow if work.lane_bytes <= 2 else cost.wide))
        released = start + max(busy, self._timing.shortest_vector)
        return released, released + cost.drain

    def _transfer(self, pipe: str, start: int, work: Transfer) -> tuple[int, int]:
        cost = self._timing.load if pipe == LOAD else self._timing.store
        alone = start + math.ceil(max(work.bytes / cost.bytes_per_cycle, work.rows * cost.per_row))
        released = max(alone, self._use_memory(start, math.ceil(work.bytes / self._memory_share)))
        return released, released + cost.latency

    def _use_memory(self, start: int, cycles: int) -> int:
        """Take `cycles` of this core's share of memory bandwidth, where loads and stores have left it free."""
        first, end, apart = start, start + cycles, []
        for busy_from, busy_until in self._memory_busy:
            if busy_until <= start or busy_from >= end:
                apart.append((busy_from, busy_until))
            else:
                first = min(first, busy_from)
                end += busy_until - max(busy_from, start)
        self._memory_busy = sorted([*apart, (first, end)])[-_COPIES_REMEMBERED:]
        return end
