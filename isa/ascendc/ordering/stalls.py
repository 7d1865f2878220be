"""Blocks that poll global memory: they let the others run, and a poll that nobody will answer ends the run."""

from collections import Counter

from ....emulator.core import BATCH, Core
from ....emulator.findings import Related
from ....emulator.launch import Launch
from ....emulator.memory import Buffer
from ....emulator.sites import Site
from ....emulator.text import spans
from .polling import is_in_while_loop

# Inferred: so many repeated reads in all, with nothing written and nothing new read by any block, will not end.
MOST_FUTILE_READS = 20_000
_READS_BEFORE_YIELDING = 64
_MOST_SHOWN = 4


class Stalls:
    def __init__(self, launch: Launch) -> None:
        self._reads = Counter[tuple[int, Site, str, int]]()
        self._futile = 0

    def progress(self) -> None:
        """Some block has changed something."""
        self._reads.clear()
        self._futile = 0

    def read(self, core: Core, buffer: Buffer, offset: int) -> None:
        """Due before a small read. Other cores may run before this returns."""
        if len(self._reads) > BATCH:
            self.progress()
        key = (core.block, core.site(), buffer.name, offset // buffer.dtype.itemsize)
        self._reads[key] += 1
        if self._reads[key] == 1:
            self._futile = 0
        elif self._reads[key] > _READS_BEFORE_YIELDING and is_in_while_loop():
            self._futile += 1
            if self._futile > MOST_FUTILE_READS:
                self._give_up(core)
            core.end_turn()

    def _give_up(self, core: Core) -> None:
        polls: dict[tuple[Site, str], list[tuple[int, int]]] = {}
        for (block, site, name, element), count in self._reads.items():
            if count > _READS_BEFORE_YIELDING:
                polls.setdefault((site, name), []).append((block, element))
        related = [
            Related.at(site, f"{spans('element', elements)} of `{name}`: polled by {spans('block', blocks)}")
            for (site, name), pairs in polls.items()
            for blocks, elements in [zip(*pairs, strict=True)]
        ]
        message = f"deadlock: global memory has been polled {MOST_FUTILE_READS} times, and no block writes anything"
        help = "check that some block stores the awaited value, and that it is not waiting itself"
        core.fail("flags", message, help, related=tuple(related[:_MOST_SHOWN]))
