"""The clock of an RVV core: the pipeline and the caches, made quick.

What an instruction waits for depends only on what is still in flight. So each such state remembers where each
piece of work led from it, and a loop costs one look-up for each stretch once it has settled.
"""

from collections import deque
from typing import TYPE_CHECKING, NamedTuple

from ...events import Pending, Schedule, Stretch, Timed
from ..accounts import NO_ACCOUNT
from .caches import Caches
from .costs import Timing, timing_of
from .parameters import Terms
from .pipeline import InFlight, Pipeline, Stalls, Times
from .work import JoinedWork, ScalarWork, VectorWork

if TYPE_CHECKING:
    from ...chips.rvv import RvvChip

_MOST_REMEMBERED = 20_000

# Numbers of steps in a stretch, each with the cycles that it waits for memory.
_Misses = tuple[tuple[int, int], ...]


class _State:
    __slots__ = ("after", "in_flight")

    def __init__(self, in_flight: InFlight) -> None:
        self.in_flight = in_flight
        self.after: dict[object, _Outcome] = {}


class _Outcome(NamedTuple):
    """The next state, the cycles until then, and the work's schedule from now. The rest is for vector work."""

    state: _State
    took: int
    schedule: Schedule
    issued: int
    timing: Timing | None


class Scoreboard:
    """`note_address` takes the address of each scalar load and store, before its event.

    Unless it `heeds_addresses`, no cycle depends on where an access goes.
    """

    def __init__(self, chip: "RvvChip", vlen: int) -> None:
        self._chip, self._vlen = chip, vlen
        self._caches = chip.memory and Caches(chip.memory, chip.scalar.window)
        self.heeds_addresses = bool(self._caches) or {chip.vector.misaligned_load, chip.vector.misaligned_store} != {
            Terms()
        }
        self._addresses = deque[int](maxlen=None if self._caches else 0)
        self.note_address = self._addresses.append
        self._now = 0
        self._state = _State(InFlight())
        self._states = {self._state.in_flight: self._state}
        self._schedules: dict[tuple[object, tuple[Times, ...]], Schedule] = {}
        self._delayed: dict[tuple[Schedule, _Misses], Schedule] = {}
        self._remembered = 0

    def warm(self, array_bytes: int) -> None:
        """Say how large the run's arrays are, which decides the cache that they start in."""
        if self._caches:
            self._caches.array_bytes = array_bytes

    @property
    def position(self) -> tuple[int, _State]:
        """The cycle and the state, for a caller that remembers where some work leads."""
        return self._now, self._state

    @position.setter
    def position(self, position: tuple[int, _State]) -> None:
        self._now, self._state = position

    @property
    def finish_time(self) -> int:
        return self._now + self._state.in_flight.done

    def advance(self, events: list[Pending]) -> list[Timed]:
        times: list[Timed] = []
        now, state, caches = self._now, self._state, self._caches
        if caches and self._addresses and self._are_scalar_hits(caches, events):
            caches = None
        for event in events:
            work = event[3]
            if type(work) is ScalarWork:
                state, took, schedule, _, _ = state.after.get(work) or self._work_out(state, work, work)
                if caches and work.accesses and (misses := self._scalar_misses(caches, work, schedule, now)):
                    schedule = self._with_misses(work, schedule, misses)
                    took += sum([delay for _, delay in misses])
            elif type(work) is JoinedWork:
                state, took, schedule, _, _ = state.after.get(work) or self._join(state, work)
            else:
                key = work[:4]
                outcome = state.after.get(key) or self._work_out(state, key, work)
                if work.memory is not None and (delays := self._vector_delays(work, outcome, now)):
                    outcome = state.after.get(key + delays) or self._work_out(state, key + delays, work, delays)
                state, took, schedule, _, _ = outcome
            if type(event[0]) is Stretch:
                times.append((now, schedule, NO_ACCOUNT))
            else:
                start, end, account = schedule.times[0]
                times.append((now + start, now + end, account))
            now += took
        self._now, self._state = now, state
        return times

    def _are_scalar_hits(self, caches: Caches, events: list[Pending]) -> bool:
        """Most batches of scalar code stay in the first level, and can be looked up all at once."""
        accesses = 0
        for event in events:
            if type(work := event[3]) is ScalarWork:
                accesses += len(work.accesses)
            elif work.memory is not None:
                return False
        if accesses != len(self._addresses) or not caches.hit_all(self._addresses):
            return False
        self._addresses.clear()
        return True

    def _vector_delays(self, work: VectorWork, outcome: _Outcome, now: int) -> Stalls:
        """Misalignment is not blamed where the access would have waited as long for memory."""
        timing, span = outcome.timing, work.memory
        assert timing is not None and span is not None
        misaligned = timing.misaligned if span[0] % self._chip.vector.alignment_bytes else 0
        if self._caches:
            start = now + outcome.schedule.times[0][0]
            first, last, cause = self._caches.vector_end(
                span, work.vl, timing.account.moved, timing.is_store, misaligned > 0, now + outcome.issued, start
            )
            late = max(0, first - start)
            if (slowed := last - start - timing.busy) >= max(1, late + misaligned):
                return ((cause, slowed),)
            if late:
                return ((cause, late), ("misaligned", misaligned)) if misaligned else ((cause, late),)
        return (("misaligned", misaligned),) if misaligned else ()

    def _scalar_misses(self, caches: Caches, work: ScalarWork, schedule: Schedule, now: int) -> _Misses:
        """The whole core stands still for each."""
        misses: _Misses = ()
        nearest, shift, next_address = caches.nearest, caches.shift, self._addresses.popleft
        for number, writing in work.accesses:
            line = next_address() >> shift
            if nearest.get(line) and not (writing and line in caches.unchanged):
                nearest.move_to_end(line)
            elif delay := caches.scalar_delay(line, writing, now + schedule.times[number][0]):
                misses += ((number, delay),)
                now += delay
        return misses

    def _with_misses(self, work: ScalarWork, schedule: Schedule, misses: _Misses) -> Schedule:
        if known := self._delayed.get((schedule, misses)):
            return known
        times, delays, late = list[Times](), dict(misses), 0
        for number, (start, end, account) in enumerate(schedule.times):
            if delay := delays.get(number, 0):
                account = account._replace(busy=account.busy + delay, stalls=(*account.stalls, ("cache-miss", delay)))
            times.append((start + late, end + late + delay, account))
            late += delay
        self._make_room()
        known = self._delayed[schedule, misses] = self._schedule_of(work, tuple(times))
        return known

    def _work_out(self, state: _State, key: object, work: ScalarWork | VectorWork, delays: Stalls = ()) -> _Outcome:
        self._make_room()
        pipeline, timing = Pipeline(self._chip, state.in_flight), None
        if isinstance(work, ScalarWork):
            schedule = self._schedule_of(work, tuple(map(pipeline.scalar, work.steps)))
        elif work.demand.cost in ("configure", "set_type"):
            schedule = Schedule((pipeline.configure(work),))
        else:
            timing = timing_of(self._chip, self._vlen, work.demand, work.vl)
            schedule = Schedule((pipeline.vector(work, timing, delays),))
        in_flight = pipeline.in_flight()
        following = self._states.get(in_flight) or self._states.setdefault(in_flight, _State(in_flight))
        outcome = state.after[key] = _Outcome(following, pipeline.now, schedule, pipeline.issued, timing)
        return outcome

    def _join(self, first: _State, work: JoinedWork) -> _Outcome:
        self._make_room()
        state, now, times = first, 0, list[Times]()
        for part in work.parts:
            key = part if isinstance(part, ScalarWork) else part[:4]
            state, took, schedule, _, _ = state.after.get(key) or self._work_out(state, key, part)
            times += [(now + start, now + end, account) for start, end, account in schedule.times]
            now += took
        outcome = first.after[work] = _Outcome(state, now, self._schedule_of(work, tuple(times)), 0, None)
        return outcome

    def _schedule_of(self, work: ScalarWork | JoinedWork, times: tuple[Times, ...]) -> Schedule:
        """One object for equal times, since a trace holds each object."""
        return self._schedules.setdefault((work, times), Schedule(times))

    def _make_room(self) -> None:
        self._remembered += 1
        if self._remembered > _MOST_REMEMBERED:
            for each in self._states.values():
                each.after.clear()
            for known in (self._states, self._schedules, self._delayed):
                known.clear()
            self._remembered = 0
