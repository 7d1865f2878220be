"""An input that is a list of tensors. The launch passes it as a list of arrays."""

import numpy as np
from numpy.typing import DTypeLike

from ....emulator.core import fail
from ....emulator.pointers import POINTER_BYTES, Pointer, as_pointer, resolve
from ..core.kinds import U32, ElementType, checked
from .tensors import GlobalTensor

__all__ = ["ListTensorDesc", "TensorDesc"]

_UNCHECKED = 0xFFFFFFFF


class TensorDesc:
    """One tensor of a list, once `ListTensorDesc.GetDesc` has filled it in."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = checked("TensorDesc: the type", dtype, ElementType)
        self._entry: tuple[int, Pointer | None] | None = None

    def SetShapeAddr(self, shapePtr: list[int] | np.ndarray) -> None:
        """Accepted, as C++ requires it before GetDesc. Nothing is written there: read the shape with GetShape."""

    def GetDim(self) -> int:
        """The rank of the array in the list."""
        return len(self._shape())

    def GetShape(self, offset: int) -> int:
        """The array's extent along one axis."""
        if checked("GetShape: offset", offset, U32) >= self.GetDim():
            fail("out-of-bounds", f"GetShape: offset is {offset}, but the tensor has rank {self.GetDim()}")
        return self._shape()[offset]

    def GetIndex(self) -> int:
        """The tensor's place in its list."""
        return self._filled()[0]

    def GetDataPtr(self) -> Pointer | None:
        """A pointer to the tensor's first element."""
        return self._filled()[1]

    def GetDataObj(self) -> GlobalTensor:
        """The whole tensor, with its size set."""
        pointer, tensor = as_pointer(self.GetDataPtr(), "GetDataObj: the list's entry"), GlobalTensor(self._dtype)
        buffer, offset = resolve(pointer)
        tensor.SetGlobalBuffer(pointer, max(buffer.bytes.size - offset, 0) // self._dtype.itemsize)
        return tensor

    def _shape(self) -> tuple[int, ...]:
        buffer, offset = resolve(as_pointer(self.GetDataPtr(), "TensorDesc: the list's entry"))
        if offset or buffer.shape is None:
            fail("bad-argument", "TensorDesc: the list's entry points into an array, so it has no shape", "pass a view")
        return buffer.shape

    def _filled(self) -> tuple[int, Pointer | None]:
        if self._entry is None:
            fail("bad-argument", "the TensorDesc is empty", "pass it to ListTensorDesc.GetDesc first")
        return self._entry


class ListTensorDesc:
    """The tensors of an argument that was given to the run as a list of arrays."""

    def __init__(self, data: Pointer | None = None, length: int = _UNCHECKED, shapeSize: int = _UNCHECKED) -> None:
        self._entries: list[Pointer | None] = []
        if data is not None:
            self.Init(data, length, shapeSize)

    def Init(self, data: Pointer, length: int = _UNCHECKED, shapeSize: int = _UNCHECKED) -> None:
        """`shapeSize`, if given, must be the number of tensors. `length` has no counterpart in a list of arrays."""
        buffer, offset = resolve(as_pointer(data, "ListTensorDesc: data").cast(Pointer))
        if offset < 0 or offset % POINTER_BYTES:
            fail("bad-argument", f"ListTensorDesc: byte {offset} of `{buffer.name}` is not the start of an entry")
        self._entries = (buffer.targets or [])[offset // POINTER_BYTES :]
        if checked("ListTensorDesc: shapeSize", shapeSize, U32) not in (_UNCHECKED, self.GetSize()):
            fail("bad-argument", f"ListTensorDesc: shapeSize is {shapeSize}, but the list has {self.GetSize()} tensors")

    def GetSize(self) -> int:
        """The number of tensors."""
        return len(self._entries)

    def GetDataPtr(self, dtype: DTypeLike, index: int) -> Pointer | None:
        """A pointer to one tensor, as elements of `dtype`."""
        element = checked("GetDataPtr: the type", dtype, ElementType)
        if checked("GetDataPtr: index", index, U32) >= self.GetSize():
            fail("out-of-bounds", f"ListTensorDesc: index is {index}, but the list has {self.GetSize()} tensors")
        entry = self._entries[index]
        return None if entry is None else entry.cast(element)

    def GetDesc(self, desc: TensorDesc, index: int) -> None:
        """Fill in `desc` for one tensor."""
        checked("GetDesc: desc", desc, TensorDesc)._entry = index, self.GetDataPtr(desc._dtype, index)
