"""The history of one space: its writes in order, the pages that each touched, and its labels."""

import marshal
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .areas import Area, listed
from .patterns import Marks, Packed, Patterns
from .records import Label, Space, Writer

PAGE = 1024
INSTRUCTION, SCALAR, OUTSIDE, SPOILED, CHECKPOINT = "instruction", "scalar", "outside", "spoiled", "checkpoint"

Pages = list[tuple[int, int]]  # Runs of pages, each as its first and the one after its last.


class Logged(NamedTuple):
    """One write.

    `content` is the bytes, or (recipe or None for a copy, checksum, inputs). An input is a packed area and the number
    of writes that its space had had.
    """

    kind: str
    site: int
    starts: Packed
    size: int
    content: bytes | tuple[int | None, int, tuple[Any, ...]]
    undefined: Marks


def pages_of(area: Area) -> Pages:
    """The pages that an area touches."""
    if isinstance(area.starts, int):
        return [(area.starts // PAGE, (area.starts + area.size - 1) // PAGE + 1)]
    starts = np.sort(listed(area.starts))
    if not starts.size:
        return []
    firsts, ends = starts // PAGE, (starts + (area.size - 1)) // PAGE + 1
    gaps = np.flatnonzero(firsts[1:] > ends[:-1])
    return list(zip([int(firsts[0]), *firsts[gaps + 1].tolist()], [*ends[gaps].tolist(), int(ends[-1])], strict=True))


class SpaceLog:
    """Before any write, each byte is `fill`, and `undefined` or not. Other first contents are checkpoints at time 0.

    A write's time is 2n + 1 if event n made it, and 2n if it came just before. It shows at positions from half that on.
    """

    def __init__(self, space: Space, fill: int, undefined: bool, patterns: Patterns) -> None:
        self.space = space
        self.fill = fill
        self.undefined = undefined
        self.times = array("i")
        self.labels: dict[str, tuple[array, list[Label]]] = {}
        self._patterns = patterns
        # marshal packs them smallest, and these bytes never come from a file. They lie end to end, since a list of
        # a million would make the garbage collector's pauses longer than a step may take.
        self._writes, self._edges = bytearray(), array("q", [0])
        # One row for each run of pages of each write.
        self._rows = self._row_write, self._row_first, self._row_end = array("i"), array("i"), array("i")
        self._low, self._high = array("q"), array("q")

    def __len__(self) -> int:
        return len(self._edges) - 1

    def __getitem__(self, number: int) -> Logged:
        return Logged._make(marshal.loads(self._writes[self._edges[number] : self._edges[number + 1]]))

    def append(self, time: int, write: tuple[Any, ...], area: Area, pages: Pages) -> int:
        """`write` has the fields of a `Logged`. Gives the bytes that it takes to keep."""
        number, packed = len(self), marshal.dumps(write)
        for first, end in pages:
            self._row_write.append(number)
            self._row_first.append(first)
            self._row_end.append(end)
        low, high = (0, 0) if write[0] == CHECKPOINT else area.extent()  # A checkpoint changes nothing.
        self._low.append(low)
        self._high.append(high)
        self.times.append(time)
        self._writes += packed
        self._edges.append(len(self._writes))
        return len(packed) + 36 + 12 * len(pages)

    def area_of(self, write: Logged) -> Area:
        return self._patterns.area(self.space.number, write.starts, write.size)

    def count_at(self, position: int) -> int:
        """The number of writes that show there."""
        return bisect_right(self.times, 2 * position)

    def has_writes_after(self, position: int) -> bool:
        return self.count_at(position) < len(self)

    def looking_back(self, count: int, low: int, wanted: bytearray) -> Iterator[int]:
        """Of the first `count` writes, latest first, those that touch a page with a wanted byte.

        `wanted` has a 1 for each such byte from `low` on. The caller may clear some as it goes.
        """
        row, stride = bisect_right(self._row_write, count - 1), 64
        given = count
        while row and (lowest := wanted.find(1)) >= 0:
            first_page, last_page = (low + lowest) // PAGE, (low + wanted.rfind(1)) // PAGE
            start = max(row - stride, 0)
            firsts, ends = (np.frombuffer(each[start:row], np.int32) for each in (self._row_first, self._row_end))
            near = (start + ((firsts <= last_page) & (ends > first_page)).nonzero()[0])[-4096:].tolist()
            for each in reversed(near):
                begin, end = max(self._row_first[each] * PAGE - low, 0), self._row_end[each] * PAGE - low
                if self._row_write[each] < given and wanted.find(1, begin, end) >= 0:
                    given = self._row_write[each]
                    yield given
                    if 1 not in wanted:
                        return
            row, stride = near[0] if len(near) == 4096 else start, min(8 * stride, 1 << 17)

    def writer(self, number: int) -> Writer:
        write, time = self[number], self.times[number]
        kind: Any = write.kind
        return Writer(kind, time // 2, (time + 1) // 2, write.site, self.area_of(write))

    def last_writer(self, area: Area, position: int) -> Writer | None:
        low, high = area.extent()
        mine = np.sort(listed(area.starts))
        for number in self._near(self.count_at(position), low, high):
            writer = self.writer(number)
            theirs = listed(writer.area.starts)
            if (mine.searchsorted(theirs + writer.area.size) > mine.searchsorted(theirs - area.size, "right")).any():
                return writer
        return None

    def _near(self, count: int, low: int, high: int) -> Iterator[int]:
        """Of the first `count` writes, latest first, those that touch the pages and span some of these bytes."""
        numbers, firsts, ends = (np.frombuffer(each, np.int32) for each in self._rows)
        lows, highs = np.frombuffer(self._low, np.int64), np.frombuffer(self._high, np.int64)
        row, stride = bisect_right(self._row_write, count - 1), 256
        while row:
            rows = slice(max(row - stride, 0), row)
            near = numbers[rows][(firsts[rows] <= (high - 1) // PAGE) & (ends[rows] > low // PAGE)]
            yield from map(int, near[(lows[near] < high) & (highs[near] > low)][::-1])
            row, stride = rows.start, 8 * stride

    def write_positions(self, low: int, high: int) -> np.ndarray:
        meets = (np.frombuffer(self._low, np.int64) < high) & (np.frombuffer(self._high, np.int64) > low)
        positions = (np.frombuffer(self.times, np.int32)[meets].astype(np.int64) + 1) // 2
        return positions[np.diff(positions, prepend=-1) > 0]

    def add_label(self, position: int, label: Label) -> None:
        positions, labels = self.labels.setdefault(label.name, (array("i"), []))
        positions.append(position)
        labels.append(label)

    def labels_at(self, position: int) -> list[Label]:
        latest = [
            (positions[count - 1], labels[count - 1])
            for positions, labels in self.labels.values()
            if (count := bisect_right(positions, position))
        ]
        return [label for _, label in sorted(latest, key=lambda each: each[0]) if label.size]
