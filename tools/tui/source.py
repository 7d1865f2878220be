"""The source file, with the line that is about to run."""

import os

import numpy as np
from textual.strip import Strip

from . import palette
from .highlight import Highlighted
from .pane import ListPane
from .rows import row
from .scene import Scene


class SourcePane(ListPane):
    TITLE = "Source"
    HINTS = (("space", "break"), ("enter", "run to line"))
    MARGIN = 3

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._files: dict[str, Highlighted] = {}
        self._file, self._line, self._function = "", 0, ""
        self._has_ended = False

    def follow(self) -> None:
        debugger, trace = self.scene.debugger, self.scene.run.trace
        frames = debugger.frames
        self._has_ended = not frames
        if frames:
            frame = frames[debugger.frame]
            self._file, self._line, self._function = frame.file, frame.line, frame.function
        elif (last := self.scene.previous) is not None:
            self._file, self._line, self._function = trace[last].file, trace[last].line, ""
        else:
            self._file, self._line, self._function = "", 0, ""
        self.cursor, self.shift = self._line - 1, 0

    def caption(self) -> str:
        place = f"{os.path.basename(self._file)}:{self._line}" if self._file else ""
        return f"{self._function}  {place}"

    def count(self, width: int) -> int:
        return len(self._text())

    def rows(self, numbers: range, width: int) -> list[Strip]:
        text = self._text()
        breakpoints = sorted(self.scene.debugger.breakpoints, key=lambda each: each.enabled)
        stops = {place: "●" if each.enabled else "○" for each in breakpoints for place in each.lines}
        faults = {each.line: each.severity for each in self.scene.run.findings if each.file == self._file}
        rows = []
        for line in range(numbers.start + 1, numbers.stop + 1):
            is_current = line == self._line and not self._has_ended
            gutter = row(
                (stops.get((self._file, line), " "), palette.RED),
                ("!", palette.SEVERITIES[faults[line]]) if line in faults else " ",
                (str(line).rjust(len(str(len(text)))), palette.AMBER if is_current else palette.FAINT),
                (" ▶ " if is_current else "   ", palette.AMBER),
            )
            rows.append(gutter + text[line - 1].crop(self.shift))
        return rows

    def ground(self, number: int) -> str:
        return palette.CURRENT if number + 1 == self._line and not self._has_ended else super().ground(number)

    def breakpoint(self) -> str | None:
        for each in self.scene.debugger.breakpoints:
            if (self._file, self.cursor + 1) in each.lines:
                return f"delete {each.number}"
        return f"break {self._file}:{self.cursor + 1}"

    def target(self) -> int | None:
        """The next instruction of the cursor's line, or else the first."""
        replay, chosen = self.scene.replay, self.scene.debugger.core
        is_here = np.array([(site.file, site.line) == (self._file, self.cursor + 1) for site in replay.sites], bool)
        on_core = chosen is None or replay.columns.core == chosen
        events = np.flatnonzero(is_here[replay.columns.site] & on_core)
        return int(events[events.searchsorted(self.scene.position, "right") % events.size]) if events.size else None

    def _text(self) -> Highlighted:
        if self._file not in self._files:
            text = self.scene.replay.files.get(self._file)
            self._files[self._file] = Highlighted(self._file, self._known_lines() if text is None else text)
        return self._files[self._file]

    def _known_lines(self) -> str:
        """Where the file was not kept, the trace still has each line that issued an instruction."""
        known = {site.line: site.source for site in self.scene.replay.sites if site.file == self._file}
        if not any(known.values()):
            return "(no source)"
        return "\n".join(known.get(line, "") for line in range(1, max(known) + 1))
