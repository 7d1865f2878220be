"""Small helpers for messages."""

import difflib
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from .events import MASKED, TAIL, UNDEFINED, Lanes

_MOST_SPANS = 6
_MOST_ALIKE = 8
_MOST_CELLS = 64


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot drive a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def spans(noun: str, numbers: Iterable[int] | np.ndarray) -> str:
    """Such as "lane 4" or "lanes 0-2, 5". A long list is cut short."""
    present = np.unique(numbers if isinstance(numbers, np.ndarray) else list(numbers))
    if present.size == 1:
        return f"{noun} {present[0]}"
    breaks = np.flatnonzero(np.diff(present) > 1)
    firsts, lasts = present[np.append(0, breaks + 1)], present[np.append(breaks, -1)]
    shown = [str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts[:_MOST_SPANS], lasts, strict=False)]
    return f"{noun}s {', '.join(shown)}" + (f", ... ({present.size} in all)" if firsts.size > _MOST_SPANS else "")


def lanes_text(values: np.ndarray, states: str = "", notes: str = "") -> str:
    """Lanes for a `repr`: `?` is undefined, brackets go round masked-off lanes, and `|` comes before the tail.

    `states` and `notes` are as for `Lanes`. Like lanes are counted, not repeated, and a long row loses its middle.
    """
    lanes = Lanes.of(values, states, notes)
    parts = (values.astype(np.uint8) if values.dtype == bool else values, lanes.state_of_each(), lanes.note_on_each())
    if not values.size:
        return "[]"
    rows = [_row_text(*row) for row in zip(*(each.reshape(-1, values.shape[-1]) for each in parts), strict=True)]
    return " ".join(rows)


def _row_text(values: np.ndarray, states: np.ndarray, notes: np.ndarray) -> str:
    cells = ["?" if note == UNDEFINED else str(value) for value, note in zip(values, notes, strict=True)]
    cells = [f"({cell})" if state == MASKED else cell for cell, state in zip(cells, states, strict=True)]
    body = len("".join(states).rstrip(TAIL))
    tail = ["| tail:", _cells_text(cells[body:])] if body < len(cells) else []
    return f"[{' '.join([_cells_text(cells[:body]), *tail]).strip()}]"


def _cells_text(cells: list[str]) -> str:
    words = []
    for cell, alike in groupby(cells):
        count = len(list(alike))
        words += [f"{cell} <{count} times>"] if count > _MOST_ALIKE else [cell] * count
    half = _MOST_CELLS // 2
    return " ".join(words if len(words) <= _MOST_CELLS else [*words[:half], "...", *words[-half:]])


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause that offers the names nearest to `name`, or nothing if none is near."""
    nearest = difflib.get_close_matches(name, list(known), n=3)
    return f"; did you mean {' or '.join(nearest)}?" if nearest else ""
