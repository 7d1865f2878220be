"""Lane values as text: `[x]` is masked off, and what follows `|` is tail."""

from itertools import groupby

import numpy as np

from ..emulator.events import MASKED, TAIL
from .terminal import paint

LEGEND = "Lanes: [x] is masked off, | starts the tail, and x*4 is four such lanes."
MOST_LANES = 256
_SHORTEST_RUN = 4


def lane_lines(values: np.ndarray, states: np.ndarray, room: int) -> list[str]:
    """The lanes in lines of at most `room` characters. Each row of a tuple or a repeat starts a line."""
    lines: list[str] = []
    if not values.size:
        return lines
    length = values.shape[-1] if values.ndim else 1
    rows = max(1, MOST_LANES // length)
    shown = values.reshape(-1, length)[:rows, :MOST_LANES]
    for index, (row, row_states) in enumerate(zip(shown, states.reshape(-1, length), strict=False)):
        label = [(f"row {index}:", "dim")] if values.size > length else []
        lines += _fill(label + _cells(row, row_states[:MOST_LANES]), room)
    if shown.size < values.size:
        lines.append(paint(f"and {values.size - shown.size:,} more lanes; --json has them all", "dim"))
    return lines


def _cells(values: np.ndarray, states: np.ndarray) -> list[tuple[str, str]]:
    """Text and style. Active lanes are always written out; runs of other lanes that are alike are folded."""
    texts = [str(int(value)) if values.dtype == np.bool_ else str(value) for value in values]
    cells: list[tuple[str, str]] = []
    previous = None
    for (state, text), run in groupby(zip(states, texts, strict=True)):
        count = len(list(run))
        if state == TAIL and previous != TAIL:
            cells.append(("|", "dim"))
        previous = state
        text = f"[{text}]" if state == MASKED else text
        if state not in (MASKED, TAIL):
            cells += [(text, "green")] * count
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
