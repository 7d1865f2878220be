"""Event flags: one bit for each source pipe, destination pipe and id."""

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

from ....emulator.core import Core
from ....emulator.sites import Site
from ....emulator.timing.pipes import Await, Moment, Signal
from .order import Order
from .wording import spelled_call


class Flag(NamedTuple):
    event: str
    id: int
    source: str
    destination: str

    def __str__(self) -> str:
        return f"flag {self.event} {self.id}"


@cache
def flag_of(event: str, number: int) -> Flag:
    """`event` is a HardEvent's name, such as "MTE2_V"."""
    source, _, destination = event.partition("_")
    return Flag(event, number, source, destination)


class _Raised(NamedTuple):
    moment: Moment
    site: Site
    stores_over: int


class Flags:
    def __init__(self, core: Core, order: Order, ids: int) -> None:
        self._order = order
        self._core = core
        self._ids = ids
        self._raised: dict[Flag, list[_Raised]] = defaultdict(list)
        self._waits = Counter[Flag]()
        self._taken: set[Flag] = set()

    def set(self, flag: Flag, site: Site) -> Signal:
        """Raise a flag, and give the work to record on its source pipe."""
        raised = self._raised[flag]
        if raised:
            earlier = raised[-1].site
            message = f"{flag} is set twice with no wait between\nit was first set at {earlier.file}:{earlier.line}"
            self._core.report("flags", message, "wait for it first, or take another id from AllocEventID")
        moment = Moment()
        raised.append(_Raised(moment, site, self._order.stores_over(flag.source)))
        self._show()
        return Signal(moment)

    def wait(self, flag: Flag) -> Await:
        """Lower a flag, and give the work to record on its destination pipe."""
        if not self._raised[flag]:
            count = self._waits[flag]
            others = ", ".join(str(other) for other, raised in self._raised.items() if raised) or "none"
            message = (
                f"pipe {flag.destination} waits for {flag}, which is not set, so the core would hang\n"
                f"sets so far: {count}; waits: {count + 1}; flags that are set: {others}"
            )
            call = spelled_call(self._core, "SetFlag", f"HardEvent.{flag.event}", flag.id)
            self._core.fail("flags", message, f"call {call} before this wait")
        self._waits[flag] += 1
        raised = self._raised[flag].pop(0)
        self._order.await_stores(flag.destination, raised.stores_over)
        self._show()
        return Await((raised.moment,))

    def lowest_free(self, event: str) -> Flag:
        flag = flag_of(event, 0)
        while flag in self._taken:
            flag = flag_of(event, flag.id + 1)
        if flag.id >= self._ids:
            message = f"all {self._ids} ids of event {event} are taken on {self._core.launch.chip.name}"
            self._core.fail("flags", message, "call ReleaseEventID, or FreeAllEvent on a queue that is no longer used")
        return flag

    def take(self, event: str) -> Flag:
        flag = self.lowest_free(event)
        self._taken.add(flag)
        return flag

    def release(self, flag: Flag) -> None:
        self._taken.discard(flag)

    def _show(self) -> None:
        if (journal := self._core.journal) is not None:
            names = sorted(f"{flag.event} {flag.id}" for flag, raised in self._raised.items() if raised)
            journal.set("flags", ", ".join(names) or "none")

    def report_leftovers(self) -> None:
        for flag, raised in self._raised.items():
            if raised:
                count = self._waits[flag]
                message = (
                    f"{flag} is still set when the kernel ends, and would leak into the next one\n"
                    f"sets: {count + len(raised)}; waits: {count}"
                )
                self._core.report("flags", message, "match every SetFlag with a WaitFlag", raised[0].site)
