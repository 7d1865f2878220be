"""Where things happen in a run, as sorted arrays of event numbers, so that no search walks the events."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from ...emulator.journal import Area, Replay
from ...emulator.sites import Site
from .history import History

_AREAS_REMEMBERED = 64
_FRAMES_REMEMBERED = 64
_FIRST_LOOK = 256


class Index:
    """A *level* counts frames from the outermost, which is 0. A *visit* is one execution of a source line."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.length = len(replay)
        self.stacks = replay._store.stacks
        self.history = History(replay)
        self.frames = lru_cache(_FRAMES_REMEMBERED)(replay.frames)
        self._columns = replay.columns
        self._of_core: dict[int, np.ndarray] = {}
        self._writes: dict[Area, np.ndarray] = {}
        self._changes: dict[str, np.ndarray] = {}
        self.is_compiled = any(each.fields and each.fields[0].name == "pc" for each in replay.operations)

    @cached_property
    def cores(self) -> list[int]:
        return np.flatnonzero(np.bincount(self._columns.core)).tolist()

    def core_of(self, block: int) -> int:
        return self.replay._store.core_of_block.get(block, block)

    def of_core(self, core: int) -> np.ndarray:
        if core not in self._of_core:
            self._of_core[core] = np.flatnonzero(self._columns.core == core)
        return self._of_core[core]

    @cached_property
    def switches(self) -> np.ndarray:
        """The positions at which another block takes over, and the end."""
        return np.append(np.flatnonzero(np.diff(self._columns.block)) + 1, self.length)

    @cached_property
    def previous(self) -> np.ndarray:
        """For each event, the one before it in its block, or -1."""
        previous = np.arange(-1, self.length - 1, dtype=np.int32)
        last_of_block: dict[int, int] = {}
        for first, stop in zip([0, *self.switches.tolist()], self.switches.tolist(), strict=False):
            if first < stop:
                block = int(self._columns.block[first])
                previous[first], last_of_block[block] = last_of_block.get(block, -1), stop - 1
        return previous

    def changes(self, name: str) -> np.ndarray:
        if name not in self._changes:
            self._changes[name] = np.sort(
                np.append(self.replay.changes_of(name), self.history.relabelled(name)), kind="stable"
            )
        return self._changes[name]

    def writes(self, area: Area) -> np.ndarray:
        """Positions at which the area may have changed. A moving pointer's many areas share those of their space."""
        if area not in self._writes and len(self._writes) >= _AREAS_REMEMBERED:
            area = Area(area.space, 0, self.replay.spaces[area.space].size)
        if area not in self._writes:
            self._writes[area] = self.replay.write_positions(area)
        return self._writes[area]

    def entering(self, matches: Callable[[str, Site], bool], every_visit: bool) -> np.ndarray:
        """The events with which a frame comes to a function and line that match, or else visits them again."""
        sites, found = self.replay.sites, [np.empty(0, np.int64)]
        levels: dict[int, list[int]] = {}
        for number, stack in enumerate(self.stacks):
            for level, (function, site) in enumerate(stack):
                if matches(function, sites[site]):
                    levels.setdefault(level, []).append(number)
        for level, stacks in levels.items():
            inside = np.zeros(len(self.stacks), bool)
            inside[stacks] = True
            events = np.flatnonzero(inside[self._columns.stack])
            before = self.previous[events]
            is_new = self._starts_visit(events, level if every_visit else level - 1)
            found.append(events[is_new | (before < 0) | ~inside[self._columns.stack[before]]])
        return np.sort(np.concatenate(found)) if len(found) > 2 else found[-1]

    def entering_scope(self, name: str) -> np.ndarray:
        """The first event of each high-level call with this name. Only one event of each stack is looked at."""
        trace = self.replay.run.trace
        example = np.full(len(self.stacks), -1)
        example[self._columns.stack] = np.arange(self.length)
        scopes = [trace[each].scope.lower().split("/") if each >= 0 else [] for each in example.tolist()]
        inside = np.array([name.lower() in each for each in scopes], bool)
        events = np.flatnonzero(inside[self._columns.stack])
        before = self.previous[events]
        return events[
            ~inside[self._columns.stack[before]] | self._starts_visit(events, int(self._columns.depth.max(initial=0)))
        ]

    def at_address(self, address: int) -> np.ndarray:
        return np.flatnonzero(self._addresses == address)

    @cached_property
    def _addresses(self) -> np.ndarray:
        """The pc of each event of compiled code, which is its first detail."""
        rows = self.replay.run.trace._recording.all_rows()
        return np.fromiter((row[-1][0] for row in rows), np.uint64, self.length)

    def next_visit(self, position: int, block: int, level: int, backwards: bool, core: int | None) -> int | None:
        """The nearest other event of a block that begins a visit at this level, or further out.

        If the block has none, it is the nearest of another block, on this core or any.
        """
        found = self._nearest_visit(position, block, level, backwards)
        if found is not None:
            return found
        events = np.arange(self.length) if core is None else self.of_core(core)
        own = np.flatnonzero(self._columns.block == block)
        edge = (min(position, *own[:1]) if backwards else max(position, *own[-1:])) if own.size else position
        at = int(events.searchsorted(edge, "left" if backwards else "right")) - backwards
        return int(events[at]) if 0 <= at < events.size else None

    def over_calls(self, position: int, count: int) -> int:
        """`count` events on in the same block, leaving out those of the functions that are called."""
        depths, block = self._columns.depth[position:], self._columns.block[position]
        later = np.flatnonzero(self._columns.block[position:] == block)
        outside = later[depths[later] <= np.minimum.accumulate(depths[later])]
        return position + int(outside[count] if count < outside.size else later[-1] + 1)

    def _nearest_visit(self, position: int, block: int, level: int, backwards: bool) -> int | None:
        edge, size = position if backwards else position + 1, _FIRST_LOOK
        while edge > 0 if backwards else edge < self.length:
            first, stop = (max(edge - size, 0), edge) if backwards else (edge, min(edge + size, self.length))
            events = first + np.flatnonzero(self._columns.block[first:stop] == block)
            events = events[self._starts_visit(events, level)]
            if events.size:
                return int(events[-1 if backwards else 0])
            edge, size = first if backwards else stop, size * 4
        return None

    def _starts_visit(self, events: np.ndarray, level: int) -> np.ndarray:
        columns, before = self._columns, self.previous[events]
        if level < 0:
            return before < 0
        paths, sites = self._paths
        level = min(level, paths.shape[1] - 1)
        now, then = columns.stack[events], columns.stack[before]
        is_new = (before < 0) | (paths[now, level] != paths[then, level])
        if self.is_compiled:
            return is_new
        # A loop of one line. Sites are numbered as they first run, so one that is no later has been come back to.
        came_back = ~is_new & (sites[now, level] <= sites[then, level]) & (columns.site[events] <= columns.site[before])
        is_new[came_back] = self.history.assigned(events[came_back], self.previous) <= level
        is_repeat = (now == then) & (columns.operation[events] == columns.operation[before])
        return is_new | (is_repeat & (columns.depth[events] <= level + 1) & self._are_single_calls)

    @cached_property
    def _are_single_calls(self) -> bool:
        """An RVV intrinsic is one event, where an AscendC call may be many that look alike."""
        return "vlen" in self.replay.run.options

    @cached_property
    def _paths(self) -> tuple[np.ndarray, np.ndarray]:
        """For each stack and level: a number for its lines down to that level, and its site there."""
        stacks, numbers = self.stacks, {}
        paths = np.full((len(stacks), max(map(len, stacks), default=0) or 1), -1, np.int32)
        sites = paths.copy()
        for row, stack in enumerate(stacks):
            path = -1
            for level, (function, site) in enumerate(stack):
                path = numbers.setdefault((path, function, *self.replay.sites[site][:2]), len(numbers))
                paths[row, level:], sites[row, level:] = path, site
        return paths, sites
