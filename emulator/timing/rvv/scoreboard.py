"""The clock of compiled RVV code: in-order issue, with one scoreboard for scalar and vector registers.

What an instruction waits for depends only on what is still in flight. So each such state remembers where each
piece of work led from it, and a loop costs one look-up for each stretch once it has settled.
"""

from typing import TYPE_CHECKING, NamedTuple

from ...events import Pending, Schedule, Stretch, Timed
from ..accounts import NO_ACCOUNT
from .costs import BLOCKING, UNCHAINED, VectorCosts
from .work import ScalarStep, ScalarWork, VectorWork

if TYPE_CHECKING:
    from ...chips.rvv import RvvChip

_MOST_REMEMBERED = 50_000


class _InFlight(NamedTuple):
    """What is unfinished, in cycles from now. A register has the cycles until it is usable, and wholly written."""

    slots_taken: int = 0
    registers: frozenset[tuple[int, tuple[int, int]]] = frozenset()
    units: frozenset[tuple[str, int]] = frozenset()
    done: int = 0


class _State:
    """`after` gives, for some work: the next state, the cycles until then, and the work's schedule from now."""

    __slots__ = ("after", "in_flight")

    def __init__(self, in_flight: _InFlight) -> None:
        self.in_flight = in_flight
        self.after: dict[object, tuple[_State, int, Schedule]] = {}


class _Pipeline:
    """Works out what some instructions do to a state."""

    def __init__(self, chip: "RvvChip", in_flight: _InFlight) -> None:
        self.now = 0
        self._chip = chip
        self._slots_taken = in_flight.slots_taken
        self._registers = dict(in_flight.registers)
        self._units = dict(in_flight.units)
        self._done = in_flight.done

    def scalar(self, step: ScalarStep) -> tuple[int, int]:
        cost = getattr(self._chip.scalar, step.cost)
        start = self._issue(step.reads, step.cost)
        end = start + cost.latency
        self._retire(step.cost, start + cost.busy, step.writes, end, end)
        return start, end

    def vector(self, work: VectorWork, pipe: str, costs: VectorCosts) -> tuple[int, int]:
        schedule = costs.schedule(work.demand, work.vl)
        written = max((self._registers.get(number, (0, 0))[1] for number in work.reads), default=0)
        start = self._issue(work.reads, pipe)
        # A chained consumer cannot overtake its producer.
        delay = max(0, written + 1 - (start + schedule.done))
        end = start + delay + schedule.done
        whole = work.demand.cost in UNCHAINED or work.demand.cost in BLOCKING
        self._retire(pipe, start + delay + schedule.busy, work.writes, end if whole else start + schedule.usable, end)
        return start, end

    def in_flight(self) -> _InFlight:
        now, registers = self.now, self._registers.items()
        return _InFlight(
            self._slots_taken,
            frozenset((number, (max(0, usable - now), end - now)) for number, (usable, end) in registers if end > now),
            frozenset((unit, free - now) for unit, free in self._units.items() if free > now),
            max(0, self._done - now),
        )

    def _issue(self, reads: tuple[int, ...], unit: str) -> int:
        start = max(self.now, self._units.get(unit, 0), *(self._registers.get(number, (0, 0))[0] for number in reads))
        self._slots_taken = self._slots_taken + 1 if start == self.now else 1
        self.now = start
        if self._slots_taken == self._chip.scalar.issue_width:
            self.now, self._slots_taken = start + 1, 0
        return start

    def _retire(self, unit: str, free: int, writes: tuple[int, ...], usable: int, end: int) -> None:
        self._units[unit] = free
        self._registers.update(dict.fromkeys(writes, (usable, end)))
        self._done = max(self._done, end)


class Scoreboard:
    """Every load hits the first-level cache, and every branch is predicted."""

    def __init__(self, chip: "RvvChip", vlen: int) -> None:
        self._chip = chip
        self._vector_costs = VectorCosts(chip, vlen)
        self._now = 0
        self._state = _State(_InFlight())
        self._states = {self._state.in_flight: self._state}
        self._schedules: dict[tuple[object, tuple[Timed, ...]], Schedule] = {}
        self._remembered = 0

    @property
    def finish_time(self) -> int:
        return self._now + self._state.in_flight.done

    def advance(self, events: list[Pending]) -> list[Timed]:
        times: list[Timed] = []
        now, state = self._now, self._state
        for event in events:
            work = event[3]
            key = work if type(work) is ScalarWork else work[:4]
            state, took, schedule = state.after.get(key) or self._work_out(state, key, event)
            if type(event[0]) is Stretch:
                times.append((now, schedule, NO_ACCOUNT))
            else:
                start, end, account = schedule.times[0]
                times.append((now + start, now + end, account))
            now += took
        self._now, self._state = now, state
        return times

    def _work_out(self, state: _State, key: object, event: Pending) -> tuple[_State, int, Schedule]:
        if self._remembered > _MOST_REMEMBERED:
            for each in self._states.values():
                each.after.clear()
            self._states, self._remembered = {state.in_flight: state}, 0
        self._remembered += 1
        pipeline, work = _Pipeline(self._chip, state.in_flight), event[3]
        if isinstance(work, ScalarWork):
            times = tuple((*pipeline.scalar(step), NO_ACCOUNT) for step in work.steps)
            schedule = self._schedules.setdefault((work, times), Schedule(times))
        else:
            start, end = pipeline.vector(work, getattr(event[0], "pipe", ""), self._vector_costs)
            schedule = Schedule(((start, end, NO_ACCOUNT),))
        in_flight = pipeline.in_flight()
        state.after[key] = (self._states.setdefault(in_flight, _State(in_flight)), pipeline.now, schedule)
        return state.after[key]
