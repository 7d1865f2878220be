"""An RVV core that issues one instruction a cycle, in order, to pipes that work side by side."""

import math
from typing import TYPE_CHECKING, NamedTuple

from attrs import frozen

from ..events import Pending, Timed
from .accounts import NO_ACCOUNT

if TYPE_CHECKING:
    from ..chips.rvv import RvvChip

# Results of these classes are whole only at the end, so nothing chains on to them.
UNCHAINED = {"reduce", "float_reduce", "ordered_reduce", "gather", "compress"}
# The scalar core is given these results, and Python code may use them at once.
BLOCKING = {"configure", "to_scalar"}


@frozen(eq=False)
class Demand:
    """What one kind of instruction asks of its pipe. An event's work is (demand, vl, source values).

    `cost` names an entry of the chip's costs, or is None for a mere change of type. `lane_bits` is the width of the
    widest operand's lanes, all fields of a segment together, and `ratio` is SEW / LMUL.
    """

    cost: str | None
    lane_bits: int
    ratio: int
    fields: int = 1


class _Schedule(NamedTuple):
    """Cycles from an instruction's start until its pipe is free, a consumer may start, and all is written."""

    busy: int
    usable: int
    done: int


class VectorCosts:
    def __init__(self, chip: "RvvChip", vlen: int) -> None:
        self._chip = chip
        self._vlen = vlen
        self._schedules: dict[tuple[Demand, int], _Schedule] = {}

    def schedule(self, demand: Demand, vl: int) -> _Schedule:
        return self._schedules.get((demand, vl)) or self._schedule(demand, vl)

    def _schedule(self, demand: Demand, vl: int) -> _Schedule:
        chip = self._chip
        cost = getattr(chip.costs, demand.cost or "")
        lanes = vl if chip.cost_follows == "vl" else self._vlen // demand.ratio
        beats = max(1, math.ceil(lanes * demand.lane_bits / (chip.datapath_bits or self._vlen)))
        streaming = cost.per_beat * beats + cost.per_beat_squared * beats**2 + cost.per_element * vl * demand.fields
        busy = max(1, math.ceil(cost.fixed + streaming))
        done = max(busy, cost.latency + busy - math.ceil(busy / beats))
        usable = cost.latency if chip.chaining and demand.cost not in UNCHAINED else done
        schedule = self._schedules[demand, vl] = _Schedule(busy, usable, done)
        return schedule


class InOrderCore:
    def __init__(self, chip: "RvvChip", vlen: int) -> None:
        self.finish_time = 0
        self._costs = VectorCosts(chip, vlen)
        self._next_issue = 0
        self._next_number = 0
        self._pipe_free: dict[str, int] = {}
        self._in_flight: dict[int, tuple[int, int]] = {}

    def advance(self, events: list[Pending]) -> list[Timed]:
        times = []
        issue, in_flight, pipe_free = self._next_issue, self._in_flight, self._pipe_free
        for number, (operation, _, _, (demand, vl, sources), _, _) in enumerate(events, self._next_number):
            usable = written = 0
            for source in sources:
                if source in in_flight:
                    source_usable, source_written = in_flight[source]
                    usable, written = max(usable, source_usable), max(written, source_written)
            if demand.cost is None:
                in_flight[number] = (usable, written)
                times.append((issue, issue, NO_ACCOUNT))
                continue
            schedule = self._costs.schedule(demand, vl)
            start = max(issue, usable, pipe_free.get(operation.pipe, 0))
            # A chained consumer cannot overtake its producer.
            delay = max(0, written + 1 - (start + schedule.done))
            end = start + delay + schedule.done
            pipe_free[operation.pipe] = start + delay + schedule.busy
            in_flight[number] = (start + schedule.usable + (delay if demand.cost in UNCHAINED else 0), end)
            issue = end if demand.cost in BLOCKING else start + 1
            times.append((start, end, NO_ACCOUNT))
        self._next_issue = issue
        self._next_number += len(events)
        self._in_flight = {number: ready for number, ready in in_flight.items() if ready[1] > issue}
        self.finish_time = max(self.finish_time, *(end for _, end, _ in times))
        return times
