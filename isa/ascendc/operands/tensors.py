"""LocalTensor and GlobalTensor."""

from copy import deepcopy
from enum import Enum
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import DTypeLike

from ....emulator.core import fail
from ....emulator.memory import Buffer
from ....emulator.pointers import Pointer, as_pointer, resolve
from ....emulator.timing.pipes import SCALAR, ScalarAccess
from ..core.instruction import Instruction
from ..core.kinds import S32, U32, U64, ElementType, Scalar, checked
from ..core.state import BLOCK_BYTES
from ..core.storage import Allocation, MemoryMap, Region, bytes_in, element_bits, place, retyped
from .appearance import Appearance
from .enums import TPosition
from .operators import NoOperators
from .shape_info import ShapeInfo

__all__ = ["CacheMode", "CacheRwMode", "GlobalTensor", "LocalTensor"]

VECTOR_POSITIONS = (TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC)
# What a line assigns to, or what it declares in C++'s way: `LocalTensor<T> name(...)`.
ASSIGNED_NAME = (
    r"(?:^(?:[\w:<>]+\s+)*(?:this->)?(?=[\w.\[\]]+\s*=[^=])|LocalTensor<[^;=]*?>\s+(?=\w+\s*[({]))([\w.\[\]]+)"
)


class CacheMode(Enum):
    """Whether a global tensor goes through the L2 cache."""

    CACHE_MODE_DISABLE = 0
    CACHE_MODE_NORMAL = 1


class CacheRwMode(Enum):
    """Which accesses a CacheMode is for."""

    READ = 1
    WRITE = 2
    RW = 3


def vector_position(what: str, position: Any) -> TPosition:
    if checked(f"{what}: the position", position, TPosition) not in VECTOR_POSITIONS:
        message = f"{what}: TPosition.{position.name} is not in the unified buffer, and the cube unit is not modelled"
        fail("unsupported", message, "use VECIN, VECOUT or VECCALC")
    return position


class _Elements(Appearance, NoOperators):
    """What local and global tensors have in common."""

    __slots__ = ()

    def __getitem__(self, offset: int) -> Self:
        """The tensor that starts `offset` elements further on, as in C++. For an element, use GetValue."""
        offset = checked("a tensor's offset", offset, U64)
        if offset * element_bits(self.dtype) % 8:
            fail("bad-argument", f"an int4 tensor cannot start at the odd element {offset}")
        return self._view(self.dtype, bytes_in(offset, self.dtype))

    def __setitem__(self, offset: int, value: Any) -> NoReturn:
        fail("bad-argument", "a tensor's element cannot be assigned with []", "use SetValue(index, value)")

    def __iter__(self) -> NoReturn:
        fail("bad-argument", "a tensor cannot be iterated over", "use GetValue, or np.asarray to look at it")

    def ReinterpretCast(self, dtype: DTypeLike) -> Self:
        """The same bytes as elements of another type."""
        return retyped(self, checked("ReinterpretCast: the type", dtype, ElementType))

    def GetValue(self, index: int) -> Any:
        """One element, read by the scalar unit: a Python integer or a NumPy float."""
        return self._get("GetValue", index)

    __call__ = GetValue

    def SetValue(self, index: int, value: Any) -> None:
        """Write one element from the scalar unit."""
        self._set("SetValue", index, value)

    def SetShapeInfo(self, shapeInfo: ShapeInfo) -> None:
        """Label this tensor with a shape. Views made from it have none."""
        self._shape = deepcopy(checked("SetShapeInfo: shapeInfo", shapeInfo, ShapeInfo))

    def GetShapeInfo(self) -> ShapeInfo:
        """The shape that SetShapeInfo was given."""
        if self._shape is None:
            message = "the tensor was given no shape, so this is undefined"
            Instruction("GetShapeInfo").report("unset-size", message, "call SetShapeInfo first")
        return deepcopy(self._shape or ShapeInfo())

    def _size(self) -> int:
        return max(0, (self._end or 0) - self._offset) * 8 // element_bits(self.dtype)

    def _get(self, name: str, index: int) -> Any:
        op, region, work = self._scalar_access(name, index)
        value = op.operands["value"] = op.read(region)[0]
        given = op.give(value)
        op.record(work)
        return given

    def _set(self, name: str, index: int, value: Any) -> None:
        op, region, work = self._scalar_access(name, index)
        op.write(region, np.array([op.scalar("value", checked(f"{name}: value", value, Scalar), self.dtype)]))
        op.record(work)

    def _scalar_access(self, name: str, index: int) -> tuple[Instruction, Region, ScalarAccess]:
        op = Instruction(name)
        if element_bits(self.dtype) < 8:
            op.fail("unsupported", "single int4 elements are not modelled", "ReinterpretCast to np.uint8")
        size = self.dtype.itemsize
        offset = checked(f"{name}: index", index, U64) * size
        op.operands["element"] = self._view(self.dtype, offset)
        # The compiler makes a scalar access wait for the pipe that last touched the buffer.
        is_ordered = isinstance(self._home, Allocation) and op.state.core.launch.options.auto_sync
        after = self._home.last_pipe if is_ordered else SCALAR
        op.state.order.await_stores(SCALAR, op.state.order.stores_over(after))
        address = None
        if isinstance(self._home, Buffer):
            address = op.state.core.launch.addresses.of(self._home) + self._offset + offset
        region = Region("the tensor", self, size, offset, alignment=size, is_cached=True)
        return op, region, ScalarAccess(after, address)


class LocalTensor(_Elements):
    """Elements in the unified buffer. Most come from a queue or a TBuf.

    `LocalTensor(dtype, position, address, count)` places one by hand, at a byte address that is a multiple of 32.
    `LocalTensor(dtype)` has no memory yet, for the in-place forms of AllocTensor and DeQue.
    """

    __slots__ = ()

    def __init__(
        self, dtype: DTypeLike, pos: TPosition | None = None, addr: int | None = None, tileSize: int | None = None
    ) -> None:
        self.dtype = checked("LocalTensor: the type", dtype, ElementType)
        self._home, self._offset, self._end, self._lease, self._shape = None, 0, 0, 0, None
        self._uncached = False, False
        if pos is None and addr is None and tileSize is None:
            return
        op = Instruction("LocalTensor")
        position = vector_position("LocalTensor", pos)
        start = checked("LocalTensor: addr", addr, U32)
        size = bytes_in(checked("LocalTensor: tileSize", tileSize, U32), self.dtype)
        if start % BLOCK_BYTES:
            below = start - start % BLOCK_BYTES
            op.fail("ub-alignment", f"addr is {start}, not a multiple of 32", f"use {below} or {below + BLOCK_BYTES}")
        if start + size > op.chip.ub_bytes:
            message = f"it ends at byte {start + size}, but {op.chip.name}'s unified buffer has {op.chip.ub_bytes}"
            op.fail("ub-capacity", message, "use smaller tiles")
        memory = op.state.part(MemoryMap)
        self._home = Allocation(op.state, memory.name_from_source(ASSIGNED_NAME, start), start, size)
        self._offset, self._end = start, start + size
        self._home.position = position.name
        memory.add(self._home, self.dtype)

    def GetSize(self) -> int:
        """The number of elements."""
        return self._size()

    def SetSize(self, size: int) -> None:
        """Change the number of elements, within the buffer that the tensor came from."""
        self._resize("SetSize", bytes_in(checked("SetSize: size", size, U32), self.dtype), f"{size} elements")

    def SetBufferLen(self, dataLen: int) -> None:
        """As SetSize, in bytes. Inferred: the vendor's code and example say bytes, though its table says elements."""
        self._resize("SetBufferLen", checked("SetBufferLen: dataLen", dataLen, U32), f"{dataLen} bytes")

    def GetLength(self) -> int:
        """The number of bytes."""
        return bytes_in(self._size(), self.dtype)

    def GetPhyAddr(self, offset: int = 0) -> int:
        """The byte address of an element in the unified buffer."""
        return self[offset]._offset

    def SetAddrWithOffset(self, src: "LocalTensor", offset: int) -> None:
        """Move this tensor to element `offset` of `src`."""
        self._become(checked("SetAddrWithOffset: src", src, LocalTensor)[offset])

    def GetPosition(self) -> TPosition:
        """The position of the queue, TBuf or static tensor that this one lies in."""
        return TPosition[self._allocation("GetPosition").position]

    def SetUserTag(self, tag: int) -> None:
        """Attach a number to the buffer. It travels through the queue with it."""
        self._allocation("SetUserTag").user_tag = checked("SetUserTag: tag", tag, S32)

    def GetUserTag(self) -> int:
        """The number that SetUserTag attached to the buffer."""
        tag = self._allocation("GetUserTag").user_tag
        if tag is None:
            fail("bad-argument", "GetUserTag: the buffer has no tag, so this is undefined", "call SetUserTag first")
        return tag

    def _resize(self, caller: str, size: int, wanted: str) -> None:
        if self._home is not None and self._offset + size > self._home.end:
            Instruction(caller).report("tensor-overrun", f"{wanted} do not fit in {self._home}")
        self._end = self._offset + size

    def _allocation(self, caller: str) -> Allocation:
        if self._home is None:
            fail("bad-argument", f"{caller}: the tensor has been given no memory", "take it from a queue or a TBuf")
        return self._home


class GlobalTensor(_Elements):
    """Elements in global memory. Its bounds are those of the array behind the pointer, whatever size it is told."""

    __slots__ = ()

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = checked("GlobalTensor: the type", dtype, ElementType)
        self._home, self._offset, self._end, self._lease, self._shape = None, 0, None, 0, None
        self._uncached = False, False

    def SetGlobalBuffer(self, buffer: Pointer, bufferSize: int | None = None) -> None:
        """Point at `bufferSize` elements. The pointer must be to this tensor's type, or to bytes."""
        pointer = as_pointer(buffer, "SetGlobalBuffer: buffer")
        if pointer.dtype != self.dtype and pointer.dtype.itemsize > 1:
            message = f"SetGlobalBuffer: the tensor holds {self.dtype}, but the pointer is to {pointer.dtype}"
            fail("bad-argument", message, f"if that is meant, pass pointer.cast(np.{self.dtype})")
        self._home, self._offset = resolve(pointer)
        self._end = None
        if bufferSize is not None:
            self._end = self._offset + bytes_in(checked("SetGlobalBuffer: bufferSize", bufferSize, U64), self.dtype)

    def GetSize(self) -> int:
        """The number of elements that SetGlobalBuffer was told."""
        if self._end is None:
            help = "pass the size to SetGlobalBuffer"
            message = f"the tensor in `{place(self)[0]}` was given no size, so this is undefined"
            Instruction("GetSize").report("unset-size", message, help)
        return self._size()

    def GetPhyAddr(self, offset: int = 0) -> Pointer | None:
        """A pointer to an element, or None if the tensor has been given no memory."""
        return None if self._home is None else Pointer(self._home, self[offset]._offset, self.dtype)

    def SetL2CacheHint(self, mode: CacheMode, *, rwMode: CacheRwMode = CacheRwMode.RW) -> None:
        """Send the copies of this tensor and its later views past the L2 cache or through it. Only time changes."""
        is_off = checked("SetL2CacheHint: mode", mode, CacheMode) is CacheMode.CACHE_MODE_DISABLE
        way = checked("SetL2CacheHint: rwMode", rwMode, CacheRwMode)
        loads, stores = self._uncached
        self._uncached = loads if way is CacheRwMode.WRITE else is_off, stores if way is CacheRwMode.READ else is_off


def tensor_in(allocation: Allocation, dtype: np.dtype, offset: int = 0, size: int | None = None) -> LocalTensor:
    """A tensor over `size` bytes of an allocation, or over the rest of it."""
    start = allocation.start + offset
    return LocalTensor._at(dtype, allocation, start, allocation.end if size is None else start + size)


def tensor_at(op: Instruction, address: int, dtype: np.dtype) -> LocalTensor:
    """The tensor that a bare address in the unified buffer leads to."""
    home = op.state.part(MemoryMap).covering(address) or Allocation(op.state, "ub", 0, op.chip.ub_bytes)
    return tensor_in(home, dtype, address - home.start)
