"""An RVV core that issues one instruction a cycle, in order, to pipes that work side by side."""

from typing import TYPE_CHECKING

from ...events import Pending, Timed
from ..accounts import NO_ACCOUNT
from .costs import BLOCKING, UNCHAINED, VectorCosts

if TYPE_CHECKING:
    from ...chips.rvv import RvvChip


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
