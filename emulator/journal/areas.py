"""Sets of bytes and lists of numbers, and their compact forms."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import dtype_named

_NARROW_TYPES = {"bit": 1, "int4": 4}


class Grid(NamedTuple):
    """The numbers `start + i * stride + j * stride ...`, given a (count, stride) for each axis, outermost first.

    `Grid(64, ((3, 256), (8, 32)))` is the first byte of each of 8 blocks in each of 3 repeats. A stride may be 0.
    """

    start: int
    axes: tuple[tuple[int, int], ...]


Numbers = int | Grid | np.ndarray


class Area(NamedTuple):
    """`size` bytes of a space from each of `starts`, piece after piece. Where writes overlap, the last stays."""

    space: int
    starts: Numbers
    size: int

    def offsets(self) -> np.ndarray:
        """That of each byte, in order."""
        return np.add.outer(listed(self.starts), np.arange(self.size)).ravel()

    def extent(self) -> tuple[int, int]:
        """The lowest offset, and the one after the highest."""
        if isinstance(self.starts, int):
            return self.starts, self.starts + self.size
        starts = listed(self.starts)
        return (int(starts.min()), int(starts.max()) + self.size) if starts.size and self.size else (0, 0)

    @property
    def nbytes(self) -> int:
        return count_of(self.starts) * self.size


def listed(numbers: Numbers) -> np.ndarray:
    if not isinstance(numbers, Grid):
        return np.asarray(numbers, np.int64).ravel()
    values = np.array([numbers.start], np.int64)
    for count, stride in numbers.axes:
        values = np.add.outer(values, np.arange(count) * stride).ravel()
    return values


def count_of(numbers: Numbers) -> int:
    if isinstance(numbers, Grid):
        return math.prod(count for count, _ in numbers.axes)
    return numbers.size if isinstance(numbers, np.ndarray) else 1


def take(data: np.ndarray, starts: Numbers, size: int) -> np.ndarray:
    """The items of `data` in an area that lies inside it. They may be a view."""
    if isinstance(starts, int):
        return data[starts : starts + size]
    first = listed(starts)
    return _pieces(data, size)[first].view(data.dtype) if size and first.size else data[:0]


def put(data: np.ndarray, starts: Numbers, size: int, values: Any) -> None:
    """`values` is one item for each byte of the area, or one for all."""
    if isinstance(starts, int):
        data[starts : starts + size] = values
        return
    first = listed(starts)
    if np.ndim(values) == 0:
        _pieces(data, size)[first] = np.full(size, values, data.dtype).view(f"V{size}")
    elif (first[1:] - first[:-1] >= size).all():
        _pieces(data, size)[first] = np.ascontiguousarray(values).view(f"V{size}")
    else:  # `put` writes in order; indexed assignment makes no such promise.
        np.put(data, np.add.outer(first, np.arange(size)), values)


def _pieces(data: np.ndarray, size: int) -> np.ndarray:
    """A view whose item i is the `size` bytes from byte i."""
    return np.ndarray((data.size - size + 1,), f"V{size}", data, strides=(1,))


def element_bits(dtype: str) -> int:
    """Types are NumPy's, and "bit" for the lanes of a mask, which lie eight to a byte."""
    return _NARROW_TYPES.get(dtype) or 8 * dtype_named(dtype or "uint8").itemsize
