"""One core's clock: a scalar unit that feeds three pipes, which only flags and barriers put in order."""

from functools import lru_cache
from typing import TYPE_CHECKING

from ...events import Operation, Pending, Timed
from ..accounts import NO_ACCOUNT, Account
from ..pipes import LOAD, PIPES, SCALAR, VECTOR, Await, Barrier, Compute, Moment, ScalarAccess, Signal, Transfer, Work
from ..rvv.work import ScalarWork
from .copies import Copies
from .scalar import ScalarUnit
from .vector import Hazards, cost_of

if TYPE_CHECKING:
    from ...chips.ascend_timing import Timing

# When an instruction starts, when its pipe can start the next, when it is complete, and its account.
_Placed = tuple[int, int, int, Account]


class PipedCore:
    """The depth of the pipes' queues is not published, so the scalar unit may run any distance ahead."""

    def __init__(self, timing: "Timing", resident: int, start: int) -> None:
        self._timing = timing
        self._scalar, self._copies, self._hazards = ScalarUnit(timing), Copies(timing, resident), Hazards()
        self._free = dict.fromkeys(PIPES, start)  # When each pipe can start its next instruction,
        self._done = dict.fromkeys(PIPES, start)  # and when all that it has started is complete.
        self._state = self._scalar.idle
        self._events = 0
        self._identity = object()  # A moment that held the model itself would keep it alive.

    @property
    def finish_time(self) -> int:
        return max(self._done.values())

    @property
    def scalar_time(self) -> int:
        """The cycle that the kernel's own code has reached, which is what a clock reads."""
        return self._free[SCALAR]

    def advance(self, events: list[Pending]) -> list[Timed]:
        times: list[Timed] = []
        free, done, scalar, state = self._free, self._done, self._scalar, self._state
        for operation, _, _, work, _, _ in events:
            if type(work) is ScalarWork:
                now = free[SCALAR]
                state, took, schedule = state.after.get(work) or scalar.work_out(state, work)
                free[SCALAR] = now + took
                done[SCALAR] = now + took + state.in_flight.done
                self._events += len(schedule.times)
                if type(operation) is Operation:
                    start, end, account = schedule.times[0]
                    times.append((now + start, now + end, account))
                else:
                    times.append((now, schedule, NO_ACCOUNT))
                continue
            assert isinstance(operation, Operation)
            if state is not scalar.idle:  # A call waits for its arguments.
                state, free[SCALAR] = scalar.idle, done[SCALAR]
            pipe, reached = operation.pipe, free[SCALAR]
            start, released, end, account = self._place(operation, work)
            if pipe != SCALAR:
                account = _sent(account, free[SCALAR] - reached)
            free[pipe], done[pipe] = max(free[pipe], released), max(done[pipe], end)
            self._events += 1
            times.append((start, end, account))
        self._state = state
        return times

    def _place(self, operation: Operation, work: Work) -> _Placed:
        free, done, pipe, costs = self._free, self._done, operation.pipe, self._timing.scalar
        if isinstance(work, Compute):
            call = costs.counted_call if work.sets_count else costs.vector_call
        else:
            call = costs.calls.get(operation.name) or costs.calls["default"]
        reached = free[SCALAR]
        free[SCALAR] = issued = reached + call
        if pipe == SCALAR and isinstance(work, ScalarAccess):
            return self._access(work, reached)
        done[SCALAR] = issued
        # An instruction of the scalar unit includes its own call. The others start once the call has sent them.
        own, start = (call, reached) if pipe == SCALAR else (0, max(issued, free[pipe]))
        ready = start + own
        match work:
            case Compute():
                return self._compute(work, start)
            case Transfer():
                released, end, account = self._copies.place(work, pipe == LOAD, start, done[pipe])
                if work.landed is not None:
                    self._note(work.landed, end)
                return start, released, end, account
            case Signal(moment):
                end = max(ready, done[pipe])
                self._note(moment, end)
                return end - own, ready, end, _account(own)
            case Await(moments):
                last = max(moments, key=lambda each: each.cycle)
                end = max(ready, last.cycle + self._timing.flag)
                if last.clock is self._identity:
                    return start, end, end, _account(own, "flag", end - ready, self._events - last.event)
                return start, end, end, _account(own, "other-core", end - ready)
            case Barrier(pipes):
                end = max(ready, *(done[each] for each in pipes))
                return start, end, end, _account(own, "barrier", end - ready)
            case _:
                return start, ready, ready, _account(own)

    def _compute(self, work: Compute, start: int) -> _Placed:
        busy, drain, account = cost_of(self._timing, work)
        draining = self._done[VECTOR] - start
        waits = draining if draining > 0 and self._hazards.depends(work) else 0
        setting = self._timing.counter_mode * work.sets_count
        if waits or setting:
            start, account = start + waits + setting, _delayed(account, waits, setting)
        self._hazards.add(work, is_alone=start >= self._done[VECTOR])
        return start, start + busy, start + busy + drain, account

    def _access(self, work: ScalarAccess, reached: int) -> _Placed:
        start = reached if work.after == SCALAR else max(reached, self._done[work.after] + self._timing.flag)
        cycles, missed = self._scalar.access(work.address)
        stalls = tuple(each for each in (("flag", start - reached), ("cache-miss", missed)) if each[1])
        end = start + cycles + missed
        return start, end, end, Account(cycles + missed, stalls)

    def _note(self, moment: Moment, cycle: int) -> None:
        moment.cycle, moment.clock, moment.event = cycle, self._identity, self._events


@lru_cache(1024)
def _sent(account: Account, cycles: int) -> Account:
    return account._replace(sending=cycles)


@lru_cache(1024)
def _delayed(account: Account, waits: int, setting: int) -> Account:
    stalls = (("dependency", waits), ("counter-mode", setting), *account.stalls)
    return account._replace(stalls=tuple(each for each in stalls if each[1]))


@lru_cache(1024)
def _account(busy: int, cause: str = "", lost: int = 0, signal: int = 0) -> Account:
    return Account(busy, ((cause, lost),) if lost else (), signal=signal)
