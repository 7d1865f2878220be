"""What an operator's kernel takes as bare `GM_ADDR`s: typed arrays, lists of them, and tiling data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve

from ....emulator.arguments import bind_argument
from ....emulator.memory import AddressSpace, Buffer
from ....emulator.pointers import Pointer, is_table, resolve
from ..calling.arguments import ArgumentError, Packer
from ..calling.function import Function
from ..calling.layouts import mismatch
from ..elf.c_types import CType, read_type
from ..elf.entries import qualified_name, text_of
from ..image import Image
from .dispatch import Bridge, function
from .operator_project import OperatorProject
from .tensor_lists import laid_out

_NOT_THE_USERS = ("std::", "lanescope::", "AscendC::", "_")
# NumPy has no packed int4, and an operator may take a bool as an int8.
_ALIKE = ({"bool", "int8"}, {"bool", "uint8"}, {"int4", "int8"})


def with_operator_arguments(
    kernel: Function, args: tuple[Any, ...], project: OperatorProject, addresses: AddressSpace
) -> tuple[Any, ...]:
    """The arguments, with lists and tiling data laid out as the kernel reads them. Raises `ArgumentError`."""
    signatures = [each.signature for each in kernel.targets() if each.signature]
    parameters = next((each.parameters for each in signatures if len(each.parameters) == len(args)), ())
    given = list(args)
    for index, (name, kind) in enumerate(parameters):
        if kind.kind == "pointer" and mismatch(np.dtype("V3"), kind.target) is None:
            value, built_for = args[index], dict(project.dtypes).get(name.upper())
            if is_table(value):
                value = bind_argument(name, value, addresses)
            entries = resolve(value)[0].targets if isinstance(value, Pointer) else None
            for each in entries or [value]:
                _check_type(name, each, built_for)
            given[index] = _as_list(name, entries, addresses) if entries else _as_tiling(kernel.image, name, value)
    return tuple(given)


def _check_type(name: str, value: Any, built_for: str | None) -> None:
    given = value.dtype.name if isinstance(value, np.ndarray | Pointer) else "uint8"
    if built_for and given not in (built_for, "uint8") and {built_for, given} not in _ALIKE:
        raise ArgumentError(f"`{name}` is an array of {given}, but DTYPE_{name.upper()} is {built_for}")


def _as_list(name: str, entries: list[Pointer | None], addresses: AddressSpace) -> Pointer:
    places = [None if each is None else resolve(each) for each in entries]
    shapes = [_shape_at(*each) if each else (0,) for each in places]
    words = laid_out(shapes, [addresses.of(each[0]) + each[1] if each else 0 for each in places])
    words.flags.writeable = False
    return Pointer(evolve(Buffer.of(words, name), targets=entries), 0, words.dtype)


def _shape_at(buffer: Buffer, offset: int) -> tuple[int, ...]:
    is_whole = buffer.shape is not None and not offset
    return (buffer.shape or ()) if is_whole else (max(buffer.bytes.size - offset, 0) // buffer.dtype.itemsize,)


def _as_tiling(image: Image, name: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return _packed(image, name, value, _struct_with(image, name, list(value)))
    is_record = isinstance(value, np.void | np.ndarray | Pointer) and value.dtype.names
    if not is_record or not (isinstance(value, np.void) or "tiling" in name.lower()):
        return value
    fields = list(value.dtype.names or ())
    structs = _structs(image)
    if not any(set(fields) == _field_names(each) for each in structs):
        tilings = [read_type(each) for each in structs if "tiling" in text_of(each).lower()]
        if not tilings or any(mismatch(value.dtype, each) is None for each in tilings):
            return _buffer_of(name, value.tobytes()) if isinstance(value, np.void) else value
    data = resolve(value)[0].bytes[resolve(value)[1] :] if isinstance(value, Pointer) else value
    records = np.frombuffer(data.tobytes(), value.dtype)
    if records.size != 1:
        return value
    return _packed(image, name, _as_mapping(records[0]), _struct_with(image, name, fields))


def _as_mapping(value: Any) -> Any:
    if isinstance(value, np.void):
        return {name: _as_mapping(value[name]) for name in value.dtype.names or ()}
    return list(map(_as_mapping, value)) if isinstance(value, np.ndarray) and value.dtype.names else value


def _packed(image: Image, name: str, fields: Mapping[str, Any], struct: CType) -> Pointer:
    return _buffer_of(name, Packer(image, AddressSpace()).pack(name, struct, _padded(fields, struct)))


def _padded(value: Any, kind: CType) -> Any:
    """As in C, an array that is given too few numbers ends in zeros."""
    if isinstance(value, Mapping):
        types = {each.name: each.type for each in kind.members}
        return {name: _padded(each, types[name]) if name in types else each for name, each in value.items()}
    if kind.kind == "array" and kind.target.dtype is not None and isinstance(value, list | tuple | np.ndarray):
        items = list(np.array(value, object).ravel())
        return items + [0] * (kind.length - len(items))
    return value


def _buffer_of(name: str, data: bytes) -> Pointer:
    buffer = Buffer.of(np.frombuffer(bytearray(data), np.uint8), name)
    return Pointer(buffer, 0, buffer.dtype)


def _structs(image: Image) -> list[Any]:
    return [each for each in image.debug.records if not qualified_name(each).startswith(_NOT_THE_USERS)]


def _field_names(struct: Any) -> set[str]:
    return {each.name for each in read_type(struct).members}


def _struct_with(image: Image, name: str, fields: list[str]) -> CType:
    """The program's struct that has just these fields."""
    structs = _structs(image)
    exact = [read_type(each) for each in structs if _field_names(each) == set(fields)]
    layouts = {
        tuple((each.name, each.offset, each.type.size, each.type.kind) for each in kind.members) for kind in exact
    }
    if len(layouts) == 1:
        return exact[0]
    if exact:
        names = " and ".join(dict.fromkeys(each.name for each in exact))
        raise ArgumentError(
            f"`{name}` has the fields of {names}, which differ in layout; pass its bytes as a uint8 array"
        )

    def likeness(struct: Any) -> tuple[int, bool]:
        own = _field_names(struct)
        return len(own.intersection(fields)) * 2 - len(own.symmetric_difference(fields)) // 4, "tiling" in text_of(
            struct
        ).lower()

    likely = [each for each in structs if _field_names(each) & set(fields) or "tiling" in text_of(each).lower()]
    if not likely:
        raise ArgumentError(f"`{name}` is given fields, but the kernel uses no struct that has them; pass an array")
    closest = read_type(max(likely, key=likeness))
    own = [each.name for each in closest.members]
    faults = [f"it lacks {', '.join(lacking)}"] if (lacking := [each for each in own if each not in fields]) else []
    faults += (
        [f"the struct has no {', '.join(map(str, extra))}"]
        if (extra := [each for each in fields if each not in own])
        else []
    )
    raise ArgumentError(
        f"`{name}` must have the fields of {closest.name.rpartition('::')[2]}, but {', and '.join(faults)}"
    )


@function("GET_TILING_DATA")
def _read_tiling(bridge: Bridge, destination: int, size: int, source: int, offset: int) -> None:
    """It is neither traced nor timed: the vendor's build may make constants of the fields."""
    memory = bridge.hart.memory
    memory.write(destination, memory.read(source + offset, size, "GET_TILING_DATA"), "GET_TILING_DATA")


@function("KERNEL_TASK_TYPE")
def _refuse_task_type(bridge: Bridge, name: str) -> None:
    help = "a block is one vector core here, as with KERNEL_TYPE_AIV_ONLY or KERNEL_TYPE_MIX_AIV_1_0"
    bridge.hart.core.fail("unsupported", f"{name} launches cores that are not modelled", help)
