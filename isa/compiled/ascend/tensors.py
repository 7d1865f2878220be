"""The Python side of include/lanescope/tensors.h and shape_info.h.

C++ copies a tensor by value, so all that Python knows of one travels in its words. Only its home has a handle.
"""

from collections.abc import Sequence

from ....emulator.core import current_state, fail
from ....emulator.memory import Buffer
from ....emulator.pointers import as_pointer
from ...ascendc.core.state import VectorCore
from ...ascendc.core.storage import Allocation, Tensor, address_of, element_bits
from ...ascendc.operands.enums import TPosition
from ...ascendc.operands.shape_info import K_MAX_DIM, DataFormat, ShapeInfo
from ...ascendc.operands.tensors import GlobalTensor, LocalTensor
from .dispatch import Bridge, function
from .handles import Handles
from .kernel_memory import UB_WINDOW, KernelMemory
from .wire import Code, Codec, codec

# A tensor's first word has, from the top, its home's handle and position, its L2 hints and its lease.
_HANDLE_SHIFT, _POSITION_SHIFT, _HINT_SHIFT = 34, 30, 28
_LEASE_MASK = (1 << _HINT_SHIFT) - 1
_HINTS = (False, False), (False, True), (True, False), (True, True)
_NO_END = 1 << 63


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


class _Shapes:
    """Each distinct shape that a tensor has been labelled with is kept once."""

    def __init__(self, bridge: Bridge) -> None:
        self._numbers: dict[tuple[int, ...], int] = {}
        self.by_number: dict[int, ShapeInfo] = {}

    def number_of(self, info: ShapeInfo) -> int:
        number = self._numbers.setdefault(_shape_words(info), len(self._numbers) + 1)
        self.by_number[number] = info
        return number


@codec("LocalTensor", "GlobalTensor")
def _tensor(bridge: Bridge, code: Code) -> Codec:
    kind, home_kind = (LocalTensor, Allocation) if code.name == "LocalTensor" else (GlobalTensor, Buffer)
    dtype, handles, shapes, what = code.element, bridge.part(Handles), bridge.part(_Shapes), f"the {code.name}"

    def decode(words: Sequence[int], at: int) -> Tensor:
        word, shape, start, end = words[at : at + 4]
        if number := word >> _HANDLE_SHIFT:
            tensor = object.__new__(kind)
            tensor.dtype, tensor._offset, tensor._lease = dtype, _signed(start), word & _LEASE_MASK
            tensor._home, tensor._end = handles.find(number, what), None if end == _NO_END else _signed(end)
            if tensor._home is None and kind is LocalTensor:
                tensor._home = _stand_in(tensor, word >> _POSITION_SHIFT & 0xF)
            if not isinstance(tensor._home, home_kind):
                fail("bad-argument", f"{what} has been overwritten", "look for a write past the end of an array")
        else:
            tensor = kind(dtype)
        tensor._shape, tensor._uncached = shapes.by_number.get(shape), _HINTS[word >> _HINT_SHIFT & 3]
        return tensor

    def encode(tensor: Tensor) -> Sequence[int]:
        home, word = tensor._home, _HINTS.index(tensor._uncached) << _HINT_SHIFT
        if home is not None:
            word |= handles.number_of(home) << _HANDLE_SHIFT
        if isinstance(home, Allocation):
            word |= TPosition[home.position] << _POSITION_SHIFT | tensor._lease & _LEASE_MASK
        shape = 0 if tensor._shape is None else shapes.number_of(tensor._shape)
        return word, shape, tensor._offset, _NO_END if tensor._end is None else tensor._end

    return Codec(decode, encode)


def _stand_in(tensor: Tensor, position: int) -> Allocation | None:
    """For a static tensor whose place many later ones have taken. It has lost only its name."""
    start, end = address_of(tensor), tensor._end or 0
    if position not in (TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC):
        return None
    home = Allocation(current_state(VectorCore, "LocalTensor"), f"ub@{start}", start, max(end - start, 0))
    home.position = TPosition(position).name
    return home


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
