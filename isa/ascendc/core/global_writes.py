"""Who wrote which bytes of global memory, for the scalar caches to be checked against."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import count
from operator import itemgetter
from struct import Struct
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....emulator.findings import Related
from ....emulator.launch import Launch
from ....emulator.sites import Site
from .rows import Row, Rows, interned

if TYPE_CHECKING:
    from .instruction import Instruction

LINE_BYTES = 64
_PAGE_BYTES = 2048
# Of a packed write: its block, its number, and its rank in the log.
_NUMBERS = Struct("<IQQ")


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


class Origin(NamedTuple):
    """The instruction that a write comes from, and its core's clock with that write counted."""

    name: str
    pipe: str
    site: Site
    core: int
    block: int
    clock: np.ndarray

    @classmethod
    def of(cls, op: "Instruction") -> "Origin":
        core = op.state.core
        return cls(op.name, op.pipe, op.site, core.index, core.block, op.state.order.tick())


class Write:
    """`number` is its place among its core's writes. `clock` is that core's when the bytes left for memory."""

    __slots__ = ("block", "clock", "core", "key", "name", "number", "pipe", "site")

    def __init__(self, origin: Origin, *place: int) -> None:
        self.name, self.pipe, self.site, self.core, self.block, clock = origin
        self.clock: np.ndarray | None = clock
        self.number: int = clock.item(self.core)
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

    def __init__(self, origin: Origin, footprint: Footprint) -> None:
        super().__init__(origin, footprint.first, footprint.end, footprint.size)
        self.footprint = footprint

    def bytes_of(self, line: int) -> int:
        return self.footprint.bytes_of(line)


class CachedWrite(Write):
    """One core's scalar stores to one line, by byte of the line. It has no `clock` until it is written back."""

    __slots__ = ("data", "mask")

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.clock = None
        self.mask = 0
        self.data = bytearray(LINE_BYTES)

    def bytes_of(self, line: int) -> int:
        return self.mask


# A write after its rank: the place at which its key first came into the log.
_Ranked = tuple[int, DirectWrite]


class _ContiguousWrites:
    """Packed into rows, and sorted by first byte and core.

    Each has a reach, the power of two above its length, which says how far back a search for it has to start.
    """

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._shelves: dict[int, dict[int, Rows]] = defaultdict(lambda: defaultdict(lambda: Rows(_NUMBERS.size)))

    def add(self, rank: int, origin: Origin, footprint: Footprint) -> None:
        length, others = footprint.end - footprint.first, origin.clock.copy()
        number, others[origin.core] = others.item(origin.core), 0
        common = interned((length, origin.name, origin.pipe, origin.site, others.tobytes()))
        reach, key = 1 << length.bit_length(), footprint.first * self._cores + origin.core
        rows = self._shelves[reach][_shelf(footprint.first, reach)]
        after = bisect_right(rows.keys, key)
        for index in range(bisect_left(rows.keys, key), after):
            (old_length, *_), numbers = rows[index]
            if old_length == length:
                rows[index] = common, _NUMBERS.pack(origin.block, number, _NUMBERS.unpack(numbers)[-1])
                return
        rows.insert(after, key, (common, _NUMBERS.pack(origin.block, number, rank)))

    def near(self, first: int, end: int) -> Iterable[_Ranked]:
        for reach, shelves in self._shelves.items():
            for number in range(_shelf(first - reach, reach), _shelf(end, reach) + 1):
                if rows := shelves.get(number):
                    low, high = (bisect_left(rows.keys, address * self._cores) for address in (first - reach, end))
                    for index in range(low, high):
                        yield _unpacked(*divmod(rows.keys[index], self._cores), rows[index])


def _shelf(address: int, reach: int) -> int:
    """Shelves are short, so that making room for a row moves few others."""
    return address // (256 * reach)


@lru_cache(maxsize=64)  # A poll asks for the same writes again and again.
def _unpacked(first: int, core: int, row: Row) -> _Ranked:
    (length, name, pipe, site, others), numbers = row
    clock = np.frombuffer(others, np.int64).copy()
    block, clock[core], rank = _NUMBERS.unpack(numbers)
    return rank, DirectWrite(Origin(name, pipe, site, core, block, clock), Footprint(first, first + length, length))


class _ScatteredWrites:
    """Most arrays are never read in small pieces, so these are sorted into pages only on demand."""

    def __init__(self) -> None:
        self._ranks: dict[tuple[int, ...], int] = {}
        self._unsorted: dict[tuple[int, ...], DirectWrite] = {}
        self._pages: dict[int, dict[tuple[int, ...], DirectWrite]] = defaultdict(dict)

    def add(self, rank: int, write: DirectWrite) -> None:
        self._ranks.setdefault(write.key, rank)
        self._unsorted[write.key] = write

    def near(self, first: int, end: int) -> Iterable[_Ranked]:
        for write in self._unsorted.values():
            for page in write.footprint.pages():
                self._pages[page][write.key] = write
        self._unsorted.clear()
        pages = [self._pages[page] for page in Footprint(first, end).pages() if page in self._pages]
        return [(self._ranks[key], write) for page in pages for key, write in page.items()]


class WriteLog:
    """The writes to one array and its views."""

    def __init__(self, cores: int) -> None:
        self.cached: dict[int, dict[int, CachedWrite]] = {}  # By line, then by core.
        # By line and by core that holds a copy of it: the writes which that copy may lack.
        self.missed: dict[int, dict[int, dict[tuple[int, ...], Write]]] = {}
        self._contiguous, self._scattered = _ContiguousWrites(cores), _ScatteredWrites()
        self._ranks = count()

    def add(self, origin: Origin, footprint: Footprint) -> DirectWrite:
        write = DirectWrite(origin, footprint)
        if footprint.size == footprint.end - footprint.first:
            self._contiguous.add(next(self._ranks), origin, footprint)
        else:
            self._scattered.add(next(self._ranks), write)
        return write

    def direct_writes(self, first: int, end: int) -> list[DirectWrite]:
        """Those whose range meets this one, in order of rank."""
        nearby = sorted([*self._contiguous.near(first, end), *self._scattered.near(first, end)], key=itemgetter(0))
        return [each for _, each in nearby if each.footprint.first < end and first < each.footprint.end]

    def writes_to(self, line: int) -> list[Write]:
        direct = self.direct_writes(line * LINE_BYTES, (line + 1) * LINE_BYTES)
        return [*(each for each in direct if each.bytes_of(line)), *self.cached.get(line, {}).values()]

    def tell_holders(self, line: int, write: Write, but: int | None = None) -> None:
        for core, missed in self.missed.get(line, {}).items():
            if core != but:
                missed[write.key] = write


def write_logs(launch: Launch) -> dict[int, WriteLog]:
    """By the emulated address of the array."""
    return defaultdict(lambda: WriteLog(launch.resident))
