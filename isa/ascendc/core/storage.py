"""Where a tensor's bytes are, and which of them an instruction touches."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np

from ....emulator.memory import Buffer
from ....emulator.timing.pipes import SCALAR
from .state import VectorCore, whole_blocks

if TYPE_CHECKING:
    from ..shapes.sweep import Strides, Sweep
    from .instruction import Instruction


@cache
def type_name(dtype: np.dtype) -> str:
    return dtype.name  # NumPy works this out afresh each time, slowly.


@cache
def element_bits(dtype: np.dtype) -> int:
    """int4 is packed two to a byte, though NumPy gives it a byte each."""
    return 4 if dtype.name == "int4" else 8 * dtype.itemsize


class Allocation:
    """A named stretch of one core's unified buffer. `lease` counts how often it has been handed out."""

    kind = "buffer"

    def __init__(self, state: VectorCore, name: str, start: int, size: int) -> None:
        self.state = state
        self.bytes = state.ub
        self.name = name
        self.start = start
        self.end = start + size
        self.last_pipe = SCALAR
        self.lease = 0
        self.site = state.core.site()
        self.position = "VECCALC"
        self.user_tag: int | None = None

    def label(self, dtype: np.dtype | None = None) -> None:
        """Name it in the journal, with the type that it now holds."""
        if (recorder := self.state.recorder) is not None:
            recorder.display.label(self, dtype)

    def note_copy_in(self, region: "Region") -> None:
        """Called when a copy from global memory writes here."""

    def check_use(self, op: "Instruction", operand: str, lease: int) -> None:
        """Called at each access. Memory that changes hands, as a queue's does, objects here."""

    def __str__(self) -> str:
        return f"`{self.name}` (bytes {self.start} to {self.end - 1})"


class MemoryMap:
    """A core's allocations by first byte. A later one at the same address takes the earlier one's place."""

    def __init__(self, state: VectorCore) -> None:
        self._state = state
        self._by_start: dict[int, Allocation] = {}
        self.pools_end = 0

    def add(self, allocation: Allocation, dtype: np.dtype | None = None) -> None:
        self._by_start.pop(allocation.start, None)
        self._by_start[allocation.start] = allocation
        if self._state.recorder is not None:
            allocation.label(dtype)

    def remove(self, allocation: Allocation) -> None:
        if self._by_start.get(allocation.start) is allocation:
            del self._by_start[allocation.start]
            if (recorder := self._state.recorder) is not None:
                recorder.display.unlabel(allocation.start)

    def allocations(self) -> list[Allocation]:
        return list(self._by_start.values())

    def covering(self, address: int) -> Allocation | None:
        return next((each for each in reversed(self._by_start.values()) if each.start <= address < each.end), None)

    def free_end(self) -> Allocation:
        """All that lies above the last allocation and the last pool."""
        start = whole_blocks(max([self.pools_end, *(each.end for each in self._by_start.values())]))
        return Allocation(self._state, "temporaries", start, self._state.chip.ub_bytes - start)

    def name_from_source(self, pattern: str, start: int) -> str:
        """What the user's line calls the memory at `start`: the group that `pattern` finds there."""
        names = [each.removeprefix("self.") for each in re.findall(pattern, self._state.core.site().source)]
        taken = {each.name.partition("#")[0] for each in self._by_start.values() if each.start != start}
        return next((name for name in names if name not in taken), f"{names[0] if names else 'ub'}@{start}")


class Tensor:
    """Typed bytes from `_offset` on, in the unified buffer or in a buffer of global memory.

    `_end` is where the tensor stops by its own account, if it has been told. The hardware never looks at it.
    `_lease` is that of its allocation when the tensor was made, and `_shape` the ShapeInfo that it has been given.
    `_uncached` says whether its loads, and its stores, go past the L2 cache.
    """

    __slots__ = ("_end", "_home", "_lease", "_offset", "_shape", "_uncached", "dtype")
    __array_ufunc__ = None  # NumPy arithmetic on a tensor would pass the machine by.

    dtype: np.dtype
    _home: Any
    _offset: int
    _end: int | None
    _lease: int
    _shape: Any
    _uncached: tuple[bool, bool]

    @classmethod
    def _at(cls, dtype: np.dtype, home: Allocation | Buffer | None, offset: int, end: int | None) -> Self:
        tensor = object.__new__(cls)
        tensor.dtype, tensor._home, tensor._offset, tensor._end = dtype, home, offset, end
        tensor._lease, tensor._shape = home.lease if isinstance(home, Allocation) else 0, None
        tensor._uncached = False, False
        return tensor

    def _view(self, dtype: np.dtype, skipped_bytes: int = 0) -> Self:
        view = self._at(dtype, self._home, self._offset + skipped_bytes, self._end)
        view._lease, view._uncached = self._lease, self._uncached
        return view

    def _become(self, other: "Tensor") -> None:
        self._home, self._offset, self._end, self._lease = other._home, other._offset, other._end, other._lease


AnyTensor = TypeVar("AnyTensor", bound=Tensor)


class Region(NamedTuple):
    """Bytes of the operand `name`: `size` of them from each of `offsets`, counted from the tensor's first element.

    A plain integer is one contiguous piece. Pieces to be written may overlap only if each is one element.
    `alignment` is what the address of a local tensor must be a multiple of. `is_cached` marks a scalar access
    that goes through the data cache if it is to global memory. `listed_in` is the table that `offsets` were read from.

    The rest is for the journal: the lanes that the bytes are `swept` as, whether each bit is a lane, and whether
    a write is no part of the call's result.
    """

    name: str
    tensor: Tensor
    size: int
    offsets: int | np.ndarray = 0
    alignment: int = 32
    is_cached: bool = False
    listed_in: "Region | None" = None
    swept: "tuple[Sweep, Strides] | None" = None
    holds_bits: bool = False
    is_by_product: bool = False

    @property
    def nbytes(self) -> int:
        return self.size if isinstance(self.offsets, int) else self.size * self.offsets.size

    def extent(self) -> tuple[int, int]:
        """The address of the first byte, and of the one after the last."""
        address, offsets = self.tensor._offset, self.offsets
        if isinstance(offsets, int):
            return address + offsets, address + offsets + self.size
        if not offsets.size or not self.size:
            return address, address
        return address + int(offsets.min()), address + int(offsets.max()) + self.size

    def addresses(self) -> np.ndarray:
        """The address of every byte, piece after piece."""
        return (np.reshape(self.offsets, (-1, 1)) + np.arange(self.size)).reshape(-1) + self.tensor._offset


def address_of(tensor: Tensor) -> int:
    """The byte offset in the unified buffer, or in the tensor's buffer of global memory."""
    return tensor._offset


def home_of(tensor: Tensor) -> Any:
    """The `Allocation` or `Buffer` that the tensor lies in, or None if it has been given no memory."""
    return tensor._home


def bypasses_l2(tensor: Tensor, writing: bool) -> bool:
    return tensor._uncached[writing]


def bytes_in(count: int, dtype: np.dtype) -> int:
    return count * element_bits(dtype) // 8


def place(tensor: Tensor) -> tuple[str, int, int]:
    """A tensor as a trace records it."""
    home = tensor._home
    if isinstance(home, Allocation):
        return home.name, tensor._offset - home.start, tensor.dtype.itemsize
    return (home.name, tensor._offset, home.dtype.itemsize) if home else ("null", 0, 1)


def retyped(tensor: AnyTensor, dtype: np.dtype) -> AnyTensor:
    return tensor._view(dtype)
