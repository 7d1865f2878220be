"""The pipes over time: a row for each, and a bar for each instruction."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from textual.strip import Strip

from ...emulator.journal import Replay
from ...emulator.timing.pipes import PIPES
from ..pictures import only_waits
from . import palette
from .pane import Pane
from .rows import Piece, padded, row
from .scene import Scene

_TICK_COLUMNS = 12
_EVENTS_IN_VIEW = 60


class _Bars:
    """Events in the order of their starts. They may overlap."""

    def __init__(self, replay: Replay, events: np.ndarray) -> None:
        self._events, self._starts, self._ends = events, replay.columns.start[events], replay.columns.end[events]
        self._reach = np.maximum.accumulate(self._ends)

    def occupants(self, edges: np.ndarray) -> np.ndarray:
        """For the time between each two edges, the last event to start, or one that outlasts it, or else -1."""
        if not self._events.size:
            return np.full(edges.size - 1, -1)
        last = self._starts.searchsorted(np.ceil(edges[1:]).astype(self._starts.dtype)) - 1
        running = np.where(self._ends[last] > edges[:-1], last, self._reach.searchsorted(self._reach[last]))
        return np.where((last >= 0) & (self._reach[last] > edges[:-1]), self._events[running], -1)


class _Track(NamedTuple):
    """One pipe of one core. A wait may begin while earlier work goes on, and must not hide it."""

    core: int
    pipe: str
    work: _Bars
    waits: _Bars

    def occupants(self, edges: np.ndarray) -> np.ndarray:
        work = self.work.occupants(edges)
        return np.where(work >= 0, work, self.waits.occupants(edges))


def _tracks_of(replay: Replay) -> list[_Track]:
    columns = replay.columns
    used = {operation.pipe for operation in replay.operations}
    pipes = [pipe for pipe in ("S", "MTE2", "V", "MTE3") if pipe in used] + sorted(used - set(PIPES))
    pipe_of = np.array([pipes.index(operation.pipe) for operation in replay.operations], np.int64)
    lasting = np.flatnonzero(columns.end > columns.start)
    track_of = columns.core[lasting].astype(np.int64) * len(pipes) + pipe_of[columns.operation[lasting]]
    order = np.lexsort((columns.start[lasting], track_of))
    numbers, firsts = np.unique(track_of[order], return_index=True)
    is_wait = np.array([only_waits(operation) for operation in replay.operations], bool)
    tracks = []
    for number, events in zip(numbers.tolist(), np.split(lasting[order], firsts[1:]), strict=False):
        core, pipe = divmod(number, len(pipes))
        waits = is_wait[columns.operation[events]]
        tracks.append(_Track(core, pipes[pipe], _Bars(replay, events[~waits]), _Bars(replay, events[waits])))
    return tracks


class TimelinePane(Pane):
    TITLE = "Pipes"
    HINTS = (("←→", "pan"), ("+ -", "zoom"))

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._tracks = _tracks_of(scene.replay)
        self._total = int(scene.replay.columns.end.max(initial=1))
        per_core = len(scene.replay) / max(len(scene.cores), 1)
        self._span = max(self._total * min(_EVENTS_IN_VIEW / max(per_core, 1), 1), 1.0)
        self._first = 0.0
        self._top = 0
        self._margin = 0
        self._shown: list[np.ndarray] = []

    @property
    def wanted_height(self) -> int:
        """Room for the axis and the pipes of one core."""
        return 2 + max(len({track.pipe for track in self._tracks}), 1)

    def caption(self) -> str:
        event, run = self.scene.event, self.scene.run
        now = f"{event.name}: cycles {event.start:,}-{event.end:,} of " if event else ""
        return f"{now}{run.cycles:,} {'unmeasured' if run.caveat else 'estimated'} cycles"

    def follow(self) -> None:
        if not self._first <= self._now() <= self._first + 0.9 * self._span:
            self._first = self._now() - 0.3 * self._span
        own = [index for index, track in enumerate(self._tracks) if track.core == self.scene.core]
        if own and not (self._top <= own[0] and own[-1] < self._top + self.page):
            self._top = own[0]

    def move(self, across: int, down: int) -> None:
        self._first += across * self._span / 8
        self._top += down

    def turn(self, by: int) -> None:
        self._span = min(max(self._span / 2**by, 8), self._total)
        self._first = self._now() - 0.3 * self._span

    def point_at(self, x: int, y: int) -> None:
        if 0 < y <= len(self._shown) and 0 <= x - self._margin < self._shown[0].size:
            event = int(self._shown[y - 1][x - self._margin])
            if event >= 0:
                self.post_message(self.Jumped(event))

    def draw(self, width: int, height: int) -> list[Strip]:
        if not self._tracks:
            return [row(("No instruction took any time.", palette.QUIET))]
        self._first = max(min(self._first, self._total - self._span), 0)
        self._top = max(min(self._top, len(self._tracks) - height + 1), 0)
        tracks = self._tracks[self._top : self._top + height - 1]
        names = [self._title_of(track) for track in tracks]
        self._margin = max(map(len, names), default=0) + 1
        edges = self._first + np.linspace(0, self._span, max(width - self._margin - 1, 1) + 1)
        self._shown = [self._occupants(track, edges) for track in tracks]
        rows = [row(" " * self._margin, *self._axis(edges))]
        for track, name, occupants in zip(tracks, names, self._shown, strict=True):
            style = palette.INK if track.core == self.scene.core else palette.FAINT
            rows.append(row((padded(name, self._margin), style), *self._bars(track, occupants)))
        return rows

    def _now(self) -> int:
        return self.scene.event.start if self.scene.event else self._total

    def _title_of(self, track: _Track) -> str:
        return f"core {track.core} {track.pipe}" if len(self.scene.cores) > 1 else track.pipe

    def _occupants(self, track: _Track, edges: np.ndarray) -> np.ndarray:
        occupants, event = track.occupants(edges), self.scene.event
        if event and (event.core, event.pipe) == (track.core, track.pipe):
            during = (edges[1:] > event.start) & (edges[:-1] < event.end)
            if only_waits(event._operation):
                during &= track.work.occupants(edges) < 0
            occupants[during] = event.number
        return occupants

    def _axis(self, edges: np.ndarray) -> list[Piece]:
        least = max(_TICK_COLUMNS, len(f"{self._total:,}") + 3) * (edges[1] - edges[0])
        step = next(step for power in range(20) for digit in (1, 2, 5) if (step := digit * 10**power) >= least)
        text = ""
        for cycle in range(-int(-edges[0] // step) * step, int(edges[-1]), step):
            column, label = int(edges.searchsorted(cycle, "right")) - 1, f"╷{cycle:,}"
            if column + len(label) < edges.size:
                text = text.ljust(column) + label
        if not edges[0] <= self._now() <= edges[-1]:
            return [(text, palette.FAINT)]
        now = min(int(edges.searchsorted(self._now(), "right")) - 1, edges.size - 2)
        # A label that the marker would split is left out.
        before, after = text[:now].ljust(now), text[now + 1 :]
        if text[now : now + 1].strip():
            before = before[: before.rfind("╷")].ljust(now) if text[now] != "╷" else before
            after = after.lstrip("0123456789,").rjust(len(after))
        return [(before, palette.FAINT), ("▼", palette.AMBER), (after, palette.FAINT)]

    def _bars(self, track: _Track, occupants: np.ndarray) -> list[Piece]:
        """What has run is bright and what is to come is dark. A wait is a thin line."""
        replay, position = self.scene.replay, self.scene.position
        pipes = list(dict.fromkeys(each.pipe for each in self._tracks))
        own = palette.SERIES[pipes.index(track.pipe) % len(palette.SERIES)]
        pieces: list[Piece] = []
        for event, run in groupby(occupants.tolist()):
            length = len(list(run))
            if event < 0:
                pieces.append(" " * length)
                continue
            operation = replay.operations[replay.columns.operation[event]]
            colour = palette.AMBER if event == position else own
            if only_waits(operation):
                label = f"╴{operation.name} waits╶" if length > len(operation.name) + 10 else ""
                pieces.append((label.center(length, "╌"), colour if event == position else palette.FAINT))
            else:
                label = f"▏{padded(operation.name, length - 1) if length > 3 else ''}".ljust(length)
                pieces.append(
                    (label, f"{palette.PAPER} on {colour}" if event <= position else f"{colour} on {palette.RULE}")
                )
        return pieces
