"""Shows a kernel's tensors, queues and buffers among its variables as Python's are shown, and not as their words."""

import struct
from typing import Any

import numpy as np

from ....emulator.core import current_state
from ....emulator.dtypes import dtype_named
from ....emulator.journal import Local, Text
from ...ascendc.core.state import VectorCore
from ...ascendc.operands.tensors import GlobalTensor, LocalTensor
from ..elf.c_types import CType, Member
from ..elf.locations import Expression, Variable, evaluate
from ..variables import GONE, InMemory, Variables
from .handles import OBJECT_TAG, core_handles
from .tensors import TENSOR_WORDS, Tensors
from .wire import WORD_BYTES, WORD_MASK

# Members of our classes, by which they are known whatever alias the user gave them.
_ELEMENT, _IS_GLOBAL, _HANDLE = "element_", "is_global_", "handle_"


def _member(kind: CType, name: str) -> Member | None:
    return next((each for each in kind.members if each.name == name), None)


def _is_resource(kind: CType) -> bool:
    return bool(_member(kind, _HANDLE) and _member(kind, "maker_"))


def _is_tensor(kind: CType) -> bool:
    return bool(_member(kind, _ELEMENT) and _member(kind, "extent_"))


def _is_small_struct(kind: CType) -> bool:
    return kind.kind == "struct" and kind.dtype is None and 0 < kind.size <= KernelVariables.largest_struct


class KernelVariables(Variables):
    largest_struct = 8192  # A kernel's class holds all its queues and tensors.
    _is_following = False

    def _find(self, variable: Variable, frame_base: int | None) -> Any:
        kind = variable.type
        if _is_tensor(kind) and any(each.op_name == "DW_OP_piece" for each in variable.location):
            data = self._pieces(variable.location, frame_base)
            return GONE if data is None or len(data) < kind.size else self._value(kind, data, 0, None)
        if kind.kind == "pointer" and (variable.name == "this" or _is_tensor(kind.target) or _is_resource(kind.target)):
            address = self._pieces(variable.location, frame_base)
            return GONE if address is None else InMemory(kind.target, int.from_bytes(address, "little"))
        return super()._find(variable, frame_base)

    def _value(self, kind: CType, data: bytes, undefined: int, address: int | None) -> Local:
        if _is_tensor(kind):
            return self._tensor(kind, data)
        if _is_resource(kind) and (handle := _member(kind, _HANDLE)):
            [number] = struct.unpack_from("<Q", data, handle.offset)
            found = core_handles().find(number - OBJECT_TAG)
            return found._recorded_as(self._journal) if hasattr(found, "_recorded_as") else Text(f"<{kind.name}>")
        if kind.kind == "pointer" and not self._is_following and _is_small_struct(kind.target):
            return self._pointed_to(kind.target, int.from_bytes(data, "little"))
        return super()._value(kind, data, undefined, address)

    def _pointed_to(self, kind: CType, address: int) -> Local:
        """A kernel's pointer to a struct, such as its tiling data, is to just one. Its pointers are not followed."""
        found, self._is_following = self._bytes_at(address, kind.size), True
        try:
            return self._value(kind, *found, address) if found else Text(hex(address)) if address else None
        finally:
            self._is_following = False

    def _tensor(self, kind: CType, data: bytes) -> Local:
        element = _member(kind, _ELEMENT)
        assert element is not None
        target = element.type.element.target
        dtype = dtype_named("int4") if "int4b_t" in target.name else target.dtype or np.dtype(np.uint8)
        tensors = current_state(VectorCore, "a kernel").part(Tensors)
        words = struct.unpack_from(f"<{TENSOR_WORDS}Q", data)
        tensor = tensors.decode(GlobalTensor if _member(kind, _IS_GLOBAL) else LocalTensor, dtype, words)
        return Text("<undefined>") if tensor is None else tensor._recorded_as(self._journal)

    def _pieces(self, location: Expression, frame_base: int | None) -> bytes | None:
        """The bytes of a value that the optimiser has spread over registers and the stack, or else of one word."""
        data, piece = b"", []
        for each in location:
            if each.op_name != "DW_OP_piece":
                piece.append(each)
            elif (part := self._bytes_of(piece, each.args[0], frame_base)) is None:
                return None
            else:
                data, piece = data + part, []
        return data or self._bytes_of(piece, WORD_BYTES, frame_base)

    def _bytes_of(self, expression: Expression, size: int, frame_base: int | None) -> bytes | None:
        location = evaluate(expression, self, frame_base)
        if location is None:
            return None
        if location.kind == "memory":
            found = self._bytes_at(location.number, size)
            return found and found[0]
        value = self.register(location.number) if location.kind == "register" else location.number
        return None if value is None else (value & WORD_MASK).to_bytes(WORD_BYTES, "little")[:size]
