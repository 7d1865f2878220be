"""Who wrote which bytes of global memory, for the scalar caches to be checked against."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

import numpy as np

from ....emulator.findings import Related
from ....emulator.launch import Launch
from ....emulator.sites import Site

if TYPE_CHECKING:
    from .instruction import Instruction

LINE_BYTES = 64
_PAGE_BYTES = 2048


class Footprint:
    """`size` bytes from each of `starts`, within `first` to `end`. Without `starts`, all of that range."""

    __slots__ = ("end", "first", "size", "starts")

    def __init__(self, first: int, end: int, size: int = 0, starts: np.ndarray | None = None) -> None:
        self.first, self.end, self.size, self.starts = first, end, size, starts

    def bytes_of(self, line: int) -> int:
        """One bit for each byte of a cache line."""
        base = line * LINE_BYTES
        if self.starts is None:
            return _bits(self.first - base, self.end - base)
        mask = 0
        for start in self.starts[(self.starts < base + LINE_BYTES) & (self.starts + self.size > base)].tolist():
            mask |= _bits(start - base, start + self.size - base)
        return mask

    def lines(self) -> range:
        return range(self.first // LINE_BYTES, (self.end - 1) // LINE_BYTES + 1)

    def lines_among(self, lines: Collection[int]) -> list[int]:
        spanned = self.lines()
        return [n for n in spanned if n in lines] if len(spanned) < len(lines) else [n for n in lines if n in spanned]

    def pages(self) -> Iterable[int]:
        if self.starts is None or self.size > _PAGE_BYTES:
            return range(self.first // _PAGE_BYTES, (self.end - 1) // _PAGE_BYTES + 1)
        return np.union1d(self.starts // _PAGE_BYTES, (self.starts + self.size - 1) // _PAGE_BYTES).tolist()


def _bits(first: int, end: int) -> int:
    first, end = max(first, 0), min(end, LINE_BYTES)
    return (1 << end) - (1 << first) if first < end else 0


class Write:
    """`number` is its place among its core's writes. `clock` is that core's when the bytes left for memory."""

    __slots__ = ("block", "clock", "core", "key", "name", "number", "pipe", "site")

    def __init__(self, op: "Instruction", *place: int) -> None:
        core = op.state.core
        self.name, self.pipe, self.core, self.block = op.name, op.pipe, core.index, core.block
        self.site: Site = core.site()
        self.clock: np.ndarray | None = op.state.order.tick()
        self.number = op.state.order.now
        self.key = (self.core, *place)  # A later write with the same key stands in for this one.

    def bytes_of(self, line: int) -> int:
        raise NotImplementedError

    def note(self, what: str) -> tuple[Related]:
        return (Related.at(self.site, f"{what} {self}"),)

    def __str__(self) -> str:
        return f"{self.name} in block {self.block}"


class DirectWrite(Write):
    """A copy, or a store that passes the cache by."""

    __slots__ = ("footprint",)

    def __init__(self, op: "Instruction", footprint: Footprint) -> None:
        super().__init__(op, footprint.first, footprint.end, footprint.size)
        self.footprint = footprint

    def bytes_of(self, line: int) -> int:
        return self.footprint.bytes_of(line)


class CachedWrite(Write):
    """One core's scalar stores to one line, by byte of the line. It has no `clock` until it is written back."""

    __slots__ = ("data", "mask")

    def __init__(self, op: "Instruction") -> None:
        super().__init__(op)
        self.clock = None
        self.mask = 0
        self.data = bytearray(LINE_BYTES)

    def bytes_of(self, line: int) -> int:
        return self.mask


class WriteLog:
    """The writes to one array and its views."""

    def __init__(self) -> None:
        self.cached: dict[int, dict[int, CachedWrite]] = {}  # By line, then by core.
        # By line and by core that holds a copy of it: the writes which that copy may lack.
        self.missed: dict[int, dict[int, dict[tuple[int, ...], Write]]] = {}
        # Most arrays are never read in small pieces, so direct writes are sorted into pages only on demand.
        self._unsorted: dict[tuple[int, ...], DirectWrite] = {}
        self._pages: dict[int, dict[tuple[int, ...], DirectWrite]] = defaultdict(dict)

    def add(self, write: DirectWrite) -> None:
        self._unsorted[write.key] = write

    def direct_writes(self, first: int, end: int) -> list[DirectWrite]:
        """Those whose range meets this one."""
        for write in self._unsorted.values():
            for page in write.footprint.pages():
                self._pages[page][write.key] = write
        self._unsorted.clear()
        nearby = [each for page in Footprint(first, end).pages() for each in self._pages.get(page, {}).values()]
        return [each for each in nearby if each.footprint.first < end and first < each.footprint.end]

    def writes_to(self, line: int) -> list[Write]:
        direct = self.direct_writes(line * LINE_BYTES, (line + 1) * LINE_BYTES)
        return [*(each for each in direct if each.bytes_of(line)), *self.cached.get(line, {}).values()]

    def tell_holders(self, line: int, write: Write, but: int | None = None) -> None:
        for core, missed in self.missed.get(line, {}).items():
            if core != but:
                missed[write.key] = write


def write_logs(launch: Launch) -> dict[int, WriteLog]:
    """By the emulated address of the array."""
    return defaultdict(WriteLog)
