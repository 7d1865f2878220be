"""The instruction that is about to run, lane by lane: its operands, and below them what it will give."""

from collections.abc import Callable
from functools import partial

from textual.strip import Strip

from ...emulator import Event
from ...emulator.journal import Source
from ...emulator.journal.areas import element_bits
from ...emulator.journal.effects import Effects
from ..debugger.causes import Cause
from ..debugger.debugger import cursor_of
from ..debugger.why import Explainer
from ..settings import settings_text
from . import cells, palette
from .changes import change_rows, sets_vl
from .instructions import spelled
from .operands import Operand, operands_of
from .pane import Pane
from .rows import Piece, flowed, padded, row, spread
from .scene import Scene

_WIDEST_NAME = 22


class LanesPane(Pane):
    """Rows too long for the pane go on below, in bands. The lanes that the cursor's lane is made of light up."""

    TITLE = "Lanes"
    HINTS = (("w", "why"), ("x", "format"))

    def __init__(self, key: str, scene: Scene) -> None:
        super().__init__(key, scene)
        self._effects: Effects | None = None
        self._operands: list[Operand] = []
        self._names: dict[str, str] = {}  # The variables that hold values such as %7.
        self._row = self._lane = 0
        self._top = 0  # The first row of the bands that is in view.
        self._per_band = 1
        self._cell_width = 1
        self._margin = 0
        self._in_view = range(0)
        self._on_screen: dict[int, tuple[int, int]] = {}  # For a row of the pane, its band and its operand.

    def follow(self) -> None:
        scene = self.scene
        self._effects, self._operands = None, []
        self._effects = scene.effects or scene.last_effects
        self._names = (
            {f"%{event}": name for event, name in scene.scope.names_of_values().items()} if scene.event else {}
        )
        if self._effects and not sets_vl(self._effects.event):
            self._operands = operands_of(scene.replay, self._effects)
        self._row = next((n for n, each in enumerate(self._operands) if each.access is None), 0)
        if self._lane >= max(map(len, self._operands), default=0):
            self._lane = 0

    def caption(self) -> str:
        count, shown = max(map(len, self._operands), default=0), self._in_view
        words = [f"lanes {shown.start}-{shown.stop - 1} of {count:,}"] if len(shown) < count else []
        return ", ".join(words + [cells.FORMATS[self.scene.letter]] * bool(self.scene.letter))

    def move(self, across: int, down: int) -> None:
        if count := len(self._operands):
            bands = -(-max(map(len, self._operands)) // self._per_band)
            band, column = divmod(self._lane, self._per_band)
            band, self._row = divmod(min(max(band * count + self._row + down, 0), bands * count - 1), count)
            self._lane = band * self._per_band + column + across

    def point_at(self, x: int, y: int) -> None:
        if y in self._on_screen and x >= self._margin:
            band, self._row = self._on_screen[y]
            self._lane = band * self._per_band + min((x - self._margin) // (self._cell_width + 1), self._per_band - 1)

    def question(self) -> Callable[[], Cause] | None:
        if self._effects is None or (operand := self._under_cursor()) is None:
            return None
        explainer, access = Explainer(cursor_of(self.scene.debugger)), operand.access
        element = operand.element(self._lane)
        if access and access.area and access is not next(r for r in self._effects.reads if r.role == access.role):
            offset = access.area.offsets()[element * element_bits(access.dtype) // 8]
            return partial(explainer.bytes, access.area.space, int(offset), access.dtype)
        return partial(explainer.lane, self._effects.event.number, access.role if access else None, element)

    def draw(self, width: int, height: int) -> list[Strip]:
        self._on_screen = {}
        if self._effects is None:
            return [row(("No instruction has run.", palette.QUIET))]
        heading = self._heading(self._effects.event, width - 1)
        if not self._operands:
            return [*heading, row(), *change_rows(self.scene.replay, self._effects.event, width - 1)]
        self._lane = min(max(self._lane, 0), max(map(len, self._operands)) - 1)
        last = max(min(height - len(self._operands) - 3, 2), 0)
        heading[last:] = [Strip.join(heading[last:])] if heading[last:] else []  # The pane marks where it is cut.
        has_foot = height - len(heading) > min(len(self._operands) + 1, 3)
        bands = self._bands(width - 1, max(height - len(heading) - has_foot, 1), len(heading))
        gap = [row()] * (height - len(heading) - len(bands) - 1)
        return [*heading, *bands, *gap, self._foot(width - 1)][:height]

    def _heading(self, event: Event, width: int) -> list[Strip]:
        mark = ("▶ ", palette.AMBER) if self.scene.event else ("last to run: ", palette.QUIET)
        call = row(mark, f"{event.result} = " if event.result else "", *spelled(event, variables=self._names))
        settings = [
            row((word, palette.TEAL)) for word in settings_text(event.config).split() if not word.startswith("pc=")
        ]
        if call.cell_length + sum(each.cell_length + 1 for each in settings) < width:
            return flowed([call + row(" "), *settings], width, gap=1)
        return [call, *(row("  ") + each for each in flowed(settings, width - 2, gap=1))]

    def _bands(self, width: int, height: int, above: int) -> list[Strip]:
        operands = self._operands
        count, tall = max(map(len, operands)), len(operands) + 1
        height -= height % tall if tall <= height else 0  # Operands without their result say nothing.
        names = [self._title_of(each) for each in operands]
        self._margin = min(max(map(len, [*names, self._band_name(count - 1)])), _WIDEST_NAME, width // 3)
        need = len(str(count - 1))
        # Only the lanes in view are formatted, and how many those are depends on how wide they turn out.
        while True:
            self._cell_width = need
            self._per_band = min(cells.per_row(width - self._margin, need), count)
            bands, band = -(-count // self._per_band), self._lane // self._per_band
            self._scroll(band * tall, tall, bands * tall, height)
            first, stop = self._top // tall, min(-(-(self._top + height) // tall), bands)
            shown = slice(first * self._per_band, stop * self._per_band)
            need = max(
                cells.widest(each.values[shown], each.states[shown], each.notes[shown], self._letter_of(each))
                for each in operands
            )
            if need <= self._cell_width:
                break
        self._in_view = range(shown.start, min(shown.stop, count))
        self._cell_width = cells.roomy(width - self._margin, self._per_band, self._cell_width)
        sources, rows = self._sources(), []
        for y, number in enumerate(range(self._top, min(self._top + height, bands * tall))):
            band, index = divmod(number, tall)
            lanes = range(band * self._per_band, min((band + 1) * self._per_band, count))
            if index:
                self._on_screen[above + y] = band, index - 1
                rows.append(self._cells(index - 1, names[index - 1], lanes, sources))
            else:
                rows.append(self._ruler(lanes))
        return rows

    def _scroll(self, start: int, tall: int, total: int, height: int) -> None:
        """By whole bands where one fits."""
        if tall <= height:
            self._top = min(max(self._top // tall * tall, start - (height // tall - 1) * tall), start)
            self._top = 0 if total <= height else self._top
        else:
            self._top = start + max(self._row + 2 - height, 0)

    def _title_of(self, operand: Operand) -> str:
        value, dot, field = operand.name.partition(".")
        if operand.access is None:
            return f"→ {self.scene.variable_assigned or value or 'result'}{dot}{field}"
        name = self._names.get(value, value) + dot + field
        return name if operand.role in ("memory", name) else f"{operand.role} {name}"

    def _letter_of(self, operand: Operand) -> str:
        return self.scene.letter or "x" * (operand.name in cells.ADDRESS_REGISTERS)

    def _band_name(self, lane: int) -> str:
        assert self._effects is not None
        lanes = self._effects.event.lanes
        is_repeated = lanes is not None and lanes.ndim == 2 and "vlen" not in self.scene.run.options
        return f"repeat {lane // lanes.shape[1]}" if lanes is not None and is_repeated else "lane"

    def _ruler(self, lanes: range) -> Strip:
        numbers: list[Piece] = [
            (f" {lane:>{self._cell_width}}", palette.AMBER if lane == self._lane and self.has_cursor else palette.FAINT)
            for lane in lanes
        ]
        return row((padded(self._band_name(lanes.start), self._margin), palette.FAINT), *numbers)

    def _cells(self, index: int, name: str, lanes: range, sources: list[Source]) -> Strip:
        operand = self._operands[index]
        feeding = {each.lane for each in sources if each.lane - operand.first in lanes and operand.holds(each)}
        is_result = operand.access is None
        pieces: list[Piece] = [(padded(name, self._margin), f"bold {palette.GREEN}" if is_result else palette.BLUE)]
        shown = slice(lanes.start, lanes.stop)
        texts = cells.lane_texts(operand.values[shown], operand.notes[shown], self._letter_of(operand))
        for lane, text in zip(lanes, texts, strict=False):
            usual = palette.RESULT if is_result else palette.OPERAND
            text, style = cells.cell(text, operand.states[lane], operand.notes[lane], self._cell_width, usual)
            if (index, lane) == (self._row, self._lane) and self.has_cursor:
                style = palette.CURSOR
            elif not is_result and operand.first + lane in feeding:
                style = palette.SOURCE
            starts_part = operand.part and lane % operand.part == 0 and lane > lanes.start
            pieces += [("│" if starts_part else " ", palette.QUIET), (text, style)]
        if index == self._row and self._lane in lanes and self._lane >= len(operand) and self.has_cursor:
            gap = (self._lane - lanes.start - len(texts)) * (self._cell_width + 1) + 1
            pieces += [" " * gap, (" " * self._cell_width, palette.CURSOR)]
        return row(*pieces)

    def _sources(self) -> list[Source]:
        operand = self._under_cursor()
        if self._effects is None or operand is None or operand.access or not self.has_cursor:
            return []
        return self._effects.sources(operand.first + self._lane)

    def _under_cursor(self) -> Operand | None:
        operand = self._operands[self._row] if self._operands else None
        return operand if operand and self._lane < len(operand) and operand.states[self._lane] != cells.ABSENT else None

    def _foot(self, width: int) -> Strip:
        legend = row(*cells.LEGEND)
        if (operand := self._under_cursor()) is None or not self.has_cursor:
            return legend
        lane = slice(self._lane, self._lane + 1)
        facts = cells.in_full(operand.values[lane], operand.states[self._lane], operand.notes[self._lane])
        return spread(row((f"lane {self._lane}: ", palette.AMBER), facts), legend, width)
