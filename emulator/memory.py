"""Global memory: the user's own arrays, seen as bytes."""

import weakref
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.lib.array_utils import byte_bounds

ALLOCATION_ALIGNMENT = 4096
UNDEFINED_BYTE = 0xFF  # All ones is a NaN in every float format, so it does not pass for a result.


@frozen(eq=False)
class Buffer:
    """The bytes that a pointer may reach: those of the array or view that it was made from.

    Views of one array share an `allocation`, and `start` is this view's distance from its first byte.
    `slack` bytes past the end may be read. A pointer table also has `targets`, one for each 8 bytes.
    `elements` is `bytes` seen as `dtype`.
    """

    name: str
    bytes: np.ndarray
    dtype: np.dtype
    allocation: np.ndarray
    start: int
    slack: int = 0
    targets: list[Any] | None = None
    shape: tuple[int, ...] | None = None
    elements: np.ndarray = field(init=False, repr=False)

    @elements.default  # pyright: ignore[reportAttributeAccessIssue]
    def _whole_elements(self) -> np.ndarray:
        return self.bytes[: self.bytes.size - self.bytes.size % self.dtype.itemsize].view(self.dtype)

    @classmethod
    def of(cls, array: np.ndarray, name: str, slack: int = 0) -> "Buffer":
        """Raises `ValueError` for an array that C could not be handed."""
        if isinstance(array, np.ma.MaskedArray):
            raise ValueError(f"`{name}` is a masked array; pass its `.data` or `.filled()`")
        if array.dtype.hasobject or not array.dtype.itemsize:
            raise ValueError(f"`{name}` has dtype {array.dtype}, which has no layout in memory")
        if not array.dtype.isnative:
            raise ValueError(f"`{name}` is big-endian; convert it with astype({array.dtype.name!r})")
        if not array.flags.c_contiguous:
            raise ValueError(f"`{name}` is not contiguous in row-major order; pass np.ascontiguousarray of it")
        allocation = array
        while isinstance(allocation.base, np.ndarray):
            allocation = allocation.base
        start = array.ctypes.data - byte_bounds(allocation)[0] if allocation is not array and array.size else 0
        data = np.asarray(array).reshape(-1).view(np.uint8)
        return cls(name, data, array.dtype, allocation, start, slack, shape=array.shape)

    def describe(self) -> str:
        element = "pointer" if self.targets is not None else "struct" if self.dtype.names else self.dtype.name
        return f"`{self.name}` ({self.bytes.size // self.dtype.itemsize} x {element})"

    def read_with_slack(self, byte_offsets: np.ndarray) -> np.ndarray:
        """The bytes at these offsets, of which some lie in the slack."""
        data = np.full(byte_offsets.shape, UNDEFINED_BYTE, np.uint8)
        inside = byte_offsets < self.bytes.size
        data[inside] = self.bytes[byte_offsets[inside]]
        return data


class AddressSpace:
    """Emulated addresses for one run, given out in order of first use, so that host addresses never show.

    A `spacious` one keeps arrays so far apart that an address far outside one still tells which was meant.
    """

    def __init__(self, spacious: bool = False) -> None:
        self._bases: dict[int, tuple[int, weakref.ref]] = {}
        self._next, self._gap = (1 << 44, 1 << 36) if spacious else (1 << 32, ALLOCATION_ALIGNMENT)

    def of(self, buffer: Buffer) -> int:
        if (known := self._bases.get(id(buffer.allocation))) is None:
            # Held weakly: a kernel's scratch array that lived on would count as one of its results.
            bases, key = self._bases, id(buffer.allocation)
            known = bases[key] = (self._next, weakref.ref(buffer.allocation, lambda _: bases.pop(key, None)))
            low, high = byte_bounds(buffer.allocation)
            self._next += ((high - low) // self._gap + 2) * self._gap
        return known[0] + buffer.start
