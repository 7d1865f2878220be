"""Copies between global memory and the unified buffer."""

import math
from operator import itemgetter
from typing import TYPE_CHECKING

from ..accounts import Account
from ..pipes import Transfer

if TYPE_CHECKING:
    from ...chips.ascend_timing import Timing

# Copies are timed in program order, not in order of time. One can slip in ahead of this many earlier ones.
_COPIES_REMEMBERED = 16


class _Share:
    """One core's share of some bandwidth, which its loads and stores both draw on."""

    def __init__(self) -> None:
        self._busy: list[tuple[float, float]] = []

    def take(self, start: float, cycles: float) -> float:
        """Use it for `cycles` where it is free, from `start` on. Gives the cycle at which that ends."""
        if not cycles:
            return start
        if not self._busy or start > self._busy[-1][1]:
            self._busy = [*self._busy[1 - _COPIES_REMEMBERED :], (start, start + cycles)]
            return start + cycles
        first, end, apart = start, start + cycles, []
        for busy_from, busy_until in self._busy:
            if busy_until < start or busy_from > end:
                apart.append((busy_from, busy_until))
            else:
                first = min(first, busy_from)
                end += busy_until - max(busy_from, start)
        self._busy = sorted([*apart, (first, end)])[-_COPIES_REMEMBERED:]
        return end


class Copies:
    """`resident` cores share each bandwidth equally, as if they all copied at the same moments."""

    def __init__(self, timing: "Timing", resident: int) -> None:
        self._timing, self._resident = timing, resident
        self._l2, self._beyond = _Share(), _Share()

    def place(self, work: Transfer, is_load: bool, start: int, earlier_done: int) -> tuple[int, int, Account]:
        """When the pipe can start the next copy, when this one is complete, and its account."""
        timing, memory, resident = self._timing, self._timing.memory, self._resident
        cost, traffic = timing.load if is_load else timing.store, work.traffic
        paid = work.bytes + traffic.misaligned
        plain, aligned = work.bytes / cost.bytes_per_cycle, paid / cost.bytes_per_cycle
        on_bus = max(aligned, work.rows * cost.per_row)

        # A core has only so many bytes under way to memory, and the next copy waits for room among them.
        far = min(paid, traffic.beyond_l2) if is_load else paid
        sustained = max(far, traffic.beyond_l2) / cost.sustained_bytes_per_cycle
        at_once = max(1, cost.latency * cost.sustained_bytes_per_cycle // max(far, 1))
        alone = max(cost.latency + on_bus, sustained)
        held = max(timing.shortest_copy, on_bus, sustained, alone / at_once if far else 0)

        in_l2 = max(0, paid - traffic.beyond_l2) * resident
        served = max(
            start + in_l2 / memory.l2_bytes_per_cycle,
            self._l2.take(start, in_l2 / memory.l2_mixed_bytes_per_cycle),
            self._beyond.take(start, traffic.beyond_l2 * resident / memory.bytes_per_cycle),
        )
        self._beyond.take(served, traffic.written_back * resident / memory.write_back_bytes_per_cycle)
        queued = traffic.rivals * memory.same_address
        released = math.ceil(max(start + held, served - cost.latency * (1 - 1 / at_once) * (far > 0)) + queued)
        end = max(released, earlier_done, math.ceil(max(start + alone, served + cost.latency) + queued))

        busy = end - max(start, earlier_done)
        wasted = (served - start) * traffic.misaligned / max(paid, 1)
        slowed = alone - cost.latency - on_bus
        stalls, left = [], busy - math.ceil(plain if is_load else plain + slowed)
        for cause, cycles in (
            ("same-address", queued),
            ("misaligned", max(aligned - plain, wasted)),
            ("short-rows", on_bus - aligned),
            ("cache-miss", slowed * is_load),
            ("bandwidth", served - start - wasted - on_bus - slowed),
            ("latency", busy),
        ):
            if cycles > 0 and (lost := min(left, round(cycles))) > 0:
                stalls.append((cause, lost))
                left -= lost
        worst = max(stalls, key=itemgetter(1))[0] if stalls else ""
        return released, end, Account(busy, tuple(stalls), moved=work.bytes, advice=self._advice(worst))

    def _advice(self, cause: str) -> str:
        if cause == "misaligned":
            return f"start each row in global memory on a multiple of {self._timing.memory.line_bytes} bytes"
        return "let each block start at another part of the data that all of them read" * (cause == "same-address")
