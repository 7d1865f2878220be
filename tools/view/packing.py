"""A page's data, made to fit. Lanes, marks and lists of numbers are blobs, whose ends are cut off as far as need be.

The page knows how long each blob should be, and says where something is missing.
"""

import gzip
import json
from collections.abc import Hashable
from typing import Any, Generic, TypeVar

import numpy as np

from ...emulator.journal import Area, Grid
from ...emulator.journal.areas import Numbers, count_of

# How many bytes a blob keeps for each byte that one of lane values does. Patterns cost little once compressed.
VALUES, PATTERN, WHOLE_SPACE = 1, 16, 64
LEAST_KEPT = 16

Item = TypeVar("Item", bound=Hashable)


class Table(Generic[Item]):
    """Numbers each distinct item."""

    def __init__(self) -> None:
        self._numbers: dict[Item, int] = {}

    def number(self, item: Item) -> int:
        return self._numbers.setdefault(item, len(self._numbers))

    def items(self) -> list[Item]:
        return list(self._numbers)


class Blobs:
    """`kept` is the most bytes that any blob of lane values keeps."""

    def __init__(self, kept: int) -> None:
        self.kept = kept
        self._table = Table[tuple[bytes, int]]()

    def add(self, data: bytes, weight: int = VALUES) -> int:
        return self._table.number((data[: self.kept * weight], weight))

    def numbers(self, numbers: Numbers) -> dict[str, Any]:
        """A grid, or else the steps from each number to the next, which repeat from tile to tile."""
        if not isinstance(numbers, np.ndarray):
            return (numbers if isinstance(numbers, Grid) else Grid(numbers, ()))._asdict()
        start = int(numbers[0]) if numbers.size else 0
        steps = (numbers[1:] - numbers[:-1]).astype("<i4").tobytes()
        return {
            "start": start,
            "count": numbers.size,
            "steps": self.add(bytes(4 * bool(numbers.size)) + steps, PATTERN),
        }

    def area(self, area: Area) -> dict[str, Any]:
        low, high = area.extent()
        pieces = {"starts": self.numbers(area.starts), "count": count_of(area.starts), "size": area.size}
        return {"space": area.space, "low": low, "high": high} | pieces

    def packed_with(self, facts: dict[str, Any], budget: int) -> bytes | None:
        """Gzip of a line of JSON and then the blobs, in at most `budget` bytes. None if that cannot be done."""
        blobs = self._table.items()
        lengths, weights = (np.array(each, np.int64) for each in ([len(b) for b, _ in blobs], [w for _, w in blobs]))
        text = json.dumps(facts, separators=(",", ":"), allow_nan=False)
        kept, previous = self.kept, None
        while True:
            cut = np.minimum(lengths, kept * weights).tolist()
            body = b"".join(data[:length] for (data, _), length in zip(blobs, cut, strict=True))
            packed = gzip.compress(f"[{text},{cut}]\n".encode() + body, 5, mtime=0)
            if len(packed) <= budget:
                return packed
            if kept <= LEAST_KEPT:
                return None
            # The first guess is that blobs do not compress. After that, two sizes tell how well they do.
            shrink = 1.0 if previous is None else (previous[1] - len(packed)) / max(1, previous[0] - len(body))
            previous = (len(body), len(packed))
            wanted = len(body) - 1.05 * (len(packed) - budget) / max(shrink, 0.01)
            kept = max(LEAST_KEPT, kept * 7 // 8)
            while kept > LEAST_KEPT and np.minimum(lengths, kept * weights).sum() > wanted:
                kept = max(LEAST_KEPT, kept * 7 // 8)
