"""What a core can rely on having happened, whatever the schedule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....emulator.core import Core
from ....emulator.launch import Launch
from ....emulator.timing.pipes import PIPES, SCALAR, STORE, Moment


class Handover(NamedTuple):
    """What one core passes to another when they synchronise: the time, and what it knew by then."""

    moment: Moment
    clock: np.ndarray


def _clocks(launch: Launch) -> np.ndarray:
    return np.zeros((launch.resident, launch.resident), np.int64)


class Order:
    """A vector clock. Each core numbers its writes, and entry c is the last of core c's that is known to be over.

    A core's own copies to global memory finish in the background, so each of its pipes has a number for those.
    """

    def __init__(self, core: Core) -> None:
        self._index = core.index
        self._clock = core.launch.shared(_clocks)[core.index]
        self._stores_over = dict.fromkeys(PIPES, self.now)

    @property
    def now(self) -> int:
        return int(self._clock[self._index])

    def tick(self) -> np.ndarray:
        """Number one more write, and give the clock as it then stands."""
        self._clock[self._index] += 1
        return self._clock.copy()

    def has_seen(self, core: int, number: int) -> bool:
        return bool(self._clock[core] >= number)

    def learn(self, clocks: Sequence[np.ndarray]) -> None:
        np.maximum.reduce([self._clock.copy(), *clocks], out=self._clock)

    def stores_over(self, pipe: str) -> int:
        """This core's copies out up to this number are complete once the earlier work of `pipe` is."""
        return self.now if pipe == STORE else max(self._stores_over[pipe], self._stores_over[SCALAR])

    def await_stores(self, pipe: str, number: int) -> None:
        self._stores_over[pipe] = max(self._stores_over[pipe], number)
