"""C pointers into NumPy arrays."""

import operator
from collections.abc import Sequence
from functools import total_ordering
from typing import Any, NoReturn

import numpy as np

from . import access
from .core import fail, running_core
from .dtypes import LANE_TYPES, name_of, wrap_integer
from .events import ORDINARY, UNDEFINED
from .journal import Journal, Place
from .memory import Buffer
from .text import lanes_text

POINTER_BYTES = 8
DEEPEST_TABLE = 8
_PREVIEWED = 8
_new = object.__new__
_PASS_THE_LENGTH = "an array reaches the kernel as a pointer, so pass its length as an argument, as in C"
HOW_TO_POINT = "make the array an argument of the run, or wrap it: pointer(array), from lanescope.emulator"


@total_ordering
class Pointer:
    """A typed, bounds-checked address: `p + n`, `p - n`, `p - q`, comparisons, `p[i]`, `p[i] = v`, `p.cast(dtype)`."""

    __slots__ = ("_buffer", "_offset", "dtype")
    __array_ufunc__ = None  # Makes `np.int64(3) + p` come here instead of building an array.

    def __init__(self, buffer: Buffer, offset: int, dtype: np.dtype) -> None:
        self._buffer = buffer
        self._offset = offset
        self.dtype = dtype

    def cast(self, dtype: Any) -> "Pointer":
        """The same address as a pointer to `dtype`. `cast(Pointer)` leads back into a pointer table."""
        if dtype is Pointer:
            if self._buffer.targets is None:
                fail("bad-argument", f"{self._buffer.describe()} is no pointer table", "pass a list of arrays")
            return PointerTable(self._buffer, self._offset, np.dtype(np.uint64))
        try:
            element = np.dtype(dtype)
        except TypeError:
            element = None
        if element is None or element.hasobject or not element.itemsize or not element.isnative:
            fail("bad-argument", f"cannot cast a pointer to {dtype!r}", "give a NumPy type, such as np.uint8")
        return Pointer(self._buffer, self._offset, element)

    def __add__(self, count: int) -> "Pointer":
        moved, dtype = _new(type(self)), self.dtype  # Loops do this all the time, and __init__ is a third of it.
        moved._buffer, moved.dtype = self._buffer, dtype
        moved._offset = self._offset + (count if type(count) is int else _integer(count)) * dtype.itemsize
        return moved

    __radd__ = __add__

    def __sub__(self, other: "int | Pointer") -> Any:
        if not isinstance(other, Pointer):
            return self + -_integer(other)
        if other.dtype != self.dtype:
            fail("bad-argument", f"cannot subtract a pointer to {other.dtype} from a pointer to {self.dtype}")
        elements, odd_bytes = divmod(self._bytes_after(other), self.dtype.itemsize)
        if odd_bytes:
            both = f"<{self._description()}> and <{other._description()}>"
            fail("bad-argument", f"{both} are not a whole number of elements apart")
        return elements

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __lt__(self, other: "Pointer") -> bool:
        return self._bytes_after(other) < 0 if isinstance(other, Pointer) else NotImplemented

    def __getitem__(self, index: Any) -> Any:
        buffer, dtype = self._buffer, self.dtype
        if dtype.kind == "V" and (dtype.names or dtype.subdtype):
            return self._member(index)
        size = dtype.itemsize
        offset = self._offset + (index if type(index) is int else _integer(index)) * size
        core = access.check_scalar_read(buffer, offset, size, "a scalar load")
        if dtype is buffer.dtype and not offset % size and not buffer.slack:
            value = buffer.elements[offset // size]
        else:
            value = access.read(buffer, offset, size, "a scalar load").view(dtype)[0]
        if dtype.kind in "iub":
            return bool(value) if dtype.kind == "b" else int(value)
        if core and core.journal:
            core.journal.gave(value, core.journal.area(buffer, offset, size))
        return value

    def _member(self, index: Any) -> Any:
        """`p[index]` of a pointer to structs or to arrays."""
        if self.dtype.subdtype:  # As in C, an array stands for a pointer to its first element.
            element, (_, *inner) = self.dtype.subdtype
            return Pointer(self._buffer, self._offset_of(index), np.dtype((element, tuple(inner))))
        if isinstance(index, str):
            return self[0][index]
        return Struct(Pointer(self._buffer, self._offset_of(index), self.dtype))

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, str) and self.dtype.names:
            self[0][index] = value
            return
        if self.dtype.subdtype:
            fail("bad-argument", "an array inside a struct cannot be assigned as a whole", "store its elements")
        if isinstance(value, Struct):
            value = value.copy()
        offset, core = self._offset_of(index), running_core()
        data = access.writable_scalar(self._buffer, offset, self.dtype.itemsize, "a scalar store")
        area = core and core.journal and core.journal.area(self._buffer, offset, data.size)
        try:
            if isinstance(value, str) or value is None:  # NumPy would parse the one and make NaN of the other.
                raise TypeError
            data.view(self.dtype)[0] = wrap_integer(int(value), self.dtype) if self.dtype.kind in "iu" else value
        except (TypeError, ValueError, OverflowError):
            fail("bad-argument", f"cannot store {value!r} through a pointer to {self.dtype}")
        if core and core.journal and area:
            core.journal.stored(area)

    def _recorded_as(self, journal: Journal) -> Place:
        buffer = self._buffer
        start, end = buffer.start + self._offset, buffer.start + buffer.bytes.size
        return Place(journal.space_of(buffer), start, end, name_of(self.dtype), buffer.name)

    def __bool__(self) -> bool:
        return True

    def _refuse_length(self) -> NoReturn:
        fail("bad-argument", "a pointer has no length", _PASS_THE_LENGTH)

    def _refuse_shape(self) -> NoReturn:
        raise AttributeError(f"a pointer has no size or shape; {_PASS_THE_LENGTH}")

    __iter__ = __len__ = _refuse_length
    size = shape = property(_refuse_shape)

    def __repr__(self) -> str:
        return f"<{self._description()}{self._preview()}>"

    def _description(self) -> str:
        buffer, (index, odd_bytes) = self._buffer, divmod(self._offset, self.dtype.itemsize)
        if odd_bytes or self.dtype != buffer.dtype or self.dtype.names or buffer.targets is not None:
            return f"{self.dtype.name} pointer to byte {self._offset} of {buffer.describe()}"
        return f"{self.dtype.name} pointer to {buffer.name}[{index}] of {buffer.bytes.size // self.dtype.itemsize}"

    def _preview(self) -> str:
        """The next few elements. Showing them is no use of them."""
        buffer, size, core = self._buffer, self.dtype.itemsize, running_core()
        remaining = (buffer.bytes.size - self._offset) // size
        if self._offset < 0 or remaining <= 0 or self.dtype.name not in LANE_TYPES or buffer.targets is not None:
            return ""
        positions = self._offset + np.arange(min(remaining, _PREVIEWED) * size)
        undefined = np.zeros(positions.size, bool)
        for marked in core.launch.marks.read(buffer, positions, core).values() if core else ():
            undefined |= marked
        notes = "".join(np.where(undefined.reshape(-1, size).any(axis=1), UNDEFINED, ORDINARY))
        text = lanes_text(buffer.bytes[positions].view(self.dtype), "", notes)
        return f": {text[:-1]} ...]" if remaining > _PREVIEWED else f": {text}"

    def _offset_of(self, index: Any) -> int:
        return self._offset + (index if type(index) is int else _integer(index)) * self.dtype.itemsize

    def _identity(self) -> tuple[int, int]:
        return id(self._buffer.allocation), self._buffer.start + self._offset

    def _bytes_after(self, other: "Pointer") -> int:
        if self._buffer.allocation is not other._buffer.allocation:
            names = f"`{self._buffer.name}` and `{other._buffer.name}`"
            fail("bad-argument", f"pointers into different arrays ({names}) have no order or distance")
        return self._identity()[1] - other._identity()[1]


class Struct:
    """`p[i]` of a structured array: the struct where it lies, not a copy. An array field gives a pointer."""

    __slots__ = ("_at",)

    def __init__(self, at: Pointer) -> None:
        self._at = at

    def __getitem__(self, field: str | int) -> Any:
        return self._field(field)[0]

    def __setitem__(self, field: str | int, value: Any) -> None:
        self._field(field)[0] = value

    def copy(self) -> np.void:
        """What C's `t = p[i]` gives."""
        at = self._at
        access.check_scalar_read(at._buffer, at._offset, at.dtype.itemsize, "a scalar load")
        return access.read(at._buffer, at._offset, at.dtype.itemsize, "a scalar load").copy().view(at.dtype)[0]

    def __repr__(self) -> str:
        return f"<struct at byte {self._at._offset} of {self._at._buffer.describe()}>"

    def _field(self, field: str | int) -> Pointer:
        names = self._at.dtype.names or ()
        fields: Any = self._at.dtype.fields
        name = names[field] if isinstance(field, int) else field
        if name not in names:
            fail("bad-argument", f"the struct has no field {name!r}", f"it has {', '.join(names)}")
        dtype, offset, *_ = fields[name]
        return Pointer(self._at._buffer, self._at._offset + offset, dtype)


class PointerTable(Pointer):
    """A pointer to pointers. Each entry keeps the bounds of the array that it points into."""

    __slots__ = ()

    def __getitem__(self, index: int) -> Pointer | None:
        targets, slot = self._slot(index)
        return targets[slot]

    def __setitem__(self, index: int, value: Any) -> None:
        fail("unsupported", f"pointer table `{self._buffer.name}` is read-only", "copy its entries into a Python list")

    def _slot(self, index: int) -> tuple[list[Any], int]:
        offset = self._offset_of(index)
        access.check_range(self._buffer, offset, POINTER_BYTES, "a scalar load", writing=False)
        if offset % POINTER_BYTES:
            fail("bad-argument", f"byte {offset} of `{self._buffer.name}` is in the middle of a pointer")
        return self._buffer.targets or [], offset // POINTER_BYTES


def _integer(count: Any) -> int:
    try:
        return operator.index(count)
    except TypeError:
        fail("bad-argument", f"a pointer's offset or index must be an integer, not {type(count).__name__}")


def pointer(array: np.ndarray | Sequence[Any], slack: int = 0) -> Pointer:
    """A pointer to the first element of `array`, or a pointer table for a list of arrays and pointers.

    `slack` bytes past the end may be read, and hold no defined value: some libraries over-read by contract.
    """
    if not isinstance(slack, int | np.integer) or slack < 0:
        raise ValueError(f"slack must be a number of bytes, not {slack!r}")
    if isinstance(array, np.ndarray):
        return Pointer(Buffer.of(array, "array", int(slack)), 0, array.dtype)
    if not is_table(array):
        raise ValueError(f"pointer() takes a NumPy array or a list of arrays and pointers, not {type(array).__name__}")
    return table_of([pointer(item, slack) if isinstance(item, np.ndarray | list) else item for item in array], "table")


def is_table(value: Any, depth: int = DEEPEST_TABLE) -> bool:
    """Whether `value` is a list of arrays, pointers, nulls and further such lists."""
    if not isinstance(value, list) or not value or not depth:
        return False
    return all(item is None or isinstance(item, np.ndarray | Pointer) or is_table(item, depth - 1) for item in value)


def table_of(targets: list[Pointer | None], name: str, addresses: list[int] | None = None) -> PointerTable:
    """`addresses` are what the table's bytes spell. They exist only once it is an argument of a run."""
    words = np.array(addresses or [0] * len(targets), np.uint64)
    words.flags.writeable = False
    return PointerTable(Buffer(name, words.view(np.uint8), words.dtype, words, 0, 0, targets), 0, words.dtype)


def resolve(target: Pointer) -> tuple[Buffer, int]:
    """The buffer and byte offset behind a pointer, for the front ends."""
    return target._buffer, target._offset


def place(target: Pointer) -> tuple[str, int, int]:
    """A pointer as a trace records it."""
    return target._buffer.name, target._offset, target._buffer.dtype.itemsize


def as_pointer(value: Any, what: str) -> Pointer:
    """`value` as a pointer operand. A bare array is refused, because `array + 4` would add to its values."""
    if value is None:
        fail("out-of-bounds", f"{what} is a null pointer")
    if not isinstance(value, Pointer):
        fail("bad-argument", f"{what} must be a pointer, not {type(value).__name__}", HOW_TO_POINT)
    return value
