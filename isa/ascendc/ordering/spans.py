"""A row for every byte of an array of any size, kept as spans of bytes that share one."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ..core.global_writes import Footprint
from ..core.rows import Row, Rows

# Spans are kept by page, so that making room for one never moves more than a page's worth of others.
_PAGE_BYTES = 1 << 16

# Bytes that follow one another within a page: the page's number, the first byte and the end.
Run = tuple[int, int, int]
# Each different row that some runs have, with the first and the end of their bytes that have it.
Found = Iterable[tuple[Row, int, int]]


class Spans:
    """A span starts at the key of its row. The last row of a page only marks the page's end."""

    def __init__(self, blank: Row) -> None:
        self._blank = blank
        self._pages: dict[int, Rows] = {}

    def find(self, runs: list[Run]) -> Found:
        """Pages that were never changed are left out."""
        firsts: dict[Row, int] = {}
        ends: dict[Row, int] = {}
        for number, first, end in runs:
            if page := self._pages.get(number):
                edges = page.keys
                for index in range(bisect_right(edges, first) - 1, bisect_left(edges, end)):
                    if (row := page[index]) not in firsts:
                        firsts[row] = max(edges[index], first)
                    ends[row] = min(edges[index + 1], end)
        return zip(firsts, firsts.values(), ends.values(), strict=True)

    def change(self, runs: list[Run], changed: Callable[[Row], Row]) -> Found:
        """Replace the rows of some runs, asking once for each different row, and give the old ones."""
        firsts: dict[Row, int] = {}
        ends: dict[Row, int] = {}
        new: dict[Row, Row] = {}
        for number, first, end in runs:
            page = self._pages.get(number) or self._new_page(number)
            for index in range(page.cut(first), page.cut(end)):
                if (row := page[index]) not in firsts:
                    firsts[row], new[row] = page.keys[index], changed(row)
                ends[row], page[index] = page.keys[index + 1], new[row]
        return zip(firsts, firsts.values(), ends.values(), strict=True)

    def _new_page(self, number: int) -> Rows:
        page = self._pages[number] = Rows(len(self._blank[1]))
        page.insert(0, number * _PAGE_BYTES, self._blank)
        page.insert(1, (number + 1) * _PAGE_BYTES, self._blank)
        return page


def runs_of(footprint: Footprint) -> list[Run]:
    runs = []
    for first, end in _joined_pieces(footprint):
        while (edge := (first // _PAGE_BYTES + 1) * _PAGE_BYTES) < end:
            runs.append((first // _PAGE_BYTES, first, edge))
            first = edge
        runs.append((first // _PAGE_BYTES, first, end))
    return runs


def _joined_pieces(footprint: Footprint) -> Iterator[tuple[int, int]]:
    """The pieces in order of address, joined where they meet."""
    if footprint.starts is None:
        return iter([(footprint.first, footprint.end)])
    starts = np.sort(footprint.starts, axis=None)
    is_apart = np.diff(starts) > footprint.size
    firsts, lasts = starts[np.append(True, is_apart)], starts[np.append(is_apart, True)]
    return zip(firsts.tolist(), (lasts + footprint.size).tolist(), strict=True)
