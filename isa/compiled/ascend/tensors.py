"""The Python side of include/lanescope/tensors.h and shape_info.h.

C++ copies a tensor by value, so all that Python knows of one travels in its words. Only its home has a handle.
"""

from collections.abc import Sequence

import numpy as np

from ....emulator.core import current_state, fail
from ....emulator.memory import Buffer
from ....emulator.pointers import as_pointer
from ...ascendc.core.state import VectorCore
from ...ascendc.core.storage import Allocation, AnyTensor, Tensor, address_of, element_bits
from ...ascendc.operands.enums import TPosition
from ...ascendc.operands.shape_info import K_MAX_DIM, DataFormat, ShapeInfo
from ...ascendc.operands.tensors import VECTOR_POSITIONS, GlobalTensor, LocalTensor
from .dispatch import Bridge, function
from .handles import Handles, refuse_corrupt
from .kernel_memory import UB_WINDOW, KernelMemory
from .wire import Code, Codec, codec

# A tensor's first word has, from the top, its home's handle and position, its L2 hints and its lease.
_HANDLE_SHIFT, _POSITION_SHIFT, _HINT_SHIFT = 34, 30, 28
_LEASE_MASK = (1 << _HINT_SHIFT) - 1
_HINTS = (False, False), (False, True), (True, False), (True, True)
_NO_END = 1 << 63
TENSOR_WORDS = 4


def _signed(word: int) -> int:
    return word - (word >> 63 << 64)


def _shape_words(info: ShapeInfo) -> tuple[int, ...]:
    return info.shapeDim, info.originalShapeDim, info.dataFormat.value, *info.shape, *info.originalShape


@codec("ShapeInfo")
def _shape_info(bridge: Bridge, code: Code) -> Codec:
    formats = {each.value: each for each in DataFormat}

    def decode(words: Sequence[int], at: int) -> ShapeInfo:
        dim, original_dim, format, *extents = words[at : at + code.words]
        return ShapeInfo(dim, extents[:K_MAX_DIM], original_dim, extents[K_MAX_DIM:], formats.get(format, format))

    return Codec(decode, _shape_words)


class Tensors:
    """Turns one core's tensors into words and back. Each distinct shape that they are labelled with is kept once."""

    def __init__(self, state: VectorCore) -> None:
        self._state = state
        self._handles = state.part(Handles)
        self._shape_numbers: dict[tuple[int, ...], int] = {}
        self._shapes: dict[int, ShapeInfo] = {}

    def encode(self, tensor: Tensor) -> Sequence[int]:
        home, word, shape = tensor._home, _HINTS.index(tensor._uncached) << _HINT_SHIFT, 0
        if home is not None:
            word |= self._handles.number_of(home) << _HANDLE_SHIFT
        if isinstance(home, Allocation):
            word |= TPosition[home.position] << _POSITION_SHIFT | tensor._lease & _LEASE_MASK
        if tensor._shape is not None:
            shape = self._shape_numbers.setdefault(_shape_words(tensor._shape), len(self._shapes) + 1)
            self._shapes[shape] = tensor._shape
        return word, shape, tensor._offset, _NO_END if tensor._end is None else tensor._end

    def decode(self, kind: type[AnyTensor], dtype: np.dtype, words: Sequence[int]) -> AnyTensor | None:
        """None for words that no tensor ever had."""
        word, shape, start, end = words
        if number := word >> _HANDLE_SHIFT:
            tensor = kind._at(
                dtype, self._handles.find(number), _signed(start), None if end == _NO_END else _signed(end)
            )
            if tensor._home is None and kind is LocalTensor and self._handles.has_given(number):
                tensor._home = self._stand_in(tensor, word >> _POSITION_SHIFT & 0xF)
            if not isinstance(tensor._home, Allocation if kind is LocalTensor else Buffer):
                return None
            tensor._lease = word & _LEASE_MASK
        elif word & _LEASE_MASK:
            return None
        else:
            tensor = kind._at(dtype, None, 0, 0 if kind is LocalTensor else None)
        tensor._shape, tensor._uncached = self._shapes.get(shape), _HINTS[word >> _HINT_SHIFT & 3]
        return tensor

    def _stand_in(self, tensor: Tensor, position: int) -> Allocation | None:
        """For a static tensor whose place thousands of later ones have taken. It has lost only its name."""
        if position not in VECTOR_POSITIONS:
            return None
        start = address_of(tensor)
        home = Allocation(self._state, f"ub@{start}", start, max((tensor._end or 0) - start, 0))
        home.position = TPosition(position).name
        return home


@codec("LocalTensor", "GlobalTensor")
def _tensor(bridge: Bridge, code: Code) -> Codec:
    kind, dtype = LocalTensor if code.name == "LocalTensor" else GlobalTensor, code.element
    tensors = current_state(VectorCore, code.name).part(Tensors)

    def decode(words: Sequence[int], at: int) -> Tensor:
        tensor = tensors.decode(kind, dtype, words[at : at + TENSOR_WORDS])
        return refuse_corrupt(f"the {code.name}") if tensor is None else tensor

    return Codec(decode, tensors.encode)


@function("LocalTensor.GetPhyAddr")
def _local_address(bridge: Bridge, tensor: LocalTensor) -> int:
    return UB_WINDOW + tensor.GetPhyAddr()


@function("GlobalTensor.SetGlobalBuffer")
def _set_global_buffer(bridge: Bridge, tensor: GlobalTensor, address: int, *size: int) -> None:
    """An input that was left out is null, and kernels point a tensor at it before they know whether it is used."""
    memory = memory_of(bridge)
    if address < 1 << 32 and memory.region_at(address) is None:
        tensor._become(GlobalTensor(tensor.dtype))
    else:
        tensor.SetGlobalBuffer(as_pointer(memory.pointer_at(address, tensor.dtype), "SetGlobalBuffer: buffer"), *size)


@function("Tensor.reference")
def _reference(bridge: Bridge, tensor: LocalTensor | GlobalTensor, index: int) -> int:
    if tensor._home is None or element_bits(tensor.dtype) < 8:
        tensor.GetValue(index)  # It says what is wrong.
    return memory_of(bridge).refer_to(tensor, index)


def memory_of(bridge: Bridge) -> KernelMemory:
    memory = bridge.hart.memory
    if not isinstance(memory, KernelMemory):
        fail("bad-argument", "tensors exist only in a kernel", "launch the function with <<<>>>")
    return memory
