"""Python values as the bytes of C types."""

import operator
import os
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from typing import Any, NoReturn

import numpy as np

from ....emulator.arguments import ForeignKernel, bind_argument
from ....emulator.memory import AddressSpace, Buffer
from ....emulator.pointers import Pointer, is_table, resolve
from ..elf.c_types import CType, type_for_dtype
from ..image import Image
from .layouts import mismatch

ANY_POINTER = CType("pointer", "void *", 8, 8)
REGISTER = CType("integer", "a register", 8, 8, np.dtype(np.int64), is_signed=True)
_UNSIGNED_REGISTER = CType("integer", "a register", 8, 8, np.dtype(np.uint64))
_RECORDS = ("struct", "union")


class ArgumentError(TypeError, ValueError):
    """An argument's type or value does not suit the parameter."""


def type_given(name: str, value: Any, is_variadic: bool = False) -> CType:
    """The type that a value has by itself, where no signature says. C promotes the floats of a `...`."""
    if value is None or isinstance(value, np.ndarray | Pointer | list | str | bytes | ForeignKernel):
        return ANY_POINTER
    if isinstance(value, np.generic):
        kind = type_for_dtype(value.dtype)
        return type_for_dtype(np.dtype(np.float64)) if is_variadic and kind.kind == "float" else kind
    if isinstance(value, int):
        return REGISTER if value < 0 else _UNSIGNED_REGISTER
    if isinstance(value, float | complex):
        return type_for_dtype(np.dtype(type(value)))
    raise ArgumentError(f"`{name}` is a {type(value).__name__}; pass an array, a number, or a struct as a NumPy record")


class Packer:
    """`buffers` collects the memory that the arguments reach, and `copies` names that which was made for them."""

    def __init__(self, image: Image, addresses: AddressSpace) -> None:
        self.buffers: dict[Buffer, None] = {}
        self.copies: list[Buffer] = []
        self._image = image
        self._addresses = addresses

    def pack(self, name: str, kind: CType, value: Any) -> bytes:
        match kind.kind:
            case "pointer":
                return self._address(name, kind, value).to_bytes(8, "little")
            case "integer" if kind.name.endswith("intptr_t") and isinstance(value, np.ndarray | Pointer):
                return self.pack(name, ANY_POINTER, value)
            case "integer" | "bool":
                return _integer(name, kind, value, 8 * kind.size).to_bytes(kind.size, "little")
            case "float" | "complex" if kind.dtype is not None:
                return _float(name, kind, value)
            case "struct" if kind.dtype is not None and not isinstance(value, Mapping | tuple | np.void):
                return _float(name, kind, value)
            case "array":
                return self._array(name, kind, value)
            case "struct" | "union":
                return self._record(name, kind, value)
            case _:
                raise ArgumentError(
                    f"`{name}` is {kind.name}, which Python cannot pass; wrap the function in one that takes arrays"
                )

    def copy(self, name: str, data: bytes, dtype: np.dtype | None = None) -> int:
        """The address of new memory that holds `data`."""
        buffer = Buffer.of(np.frombuffer(bytearray(data), dtype or np.uint8), name)
        self.buffers[buffer] = None
        self.copies.append(buffer)
        return self._addresses.of(buffer)

    def _address(self, name: str, kind: CType, value: Any) -> int:
        target = kind.target
        if not kind.is_reference and (value is None or (type(value) is int and not value)):
            return 0
        if isinstance(value, ForeignKernel) and target.kind in ("function", "void"):
            return getattr(value, "address_in", lambda _: 0)(self._image) or _refuse(
                name, kind, value, "it must be one global function of the same program"
            )
        if isinstance(value, np.ndarray | Pointer) or is_table(value):
            return self._point(name, kind, value)
        if isinstance(value, str | bytes) and mismatch(np.dtype("S1"), target) is None:
            return self.copy(name, os.fsencode(value) + b"\0")
        if kind.is_reference or (
            target.kind in _RECORDS and target.size and isinstance(value, Mapping | tuple | np.void)
        ):
            return self.copy(name, self.pack(name, target, value), target.dtype)
        if isinstance(value, np.void) and not target.size:
            return self.copy(name, value.tobytes())
        return _refuse(name, kind, value, "pass a NumPy array" + ", or a list of them" * (target.kind == "pointer"))

    def _point(self, name: str, kind: CType, value: Any) -> int:
        # A table spells its addresses only once it is bound to a run.
        if not isinstance(value, Pointer) or (resolve(value)[0].targets and not resolve(value)[0].bytes.any()):
            value = bind_argument(name, value, self._addresses)
        (buffer, offset), target = resolve(value), kind.target.element
        if buffer.targets is None:
            reason = mismatch(value.dtype, target) if target.kind != "pointer" else "pass a list of arrays"
            if reason is not None:
                _refuse(
                    name, kind, value, reason or "convert it with astype, or reinterpret it with pointer(array).cast"
                )
        elif target.kind != "pointer" and mismatch(np.dtype("V8"), target) is not None:
            _refuse(name, kind, value, "pass one array")
        elif buffer not in self.buffers:
            for index, entry in enumerate(buffer.targets):
                self._address(f"{name}[{index}]", target if target.kind == "pointer" else ANY_POINTER, entry)
        self.buffers[buffer] = None
        return (self._addresses.of(buffer) + offset) % (1 << 64)

    def _array(self, name: str, kind: CType, value: Any) -> bytes:
        if isinstance(value, str | bytes) and kind.target.size == 1 and len(os.fsencode(value)) <= kind.size:
            return os.fsencode(value).ljust(kind.size, b"\0")
        if isinstance(value, Pointer) and (targets := resolve(value)[0].targets):
            value = targets
        items = np.array(value, object).ravel() if kind.target.kind in ("integer", "float", "bool") else value
        if not isinstance(value, np.ndarray | list | tuple) or len(items) != kind.length:
            _refuse(name, kind, value, f"it needs {kind.length} items")
        return b"".join(self.pack(f"{name}[{index}]", kind.target, item) for index, item in enumerate(items))

    def _record(self, name: str, kind: CType, value: Any) -> bytes:
        if isinstance(value, np.void | np.ndarray | Pointer):
            data = value.tobytes() if not isinstance(value, Pointer) else _rest(value)
            reason = mismatch(value.dtype, kind)
            if reason is not None or len(data) > kind.size or (len(data) < kind.size and kind.kind != "union"):
                _refuse(name, kind, value, reason or f"pass one record of {kind.size} bytes, or a dictionary of fields")
            return data.ljust(kind.size, b"\0")
        names = [each.name for each in kind.members]
        if isinstance(value, tuple) and len(value) == len(names):
            value = value._asdict() if hasattr(value, "_fields") else dict(zip(names, value, strict=True))  # pyright: ignore
        count = 1 if kind.kind == "union" else len(names)
        if not isinstance(value, Mapping) or len(value) != count or not value.keys() <= set(names):
            wanted = "one of its fields" if kind.kind == "union" else "all its fields"
            _refuse(name, kind, value, f"pass a NumPy record, or a dictionary with {wanted}: {', '.join(names)}")
        bits = 0
        for member in (each for each in kind.members if each.name in value):
            field, item = f"{name}.{member.name}", value[member.name]
            if member.bits:
                bits |= _integer(field, member.type, item, len(member.bits)) << 8 * member.offset + member.bits.start
            else:
                bits |= int.from_bytes(self.pack(field, member.type, item), "little") << 8 * member.offset
        return bits.to_bytes(kind.size, "little")


def _rest(value: Pointer) -> bytes:
    buffer, offset = resolve(value)
    return buffer.bytes[offset:].tobytes()


def _integer(name: str, kind: CType, value: Any, bits: int) -> int:
    """As in C, a negative number may be given for an unsigned one."""
    number = None
    if isinstance(value, str):
        number = kind.enumerators.get(value)
    elif not isinstance(value, np.ndarray):
        with suppress(TypeError):
            number = operator.index(
                value.value if isinstance(value, Enum) else int(value) if isinstance(value, np.bool_) else value
            )
    if number is None:
        _refuse(
            name, kind, value, "pass an integer" + f", or one of {', '.join(kind.enumerators)}" * bool(kind.enumerators)
        )
    least, end = (0, 2) if kind.kind == "bool" else (-(1 << bits - 1), 1 << bits - kind.is_signed)
    if not least <= number < end:
        raise ArgumentError(
            f"`{name}` is {kind.name}, which cannot hold {number if number.bit_length() < 200 else 'so much'}"
        )
    return number % (1 << bits)


def _float(name: str, kind: CType, value: Any) -> bytes:
    if isinstance(value, np.generic) and value.dtype == kind.dtype:
        return value.tobytes()
    given = type_given(name, value).kind if isinstance(value, int | float | complex | np.generic) else ""
    if given not in ("integer", "bool", "float", kind.kind):
        _refuse(name, kind, value, "pass a number")
    with np.errstate(all="ignore"), suppress(OverflowError):
        return np.array(value, np.complex128 if kind.kind == "complex" else np.float64).astype(kind.dtype).tobytes()
    raise ArgumentError(f"`{name}` is {kind.name}, which cannot hold so much")


def _refuse(name: str, kind: CType, value: Any, advice: str) -> NoReturn:
    if is_table(value) or (isinstance(value, Pointer) and resolve(value)[0].targets is not None):
        given = "a list of arrays"
    elif isinstance(value, np.ndarray | Pointer):
        given = f"an array of {'records' if value.dtype.names else value.dtype.name}"
    else:
        given = "None" if value is None else f"a value of type {type(value).__name__}"
    raise ArgumentError(f"`{name}` is {kind.name}, but is given {given}: {advice}")
