"""A value for every byte of an array of any size, kept as spans of bytes that share one."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np

from ..core.global_writes import Footprint

T = TypeVar("T")

# Spans are kept by page, so that making room for one never moves more than a page's worth of others.
_PAGE_BYTES = 1 << 16


class Spans(Generic[T]):
    def __init__(self, blank: T) -> None:
        self._blank = blank
        self._pages: dict[int, tuple[list[int], list[T]]] = {}

    def within(self, footprint: Footprint) -> Iterator[tuple[int, int, list[T], int]]:
        """The spans that make up a footprint: first byte, end, and the list and index at which the value is kept."""
        for first, end in _runs(footprint):
            for page in range(first // _PAGE_BYTES, (end - 1) // _PAGE_BYTES + 1):
                low, high = page * _PAGE_BYTES, (page + 1) * _PAGE_BYTES
                if page not in self._pages:
                    self._pages[page] = [low, high], [self._blank]
                edges, values = self._pages[page]
                for index in range(_cut(edges, values, max(first, low)), _cut(edges, values, min(end, high))):
                    yield edges[index], edges[index + 1], values, index


def _cut(edges: list[int], values: list[T], address: int) -> int:
    """Let a span start at an address, and give its index."""
    index = bisect_left(edges, address)
    if edges[index] != address:
        edges.insert(index, address)
        values.insert(index, values[index - 1])
    return index


def _runs(footprint: Footprint) -> Iterator[tuple[int, int]]:
    """The pieces in order of address, joined where they meet."""
    if footprint.starts is None:
        return iter([(footprint.first, footprint.end)])
    starts = np.sort(footprint.starts, axis=None)
    is_apart = np.diff(starts) > footprint.size
    firsts, lasts = starts[np.append(True, is_apart)], starts[np.append(is_apart, True)]
    return zip(firsts.tolist(), (lasts + footprint.size).tolist(), strict=True)
