"""Values together with the marks of their undefined bits.

Each byte has a 32-bit mark: 0 if it is defined, or else the number of its origin above its 8 undefined bits.
The marks of one element make one opaque item, so whatever rearranges the values can rearrange the marks too.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ....emulator.events import ORDINARY, UNDEFINED
from .trails import Trail, no_items

MARK = np.dtype(np.uint32)
ALL_BITS = np.uint32(0xFF)
# Flags a field that a record format leaves unused. It may be copied out with the record, but not computed on.
FILLER = np.uint32(1 << 30)


class Data(NamedTuple):
    """`marks` has the shape of `values`. None, the usual case, says that every bit is defined."""

    values: np.ndarray
    marks: np.ndarray | None = None
    trails: tuple[Trail, ...] = ()

    @classmethod
    def by_byte(cls, values: np.ndarray, marks: np.ndarray) -> "Data":
        """From one mark for each byte, in order."""
        items = np.ascontiguousarray(marks, MARK).reshape(-1).view(_item(values.dtype))
        return cls(values, items.reshape(values.shape))

    @classmethod
    def by_lane(cls, values: np.ndarray, marks: Any) -> "Data":
        """From marks that broadcast to one for each element, and stand for all its bytes. None is no mark."""
        if marks is None:
            return cls(values)
        return cls.by_byte(values, np.repeat(np.broadcast_to(marks, values.shape), values.itemsize))

    def byte_marks(self) -> np.ndarray:
        """The marks with one more axis, for the bytes of an element."""
        flat = np.ascontiguousarray(self._items()).reshape(-1).view(MARK)
        return flat.reshape(*self.values.shape, self.values.itemsize)

    def lane_marks(self) -> np.ndarray | None:
        """For each element that has an undefined bit, a mark that says all its bits are."""
        if self.marks is None:
            return None
        marks = reduce(np.maximum, np.moveaxis(self.byte_marks(), -1, 0)) & ~FILLER
        return marks | (marks != 0) * ALL_BITS

    def moved(self, arrange: Callable[[np.ndarray], np.ndarray]) -> "Data":
        """`arrange` may pick, repeat and reorder elements, or add zeros, but must not look at them."""
        trails = self.trails and tuple(each._replace(items=arrange(each.items)) for each in self.trails)
        return Data(arrange(self.values), None if self.marks is None else arrange(self.marks), trails)

    def following(self, source: "Data", steers: bool = False) -> "Data":
        """With the trails of `source` too, whose elements broadcast to these and help to make them."""
        if not source.trails:
            return self
        return self._replace(trails=(*self.trails, *(each.into_lanes(self.values, steers) for each in source.trails)))

    def at(self, index: Any) -> "Data":
        return self.moved(lambda each: each[index])

    def reshape(self, *shape: int) -> "Data":
        return self.moved(lambda each: each.reshape(shape))

    def copy(self) -> "Data":
        return self.moved(np.copy)

    def view(self, dtype: np.dtype) -> "Data":
        values = np.ascontiguousarray(self.values).view(dtype)
        marks = None if self.marks is None else Data.by_byte(values, self.byte_marks()).marks
        return Data(values, marks, self.trails and tuple(each.retyped(values) for each in self.trails))

    def _items(self) -> np.ndarray:
        return np.zeros(self.values.shape, _item(self.values.dtype)) if self.marks is None else self.marks


def joined(arrange: Callable[..., np.ndarray], *parts: Data) -> Data:
    """`Data.moved` for several arrays of one type."""
    values = arrange(*(part.values for part in parts))
    marks = None if all(part.marks is None for part in parts) else arrange(*(part._items() for part in parts))
    trails = [
        trail._replace(items=arrange(*(trail.items if each is part else no_items(each.values) for each in parts)))
        for part in parts
        for trail in part.trails
    ]
    return Data(values, marks, tuple(trails))


def notes_on(is_undefined: np.ndarray) -> str:
    """The `notes` of a trace's lanes."""
    return np.where(is_undefined, UNDEFINED.encode(), ORDINARY.encode()).tobytes().decode() * bool(is_undefined.any())


def _item(dtype: np.dtype) -> str:
    return f"V{MARK.itemsize * dtype.itemsize}"
