"""Small helpers for messages."""

import difflib
from collections.abc import Iterable

import numpy as np

_MOST_SPANS = 6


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


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause that offers the names nearest to `name`, or nothing if none is near."""
    nearest = difflib.get_close_matches(name, list(known), n=3)
    return f"; did you mean {' or '.join(nearest)}?" if nearest else ""
