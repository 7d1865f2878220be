"""Boxes of elements in global memory. Inside the tile layer every shape has five axes, with 1s put in front."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...emulator.pointers import Pointer, resolve

Shape = tuple[int, ...]
MOST_AXES = 5


def five_axes(numbers: Sequence[int], filler: int = 1) -> Shape:
    return (filler,) * (MOST_AXES - len(numbers)) + tuple(numbers)


class Box(NamedTuple):
    offsets: Shape
    shape: Shape


class Window(NamedTuple):
    """`strides` are in elements, and the last is 1."""

    start: Pointer
    shape: Shape
    strides: Shape

    @classmethod
    def dense(cls, start: Pointer, shape: Sequence[int]) -> "Window":
        shape = five_axes(shape)
        return cls(start, shape, tuple(math.prod(shape[axis + 1 :]) for axis in range(MOST_AXES)))

    @property
    def dtype(self) -> np.dtype:
        return self.start.dtype

    @property
    def name(self) -> str:
        return resolve(self.start)[0].name

    @property
    def allocation(self) -> np.ndarray:
        return resolve(self.start)[0].allocation

    def is_dense(self) -> bool:
        """Whether its elements lie end to end."""
        return sum((n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)) < math.prod(self.shape)

    def part(self, box: Box) -> "Window":
        distance = sum(offset * stride for offset, stride in zip(box.offsets, self.strides, strict=True))
        return Window(self.start + distance, box.shape, self.strides)

    def marks_in(self, marks: np.ndarray) -> np.ndarray:
        """This window's part of an array that has a byte for each byte of the allocation."""
        buffer, offset = resolve(self.start)
        return self._bytes_of(marks, buffer.start + offset)

    def overlaps(self, other: "Window") -> bool:
        return self.allocation is other.allocation and np.shares_memory(self._own_bytes(), other._own_bytes())

    def is_same_as(self, other: "Window") -> bool:
        """Whether each element of one is the same element of the other."""
        ours, theirs = self._own_bytes().squeeze(), other._own_bytes().squeeze()
        same_place = self.start == other.start and self.dtype.itemsize == other.dtype.itemsize
        return same_place and self.shape == other.shape and ours.strides == theirs.strides

    def _own_bytes(self) -> np.ndarray:
        buffer, offset = resolve(self.start)
        return self._bytes_of(buffer.bytes, offset)

    def _bytes_of(self, memory: np.ndarray, offset: int) -> np.ndarray:
        size = self.dtype.itemsize
        return np.ndarray((*self.shape, size), np.uint8, memory, offset, (*(size * each for each in self.strides), 1))
