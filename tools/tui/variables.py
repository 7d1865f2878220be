"""Names and their values: the machine's state, and the kernel's variables."""

from textual.strip import Strip

from ...emulator.text import printable
from . import palette
from .pane import ListPane
from .rows import flowed, padded, row
from .scene import Scene

_WIDEST_NAME = 18


class StatePane(ListPane):
    """A `*` marks what the last instruction changed."""

    TITLE = "State"

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._rows_made: list[Strip] = []

    def caption(self) -> str:
        return f"core {self.scene.core}" if len(self.scene.cores) > 1 else ""

    def count(self, width: int) -> int:
        scene = self.scene
        state, previous = scene.debugger.state(), scene.previous()
        before = state if previous is None else scene.replay.state(previous, scene.block)
        room = min(max(map(len, state), default=0), _WIDEST_NAME)
        items = [
            row(
                (name.ljust(room), palette.QUIET),
                (f" {value}", "bold") if before.get(name) == value else (f" {value} *", f"bold {palette.AMBER}"),
            )
            for name, value in state.items()
        ]
        if len(items) >= self.room.height:
            column = min(max(item.cell_length for item in items) + 1, (width - 1) // 2)
            items = flowed((item + row(" " * (column - item.cell_length)) for item in items), width, gap=1)
        self._rows_made = items or [row(("Nothing is set yet.", palette.QUIET))]
        return len(self._rows_made)

    def rows(self, numbers: range, width: int) -> list[Strip]:
        return [self._rows_made[number].crop(self.shift) for number in numbers]


class LocalsPane(ListPane):
    """The variables of the chosen frame, and below them the call stack."""

    TITLE = "Locals"
    HINTS = {"enter": "print", "space": "watch", "u d": "frame"}

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._values: list[tuple[str, str]] = []

    def follow(self) -> None:
        self._values = list(self.scene.debugger.locals().items())

    def caption(self) -> str:
        debugger = self.scene.debugger
        return " < ".join(frame.function for frame in debugger.frames[debugger.frame :][:2])

    def count(self, width: int) -> int:
        return len(self._values) or 1

    def rows(self, numbers: range, width: int) -> list[Strip]:
        if not self._values:
            return [row(("No variables here.", palette.QUIET))]
        room = min(max(len(printable(name)) for name, _ in self._values), _WIDEST_NAME) + 1
        values = self._values[numbers.start : numbers.stop]
        return [row((padded(name, room), palette.BLUE)) + row(text).crop(self.shift) for name, text in values]

    def command(self) -> str | None:
        return f"print {self._values[self.cursor][0]}" if self._values else None

    def breakpoint(self) -> str | None:
        return f"watch {self._values[self.cursor][0]}" if self._values else None
