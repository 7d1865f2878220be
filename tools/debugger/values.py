"""What an expression can stand for. Lanes and memory stay references until they are read, so `why` can follow them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve, frozen

from ...emulator.dtypes import dtype_named
from ...emulator.events import ACTIVE, ORDINARY, UNDEFINED
from ...emulator.journal import Area, Rest


@frozen(eq=False)
class Elements:
    """Values that have been read, each with its state (active, masked, tail) and its note (undefined, clamped)."""

    values: np.ndarray
    states: np.ndarray
    notes: np.ndarray

    @classmethod
    def of(cls, values: Any, undefined: Any = False, states: Any = ACTIVE) -> "Elements":
        values = np.asarray(values)
        notes = np.where(undefined, UNDEFINED, ORDINARY)
        return cls(values, np.broadcast_to(states, values.shape), np.broadcast_to(notes, values.shape))

    @property
    def undefined(self) -> np.ndarray:
        return np.asarray(self.notes == UNDEFINED)

    @property
    def active(self) -> np.ndarray:
        return np.asarray(self.states == ACTIVE)

    def pick(self, index: Any) -> "Elements":
        return Elements(*(np.asarray(each[index]) for each in (self.values, self.states, self.notes)))

    def flattened(self) -> "Elements":
        return Elements(self.values.ravel(), self.states.ravel(), self.notes.ravel())

    def viewed_as(self, dtype: np.dtype) -> "Elements":
        """The same bytes as another type. A new element is undefined if any of its bytes is."""
        if self.values.dtype == np.bool_:
            raise ValueError("a mask or a truth value has no bytes to read as another type")
        if self.values.nbytes % dtype.itemsize:
            raise ValueError(f"{self.values.nbytes} bytes are not a whole number of {dtype.name} elements")
        values = np.ascontiguousarray(self.values).reshape(-1).view(dtype)
        if dtype.itemsize == self.values.itemsize:
            return Elements(values.reshape(self.values.shape), self.states, self.notes)
        undefined = np.repeat(self.undefined, self.values.itemsize).reshape(-1, dtype.itemsize).any(axis=1)
        return Elements.of(values, undefined, np.repeat(self.states, self.values.itemsize)[:: dtype.itemsize])


@frozen(eq=False)
class Made:
    """Lanes of the result of an event. `lanes` holds their numbers, counted through all rows.

    In compiled code they are those that a `register` or a group holds.
    """

    event: int
    lanes: np.ndarray
    type: str = ""
    register: "Stored | None" = None
    is_whole_register: bool = False


@frozen
class Stored:
    """Elements in memory or in a register file, `strides` bytes apart.

    `name` is the array, buffer or register that they are part of. A pointer has `behind` elements before it.
    """

    name: str
    space: int
    start: int
    dtype: np.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    behind: int | None = None

    @classmethod
    def packed(cls, name: str, space: int, start: int, dtype: np.dtype, shape: tuple[int, ...]) -> "Stored":
        strides = tuple(dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return cls(name, space, start, dtype, shape, strides)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_packed(self) -> bool:
        return self.strides == Stored.packed(self.name, self.space, self.start, self.dtype, self.shape).strides

    def area(self) -> Area:
        """From its lowest byte to its highest, gaps included."""
        if not self.size:
            return Area(self.space, self.start, 0)
        reaches = [(count - 1) * stride for count, stride in zip(self.shape, self.strides, strict=True)]
        low, high = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
        return Area(self.space, self.start + low, high - low + self.dtype.itemsize)

    def offset_of(self, number: int) -> int:
        """Of the element with this number, counted through all rows."""
        index = np.unravel_index(number, self.shape) if self.shape else ()
        return self.start + sum(int(each) * stride for each, stride in zip(index, self.strides, strict=True))

    def viewed_as(self, dtype: np.dtype) -> "Stored":
        if dtype.itemsize == self.dtype.itemsize:
            return evolve(self, dtype=dtype)
        size = self.size * self.dtype.itemsize
        if not self.is_packed or size < dtype.itemsize:
            raise ValueError(f"these {size} bytes cannot be read as {dtype.name}: they are too few, or not adjacent")
        return Stored.packed(self.name, self.space, self.start, dtype, (size // dtype.itemsize,))


@frozen
class Described:
    """Any other Python object: how it printed, and such of its attributes as were recorded."""

    text: str
    attributes: Mapping[str, Any]

    @property
    def has_no_value(self) -> bool:
        return self.text in ("<optimised out>", "<undefined>")


def length_of(items: list[Any]) -> int:
    """Of the list that the kernel had, of which the recording may hold only the start."""
    return len(items) - 1 + items[-1].size if items and isinstance(items[-1], Rest) else len(items)


def lacking(value: Described, text: str) -> str:
    """Why nothing can be taken out of an object."""
    if value.text == "<optimised out>":
        return f"`{text}` is optimised out here: look in `info registers`, or compile with -O0"
    return f"`{text}` is {value.text}, and the recording holds no more of it than `print {text}` shows"


def index_into(value: Any, index: tuple[int | slice, ...], text: str) -> Any:
    """`value[index]`, where `text` is how the user wrote `value`."""
    match value:
        case Stored():
            return _index_memory(value, index, text)
        case Made():
            return evolve(
                value,
                lanes=np.asarray(value.lanes[_checked(index, value.lanes.shape, text)]),
                type="",
                is_whole_register=False,
            )
        case Elements():
            return value.pick(_checked(index, value.values.shape, text))
        case list():
            return _index_list(value, _checked(index, (length_of(value),), text)[0], text)
        case Described():
            raise ValueError(lacking(value, text))
    raise ValueError(f"`{text}` has no elements")


def _index_list(items: list[Any], index: int | slice, text: str) -> Any:
    kept = [each for each in items if not isinstance(each, Rest)]
    chosen = range(length_of(items))[index]
    ends = [chosen] if isinstance(chosen, int) else [*chosen[:1], *chosen[-1:]]
    if any(each >= len(kept) for each in ends):
        raise ValueError(f"only the first {len(kept)} of the {length_of(items):,} items of `{text}` were recorded")
    return kept[chosen] if isinstance(chosen, int) else [kept[each] for each in chosen]


def moved(pointer: Stored, count: int, text: str) -> Stored:
    """`pointer + count`, as in C."""
    pointer = _flattened(pointer) if pointer.shape else pointer
    behind = pointer.behind or 0
    if len(pointer.shape) != 1 or not -behind <= count <= pointer.size:
        raise ValueError(f"`{text}` lies outside `{pointer.name}`")
    start = pointer.start + count * pointer.strides[0]
    return evolve(pointer, start=start, shape=(pointer.size - count,), behind=behind + count)


def _flattened(memory: Stored) -> Stored:
    return evolve(memory, shape=(memory.size,), strides=(memory.dtype.itemsize,)) if memory.is_packed else memory


def _index_memory(memory: Stored, index: tuple[int | slice, ...], text: str) -> Stored:
    if len(index) == 1 and len(memory.shape) > 1:
        memory = _flattened(memory)  # As the kernel and the trace count.
    if memory.behind is not None and len(index) == 1:
        memory, index = _through_pointer(memory, index[0], text)
    _checked(index, memory.shape, text)
    start, shape, strides = memory.start, [], []
    for axis, (count, stride) in enumerate(zip(memory.shape, memory.strides, strict=True)):
        chosen = range(count)[index[axis] if axis < len(index) else slice(None)]
        if isinstance(chosen, range):
            shape.append(len(chosen))
            strides.append(stride * (chosen.step if len(chosen) > 1 else 1))
        start += stride * (chosen.start if isinstance(chosen, range) else chosen)
    return Stored(memory.name, memory.space, start, memory.dtype, tuple(shape), tuple(strides))


def _through_pointer(pointer: Stored, index: int | slice, text: str) -> tuple[Stored, tuple[int | slice]]:
    """A negative index reaches behind a pointer, as in C, and not round to the end."""
    behind = pointer.behind or 0
    if isinstance(index, slice):
        return pointer, (index,)
    if not -behind <= index < pointer.size:
        where = f"`{text}` points at element {behind} of {behind + pointer.size}"
        raise ValueError(f"`{text}[{index}]` is out of bounds: {where}; `::{pointer.name}` is the whole array")
    return moved(pointer, index, text), (0,)


def _checked(index: tuple[int | slice, ...], shape: tuple[int, ...], text: str) -> tuple[int | slice, ...]:
    if len(index) > len(shape):
        raise ValueError(
            f"`{text}` has shape {shape}, too few axes for that index" if shape else f"`{text}` is one element"
        )
    for each, count in zip(index, shape, strict=False):
        if isinstance(each, int) and not -count <= each < count:
            raise ValueError(f"index {each} is out of bounds: `{text}` has {count} along that axis")
    return index


def shown_type(name: str) -> np.dtype:
    """Masks, packed nibbles, structs and untyped buffers are shown as bytes."""
    try:
        dtype = dtype_named(name) if name not in ("", "bit", "int4") else np.dtype(np.uint8)
    except TypeError:
        return np.dtype(np.uint8)
    return dtype if dtype.itemsize and not dtype.hasobject else np.dtype(np.uint8)
