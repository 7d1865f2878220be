"""Names and their values: the machine's state and registers, and the kernel's variables."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from textual.strip import Strip

from ...emulator.journal import Area, Label
from ...emulator.text import printable
from ..debugger.causes import Cause
from ..debugger.display import brief
from ..debugger.formats import Format
from . import palette
from .cells import ADDRESS_REGISTERS
from .pane import ListPane
from .rows import flowed, padded, row
from .scene import Scene

_WIDEST_NAME = 18
_MOST_FLOWED = 24


def _brief(scene: Scene, value: Any, usual_letter: str = "") -> str:
    return brief(scene.scope, value, Format(usual_letter if scene.letter in ("", "f") else scene.letter))


class StatePane(ListPane):
    """A `*` marks what the last instruction changed. Below the state are those registers that hold something."""

    TITLE = "State"
    HINTS = (("↑↓", "scroll"),)

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._state: list[Strip] = []
        self._registers: list[Label] = []
        self._written: list[Area] = []

    def follow(self) -> None:
        scene = self.scene
        labels = [
            each for each in scene.scope.labels.values() if scene.scope.is_register(each.space) and each.name != "zero"
        ]
        spaces = [scene.replay.spaces[number] for number in {each.space for each in labels}]
        undefined = {
            each.number: scene.replay.read(Area(each.number, 0, each.size), scene.position).undefined for each in spaces
        }
        self._registers = [each for each in labels if not undefined[each.space][each.start :][: each.size].all()]
        self._registers.sort(key=lambda each: ("vxf".index(scene.replay.spaces[each.space].name), each.start))
        self._written = [each.area for each in scene.last_effects.writes if each.area] if scene.last_effects else []

    def caption(self) -> str:
        return f"core {self.scene.core}" if len(self.scene.cores) > 1 else ""

    def count(self, width: int) -> int:
        scene = self.scene
        state = scene.debugger.state()
        before = state if scene.previous is None else scene.replay.state(scene.previous, scene.block)
        room = min(max(map(len, state), default=0), _WIDEST_NAME)
        items = [_item(name.ljust(room), str(value), before.get(name) != value) for name, value in state.items()]
        if items and len(items) + len(self._registers) >= self.room.height:
            column = min(max(item.cell_length for item in items) + 1, _MOST_FLOWED)
            items = flowed(
                (item + row(" " * ((column - item.cell_length) % (column + 1))) for item in items), width + 1, gap=1
            )
        self._state = items or [row(("Nothing is set yet.", palette.QUIET))]
        return len(self._state) + len(self._registers)

    def rows(self, numbers: range, width: int) -> list[Strip]:
        first = len(self._state)
        rows = [self._state[n] if n < first else self._register_row(self._registers[n - first]) for n in numbers]
        return [each.crop(self.shift) for each in rows]

    def ground(self, number: int) -> str:
        return super().ground(number) if self._registers else ""

    def command(self) -> str | None:
        return (name := self._chosen()) and f"print ${name}"

    def breakpoint(self) -> str | None:
        return (name := self._chosen()) and f"watch ${name}"

    def question(self) -> Callable[[], Cause] | None:
        return partial(self.scene.debugger.why, f"${name}") if (name := self._chosen()) else None

    def _chosen(self) -> str | None:
        return self._registers[self.cursor - len(self._state)].name if self.cursor >= len(self._state) else None

    def _register_row(self, label: Label) -> Strip:
        extents = [each.extent() for each in self._written if each.space == label.space]
        is_new = any(low < label.start + label.size and label.start < high for low, high in extents)
        text = _brief(self.scene, self.scene.scope.value_of(label), "x" * (label.name in ADDRESS_REGISTERS))
        return _item(label.name.ljust(4), text, is_new)


def _item(name: str, value: str, is_new: bool) -> Strip:
    return row((name, palette.QUIET), (f" {value} *", f"bold {palette.AMBER}") if is_new else (f" {value}", "bold"))


class LocalsPane(ListPane):
    """The variables of the chosen frame. Those that the running line names are marked, and kept in view."""

    TITLE = "Locals"
    HINTS = (("enter", "print"), ("space", "watch"), ("u d", "frame"))
    MARGIN = 0

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._values: list[tuple[str, Any]] = []
        self._named: set[str] = set()

    def follow(self) -> None:
        scope = self.scene.scope
        self._values = list(scope.variables().items())
        self._named = set(re.findall(r"\w+", scope.frames[scope.frame].source)) if scope.frames else set()
        if not self.has_cursor:
            self.cursor = max(
                (n for n, (name, _) in enumerate(self._values) if name in self._named), default=self.cursor
            )

    def caption(self) -> str:
        scope = self.scene.scope
        return " < ".join(frame.function for frame in scope.frames[scope.frame :][:2])

    def count(self, width: int) -> int:
        return len(self._values) or 1

    def rows(self, numbers: range, width: int) -> list[Strip]:
        if not self._values:
            return [row(("No variables here.", palette.QUIET))]
        room = min(max(len(printable(name)) for name, _ in self._values), _WIDEST_NAME)
        return [
            row((padded(name, room), palette.NAME if name in self._named else palette.QUIET), " ")
            + row(_brief(self.scene, value)).crop(self.shift)
            for name, value in self._values[numbers.start : numbers.stop]
        ]

    def command(self) -> str | None:
        return f"print {self._values[self.cursor][0]}" if self._values else None

    def breakpoint(self) -> str | None:
        return f"watch {self._values[self.cursor][0]}" if self._values else None

    def question(self) -> Callable[[], Cause] | None:
        return partial(self.scene.debugger.why, self._values[self.cursor][0]) if self._values else None
