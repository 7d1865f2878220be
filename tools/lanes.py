"""Lane values as text: `[x]` is masked off, what follows `|` is tail, `x?` is undefined and `x!` did not fit."""

from itertools import groupby

import numpy as np

from ..emulator.events import ACTIVE, CLAMPED, MASKED, ORDINARY, TAIL, UNDEFINED
from .terminal import paint

LEGEND = "Lanes: [x] is masked off, | starts the tail, x*4 is four alike, x? is undefined, x! did not fit."
MOST_LANES = 256
_SHORTEST_RUN = 4
_MARKS = {UNDEFINED: "?", CLAMPED: "!"}


def lane_lines(values: np.ndarray, states: np.ndarray, notes: np.ndarray, room: int) -> list[str]:
    """The lanes in lines of at most `room` characters. Each row of a tuple or a repeat starts a line."""
    lines: list[str] = []
    if not values.size:
        return lines
    length = values.shape[-1] if values.ndim else 1
    rows = max(1, MOST_LANES // length)
    shown = values.reshape(-1, length)[:rows, :MOST_LANES]
    states, notes = states.reshape(-1, length)[:, :MOST_LANES], notes.reshape(-1, length)[:, :MOST_LANES]
    for index, row in enumerate(shown):
        label = [(f"row {index}:", "dim")] if values.size > length else []
        lines += _fill(label + _cells(row, states[index], notes[index]), room)
    if shown.size < values.size:
        lines.append(paint(f"and {values.size - shown.size:,} more lanes; --json has them all", "dim"))
    return lines


def _cells(values: np.ndarray, states: np.ndarray, notes: np.ndarray) -> list[tuple[str, str]]:
    texts = [str(int(value)) if values.dtype == np.bool_ else str(value) for value in values]
    # Agnostic masked and tail lanes are undefined as a matter of course, so only active ones are marked.
    return lane_cells(texts, states, np.where(states == ACTIVE, notes, ORDINARY))


def lane_cells(texts: list[str], states: np.ndarray, notes: np.ndarray) -> list[tuple[str, str]]:
    """Text and style. Active lanes are always written out; runs of other lanes that are alike are folded."""
    texts = [text + _MARKS.get(note, "") for text, note in zip(texts, notes, strict=True)]
    cells: list[tuple[str, str]] = []
    previous = None
    for (state, text), run in groupby(zip(states, texts, strict=True)):
        count = len(list(run))
        if state == TAIL and previous != TAIL:
            cells.append(("|", "dim"))
        previous = state
        text = f"[{text}]" if state == MASKED else text
        if state not in (MASKED, TAIL):
            cells += [(text, "yellow" if text[-1] in _MARKS.values() else "green")] * count
        else:
            cells += [(f"{text}*{count}", "dim")] if count >= _SHORTEST_RUN else [(text, "dim")] * count
    return cells


def _fill(cells: list[tuple[str, str]], room: int) -> list[str]:
    lines: list[list[str]] = []
    used = room
    for text, style in cells:
        if used + 1 + len(text) > room:
            lines.append([])
            used = -1
        lines[-1].append(paint(text, style))
        used += 1 + len(text)
    return [" ".join(line) for line in lines]
