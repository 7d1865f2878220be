"""When each instruction starts on an RVV core, and what it waited for.

Instructions issue in order from the scalar pipeline. Vector ones then wait in a queue, from which they start in order,
so scalar work runs ahead of them. On a core with a `window`, issue goes on past an instruction that has to wait.

A stall is a cycle in which no instruction starts, and none that has been seen is still to start. It is charged to
the instruction that ends it, so no cycle counts twice.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..accounts import Account
from .costs import Timing
from .parameters import ScalarCost
from .work import ScalarStep, VectorWork

if TYPE_CHECKING:
    from ...chips.rvv import RvvChip

_VL = -1  # Stands among the scalar registers.
_TICKS = 12  # To a cycle: a scalar unit may start two, three or four instructions in one.
_SHARED_UNITS = {
    **dict.fromkeys(("multiply_add", "double", "convert"), "float"),
    **{"double_divide": "float_divide", "store": "load", "jump": "branch"},
}
_NOT_IN_FLIGHT = (0, 0, 0)

Stalls = tuple[tuple[str, int], ...]
Times = tuple[int, int, Account]


class InFlight(NamedTuple):
    """What is unfinished, in cycles from now.

    scalars: when each register is ready.
    vectors: when each register is usable by chaining, wholly written, and wholly read.
    scalar_units: when each is free, in ticks.
    units: when each vector unit is free. "issue" is the head of the queue, and "port" what scalar accesses wait for.
    queue: when each waiting vector instruction starts.
    accounted: the first cycle that is not yet charged to anything.
    """

    slots_taken: int = 0
    scalars: frozenset[tuple[int, int]] = frozenset()
    vectors: frozenset[tuple[int, tuple[int, int, int]]] = frozenset()
    scalar_units: frozenset[tuple[str, int]] = frozenset()
    units: frozenset[tuple[str, int]] = frozenset()
    queue: tuple[int, ...] = ()
    accounted: int = 0
    done: int = 0


class Pipeline:
    """Works out what some instructions do to a state. `issued` is when the last left the scalar pipeline."""

    def __init__(self, chip: "RvvChip", in_flight: InFlight) -> None:
        self.now = self.issued = 0
        self._chip, self._core = chip, chip.scalar
        self._slots_taken = in_flight.slots_taken
        self._scalars = dict(in_flight.scalars)
        self._vectors = dict(in_flight.vectors)
        self._scalar_units = dict(in_flight.scalar_units)
        self._units = dict(in_flight.units)
        self._queue = in_flight.queue
        self._accounted = in_flight.accounted
        self._done = in_flight.done

    def scalar(self, step: ScalarStep) -> Times:
        core, name = self._core, step.cost
        unit = _SHARED_UNITS.get(name, name)
        cost: ScalarCost = core.branch if name == "jump" else getattr(core, name)
        free = max(self._scalar_units.get(unit, 0), self.now * _TICKS)
        unit_free = max(free // _TICKS, self._units.get("port", 0) if unit == "load" else 0)
        start = self._issue(step.reads, unit_free)
        # Out of order, an instruction that waits leaves the unit to later ones.
        self._scalar_units[unit] = max(free, 0 if core.window else start * _TICKS) + round(cost.busy * _TICKS)
        stalls = self._stalls(unit_free, start)
        if name == "jump":
            stalls += self._jump()
        end = start + cost.latency
        for number in step.writes:
            self._scalars[number] = end
        self._done = max(self._done, end)
        return start, end, _scalar_account(core.issue_width, stalls, step.operations, step.moved)

    def configure(self, work: VectorWork) -> Times:
        if work.demand.cost == "set_type":
            return self.scalar(ScalarStep("alu", work.reads, work.writes))
        if self._slots_taken and not self._core.window:  # It must be the first of its cycle.
            self.now, self._slots_taken = self.now + 1, 0
        return self.scalar(ScalarStep("configure", work.reads, (*work.writes, _VL)))

    def vector(self, work: VectorWork, timing: Timing, delays: Stalls) -> Times:
        """`delays` are cycles for which it holds its unit before any data moves."""
        units, vectors, busy = self._units, self._vectors, timing.busy
        has_room = self._queue[0] if len(self._queue) >= self._chip.vector.queue else 0
        ready = max(self._issue((*work.reads, _VL), has_room), self._operands_ready(work, timing))
        head = units.get("issue", 0)
        unit = min(timing.units, key=lambda each: max(units.get(each, 0), ready, head))
        taken = timing.units if timing.takes_all else (unit,)
        unit_free = max(head, (max if timing.takes_all else min)([units.get(each, 0) for each in timing.units]))
        start = max(ready, unit_free)
        stalls = self._stalls(unit_free, start) + delays

        moving = start + sum(lost for _, lost in delays)
        end = moving + timing.done
        units.update(dict.fromkeys(taken, moving + busy))
        units["issue"] = moving + timing.holds_queue
        if timing.holds_scalars:
            units["port"] = moving + busy
        self._queue = (*self._queue, start)[-self._chip.vector.queue :]
        for number in work.reads:
            usable, written, read = vectors.get(number, _NOT_IN_FLIGHT)
            # A source that is read in order may be overwritten behind the reader, and not ahead of it.
            vectors[number] = (usable, written, max(read, moving + busy))
        if work.demand.cost == "to_scalar":
            self._scalars.update(dict.fromkeys(work.writes, end))
        else:
            vectors.update(dict.fromkeys(work.writes, (moving + timing.usable, end, 0)))
        self._accounted, self._done = max(self._accounted, moving + 1), max(self._done, end)
        return (
            start,
            end,
            timing.account._replace(busy=timing.account.busy * (1 + (moving - start) / busy), stalls=stalls),
        )

    def in_flight(self) -> InFlight:
        now = self.now
        return InFlight(
            self._slots_taken,
            frozenset([(number, ready - now) for number, ready in self._scalars.items() if ready > now]),
            frozenset(
                (number, (max(0, usable - now), max(0, written - now), max(0, read - now)))
                for number, (usable, written, read) in self._vectors.items()
                if written > now or read > now
            ),
            frozenset([(unit, at - now * _TICKS) for unit, at in self._scalar_units.items() if at > now * _TICKS]),
            frozenset([(unit, free - now) for unit, free in self._units.items() if free > now]),
            tuple([start - now for start in self._queue if start > now]),
            max(0, self._accounted - now),
            max(0, self._done - now),
        )

    def _issue(self, reads: tuple[int, ...], earliest: int) -> int:
        """Take an issue slot, and give the cycle at which the scalar operands are there."""
        start = max(self.now, earliest)
        for number in reads:
            start = max(start, self._scalars.get(number, 0))
        if start - self._core.window > self.now:
            self.now, self._slots_taken = start - self._core.window, 0
        self._slots_taken += 1
        if self._slots_taken == self._core.issue_width:
            self.now, self._slots_taken = self.now + 1, 0
        self.issued = start
        return start

    def _jump(self) -> Stalls:
        """Nothing issues beside a taken branch, and fetch may need longer to follow it."""
        self.now, self._slots_taken = self.now + bool(self._slots_taken) + self._core.taken_branch, 0
        lost = min(self._core.taken_branch, self.now - self._accounted)
        self._accounted = max(self._accounted, self.now)
        self._done = max(self._done, self.now)
        return (("branch", lost),) if lost > 0 else ()

    def _operands_ready(self, work: VectorWork, timing: Timing) -> int:
        """Registers are not renamed, so a result also waits for its register to have been read."""
        ready = 0
        for number in work.reads + work.writes if self._chip.vector.waits_for_destination else work.reads:
            usable, written, _ = self._vectors.get(number, _NOT_IN_FLIGHT)
            # A chained consumer cannot overtake its producer.
            ready = max(ready, written if timing.needs_whole_sources else max(usable, written + 1 - timing.busy))
        for number in work.writes:
            ready = max(ready, self._vectors.get(number, _NOT_IN_FLIGHT)[2] - timing.done)
        return ready

    def _stalls(self, unit_free: int, start: int) -> Stalls:
        first = self._accounted
        if start < first:
            return ()
        self._accounted = start + 1
        lost = ("unit", unit_free - first), ("dependency", start - max(first, unit_free))
        return tuple([each for each in lost if each[1] > 0])


@lru_cache(maxsize=1 << 12)
def _scalar_account(issue_width: int, stalls: Stalls, operations: int, moved: int) -> Account:
    return Account(1 / issue_width, stalls, operations=operations, moved=moved)
