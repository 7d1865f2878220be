"""Vector clocks: how much of each pipe's work is sure to be complete, whatever the schedule.

Each instruction that touches memory gets a stamp, and stamps rise through the run. A pipe starts its instructions in
order but may overlap them, so it knows nothing even of its own earlier work until a barrier or a flag tells it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from ....emulator.launch import Launch
from ....emulator.timing.pipes import PIPES, SCALAR
from ..core.flags import Flag
from ..core.state import VectorCore

# For each of PIPES, the stamp up to which its work is complete.
Clock = tuple[int, ...]
PLACE = {pipe: place for place, pipe in enumerate(PIPES)}


class Progress(NamedTuple):
    """What one block can tell another: a clock for its own core, and one row for each core that it has heard of."""

    core: int
    own: Clock
    heard: np.ndarray


def _stamps(launch: Launch) -> Iterator[int]:
    return count(1)


def _later(one: Iterable[int], other: Iterable[int]) -> Clock:
    (a, b, c, d), (e, f, g, h) = one, other  # Spelled out, because every wait comes here and `max` is slow.
    return a if a > e else e, b if b > f else f, c if c > g else g, d if d > h else h


class Clocks:
    """One block's clocks. It starts knowing nothing, also of the blocks that its core ran before."""

    def __init__(self, state: VectorCore) -> None:
        self._core = state.core.index
        self._stamps = state.core.launch.shared(_stamps)
        self._issued = dict.fromkeys(PIPES, 0)
        self._known: dict[str, Clock] = dict.fromkeys(PIPES, (0,) * len(PIPES))
        # Only the scalar unit waits for other cores, so this serves every pipe. It is replaced, never changed.
        self._heard = np.zeros((state.core.launch.resident, len(PIPES)), np.int64)
        self._raised: dict[Flag, list[Clock]] = defaultdict(list)

    def issue(self, pipe: str) -> int:
        """The stamp of a new instruction."""
        stamp = self._issued[pipe] = next(self._stamps)
        return stamp

    def known(self, pipe: str, other: str) -> int:
        """The work of `other` up to this stamp is complete before `pipe` starts anything more."""
        return self._known[pipe][PLACE[other]]

    def heard(self, core: int, pipe: str) -> int:
        """The same for a pipe of another block."""
        return self._heard.item(core, PLACE[pipe])

    def set_flag(self, flag: Flag) -> None:
        self._raised[flag].append(self._once_idle(flag.source))

    def wait_flag(self, flag: Flag) -> None:
        self._learn(flag.destination, self._raised[flag].pop(0))

    def wait_for(self, pipe: str, other: str) -> None:
        """Stall `pipe` until `other`, which may be itself, has completed all that it has been given."""
        self._learn(pipe, self._once_idle(other))

    def wait_for_all(self) -> None:
        self._learn(SCALAR, tuple(self._issued.values()))

    def progress(self, pipe: str, once_idle: bool) -> Progress:
        """What is complete when `pipe` starts its next instruction, or once it has finished all the earlier ones."""
        _, *others = self._once_idle(pipe) if once_idle else self._known[pipe]
        # Whether the scalar unit's stores have left its cache is for `DataCache` to judge.
        return Progress(self._core, (self._issued[SCALAR], *others), self._heard)

    def hear(self, news: Iterable[Progress]) -> None:
        """The scalar unit has waited for these."""
        heard = self._heard.copy()
        for each in news:
            np.maximum(heard, each.heard, out=heard)
            heard[each.core] = _later(heard[each.core].tolist(), each.own)
        self._heard = heard
        # The block's own report can be among them, and vouches for the pipes that the scalar unit feeds.
        self._learn(SCALAR, (0, *heard[self._core, 1:].tolist()))

    def _once_idle(self, pipe: str) -> Clock:
        clock = list(self._known[pipe])
        clock[PLACE[pipe]] = self._issued[pipe]
        return tuple(clock)

    def _learn(self, pipe: str, clock: Clock) -> None:
        # The scalar unit issues everything, so while it waits no pipe is given more.
        for each in PIPES if pipe == SCALAR else (pipe,):
            self._known[each] = _later(self._known[each], clock)
