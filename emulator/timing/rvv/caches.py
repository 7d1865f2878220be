"""The caches and main memory: where each line is, and how long an access waits for it.

A cache is fully associative, and drops the line that was used longest ago. A run starts warm, as though its arrays had
just been written: a line that it has not touched yet is in the nearest level that can hold all of them.
"""

from collections import OrderedDict, deque
from collections.abc import Reversible, Sequence

from .parameters import Cache, Level, Memory

# A write is part of a copy if no more than this many bytes were read ahead of it.
_LONGEST_COPY = 4096
# A miss continues a stream if a recent one fell in the same zone of lines, or in one beside it.
_ZONES_REMEMBERED, _LINES_IN_A_ZONE = 24, 4


class _Level:
    """Prefetching and store buffers let it work up to `run_ahead` cycles apart from the core."""

    def __init__(self, figures: Level, line_bytes: int) -> None:
        self.figures = figures
        self.capacity = max(1, figures.kib * 1024 // line_bytes) if isinstance(figures, Cache) else 0
        self.lines = OrderedDict[int, bool]()
        self._free: float | None = None
        self._read_ahead = 0
        # What a byte costs, beyond being read and written, when reads and writes take turns.
        self._turning = 0 if figures.copy is None else 1 / figures.copy - 1 / figures.read - 1 / figures.write

    def keep(self, line: int, is_there: bool = True) -> int:
        """Gives the line that it drops to make room, or -1."""
        self.lines[line] = is_there
        self.lines.move_to_end(line)
        return self.lines.popitem(last=False)[0] if len(self.lines) > self.capacity else -1

    def transfer(self, start: int, size: int, writing: bool, misaligned: bool = False, least: float = 0) -> float:
        """The cycle at which these bytes have passed."""
        figures = self.figures
        if writing:
            copied = min(size, self._read_ahead)
            self._read_ahead -= copied
            cycles = size / ((misaligned and figures.misaligned_write) or figures.write) + copied * self._turning
        else:
            self._read_ahead = min(self._read_ahead + size, _LONGEST_COPY)
            cycles = size / figures.read
        return self._occupy(start, max(cycles, least))

    def write_back(self, start: int, size: int) -> float:
        return self._occupy(start, size / (self.figures.write_back or self.figures.write))

    def fetch_nothing_until(self, cycle: int) -> None:
        """A stream is prefetched only once its first miss has come back."""
        self._free = max(self._free or 0, cycle)

    def _occupy(self, start: int, cycles: float) -> float:
        self._free = (start if self._free is None else max(self._free, start - self.figures.run_ahead)) + cycles
        return self._free


class Caches:
    """`nearest` has the lines in the first level. One that is False there was only read past it, by a vector access.

    `unchanged` has those among them that were read from further away, each with its level. Writing one costs that
    level a write-back, which is charged at once.
    """

    def __init__(self, memory: Memory, window: int) -> None:
        self.array_bytes = 0
        self.shift = memory.line_bytes.bit_length() - 1
        self._memory, self._window = memory, window
        self._levels = [_Level(each, memory.line_bytes) for each in memory.levels.values()]
        self._first, *self._outer_caches, self._main = self._levels
        self.nearest = self._first.lines
        self.unchanged: dict[int, _Level] = {}
        self._zones = deque[int](maxlen=_ZONES_REMEMBERED)

    def hit_all(self, addresses: Reversible[int]) -> bool:
        """Use these addresses in turn, if none of them can wait for anything. Otherwise do nothing."""
        shift, nearest = self.shift, self.nearest
        latest_first = dict.fromkeys([address >> shift for address in dict.fromkeys(reversed(addresses))])
        if not all(map(nearest.get, latest_first)) or not self.unchanged.keys().isdisjoint(latest_first):
            return False
        for line in reversed(latest_first):
            nearest.move_to_end(line)
        return True

    def scalar_delay(self, line: int, writing: bool, start: int) -> int:
        """For an access to a line that is not in `nearest`, or a store to one that is `unchanged`."""
        size = self._memory.line_bytes
        if writing and (level := self.unchanged.pop(line, None)):
            self._first.keep(line)
            return max(0, int(level.write_back(start, size)) - start)
        level, is_streamed = self._fetch(line, writing, fills_first=True)
        if level is self._first:
            return 0
        figures = level.figures
        least = 0 if is_streamed else figures.latency / self._memory.misses_in_flight
        passed = level.transfer(start, size, writing, least=least)
        latency = 0 if writing else figures.stream_latency if is_streamed else figures.latency
        return max(0, latency - self._window, int(passed) - start)

    def vector_end(
        self, span: tuple[int, int], lanes: int, size: int, writing: bool, misaligned: bool, issued: int, start: int
    ) -> tuple[int, int, str]:
        """When the first data of an access can move, when the last has, and the cause of any delay."""
        memory, nearest = self._memory, self.nearest
        fetched: dict[_Level, tuple[int, int]] = {}
        latency, written_back = 0, 0.0
        for line in self._lines(span, lanes, size):
            is_there = nearest.get(line)
            if is_there is None:
                level, is_streamed = self._fetch(line, writing, memory.vectors_fill_l1)
                if level is not self._first:
                    lines, scattered = fetched.get(level, (0, 0))
                    fetched[level] = lines + 1, scattered + (not is_streamed)
                    latency = max(latency, level.figures.stream_latency if is_streamed else level.figures.latency)
                continue
            nearest.move_to_end(line)
            if not is_there:
                latency = max(latency, self._levels[1].figures.stream_latency)
            if writing and (level := self.unchanged.pop(line, None)):
                written_back = max(written_back, level.write_back(start, memory.line_bytes))
        last = max(written_back, self._first.transfer(start, size, writing))
        for level, (lines, scattered) in fetched.items():
            least = scattered * level.figures.latency / memory.misses_in_flight
            last = max(last, level.transfer(start, lines * memory.line_bytes, writing, misaligned, least))
            if scattered and not writing:
                level.fetch_nothing_until(issued + latency)
        cause = "cache-miss" if fetched or latency or written_back else "bandwidth"
        return 0 if writing else issued + latency, int(last), cause

    def _lines(self, span: tuple[int, int], lanes: int, size: int) -> Sequence[int]:
        """Lanes that lie more than a line apart are taken to be evenly spaced."""
        first, last = span[0] >> self.shift, span[1] - 1 >> self.shift
        if last - first < lanes or lanes < 2:
            return range(first, last + 1)
        distance = span[1] - span[0] - size // lanes
        return [span[0] + distance * lane // (lanes - 1) >> self.shift for lane in range(lanes)]

    def _fetch(self, line: int, writing: bool, fills_first: bool) -> tuple[_Level, bool]:
        """The level that has a line, and whether it continues a stream, which the prefetcher will have seen."""
        zone, zones = line // _LINES_IN_A_ZONE, self._zones
        is_streamed = zone in zones
        if not is_streamed:
            is_streamed = zone - 1 in zones or zone + 1 in zones or not zones
            zones.append(zone)
        source = None
        for level in self._outer_caches:
            if source is None and line in level.lines:
                source = level
            level.keep(line)
        source = source or self._home()
        self.unchanged.pop(self._first.keep(line, fills_first or source is self._first), None)
        if not writing and source is not self._first:
            self.unchanged[line] = source
        return source, is_streamed

    def _home(self) -> _Level:
        """Where a line is that no cache has seen. Data that is no argument counts once it is touched."""
        lines = max(self.array_bytes >> self.shift, len(self._levels[-2].lines) + 1)
        for level in self._levels:
            if lines <= level.capacity:
                return level
        return self._main
