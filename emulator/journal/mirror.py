"""A copy of one space as the journal knows it, kept while the run lasts.

It gives the bytes for checkpoints, and shows up writes that the machine did not see.
"""

import ctypes
import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .areas import Area, listed, put, take
from .contents import LONGEST_DERIVATION
from .patterns import Marks, Packed
from .records import Recipe
from .spaces import CHECKPOINT, OUTSIDE, PAGE, Pages, SpaceLog, pages_of
from .store import Store

# A page gets a checkpoint once this many writes have each changed a part of it.
_WRITES_PER_CHECKPOINT = 128
_LARGEST_PIECE = 1 << 16
_NOTHING = frozenset[int]()


class Write(NamedTuple):
    """A write that the mirror has taken, and the log has not yet."""

    mirror: "Mirror"
    area: Area
    starts: Packed
    data: bytes
    undefined: Marks
    origin: Area | Recipe | None


class Mirror:
    def __init__(self, store: Store, log: SpaceLog, live: np.ndarray | None) -> None:
        size = log.space.size
        self._store = store
        self.log = log
        self._live = live
        self._owner: Any = None
        self.key = 0  # The `id` of the allocation.
        self._bytes = bytearray([log.fill]) * size
        self._data = np.frombuffer(self._bytes, np.uint8)
        self._undefined = np.ones(size, bool) if log.undefined else None
        self._partial_writes = bytearray(size // PAGE + 1)
        # For each page, the writes that must be computed again to know it. Most pages have none, and are left out.
        self._depends: dict[int, frozenset[int]] = {}
        self.due: set[int] = set()
        if live is not None:
            self._data[:] = live
            for start in range(0, size, _LARGEST_PIECE):
                if (self._data[start : start + _LARGEST_PIECE] != log.fill).any():
                    self._checkpoint(0, start, min(start + _LARGEST_PIECE, size))

    @classmethod
    def of_allocation(cls, store: Store, name: str, allocation: np.ndarray, undefined: bool) -> "Mirror":
        """It does not keep the array alive, since a run takes only arrays that outlive it for results."""
        low, high = byte_bounds(allocation)
        live = np.frombuffer(memoryview((ctypes.c_uint8 * (high - low)).from_address(low)), np.uint8)
        mirror = cls(store, store.add_space(name, live.size, None, int(live[0]) if live.size else 0, undefined), live)
        mirror._owner, mirror.key = weakref.ref(allocation), id(allocation)
        return mirror

    def mirrors(self, allocation: np.ndarray) -> bool:
        return self._owner() is allocation

    def is_gone(self) -> bool:
        return self._owner is not None and self._owner() is None

    def live_bytes(self, area: Area) -> bytes:
        assert self._live is not None
        return take(self._live, area.starts, area.size).tobytes()

    def apply(
        self, area: Area, starts: Packed, data: bytes, undefined: np.ndarray | bool | None, origin: Area | Recipe | None
    ) -> Write:
        where = area.starts if isinstance(area.starts, int) else listed(area.starts)
        if isinstance(where, int):
            self._bytes[where : where + area.size] = data
        else:
            put(self._data, where, area.size, np.frombuffer(data, np.uint8))
        marks = undefined.ravel() != 0 if isinstance(undefined, np.ndarray) else bool(undefined)
        kept = marks if isinstance(marks, bool) else self._store.patterns.pack_marks(marks)
        if kept is not False and self._undefined is None:
            self._undefined = np.zeros(self._data.size, bool)
        if self._undefined is not None:
            put(self._undefined, where, area.size, marks)
        return Write(self, area, starts, data, kept, origin)

    def holds(self, area: Area) -> bytes:
        return take(self._data, area.starts, area.size).tobytes()

    def contains(self, area: Area) -> bool:
        low, high = area.extent()
        return low >= 0 and high <= self._data.size

    def catch_up(self, area: Area | None = None) -> None:
        """Log what has changed behind the machine's back, in an area of global memory or in all of it."""
        allocation = self._owner and self._owner()  # Held while its bytes are looked at.
        if allocation is None or self._live is None:
            return
        if area is None:
            low, high = 0, self._data.size
            if self._bytes == self._live.data:
                return
        else:
            low, high = area.extent()
            if low >= 0 and high <= self._data.size and self.holds(area) == self.live_bytes(area):
                return
        if area is not None and not isinstance(area.starts, int):
            offsets = np.unique(area.offsets().clip(0, self._data.size - 1))
            self._log_outside(offsets[self._live[offsets] != self._data[offsets]])
            return
        for start in range(max(low, 0), min(high, self._data.size), _LARGEST_PIECE):
            piece = slice(start, min(start + _LARGEST_PIECE, high))
            self._log_outside(start + np.flatnonzero(self._live[piece] != self._data[piece]))

    def _log_outside(self, changed: np.ndarray) -> None:
        """A byte that was given the value it had cannot be told, so whole elements count as written."""
        if not changed.size:
            return
        size = self._owner().itemsize
        size = size if size <= 16 and not self._data.size % size else 1
        elements = np.unique(changed // size) * size
        area = Area(self.log.space.number, elements, size)
        if elements[-1] - elements[0] == (elements.size - 1) * size:
            area = Area(area.space, int(elements[0]), elements.size * size)
        write = self.apply(area, self._store.patterns.pack(area.starts), self.live_bytes(area), None, None)
        self.commit(write, OUTSIDE, 0, 2 * self._store.length, write.data, _NOTHING)

    def depends(self, area: Area) -> set[int]:
        """The writes that must be computed again to know an area."""
        known = self._depends
        return set().union(*{known.get(page, _NOTHING) for pages in pages_of(area) for page in range(*pages)})

    def commit(self, write: Write, kind: str, site: int, time: int, content: Any, depends: frozenset[int]) -> None:
        area, pages = write.area, pages_of(write.area)
        self._store.add_write(time, (kind, site, write.starts, int(area.size), content, write.undefined), area, pages)
        if isinstance(area.starts, int) and area.size >= PAGE:
            [(first, end)], whole = pages, range(-(-area.starts // PAGE), (area.starts + area.size) // PAGE)
            self._cover(whole, depends)
            pages = [(first, whole.start), (whole.stop, end)]
        self._touch(pages, depends)

    def _cover(self, pages: range, depends: frozenset[int]) -> None:
        self._partial_writes[pages.start : pages.stop] = bytes(len(pages))
        if depends or self._depends:
            self._depends.update(dict.fromkeys(pages, depends))

    def _touch(self, pages: Pages, depends: frozenset[int]) -> None:
        counts = self._partial_writes
        for first, end in pages:
            for page in range(first, end):
                if counts[page] < _WRITES_PER_CHECKPOINT:
                    counts[page] += 1
                else:
                    self.due.add(page)
                if depends:
                    together = self._depends[page] = self._depends.get(page, _NOTHING) | depends
                    if len(together) > LONGEST_DERIVATION:
                        self.due.add(page)

    def settle(self) -> None:
        """Make the checkpoints that are due. The log must have every write that the mirror has."""
        for page in self.due:
            self._checkpoint(self.log.times[-1], page * PAGE, min((page + 1) * PAGE, self._data.size))
            self._partial_writes[page] = 0
            self._depends.pop(page, None)
        self.due.clear()

    def _checkpoint(self, time: int, low: int, high: int) -> None:
        area = Area(self.log.space.number, low, high - low)
        undefined = self._undefined is not None and self._store.patterns.pack_marks(self._undefined[low:high])
        self._store.add_write(time, (CHECKPOINT, 0, low, area.size, self.holds(area), undefined), area, pages_of(area))
