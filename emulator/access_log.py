"""Which bytes of chosen arrays were read and written, and by which line."""

from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .core import running_core
from .gaps import Gap, GapKind
from .memory import Buffer
from .sites import Site
from .text import spans

Positions = slice | np.ndarray


class Store(NamedTuple):
    """`number` is that of the instruction, or of the next one if this was a scalar store."""

    site: Site
    block: int
    number: int


class _Shadow:
    def __init__(self, allocation: np.ndarray, keeps_stores: bool) -> None:
        low, high = byte_bounds(allocation)
        self.allocation = allocation
        self.read = np.zeros(high - low, bool)
        self.written = np.zeros(high - low, np.uint32 if keeps_stores else bool)
        self.targets: set[tuple[int, int]] = set()


class AccessLog:
    """It may span several runs, of which `earlier` counts the instructions. Its size follows the arrays, unless it
    `keeps_stores`."""

    def __init__(self, keeps_stores: bool) -> None:
        self.earlier = 0
        self._keeps_stores = keeps_stores
        self._shadows: dict[int, _Shadow] = {}
        self._stores: list[Store] = []

    def follow(self, buffer: Buffer) -> None:
        if not self.follows(buffer):
            self._shadows[id(buffer.allocation)] = _Shadow(buffer.allocation, self._keeps_stores)

    def follows(self, buffer: Buffer) -> bool:
        return id(buffer.allocation) in self._shadows

    def note(self, buffer: Buffer, positions: Positions, writing: bool) -> None:
        shadow, core = self._shadows.get(id(buffer.allocation)), running_core()
        if shadow is None or core is None:
            return
        if not writing:
            inside = positions if isinstance(positions, slice) else positions[positions < buffer.bytes.size]
            _part(shadow.read, buffer)[inside] = True
            return
        if self._keeps_stores:
            core.drain()
            self._stores.append(Store(core.site(), core.block, self.earlier + core.launch.instructions))
        _part(shadow.written, buffer)[positions] = len(self._stores) or True
        shadow.targets.add((buffer.start, buffer.bytes.size))

    def bytes_read(self, buffer: Buffer) -> np.ndarray:
        return _part(self._shadows[id(buffer.allocation)].read, buffer)

    def bytes_written(self, buffer: Buffer) -> np.ndarray:
        return _part(self._shadows[id(buffer.allocation)].written, buffer) != 0

    def is_target(self, buffer: Buffer) -> bool:
        """Whether anything was stored through this view, and not merely through another that overlaps it."""
        return (buffer.start, buffer.bytes.size) in self._shadows[id(buffer.allocation)].targets

    def gap_in(self, buffer: Buffer, name: str) -> Gap | None:
        """The elements of an output that were never written, or those of any other array that were never read."""
        read, written = self.bytes_read(buffer), self.bytes_written(buffer)
        kind: GapKind = "never read" if read.any() else "never read or written"
        kind, touched = ("never written", written) if self.is_target(buffer) else (kind, read | written)
        missing = np.flatnonzero(~touched.reshape(-1, buffer.dtype.itemsize).any(axis=1))
        if not missing.size:
            return None
        size = buffer.bytes.size // buffer.dtype.itemsize
        return Gap(name, kind, missing.size, size, int(missing[0]), spans("element", missing))

    def last_store(self, buffer: Buffer, positions: slice) -> Store | None:
        number = _part(self._shadows[id(buffer.allocation)].written, buffer)[positions].max(initial=0)
        return self._stores[number - 1] if number else None


def _part(shadow: np.ndarray, buffer: Buffer) -> np.ndarray:
    return shadow[buffer.start : buffer.start + buffer.bytes.size]
