"""Finds what some bytes held at some moment, by looking back through the writes to their space."""

import zlib
from collections import OrderedDict
from typing import Any

import numpy as np

from ..plugins import plugin
from .areas import Area, listed, take
from .patterns import Patterns
from .records import Contents
from .spaces import PAGE, Logged, SpaceLog

# A write is kept as bytes if computing it would take more earlier writes than this to be computed first.
LONGEST_DERIVATION = 48
LARGEST_READ = 512 << 20
_CACHE_BYTES = 64 << 20
_MISSING = 0xFF


def replayer_named(name: str) -> Any:
    return plugin("lanescope.replayers", name)


class Memory:
    def __init__(self, spaces: list[SpaceLog], patterns: Patterns, recipes: list[tuple[str, Any]]) -> None:
        self._spaces = spaces
        self._patterns = patterns
        self._recipes = recipes
        self._computed = OrderedDict[tuple[int, int], np.ndarray]()
        self._computed_bytes = 0
        self._steps_left: int | None = None

    def at(self, area: Area, position: int) -> Contents:
        if area.nbytes > LARGEST_READ:
            raise ValueError(f"cannot look at {area.nbytes} bytes at once; the limit is {LARGEST_READ >> 20} MiB")
        return self._after(area, self._spaces[area.space].count_at(position))

    def _after(self, area: Area, count: int) -> Contents:
        """Once the first `count` writes to the space have been made."""
        log, (low, high) = self._spaces[area.space], area.extent()
        if isinstance(area.starts, int) or not area.nbytes:
            return self._stretch(log, count, low, bytearray(b"\1") * (high - low))
        if high - low <= 8 * max(area.nbytes, 32 * PAGE):
            wanted, starts = bytearray(high - low), listed(area.starts) - low
            np.frombuffer(wanted, np.uint8)[np.add.outer(starts, np.arange(area.size))] = 1
            return Contents._make(take(each, starts, area.size) for each in self._stretch(log, count, low, wanted))
        # Pieces that lie far apart are fetched in groups, so that the cost does not follow the distance.
        starts, middle = listed(area.starts), (low + high - area.size) // 2
        data, undefined = np.empty((starts.size, area.size), np.uint8), np.empty((starts.size, area.size), bool)
        for half in (starts <= middle, starts > middle):
            found = self._after(area._replace(starts=starts[half]), count)
            data[half], undefined[half] = (each.reshape(-1, area.size) for each in found)
        return Contents(data.ravel(), undefined.ravel())

    def _stretch(self, log: SpaceLog, count: int, low: int, wanted: bytearray) -> Contents:
        """The bytes from `low` on for which `wanted` has a 1."""
        high, missing = low + len(wanted), np.frombuffer(wanted, bool)
        data, undefined = np.full(len(wanted), log.fill, np.uint8), np.full(len(wanted), log.undefined)
        if low < 0 or high > log.space.size:
            for outside in (slice(max(-low, 0)), slice(max(log.space.size - low, 0), None)):
                data[outside], undefined[outside], missing[outside] = _MISSING, True, False
        for number in log.looking_back(count, low, wanted):
            write = log[number]
            if isinstance(write.starts, int):
                begin, end = max(write.starts, low), min(write.starts + write.size, high)
                if begin >= end or wanted.find(1, begin - low, end - low) < 0:
                    continue
                here, there = slice(begin - low, end - low), slice(begin - write.starts, end - write.starts)
                if wanted.find(0, here.start, here.stop) >= 0:
                    chosen = missing[here].nonzero()[0]
                    here, there = chosen + here.start, chosen + there.start
            else:
                here, there = _overlap(log.area_of(write), low, missing)
                if not here.size:
                    continue
            data[here] = self._bytes_of(log, number, write)[there]
            marks = write.undefined
            undefined[here] = marks if isinstance(marks, bool) else self._patterns.unpack_marks(marks)[there]
            missing[here] = False
        return Contents(data, undefined)

    def _bytes_of(self, log: SpaceLog, number: int, write: Logged) -> np.ndarray:
        if isinstance(write.content, bytes):
            return np.frombuffer(write.content, np.uint8)
        key = (log.space.number, number)
        if key in self._computed:
            self._computed.move_to_end(key)
            return self._computed[key]
        is_outermost = self._steps_left is None
        self._steps_left = (2 * LONGEST_DERIVATION if self._steps_left is None else self._steps_left) - 1
        try:
            if self._steps_left < 0:
                raise ValueError("the trace is damaged: a write depends on too many others")
            data = self._compute(*write.content, log.area_of(write).nbytes, log.times[number] // 2)
        finally:
            if is_outermost:
                self._steps_left = None
        self._computed[key] = data
        self._computed_bytes += data.size
        while self._computed_bytes > _CACHE_BYTES:
            self._computed_bytes -= self._computed.popitem(last=False)[1].size
        return data

    def _compute(self, recipe: int | None, checksum: int, inputs: tuple[Any, ...], size: int, event: int) -> np.ndarray:
        sources = [self._after(self._patterns.area(*area), count).data for *area, count in inputs]
        problem = f"what event {event} wrote cannot be computed again"
        advice = "the trace is damaged, or another version of Lanescope or NumPy recorded it"
        if recipe is None:
            data = sources[0]
        else:
            name, arguments = self._recipes[recipe]
            try:
                with np.errstate(all="ignore"):
                    data = np.ascontiguousarray(replayer_named(name).result(arguments, sources)).ravel().view(np.uint8)
            except Exception as error:
                raise ValueError(f"{problem} ({error}); {advice}") from error
        if data.size != size or zlib.crc32(data.data) != checksum:
            raise ValueError(f"{problem} (it comes out differently); {advice}")
        return data


def _overlap(area: Area, low: int, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where a write in pieces gives missing bytes: their indexes in `missing`, and among its own bytes."""
    starts = listed(area.starts) - low
    pieces = ((starts > -area.size) & (starts < missing.size)).nonzero()[0]
    within = np.arange(area.size)
    here, there = np.add.outer(starts[pieces], within).ravel(), np.add.outer(pieces * area.size, within).ravel()
    chosen = (here >= 0) & (here < missing.size) & missing.take(here, mode="clip")
    here, there = here[chosen], there[chosen]
    if (here[1:] <= here[:-1]).any():  # Pieces may overlap, and then the last stays.
        here, last = np.unique(here[::-1], return_index=True)
        there = there[::-1][last]
    return here, there
