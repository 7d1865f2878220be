"""A list of tensors as the chip has it in memory, which kernels also take apart by hand.

In 64-bit words: the byte offset of the addresses; for each tensor, its rank and index as two halves of a word, and
then its extents; the addresses. Inferred: a rank of 0 is followed by one word that means nothing.
"""

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....emulator.core import fail
from ....emulator.pointers import Pointer, as_pointer
from ...ascendc.operands.tensors import GlobalTensor
from .dispatch import Bridge, function
from .tensors import memory_of
from .wire import WORD_BYTES

_UNCHECKED = 0xFFFFFFFF
_NAME = "ListTensorDesc"


class _Entry(NamedTuple):
    index_in_list: int
    shape: tuple[int, ...]
    address: int


def laid_out(shapes: Sequence[Sequence[int]], addresses: Sequence[int]) -> np.ndarray:
    """The words of the list whose tensors have these shapes and addresses."""
    described = [word for i, shape in enumerate(shapes) for word in (i << 32 | len(shape), *(shape or [_UNCHECKED]))]
    return np.array([(1 + len(described)) * WORD_BYTES, *described, *addresses], np.uint64)


class _Lists:
    """The lists that a block has opened, by address."""

    def __init__(self, bridge: Bridge) -> None:
        self._memory = bridge.hart.memory
        self._entries: dict[int, list[_Entry]] = {}

    def open(self, address: int) -> int:
        """Returns the bytes that it takes."""
        [table] = self._words(address, 1)
        if table % WORD_BYTES or not 0 < table < _UNCHECKED:
            fail("bad-argument", f"{_NAME}: the data is no list of tensors, as its first word is {table:#x}")
        words, indices, shapes, at = self._words(address, table // WORD_BYTES), [], [], 1
        while at < len(words):
            index, rank = divmod(words[at], 1 << 32)
            indices.append(index)
            shapes.append(words[at + 1 : at + 1 + rank])
            at += 1 + max(rank, 1)
        if at != len(words):
            fail("bad-argument", f"{_NAME}: the shapes do not end where the addresses begin, at byte {table}")
        addresses = self._words(address + table, len(shapes))
        self._entries[address] = [_Entry(*each) for each in zip(indices, shapes, addresses, strict=True)]
        return table + len(addresses) * WORD_BYTES

    def entries(self, address: int) -> list[_Entry]:
        return self._entries.get(address, [])

    def entry(self, address: int, index: int) -> _Entry:
        entries = self.entries(address)
        if index >= len(entries):
            fail("out-of-bounds", f"{_NAME}: index is {index}, but the list has {len(entries)} tensors")
        return entries[index]

    def _words(self, address: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}Q", self._memory.read(address, count * WORD_BYTES, _NAME))


@function("ListTensorDesc.Init")
def _open(bridge: Bridge, address: int, length: int, shapeSize: int) -> None:
    size, count = bridge.part(_Lists).open(address), _count(bridge, address)
    if length < size:
        fail("bad-argument", f"{_NAME}: length is {length}, but the list takes {size} bytes")
    if shapeSize not in (_UNCHECKED, count):
        fail("bad-argument", f"{_NAME}: shapeSize is {shapeSize}, but the list has {count} tensors")


@function("ListTensorDesc.GetSize")
def _count(bridge: Bridge, address: int) -> int:
    return len(bridge.part(_Lists).entries(address))


@function("ListTensorDesc.GetDataPtr")
def _address(bridge: Bridge, address: int, index: int) -> int:
    return bridge.part(_Lists).entry(address, index).address


@function("ListTensorDesc.GetDesc")
def _describe(bridge: Bridge, address: int, index: int, shape_address: int) -> None:
    shape = bridge.part(_Lists).entry(address, index).shape
    if shape and not shape_address:
        fail("bad-argument", "GetDesc: the TensorDesc has no room for a shape", "call its SetShapeAddr first")
    bridge.hart.memory.write(shape_address, np.array(shape, "<u8").tobytes(), "GetDesc")


def _described(bridge: Bridge, address: int, index: int) -> _Entry:
    if not address:
        fail("bad-argument", "the TensorDesc is empty", "pass it to ListTensorDesc.GetDesc first")
    return bridge.part(_Lists).entry(address, index)


@function("TensorDesc.GetDim")
def _rank(bridge: Bridge, dtype: np.dtype, *place: int) -> int:
    return len(_described(bridge, *place).shape)


@function("TensorDesc.GetIndex")
def _index(bridge: Bridge, dtype: np.dtype, *place: int) -> int:
    return _described(bridge, *place).index_in_list


@function("TensorDesc.GetShape")
def _extent(bridge: Bridge, dtype: np.dtype, address: int, index: int, offset: int) -> int:
    shape = _described(bridge, address, index).shape
    if offset >= len(shape):
        fail("out-of-bounds", f"GetShape: offset is {offset}, but the tensor has rank {len(shape)}")
    return shape[offset]


@function("TensorDesc.GetDataPtr")
def _pointer(bridge: Bridge, dtype: np.dtype, *place: int) -> Pointer | None:
    return memory_of(bridge).pointer_at(_described(bridge, *place).address, dtype)


@function("TensorDesc.GetDataObj")
def _whole(bridge: Bridge, dtype: np.dtype, *place: int) -> GlobalTensor:
    tensor = GlobalTensor(dtype)
    pointer = as_pointer(_pointer(bridge, dtype, *place), "GetDataObj: the list's entry")
    tensor.SetGlobalBuffer(pointer, math.prod(_described(bridge, *place).shape))
    return tensor
