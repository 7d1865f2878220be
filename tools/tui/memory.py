"""One array, buffer or register file, as it is now, with what the next instruction will touch."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np
from textual.strip import Strip

from ...emulator.events import ACTIVE, ORDINARY, UNDEFINED
from ...emulator.journal import Access, Area, Label
from ...emulator.journal.areas import listed
from ..debugger.causes import Cause
from ..debugger.debugger import cursor_of
from ..debugger.formats import element_type
from ..debugger.syntax import as_name
from ..debugger.why import Explainer
from . import cells, palette
from .pane import Pane
from .rows import Piece, padded, row, spread
from .scene import Scene

_TYPES = ("", "u8", "i8", "f16", "bf16", "i16", "f32", "i32", "f64", "i64")
_READ, _WRITE, _WRITTEN = "«", "»", "*"
_STYLES = {" ": palette.PLAIN, _READ: palette.OPERAND, _WRITE: palette.RESULT, _WRITTEN: palette.CHANGED}
_MEANINGS = {_READ: "to be read", _WRITE: "to be written", _WRITTEN: "just written", "?": "undefined"}
# Most of a buffer is undefined, and that is no alarm until it is read.
_UNDEFINED_STYLES = _STYLES | {" ": palette.TAIL, _READ: palette.UNDEFINED}
_NAMES_EACH_SIDE = 12
_NARROWEST_CELL = 4
_NEARBY = 1000  # Instructions.


class MemoryPane(Pane):
    """It follows the instructions from array to array, until one is chosen."""

    TITLE = "Memory"
    HINTS = (("+ -", "array"), ("space", "watch"), ("w", "why"), ("t", "type"))

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._labels: list[Label] = []
        self._chosen = 0
        self._is_pinned = False
        self._type = ""
        self._touched: list[tuple[str, Area]] = []
        self._offset = 0  # Of the cursor, in bytes from the label's start.
        self._top = 0
        self._is_fresh = True
        self._per_row = self._cell_width = self._margin = 1

    def follow(self) -> None:
        scene, was = self.scene, self._labels[self._chosen][:2] if self._labels else None
        self._labels = _regions(scene)
        self._chosen = next((n for n, each in enumerate(self._labels) if each[:2] == was), 0)
        self._touched = _touched(scene)
        for area in chain((area for _, area in self._touched), () if self._is_pinned else _nearby(scene)):
            start = int(listed(area.starts)[0])
            holders = [
                n
                for n, each in enumerate(self._labels)
                if each.space == area.space and 0 <= start - each.start < each.size
            ]
            if holders and (self._chosen in holders or not (self._is_pinned or scene.scope.is_register(area.space))):
                if not self._is_pinned:
                    self._chosen = min(holders, key=lambda n: self._labels[n].size)
                self._offset, self._is_fresh = start - self._labels[self._chosen].start, True
                return

    def recentre(self) -> None:
        super().recentre()
        self._is_pinned, self._type = False, ""

    def caption(self) -> str:
        if not self._labels:
            return ""
        letter = f", {cells.FORMATS[self.scene.letter]}" if self.scene.letter else ""
        return f"{self._count():,} x {self._dtype().name}{letter}"

    def turn(self, by: int) -> None:
        if self._labels:
            self._chosen, self._is_pinned, self._offset = (self._chosen + by) % len(self._labels), True, 0

    def retype(self) -> None:
        self._type = _TYPES[(_TYPES.index(self._type) + 1) % len(_TYPES)]

    def move(self, across: int, down: int) -> None:
        if self._labels:
            self._offset += (across + down * self._per_row) * self._dtype().itemsize

    def point_at(self, x: int, y: int) -> None:
        if self._labels and y > 0 and x >= self._margin:
            column = min((x - self._margin) // (self._cell_width + 1), self._per_row - 1)
            self._offset = ((self._top + y - 1) * self._per_row + column) * self._dtype().itemsize

    def breakpoint(self) -> str | None:
        return f"watch {self._expression()}" if self._labels else None

    def command(self) -> str | None:
        return f"print {self._expression()}" if self._labels else None

    def question(self) -> Callable[[], Cause] | None:
        if not self._labels:
            return None
        label, explainer = self._labels[self._chosen], Explainer(cursor_of(self.scene.debugger))
        return partial(explainer.bytes, label.space, label.start + self._offset, self._dtype().name)

    def draw(self, width: int, height: int) -> list[Strip]:
        if not self._labels:
            return [row(("No arrays or buffers yet.", palette.QUIET))]
        size, lines = self._dtype().itemsize, max(height - 1 - (height > 3), 1)
        element = min(max(self._offset // size, 0), self._count() - 1)
        self._offset = element * size
        values, notes, texts = self._fit(element, width - 1, lines)
        first = self._top * self._per_row
        marks, rows = self._marks(first, values.size), []
        for start in range(0, values.size, self._per_row):
            pieces: list[Piece] = [(f"{self._row_name(first + start)} ".rjust(self._margin), palette.FAINT)]
            for at in range(start, min(start + self._per_row, values.size)):
                style = (_UNDEFINED_STYLES if notes[at] == UNDEFINED else _STYLES)[marks[at]]
                style = palette.CURSOR if first + at == element and self.has_cursor else style
                pieces += [(marks[at], palette.AMBER), (texts[at].rjust(self._cell_width), style)]
            rows.append(row(*pieces))
        at = element - first
        facts = cells.in_full(values[at : at + 1], ACTIVE, notes[at])
        foot = row((f"{self._expression().replace('::', '')}: ", palette.AMBER), facts) if self.has_cursor else row()
        meanings = [(mark, meaning) for mark, meaning in _MEANINGS.items() if mark in marks or mark in texts]
        legend = Strip.join(row((f"  {mark}", palette.AMBER), (f" {text}", palette.QUIET)) for mark, text in meanings)
        return [self._names(width - 1), *rows, *[row()] * (lines - len(rows)), spread(foot, legend, width - 1)][:height]

    def _fit(self, element: int, width: int, lines: int) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Only the elements in view are read, and how many those are depends on how wide they turn out."""
        count, need = self._count(), _NARROWEST_CELL
        self._margin = max(len(str(count - 1)), 3) + 1
        while True:
            self._cell_width = need
            self._per_row = min(cells.per_row(width - self._margin, need), self._longest_row())
            line = element // self._per_row
            top = line if self._is_fresh and not self._top <= line < self._top + (lines + 1) // 2 else self._top
            self._top = max(min(max(top, line - lines + 1), line, -(-count // self._per_row) - lines), 0)
            first = self._top * self._per_row
            values, notes = self._read(first, min(lines * self._per_row, count - first))
            texts = cells.texts_of(values, self.scene.letter)
            texts = ["?" if note == UNDEFINED else text for text, note in zip(texts, notes, strict=True)]
            if (need := max(map(len, texts))) <= self._cell_width:
                self._is_fresh = False
                self._cell_width = cells.roomy(width - self._margin, self._per_row, self._cell_width)
                return values, notes, texts

    def _dtype(self) -> np.dtype:
        label = self._labels[self._chosen]
        if self._type and element_type(self._type).itemsize <= label.size:
            return element_type(self._type)
        own = self.scene.scope.stored_as(label).dtype
        return own if own.itemsize <= label.size and own.kind != "b" and not own.names else np.dtype(np.uint8)

    def _count(self) -> int:
        return self._labels[self._chosen].size // self._dtype().itemsize

    def _is_register_file(self) -> bool:
        return self.scene.scope.is_register(self._labels[self._chosen].space)

    def _longest_row(self) -> int:
        return max(self._count() // 32, 1) if self._is_register_file() else self._count()

    def _row_name(self, element: int) -> str:
        if not self._is_register_file():
            return str(element)
        register, lane = divmod(element, self._longest_row())
        return "" if lane else f"v{register}"

    def _expression(self) -> str:
        label, dtype = self._labels[self._chosen], self._dtype()
        name, element = as_name(label.name), self._offset // dtype.itemsize
        if self._is_register_file():
            register, element = divmod(element, self._longest_row())
            name = f"v{register}"
        own = self.scene.scope.labels.get(
            label.name if not self._is_register_file() else name, label._replace(dtype="")
        )
        whole = f"::{name}" if self.scene.scope.stored_as(own).dtype == dtype else f"{_short(dtype)}(::{name})"
        return f"{whole}[{element}]"

    def _read(self, first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        label, dtype = self._labels[self._chosen], self._dtype()
        area = Area(label.space, label.start + first * dtype.itemsize, count * dtype.itemsize)
        values, undefined = self.scene.replay.read(area, self.scene.position).lanes(dtype.name)
        return values, np.where(undefined, UNDEFINED, ORDINARY)

    def _marks(self, first: int, count: int) -> list[str]:
        label, size = self._labels[self._chosen], self._dtype().itemsize
        offsets, marks = label.start + size * np.arange(first, first + count), np.full(count, " ")
        for mark, area in reversed(self._touched):
            if area.space == label.space:
                starts = np.sort(listed(area.starts))
                marks[starts.searchsorted(offsets + size) > starts.searchsorted(offsets - area.size, "right")] = mark
        return marks.tolist()

    def _names(self, width: int) -> Strip:
        """As many as fit round the chosen one."""
        first = max(self._chosen - _NAMES_EACH_SIDE, 0)
        names = [
            row(
                (
                    f" {padded(label.name, 24).rstrip()} ",
                    f"bold {palette.INK} on {palette.RULE}" if n == self._chosen else palette.QUIET,
                )
            )
            for n, label in enumerate(self._labels[first : self._chosen + _NAMES_EACH_SIDE], first)
        ]
        while first < self._chosen and Strip.join(names[: self._chosen - first + 2]).cell_length >= width:
            first, names = first + 1, names[1:]
        return Strip.join([row(("…" * bool(first), palette.QUIET)), *names])


def _short(dtype: np.dtype) -> str:
    return "bf16" if dtype.name == "bfloat16" else f"{dtype.kind}{8 * dtype.itemsize}"


def _regions(scene: Scene) -> list[Label]:
    """The named stretches, and then whole spaces that are more than one of those."""
    scope = scene.scope
    labels = [each for each in scope.labels.values() if not scope.is_register(each.space)]
    labels.sort(key=lambda each: (each.space, each.start, -each.size))
    covered = {(each.space, each.size) for each in labels} | {(each.space, 0) for each in labels}
    for space in scene.replay.spaces:
        is_whole = (space.number, space.size if space.block is not None else 0) not in covered
        if space.block in (None, scene.block) and space.size and is_whole:
            if not scope.is_register(space.number):
                labels.append(Label(space.name, space.number, 0, space.size, ""))
            elif space.name == "v":
                accesses = [*scene.effects.writes, *scene.effects.reads] if scene.effects else []
                types = [
                    each.dtype
                    for each in accesses
                    if each.area and each.area.space == space.number and each.dtype != "bit"
                ]
                labels.append(
                    Label("v0-v31", space.number, 0, space.size, next(iter(types), f"int{scope.state.get('sew', 8)}"))
                )
    return labels


def _nearby(scene: Scene) -> Iterator[Area]:
    """What the last vector load or store touched, or else the next: for an instruction that touches no array."""
    replay, first = scene.replay, max(scene.position - _NEARBY, 0)
    is_access = np.array([each.pipe == "memory" for each in replay.operations], bool)
    events = first + np.flatnonzero(is_access[replay.columns.operation[first : scene.position + _NEARBY]])
    if events.size:
        effects = replay.effects(int(events[max(events.searchsorted(scene.position) - 1, 0)]))
        yield from (each.area for each in (*effects.writes, *effects.reads) if each.area and each.area.nbytes)


def _touched(scene: Scene) -> list[tuple[str, Area]]:
    """What matters most is first."""
    accesses: list[tuple[str, Access]] = []
    if scene.effects is not None:
        accesses += [(_WRITE, each) for each in scene.effects.writes] + [(_READ, each) for each in scene.effects.reads]
    if scene.last_effects is not None:
        accesses += [(_WRITTEN, each) for each in scene.last_effects.writes]
    areas = [(mark, each.area) for mark, each in accesses if each.area and each.area.nbytes]
    areas += [
        (_WRITTEN, each.area) for each in scene.replay.writes_before(scene.position)[-64:] if each.kind == "scalar"
    ]
    return areas
