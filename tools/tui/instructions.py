"""Every instruction of the run, in order."""

import numpy as np
from textual.strip import Strip

from ...emulator.events import Event
from ...emulator.timing.pipes import PIPES
from . import palette
from .pane import ListPane
from .rows import Piece, padded, row, spread
from .scene import Scene

_SOURCE_FROM = 52  # The column at which compiled code has its line of C.


def spelled(event: Event, name_width: int = 0, variables: dict[str, str] | None = None) -> list[Piece]:
    """As an assembler would have it. `variables` gives names to some of the values."""
    if assembly := event.config.get("assembly"):
        name, _, operands = str(assembly).partition(" ")
    else:
        name, operands = event.name, ", ".join((variables or {}).get(each, each) for each in event.operands.values())
    style = palette.TEAL if assembly and event.pipe == "scalar" else palette.NAME
    return [(name.ljust(name_width), style), f" {operands}"]


class InstructionPane(ListPane):
    TITLE = "Instructions"
    HINTS = (("space", "break"), ("enter", "go to"))
    MARGIN = 4

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._core: int | None = None
        self._events = np.arange(len(scene.replay) + 1)  # The last row stands for the end.

    def follow(self) -> None:
        replay, core = self.scene.replay, self.scene.debugger.core
        if core != self._core:
            self._core = core
            chosen = np.arange(len(replay)) if core is None else np.flatnonzero(replay.columns.core == core)
            self._events = np.append(chosen, len(replay))
        self.cursor, self.shift = int(self._events.searchsorted(self.scene.position)), 0

    def caption(self) -> str:
        return "" if self._core is None else f"of core {self._core}"

    def count(self, width: int) -> int:
        return self._events.size

    def rows(self, numbers: range, width: int) -> list[Strip]:
        trace, position = self.scene.run.trace, self.scene.position
        shown = self._events[numbers.start : numbers.stop]
        events = [trace[number] for number in shown.tolist() if number < len(trace)]
        faults = {
            int(at): each.severity for each, positions in self.scene.findings for at in shown[np.isin(shown, positions)]
        }
        name_width = min(max((len(event.name) for event in events), default=0), 12)
        digits = len(str(len(trace))) + 1
        rows = []
        for index, number in enumerate(shown.tolist()):
            event = events[index] if index < len(events) else None
            gutter = row(
                ("!", palette.SEVERITIES[faults[number]]) if number in faults else " ",
                (
                    ((event and event.result) or str(number)).rjust(digits),
                    palette.AMBER if number == position else palette.FAINT,
                ),
                (" ▶ " if number == position else "   ", palette.AMBER),
            )
            if event is None:
                rows.append(gutter + row((self._ending(), f"italic {palette.QUIET}")))
                continue
            before = events[index - 1] if index else None
            starts_line = before is None or (before.file, before.line) != (event.file, event.line)
            body = self._body(event, name_width, starts_line, width - gutter.cell_length + self.shift)
            rows.append(gutter + body.crop(self.shift))
        return rows

    def ground(self, number: int) -> str:
        return palette.CURRENT if self._events[number] == self.scene.position else super().ground(number)

    def target(self) -> int | None:
        return int(self._events[self.cursor])

    def breakpoint(self) -> str | None:
        number, trace = self._events[self.cursor], self.scene.run.trace
        if number == len(trace):
            return None
        event = trace[int(number)]
        return f"break *{event.config['pc']}" if "pc" in event.config else f"break {event.name}"

    def _body(self, event: Event, name_width: int, starts_line: bool, width: int) -> Strip:
        lead: list[Piece] = []
        if len(self.scene.cores) > 1 and self._core is None:
            lead.append((padded(f"c{event.core}", len(str(self.scene.cores[-1])) + 2), palette.QUIET))
        if event.pipe in PIPES:
            lead.append((padded(event.pipe, 5), palette.VIOLET))
        body = row(*lead, *spelled(event, name_width))
        if event.scope and "assembly" not in event.config:
            body += row((f"  in {event.scope}", palette.FAINT))
        if not starts_line or not event.line:
            return body
        if "assembly" in event.config and width > _SOURCE_FROM:
            gap = " " * max(_SOURCE_FROM - 16 - body.cell_length, 1)
            return body + row(gap, (f"{event.line}: ", palette.FAINT), (event.source, palette.QUIET))
        return spread(body, row((f"line {event.line}", palette.FAINT)), width)

    def _ending(self) -> str:
        stop = self.scene.replay.stop
        return "end of the run" if stop.kind == "finished" else f"stopped: {stop.message or stop.kind}"
