"""The scalar unit: compiled code, and single elements."""

from collections import Counter, OrderedDict
from typing import TYPE_CHECKING

from ...events import Schedule
from ..accounts import Account
from ..rvv.work import ScalarWork

if TYPE_CHECKING:
    from ...chips.ascend_timing import Timing

_STRETCHES_REMEMBERED = 50_000


class ScalarUnit:
    def __init__(self, timing: "Timing") -> None:
        self._timing, self._costs = timing, timing.scalar
        self._runs_compiled_code = False
        self._lines = OrderedDict[int, None]()
        self.schedules: dict[ScalarWork, tuple[int, Schedule]] = {}

    def schedule(self, work: ScalarWork) -> tuple[int, Schedule]:
        """The cycles that a stretch takes, and its steps. They issue in order, and all end before the next stretch."""
        self._runs_compiled_code = True
        latencies, width = self._costs.latency, self._costs.issue_width
        ready, times = Counter[int](), []
        now = issued = 0
        for step in work.steps:
            latency = latencies.get(step.cost, latencies["default"])
            if step.cost == "float" and len(step.reads) == 3:  # A multiply and then an add.
                latency *= 2
            waits = max(0, *(ready[number] - now for number in (*step.reads, *step.writes)), 0)
            now, issued = now + waits, 1 if waits else issued + 1
            times.append((now, now + latency, Account(1 / width, (("dependency", waits),) if waits else ())))
            for number in step.writes:
                ready[number] = now + latency
            if issued == width:
                now, issued = now + 1, 0
        if len(self.schedules) > _STRETCHES_REMEMBERED:
            self.schedules.clear()
        self.schedules[work] = max((end for _, end, _ in times), default=0), Schedule(tuple(times))
        return self.schedules[work]

    def access(self, address: int | None) -> tuple[int, int]:
        """The cycles that one element takes, and those that it loses on top to a miss in the data cache."""
        costs = self._costs
        cycles = costs.access + (0 if self._runs_compiled_code else costs.python_around_access)
        if address is None:
            return cycles, 0
        line = address // costs.cache_line_bytes
        is_cached = line in self._lines
        self._lines[line] = None
        self._lines.move_to_end(line)
        if len(self._lines) * costs.cache_line_bytes > costs.cache_bytes:
            self._lines.popitem(last=False)
        return cycles, 0 if is_cached else self._timing.load.latency
