"""Records without a Python object each, for the checks that must remember every tile of a long run.

A record is split in two: what it has in common with its like, which is kept once, and a few numbers packed into bytes.
"""

from array import array
from bisect import bisect_left
from functools import lru_cache
from typing import Any, TypeVar

T = TypeVar("T")

# The common part of a record, which is hashable, and its packed numbers.
Row = tuple[Any, bytes]


@lru_cache(maxsize=64)
def interned(value: T) -> T:
    """An equal value that was met lately, or else this one."""
    return value


class Rows:
    """Rows whose numbers take `width` bytes each. The caller keeps them in the order of their `keys`."""

    __slots__ = ("_common", "_numbers", "_width", "keys")

    def __init__(self, width: int) -> None:
        self.keys = array("q")
        self._common: list[Any] = []
        self._numbers = bytearray()
        self._width = width

    def __getitem__(self, index: int) -> Row:
        start = index * self._width
        return self._common[index], bytes(self._numbers[start : start + self._width])

    def __setitem__(self, index: int, row: Row) -> None:
        start = index * self._width
        self._common[index], self._numbers[start : start + self._width] = row

    def insert(self, index: int, key: int, row: Row) -> None:
        start = index * self._width
        self.keys.insert(index, key)
        self._common.insert(index, row[0])
        self._numbers[start:start] = row[1]

    def cut(self, key: int) -> int:
        """The index of a key between the first and the last. If it is new, it gets a copy of the row before it."""
        index = bisect_left(self.keys, key)
        if self.keys[index] != key:
            start = index * self._width
            self.keys.insert(index, key)
            self._common.insert(index, self._common[index - 1])
            self._numbers[start:start] = self._numbers[start - self._width : start]
        return index
