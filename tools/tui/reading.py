"""Panes of prose: the commands' output, the findings and the help."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from rich.text import Text
from textual.strip import Strip

from ..debugger.language import help_on
from ..debugger.lines import line
from ..debugger.reports import finding_lines
from . import cells, palette
from .keys import KEYS
from .pane import ListPane
from .rows import row, row_of, wrapped
from .scene import Scene

_MOST_LINES_KEPT = 2000


class Entry(NamedTuple):
    """A line, and the position that it speaks of. One that is part of a drawing is scrolled sideways, not wrapped."""

    text: Text
    position: int | None = None
    is_drawing: bool = False


class ProsePane(ListPane):
    MARGIN = 0

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self.entries: list[Entry] = []
        self._width = 0
        self._wrapped: list[Strip | Text] = []
        self._firsts: list[int] = []  # The first row of each entry that has been wrapped.

    def count(self, width: int) -> int:
        if width != self._width:
            self._width, self._wrapped, self._firsts = width, [], []
        for text, _, is_drawing in self.entries[len(self._firsts) :]:
            self._firsts.append(len(self._wrapped))
            self._wrapped += [text] if is_drawing or text.cell_len <= width else wrapped([text], width)
        return len(self._wrapped)

    def rows(self, numbers: range, width: int) -> list[Strip]:
        shown = self._wrapped[numbers.start : numbers.stop]
        return [(row_of(each) if isinstance(each, Text) else each).crop(self.shift) for each in shown]

    def target(self) -> int | None:
        return self.entries[self._chosen()].position if self.entries else None

    def _chosen(self) -> int:
        return bisect_right(self._firsts, self.cursor) - 1


class OutputPane(ProsePane):
    """The last answer starts at the top of the pane, and earlier ones lie above it."""

    TITLE = "Output"
    HINTS = (("↑↓", "scroll"), ("enter", "go to cause"))

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._latest = 0
        self._is_fresh = False

    def add(self, entries: Iterable[Entry]) -> None:
        if len(self.entries) > _MOST_LINES_KEPT:
            self.entries, self._width = self.entries[-_MOST_LINES_KEPT // 2 :], 0
        self._latest = len(self.entries)
        self.entries += entries
        self._is_fresh, self.shift = True, 0

    def wanted_height(self, width: int) -> int:
        """Enough for the last answer."""
        return 1 + self.count(width - 2) - self._first_of_latest()

    def draw(self, width: int, height: int) -> list[Strip]:
        if self._is_fresh:
            self._is_fresh = False
            self.count(width - 1)
            self.top = self.cursor = self._first_of_latest()
        return super().draw(width, height)

    def rows(self, numbers: range, width: int) -> list[Strip]:
        """What was said of an earlier place is faint, so that it is not taken to be about this one."""
        rows = zip(numbers, super().rows(numbers, width), strict=True)
        return [
            each if self.has_cursor or n >= self._first_of_latest() else row((each.text, palette.FAINT))
            for n, each in rows
        ]

    def caption(self) -> str:
        hidden = len(self._wrapped) - self.top - (self.room.height - 1)
        return f"{hidden:,} more below" if hidden > 0 else ""

    def _first_of_latest(self) -> int:
        return self._firsts[self._latest] if self._latest < len(self._firsts) else len(self._wrapped)


class FindingsPane(ProsePane):
    TITLE = "Findings"
    HINTS = (("enter", "go to"), ("space", "break"))

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._owners: list[int] = []
        for number, (finding, positions) in enumerate(scene.findings):
            at = "the end" if positions[:1].tolist() in ([], [len(scene.replay)]) else f"event {positions[0]}"
            lines = [*finding_lines(finding), line((f"  first at {at}", "dim"))]
            self.entries += map(Entry, lines)
            self._owners += [number] * len(lines)
        self.entries = self.entries or [Entry(line(("No findings.", "dim")))]

    def wanted_height(self, width: int) -> int:
        return 1 + self.count(width - 2)

    def target(self) -> int | None:
        """The next place that draws the finding, or else the first."""
        if not self._owners or not (positions := self.scene.findings[self._owners[self._chosen()]][1]).size:
            return None
        return int(positions[positions.searchsorted(self.scene.position, "right") % positions.size])

    def breakpoint(self) -> str | None:
        return f"break finding {self.scene.findings[self._owners[self._chosen()]][0].code}" if self._owners else None


class HelpPane(ProsePane):
    TITLE = "Help"
    HINTS = (("↑↓", "scroll"), ("esc", "close"))

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        lines: list[Text] = []
        for heading, keys in KEYS.items():
            lines.append(line((heading, palette.NAME)))
            lines += [line((f"  {key.shown:9}", f"bold {palette.AMBER}"), key.meaning) for key in keys]
        lines += [
            line(("Marks", palette.NAME)),
            line("  ", *cells.LEGEND, "  ", (" x!", palette.CLAMPED), (" did not fit", palette.QUIET)),
            line("  ▶ is about to run. The lanes show what it will give; memory is as it is before it."),
            line(("Commands", palette.NAME), ("  (`:help COMMAND` says more)", "dim")),
            *(line("  ") + each for each in help_on("")),
        ]
        self.entries = [Entry(each) for each in lines]

    def move(self, across: int, down: int) -> None:
        self.cursor = self.top = max(min(self.top + down, len(self._wrapped) - self.room.height + 1), 0)

    def ground(self, number: int) -> str:
        return ""
