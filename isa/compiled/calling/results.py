"""The bytes of C types as Python values."""

from typing import Any

import numpy as np

from ....emulator.pointers import Pointer
from ..elf.c_types import CType
from ..memory import GuestMemory, Region
from .layouts import dtype_for


def can_unpack(kind: CType) -> bool:
    if kind.kind in ("struct", "union", "array"):
        return all(map(can_unpack, [kind.target] if kind.kind == "array" else (each.type for each in kind.members)))
    return kind.kind in ("void", "integer", "pointer") or kind.dtype is not None


def unpack(kind: CType, data: bytes, memory: GuestMemory) -> Any:
    """Integers are Python's, floats and structs NumPy's. A struct that NumPy cannot describe is a dictionary."""
    if kind.kind in ("integer", "bool", "pointer"):
        number = int.from_bytes(data, "little", signed=kind.is_signed)
        if kind.kind == "pointer":
            return _pointer(kind, number, memory)
        return bool(number) if kind.kind == "bool" else number
    if kind.kind == "array":
        size = kind.target.size
        return [unpack(kind.target, data[index * size :][:size], memory) for index in range(kind.length)]
    if (dtype := dtype_for(kind)) is not None and kind.size:
        return np.frombuffer(bytearray(data), dtype)[0]
    fields = {}
    for member in kind.members:
        own = data[member.offset :]
        if member.bits:
            fields[member.name] = bit_field(own, member.bits, member.type.is_signed)
        else:
            fields[member.name] = unpack(member.type, own[: member.type.size], memory)
    return fields


def bit_field(data: bytes, bits: range, is_signed: bool) -> int:
    number = int.from_bytes(data[:17], "little") >> bits.start & (1 << len(bits)) - 1
    return number - (1 << len(bits)) if is_signed and number >> len(bits) - 1 else number


def pointed_into(memory: GuestMemory, address: int) -> Region | None:
    """A pointer just past an array belongs to it, unless another starts there."""
    here, before = memory.region_at(address), memory.region_at(address - 1)
    return before if here is None or (before and before.end == address > here.address) else here


def _pointer(kind: CType, address: int, memory: GuestMemory) -> Pointer | int | None:
    """One that points to no memory stays a number."""
    region = address and pointed_into(memory, address)
    if not region:
        return address or None
    dtype = dtype_for(kind.target.element) if kind.target.element.size else None
    return Pointer(region.buffer, address - region.address, region.buffer.dtype if dtype is None else dtype)
