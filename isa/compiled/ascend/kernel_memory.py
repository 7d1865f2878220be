"""What a block's addresses lead to: its own stack and globals, global memory, and a window on its unified buffer."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ....emulator.core import Core, current_state, fail
from ....emulator.memory import Buffer
from ....emulator.pointers import Pointer, resolve
from ....emulator.undefined import Origin
from ...ascendc.core.instruction import Instruction
from ...ascendc.core.state import VectorCore
from ...ascendc.operands.tensors import GlobalTensor, LocalTensor, tensor_at
from ..memory import GuestMemory, Region
from ..system.loading import Mapping

# Offset 0 of the buffer is not null, and a cast to 32 bits gives the offset back.
UB_WINDOW = 1 << 40
_WINDOW_REACH = 1 << 32
_LOWEST_GLOBAL_ADDRESS = 1 << 42
_MOST_REFERENCES = 256  # An older reference is a bare pointer again.
_LOAD, _STORE = "PointerLoad", "PointerStore"


def is_in_ub(address: int) -> bool:
    return abs(address - UB_WINDOW) < _WINDOW_REACH


class KernelMemory(GuestMemory):
    """A load or store outside the block's own memory is made as GetValue and SetValue make theirs."""

    def __init__(self, core: Core, global_memory: Iterable[Mapping]) -> None:
        super().__init__(core.launch)
        core.launch.marks.on_mark = None  # Only the scalar unit writes to the stack.
        self._ub = Buffer.of(current_state(VectorCore, "an AscendC kernel").ub, "the unified buffer")
        self._global = dict(global_memory)
        self._bases = {id(buffer.allocation): address - buffer.start for buffer, address in self._global.items()}
        self._references: dict[tuple[Buffer, int, int], LocalTensor | GlobalTensor] = {}
        for buffer, address in self._global.items():
            self.map(buffer, address, is_watched=True)

    def pointer_at(self, address: int, dtype: np.dtype) -> Pointer | None:
        """A `__gm__` pointer. As in C, it may lie outside its array for as long as nothing is read through it.

        So an offset from null, as for an input that was left out, is still null.
        """
        if address < _WINDOW_REACH and self.region_at(address) is None:
            return None
        region = self._global_region(address)
        if region is None:
            own = self.region_at(address)
            where = "the unified buffer" if is_in_ub(address) else own.buffer.describe() if own else "no memory"
            help = "a __gm__ pointer must come from an argument of the kernel"
            fail("out-of-bounds", f"address {address:#x} is used as one in global memory, but leads to {where}", help)
        return Pointer(region.buffer, address - region.address, dtype)

    def address_of(self, pointer: Pointer) -> int:
        buffer, offset = resolve(pointer)
        return self._bases[id(buffer.allocation)] + buffer.start + offset

    def refer_to(self, tensor: LocalTensor | GlobalTensor, index: int) -> int:
        """The address of `tensor(index)`. A load or store there is that tensor's GetValue or SetValue."""
        element = tensor[index]
        start = element.GetPhyAddr()
        address = (self.address_of(start) if isinstance(start, Pointer) else UB_WINDOW + (start or 0)) % (1 << 64)
        key = *self.locate(address, 1, "operator()"), tensor.dtype.itemsize
        self._references.pop(key, None)
        self._references[key] = element
        if len(self._references) > _MOST_REFERENCES:
            del self._references[next(iter(self._references))]
        return address

    def locate(self, address: int, size: int = 1, what: str = "the code", writing: bool = False) -> tuple[Buffer, int]:
        if is_in_ub(address):
            return self._ub, address - UB_WINDOW
        if region := self._global_region(address, size, writing):
            return region.buffer, address - region.address
        return super().locate(address, size, what, writing)

    def load_word(
        self, buffer: Buffer, offset: int, size: int, what: str, dtype: np.dtype
    ) -> tuple[bytes, dict[Origin, int]]:
        if (element := self._references.get((buffer, offset, size))) is not None:
            return np.array(element.GetValue(0), element.dtype).tobytes(), {}
        tensor = self._tensor(_LOAD, buffer, offset, dtype)
        if tensor is None:
            return super().load_word(buffer, offset, size, what, dtype)
        return np.array(tensor._get(_LOAD, 0), tensor.dtype).tobytes(), {}

    def store_word(
        self, buffer: Buffer, offset: int, data: bytes, what: str, dtype: np.dtype, marks: dict[Origin, int]
    ) -> None:
        tensor = self._tensor(_STORE, buffer, offset, dtype)
        if tensor is None:
            super().store_word(buffer, offset, data, what, dtype, marks)
            return
        for origin in marks:
            origin.report(Instruction(_STORE).state.core, f"{what} stores undefined data in {buffer.describe()}")
        if (element := self._references.get((buffer, offset, len(data)))) is not None:
            element.SetValue(0, np.frombuffer(data, element.dtype)[0])
        else:
            tensor._set(_STORE, 0, np.frombuffer(data, tensor.dtype)[0])

    def _tensor(self, name: str, buffer: Buffer, offset: int, dtype: np.dtype) -> LocalTensor | GlobalTensor | None:
        if buffer is self._ub:
            return tensor_at(Instruction(name), offset, dtype)
        if buffer not in self._global:
            return None
        # Compilers move floats through integer registers, so the array knows better what the bytes are.
        element: Any = buffer.dtype
        return GlobalTensor._at(
            element if element.itemsize == dtype.itemsize and element.kind in "iuf" else dtype, buffer, offset, None
        )

    def _global_region(self, address: int, size: int = 1, writing: bool = False) -> Region | None:
        """The array that holds `address`, or else the nearest."""
        if address < _LOWEST_GLOBAL_ADDRESS:
            return None
        region = self.region_at(address, size, writing) or self.closest_to(address)
        is_near = region is not None and region.distance_to(address) < _LOWEST_GLOBAL_ADDRESS
        return region if region is not None and is_near and region.buffer in self._global else None
