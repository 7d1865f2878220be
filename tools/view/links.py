"""Which lane of an operand became which lane of the result: the page's arrows."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ...emulator.events import ACTIVE
from ...emulator.journal import Effects, Replay, Source
from ...emulator.journal.entries import DERIVED

# Some calls are run again to find their sources, a lane at a time. Effort is counted in such lanes, of about 0.2 ms.
_EFFORT, _EFFORT_TO_START = 16_000, 32
_FEWEST_LANES, _MOST_LANES = 32, 2048
_LINKS_PER_LANE = 8


class Links(NamedTuple):
    """Lane `targets[i]` of the result came from lane `origins[i]`. If it `is_cut`, there are more."""

    targets: np.ndarray
    origins: np.ndarray
    is_cut: bool


_LEFT_OUT = Links(np.zeros(0, int), np.zeros(0, int), True)


class Linker:
    """Shares the effort among the events of a window. The first pass through each instruction is served first."""

    def __init__(self, replay: Replay, window: range, most: int) -> None:
        self._most = most
        passes, turn_of = Counter[tuple[int, int]](), {}
        for number in window if replay.has_values else ():
            if _is_run_again(replay.effects(number)):
                instruction = replay.columns.site[number], replay.columns.operation[number]
                turn_of[number] = passes[instruction]
                passes[instruction] += 1
        self._lanes = min(max(_EFFORT // max(1, len(turn_of)) - _EFFORT_TO_START, _FEWEST_LANES), _MOST_LANES)
        self._served = set(sorted(turn_of, key=turn_of.__getitem__)[: _EFFORT // (_EFFORT_TO_START + self._lanes)])

    def links(self, effects: Effects) -> list[Links | None]:
        """For each of `effects.reads`. None where each lane comes from the same lane, or only steers."""
        if effects.event.number in self._served:
            return self._lane_by_lane(effects)
        if effects.is_rough or _is_run_again(effects):
            return [_LEFT_OUT] * len(effects.reads)
        found = [effects.links(read, self._most + 1) for read in effects.reads]
        return [
            each and Links(each[0][: self._most], each[1][: self._most], each[0].size > self._most) for each in found
        ]

    def _lane_by_lane(self, effects: Effects) -> list[Links | None]:
        states = effects.event.lane_states
        active = [] if states is None else np.flatnonzero(states == ACTIVE).tolist()
        extents = [read.area.extent() if read.area else (0, 0) for read in effects.reads]
        pairs: list[list[tuple[int, int]]] = [[] for _ in effects.reads]
        steering, room, done = set[int](), _LINKS_PER_LANE * self._lanes, 0
        for lane in active[: self._lanes]:
            sources = effects.sources(lane)
            for source in sources[:room]:
                index = _read_of(source, effects, extents)
                if index is not None and source.steers:
                    steering.add(index)
                elif index is not None:
                    pairs[index].append((lane, source.lane))
            if (room := room - sum(not source.steers for source in sources)) < 0:
                break
            done += 1
        columns = [np.array(each, int).reshape(-1, 2).T for each in pairs]
        return [
            None if index in steering and not targets.size else Links(targets, origins, done < len(active))
            for index, (targets, origins) in enumerate(columns)
        ]


def _is_run_again(effects: Effects) -> bool:
    return any(effects._store.recipes[recipe][1] is not None for (recipe,) in effects._of(DERIVED))


def _read_of(source: Source, effects: Effects, extents: list[tuple[int, int]]) -> int | None:
    """Several reads may have one role, as the lists of a merge do."""
    for index, (read, (low, high)) in enumerate(zip(effects.reads, extents, strict=True)):
        if read.role == source.role and (source.area is None or low <= source.area.extent()[0] < high):
            return index
    return None
