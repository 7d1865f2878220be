"""The scalar unit: compiled code, and single elements."""

from collections import OrderedDict
from typing import TYPE_CHECKING, NamedTuple

from ...events import Schedule
from ..accounts import Account
from ..rvv.work import ScalarWork

if TYPE_CHECKING:
    from ...chips.ascend_timing import Timing

_STRETCHES_REMEMBERED = 50_000


class _InFlight(NamedTuple):
    """The issue slots taken in this cycle, and the cycles until each pending result and until the last is done."""

    issued: int = 0
    registers: frozenset[tuple[int, int]] = frozenset()
    done: int = 0


class State:
    """`after` gives, for some work: the next state, the cycles until then, and the work's schedule from now."""

    __slots__ = ("after", "in_flight")

    def __init__(self, in_flight: _InFlight) -> None:
        self.in_flight = in_flight
        self.after: dict[ScalarWork, tuple[State, int, Schedule]] = {}


class ScalarUnit:
    """Compiled instructions issue in order. Every branch is predicted, and every load hits the data cache."""

    def __init__(self, timing: "Timing") -> None:
        self._timing, self._costs = timing, timing.scalar
        self._lines = OrderedDict[int, None]()
        self.idle = State(_InFlight())
        self._states = {self.idle.in_flight: self.idle}
        self._worked_out = 0

    def work_out(self, state: State, work: ScalarWork) -> tuple[State, int, Schedule]:
        """Fill in `state.after`, so that a loop costs one look-up for each stretch once it has settled."""
        self._worked_out += 1
        if self._worked_out % _STRETCHES_REMEMBERED == 0:
            for each in self._states.values():
                each.after.clear()
            self._states = {self.idle.in_flight: self.idle}
        took, in_flight, schedule = self._schedule(state.in_flight, work)
        state.after[work] = self._states.setdefault(in_flight, State(in_flight)), took, schedule
        return state.after[work]

    def _schedule(self, before: _InFlight, work: ScalarWork) -> tuple[int, _InFlight, Schedule]:
        latencies, width = self._costs.latency, self._costs.issue_width
        now, issued, ready, done, times = 0, before.issued, dict(before.registers), before.done, []
        for step in work.steps:
            latency = latencies.get(step.cost, latencies["default"])
            if step.cost == "float" and len(step.reads) == 3:  # A multiply and then an add.
                latency *= 2
            waits = max([0, *(ready.get(number, 0) - now for number in (*step.reads, *step.writes))])
            now, issued = now + waits, 1 if waits else issued + 1
            times.append((now, now + latency, Account(1 / width, (("dependency", waits),) if waits else ())))
            ready.update(dict.fromkeys(step.writes, now + latency))
            done = max(done, now + latency)
            if issued == width:
                now, issued = now + 1, 0
        pending = frozenset((number, cycle - now) for number, cycle in ready.items() if cycle > now)
        return now, _InFlight(issued, pending, max(0, done - now)), Schedule(tuple(times))

    def access(self, address: int | None) -> tuple[int, int]:
        """The cycles that one element takes, and those that it loses on top to a miss in the data cache."""
        costs = self._costs
        is_compiled = self._worked_out > 0
        cycles = costs.access + (0 if is_compiled else costs.python_around_access)
        if address is None:
            return cycles, 0
        line = address // costs.cache_line_bytes
        is_cached = line in self._lines
        self._lines[line] = None
        self._lines.move_to_end(line)
        if len(self._lines) * costs.cache_line_bytes > costs.cache_bytes:
            self._lines.popitem(last=False)
        return cycles, 0 if is_cached else self._timing.load.latency
