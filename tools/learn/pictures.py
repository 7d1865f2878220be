"""The lessons' pictures, drawn in characters so that they fit 80 columns and need no colour."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...emulator import Event, Run
from ...emulator.events import MASKED, TAIL, UNDEFINED
from ..terminal import paint

UNTOUCHED = "·"
LANE_LEGEND = "[x] is masked off, (x) is tail, and ? is undefined."
_TIMELINE_COLUMNS = 68

Row = tuple[str, Sequence[str]]


def grid(rows: Iterable[Row], heading: str = "lane") -> list[str]:
    """Labelled rows of cells, under the cells' numbers."""
    rows = list(rows)
    count = max(len(cells) for _, cells in rows)
    width = max(len(str(count - 1)), *(len(cell) for _, cells in rows for cell in cells))
    width += 2 if count <= 8 else 0
    margin = max(len(label) for label in (heading, *(label for label, _ in rows)))
    lines = [paint(f"{heading:{margin}}  " + " ".join(f"{number:^{width}}" for number in range(count)), "dim")]
    for label, cells in rows:
        lines.append(f"{label:{margin}} │" + "".join(paint(f"{cell:^{width}}", _style(cell)) + "│" for cell in cells))
    return lines


def _style(cell: str) -> str:
    return "yellow" if "?" in cell else "dim" if cell[0] in f"[({UNTOUCHED}" else "bold green"


def lane_row(label: str, event: Event, field: int = 0) -> Row:
    """What an instruction wrote. `field` picks a vector of a tuple."""
    values, states, notes = (np.atleast_2d(each)[field] for each in _lanes_of(event))
    cells = []
    for value, state, note in zip(values, states, notes, strict=True):
        text = "?" if note == UNDEFINED else f"{float(value):g}"
        cells.append({MASKED: f"[{text}]", TAIL: f"({text})"}.get(state, text))
    return label, cells


def _lanes_of(event: Event) -> list[np.ndarray]:
    return [np.asarray(each) for each in (event.lanes, event.lane_states, event.lane_notes)]


def events_named(run: Run, *prefixes: str) -> list[Event]:
    return [event for event in run.trace if event.name.startswith(prefixes)]


def timeline(run: Run, cycles: int) -> list[str]:
    """When each of Ascend's pipes worked on which tile, on a scale of `cycles` to the line."""
    lines = []
    for pipe in ("MTE2", "V", "MTE3"):
        cells = [UNTOUCHED] * _TIMELINE_COLUMNS
        work = [event for event in run.trace if event.pipe == pipe and "dst" in event.operands]
        for tile, event in enumerate(work):
            first, end = (cycle * _TIMELINE_COLUMNS // (cycles + 1) for cycle in (event.start, event.end))
            end = max(end, first + 1)
            cells[first:end] = [str(tile % 10)] * (end - first)
        lines.append(f"{pipe:5}" + "".join(paint(cell, _style(cell)) for cell in cells))
    return lines
