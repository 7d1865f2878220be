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
from ..elf.entries import qualified_name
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
            if value is None and is_workspace(name) and _makes_call(kernel.image, "GET_TILING_DATA"):
                value = bind_argument(
                    name, np.zeros(0, np.uint8), addresses
                )  # Operators return at once from a null one.
            if is_table(value):
                value = bind_argument(name, value, addresses)
            entries = resolve(value)[0].targets if isinstance(value, Pointer) else None
            for each in entries or [value]:
                _check_type(name, each, built_for)
            given[index] = _as_list(name, entries, addresses) if entries else _as_tiling(kernel.image, name, value)
    return tuple(given)


def is_workspace(parameter: str) -> bool:
    return parameter.lower() == "workspace"


def past_the_systems_part(image: Image, workspace: Pointer, reserved: int) -> Pointer:
    """What an operator project's launch gives its kernel. Only one that calls GetUserWorkspace can tell."""
    buffer, offset = resolve(workspace)
    can_tell = _makes_call(image, "GET_TILING_DATA") and _makes_call(image, "GetUserWorkspace")
    return workspace.cast("uint8") + reserved if can_tell and offset + reserved <= buffer.bytes.size else workspace


def _makes_call(image: Image, name: str) -> bool:
    """A trap passes its call's name as a string."""
    return any(f"{name}\0".encode() in segment.data for segment in image.segments)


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
    """Records whose fields have other names than any struct's are left as they are, if they can be tiling data."""
    if isinstance(value, Mapping):
        return _packed(image, name, value)
    if isinstance(value, np.void):
        value = bind_argument(name, np.array([value]), AddressSpace())
    elif "tiling" not in name.lower() or not isinstance(value, np.ndarray | Pointer):
        return value
    pointer = value if isinstance(value, Pointer) else bind_argument(name, value, AddressSpace())
    (buffer, offset), dtype = resolve(pointer), value.dtype
    if not dtype.names or buffer.bytes.size - offset != dtype.itemsize:
        return value
    structs = _structs(image)
    tilings = [each for each in structs if _is_for_tiling(each)]
    is_named = any(set(dtype.names) == _field_names(each) for each in structs)
    if not is_named and (not tilings or any(mismatch(dtype, each) is None for each in tilings)):
        return value
    return _packed(image, name, _as_mapping(buffer.bytes[offset:].view(dtype)[0]))


def _as_mapping(value: Any) -> Any:
    if isinstance(value, np.void):
        return {name: _as_mapping(value[name]) for name in value.dtype.names or ()}
    return list(map(_as_mapping, value)) if isinstance(value, np.ndarray) and value.dtype.names else value


def _packed(image: Image, name: str, fields: Mapping[str, Any]) -> Pointer:
    struct = _struct_with(image, name, set(map(str, fields)))
    data = Packer(image, AddressSpace()).pack(name, struct, _padded(fields, struct))
    return bind_argument(name, np.frombuffer(bytearray(data), np.uint8), AddressSpace())


def _padded(value: Any, kind: CType) -> Any:
    """As in C, an array that is given too few numbers ends in zeros."""
    if isinstance(value, Mapping):
        types = {each.name: each.type for each in kind.members}
        return {name: _padded(each, types[name]) if name in types else each for name, each in value.items()}
    if kind.kind == "array" and kind.target.dtype is not None and isinstance(value, list | tuple | np.ndarray):
        items = list(np.array(value, object).ravel())
        return items + [0] * (kind.length - len(items))
    return value


def _structs(image: Image) -> list[CType]:
    return [read_type(each) for each in image.debug.records if not qualified_name(each).startswith(_NOT_THE_USERS)]


def _field_names(struct: CType) -> set[str]:
    return {each.name for each in struct.members}


def _is_for_tiling(struct: CType) -> bool:
    return "tiling" in struct.name.rpartition("::")[2].lower()


def _struct_with(image: Image, name: str, fields: set[str]) -> CType:
    """The program's struct that has just these fields."""
    structs = _structs(image)
    exact = [each for each in structs if _field_names(each) == fields]
    exact = list(filter(_is_for_tiling, exact)) or exact
    if len(set(map(_layout_of, exact))) > 1:
        names = " and ".join(dict.fromkeys(each.name for each in exact))
        raise ArgumentError(f"`{name}` has the fields of {names}, which differ in layout; pass its bytes as uint8")
    if exact:
        return exact[0]
    likely = [each for each in structs if _field_names(each) & fields or _is_for_tiling(each)]
    if not likely:
        raise ArgumentError(f"`{name}` is given fields, but the kernel uses no struct that has them; pass an array")
    closest = max(likely, key=lambda each: (_is_for_tiling(each), len(_field_names(each) & fields), each.size))
    differences = {"it lacks": _field_names(closest) - fields, "the struct has no": fields - _field_names(closest)}
    faults = ", and ".join(f"{words} {', '.join(sorted(names))}" for words, names in differences.items() if names)
    raise ArgumentError(f"`{name}` must have the fields of {closest.name.rpartition('::')[2]}, but {faults}")


def _layout_of(kind: CType) -> tuple[Any, ...]:
    members = tuple((each.name, each.offset, each.bits, _layout_of(each.type)) for each in kind.element.members)
    return kind.size, kind.element.dtype, members


@function("GET_TILING_DATA")
def _read_tiling(bridge: Bridge, destination: int, size: int, source: int, offset: int) -> None:
    """It is neither traced nor timed: the vendor's build may make constants of the fields."""
    memory = bridge.hart.memory
    memory.write(destination, memory.read(source + offset, size, "GET_TILING_DATA"), "GET_TILING_DATA")
