"""What all panes share: a bar of tabs, and a body of which only the rows on screen are ever made."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from ..debugger.causes import Cause
from . import palette
from .rows import fitted, row, spread
from .scene import Scene

_WHEEL_ROWS = 3


class Pane(Widget):
    """A pane changes nothing. The application asks it what its cursor is on, and acts."""

    ALLOW_SELECT = False
    TITLE: ClassVar[str]
    HINTS: ClassVar[tuple[tuple[str, str], ...]] = ()  # Keys, and what they do here.

    class Picked(Message):
        """A pane or its tab was clicked."""

        def __init__(self, pane: "Pane") -> None:
            super().__init__()
            self.pane = pane

    class Jumped(Message):
        """Something that stands for a position was clicked."""

        def __init__(self, position: int) -> None:
            super().__init__()
            self.position = position

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(id=self.TITLE.lower())
        self.key = key
        self.scene = scene
        self.tabs: list[Pane] = [self]
        self.room = Size(80, 10)  # Unlike `size`, it is right before Textual has laid the screen out again.
        self.has_cursor = False
        self._followed: tuple[int, ...] | None = None
        self._rows: list[Strip] = []
        self._drawn_for: tuple[Size, bool, int] | None = None

    def draw(self, width: int, height: int) -> list[Strip]:
        raise NotImplementedError

    def follow(self) -> None:
        """Bring the cursor to where the run now is."""

    def caption(self) -> str:
        return ""

    def move(self, across: int, down: int) -> None:
        """Move the cursor."""

    def turn(self, by: int) -> None:
        """Choose the next or the last of what the pane shows: an array, or a scale."""

    def retype(self) -> None:
        """Read the same bytes as the next element type."""

    def recentre(self) -> None:
        self._followed = None

    def point_at(self, x: int, y: int) -> None:
        """Take a click on the body."""

    def target(self) -> int | None:
        """The position that the cursor stands for."""

    def command(self) -> str | None:
        """What Enter does, if it is more than going to the target."""

    def breakpoint(self) -> str | None:
        """The command that would stop at what the cursor is on."""

    def question(self) -> Callable[[], Cause] | None:
        """How to ask why the element under the cursor is what it is."""

    @property
    def page(self) -> int:
        return max(self.room.height - 2, 1)

    def show(self, scene: Scene) -> None:
        self.scene = scene
        self.redraw()

    def redraw(self) -> None:
        self._drawn_for = None
        self.refresh()

    def redraw_if_changed(self) -> None:
        if self._drawn_for != (self.room, self.has_cursor, len(self.tabs)):
            self.redraw()

    def settle(self) -> list[Strip]:
        """Draw now if anything has changed, so that a key acts on what would be seen, however soon it comes."""
        width, height = self.room
        wanted = (self.room, self.has_cursor, len(self.tabs))
        if self._drawn_for != wanted and not self.scene.is_changing:
            self._drawn_for = wanted
            try:
                if self._followed != self.scene.moment:
                    self._followed = self.scene.moment
                    self.follow()
                body, caption = self.draw(max(width - 1, 8), max(height - 1, 1)), self.caption()
            except ValueError as error:  # A trace from elsewhere may not replay.
                body, caption = [row((f"Cannot show this: {error}", palette.RED))], ""
            self._rows = [self._tab_bar(width, caption), *(fitted(row(" ") + each, width) for each in body)]
        return self._rows

    def render_line(self, y: int) -> Strip:
        rows = self.settle()
        strip = rows[y] if y < len(rows) else Strip.blank(0)
        return strip.adjust_cell_length(self.size.width, self.rich_style).apply_style(self.rich_style)

    def on_click(self, event: events.Click) -> None:
        if self.scene.is_changing:
            return
        if event.y == 0:
            edge = 0
            for pane in self.tabs:
                edge += self._tab(pane).cell_length
                if event.x < edge:
                    self.post_message(self.Picked(pane))
                    return
            return
        self.point_at(event.x - 1, event.y - 1)
        self.redraw()
        self.settle()
        self.post_message(self.Picked(self))
        if event.chain > 1 and (position := self.target()) is not None:
            self.post_message(self.Jumped(position))

    def on_mouse_scroll_down(self) -> None:
        self.move(0, _WHEEL_ROWS)
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.move(0, -_WHEEL_ROWS)
        self.redraw()

    def _tab_bar(self, width: int, caption: str) -> Strip:
        tabs = Strip.join(self._tab(pane) for pane in self.tabs)
        return fitted(spread(tabs, row((f"{caption} ", palette.QUIET)), width), width, f"on {palette.RAISED}")

    def _tab(self, pane: "Pane") -> Strip:
        if pane is not self:
            return row((f" {pane.key} ", palette.FAINT), (pane.TITLE, palette.QUIET), " ")
        style = f"bold {palette.PAPER} on {palette.BLUE}" if self.has_cursor else f"bold on {palette.RULE}"
        return row((f" {pane.key} {pane.TITLE} ", style))


class ListPane(Pane):
    """Rows with a cursor, of which there may be millions."""

    cursor = 0
    top = 0
    shift = 0  # How far the rows are scrolled sideways.
    MARGIN: ClassVar[int] = 2  # Rows kept in sight beyond the cursor.

    def count(self, width: int) -> int:
        raise NotImplementedError

    def rows(self, numbers: range, width: int) -> list[Strip]:
        raise NotImplementedError

    def ground(self, number: int) -> str:
        return palette.CHOSEN if number == self.cursor and self.has_cursor else ""

    def move(self, across: int, down: int) -> None:
        self.cursor += down
        self.shift = max(self.shift + 8 * across, 0)

    def point_at(self, x: int, y: int) -> None:
        self.cursor = self.top + y

    def draw(self, width: int, height: int) -> list[Strip]:
        width -= 1
        count = self.count(width)
        self.cursor = max(min(self.cursor, count - 1), 0)
        margin = min(self.MARGIN, (height - 1) // 2)
        if not self.top - height < self.cursor < self.top + 2 * height:
            self.top = self.cursor - height // 2
        self.top = min(max(self.top, self.cursor + margin - height + 1), self.cursor - margin)
        self.top = max(min(self.top, count - height), 0)
        numbers = range(self.top, min(self.top + height, count))
        rows = [fitted(each, width, self.ground(n)) for n, each in zip(numbers, self.rows(numbers, width), strict=True)]
        if count <= height:
            return rows
        length = max(height * height // count, 1)
        first = (height - length) * self.top // (count - height)
        return [each + row(("▐" * (first <= y < first + length), palette.RULE)) for y, each in enumerate(rows)]
