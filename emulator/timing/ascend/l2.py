"""The L2 cache, and what each copy asks of the memory behind it.

The cache is empty at launch. Each resident core is given an equal part of it and judged by its own copies, so no
estimate depends on which core is emulated first.
"""

from collections import Counter, OrderedDict
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..pipes import Traffic

if TYPE_CHECKING:
    from ...chips.ascend_timing import Memory

_TILES_REMEMBERED = 2048
# Cores take turns of no more events than this, so their copies of one number meet in the table.
_COPIES_COMPARED = 4096


class Rows(NamedTuple):
    """The global end of a copy: `size` bytes at `address`, or at each of `offsets` from it.

    They lie in the array that starts at `array` and has `array_bytes`.
    """

    address: int
    size: int
    offsets: np.ndarray | None
    array: int
    array_bytes: int


class _Part:
    """One core's part of the cache. A tile stays until as many bytes as the part holds have come in after its use."""

    def __init__(self, capacity: float) -> None:
        self.capacity = capacity
        self.copies = self.filled = self.dirty = 0
        self.filled_from = Counter[int]()
        self._tiles = OrderedDict[tuple[int, int], tuple[int, int, bool]]()

    def use(self, tile: tuple[int, int], size: int, writing: bool) -> int:
        """Give the bytes of the tile that are not here."""
        used_at, held, is_dirty = self._tiles.pop(tile, (0, 0, False))
        if self.filled - used_at + held > self.capacity:
            held, is_dirty = 0, False
        if writing:
            self.dirty += max(0, size - held * is_dirty)
        self._tiles[tile] = self.filled + max(0, size - held), max(size, held), is_dirty or writing
        if len(self._tiles) > _TILES_REMEMBERED:
            self._tiles.popitem(last=False)
        return max(0, size - held)

    def fill(self, array: int, size: int) -> int:
        """Give the bytes of earlier stores that have to make room."""
        self.filled += size
        self.filled_from[array] += size
        evicted = min(size, self.filled - self.capacity)
        return round(evicted * min(1, self.dirty / self.filled)) if evicted > 0 else 0


class L2Cache:
    def __init__(self, memory: "Memory", resident: int) -> None:
        self._line, self._bytes, self._resident = memory.line_bytes, memory.l2_bytes, resident
        self._parts = [_Part(memory.l2_bytes / resident) for _ in range(resident)]
        self._served = np.zeros((_COPIES_COMPARED, 3), np.int64)

    def traffic(self, core: int, rows: Rows, writing: bool, bypasses: bool) -> Traffic:
        part, line, size = self._parts[core], self._line, rows.size
        if rows.offsets is None:
            count, pitch, lines = 1, 0, (rows.address % line + size - 1) // line + 1
            distinct = lines
        else:
            starts = rows.offsets + rows.address
            firsts, lasts = starts // line, (starts + (size - 1)) // line
            count, pitch = starts.size, int(starts[min(1, starts.size - 1)] - starts[0])
            lines = int((lasts - firsts).sum()) + count
            distinct = lines - int(np.count_nonzero(firsts[1:] == lasts[:-1]))
        misaligned = (lines - count * -(-size // line)) * min(size, line)
        rivals = self._rivals(part, rows.address // line)
        if bypasses:
            return Traffic(misaligned, count * size + misaligned, 0, rivals)
        missing = part.use((rows.address // line, pitch), distinct * line, writing)
        if part.filled <= part.capacity and rows.array_bytes <= self._bytes:
            # Until something is evicted, the cores between them bring an array in only once.
            share = -(-rows.array_bytes // (line * self._resident)) * line
            missing = max(0, min(missing, share - part.filled_from[rows.array]))
        return Traffic(misaligned, 0 if writing else missing, part.fill(rows.array, missing), rivals)

    def _rivals(self, part: _Part, line: int) -> int:
        """Cores whose nth copies start in one line are served in turn. Whichever is last waits for all the others."""
        if self._resident == 1:
            return 0
        part.copies += 1
        slot = part.copies % _COPIES_COMPARED
        number, last_line, earlier = self._served[slot].tolist()
        rivals = earlier + 1 if (number, last_line) == (part.copies, line) else 0
        self._served[slot] = part.copies, line, rivals
        return rivals
