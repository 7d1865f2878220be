"""Python locals as plain data. No code of the user's is run to describe a value, and none is kept alive.

An integer stands for itself. Anything else is a tuple that starts with its kind.
"""

from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ..dtypes import LANE_TYPES, SPACE_TYPES, dtype_named, name_of
from .keeper import Keeper
from .records import Local, Place, Record, Rest, Text, Value

if TYPE_CHECKING:
    from .producer import Journal

MOST_LOCALS = 200
MOST_FIELDS = 64
MOST_ITEMS = 16
DEEPEST = 3
LONGEST_TEXT = 200
_LARGEST_INTEGER = 1 << 256

NONE, BOOL, FLOAT, STRING, NUMBER = "none", "bool", "float", "str", "number"
VALUE, PLACE, LIST, RECORD, TEXT, REST = "value", "place", "list", "record", "text", "rest"

Encoded = int | tuple[Any, ...]


class Encoder:
    def __init__(self, journal: "Journal", keeper: Keeper) -> None:
        self._journal = journal
        self._keeper = keeper
        self._ways: dict[type, Callable[[Any, int], Encoded]] = {}
        self._objects: dict[tuple[int, int], Encoded] = {}

    def locals_of(self, frames: list[dict[str, Any]]) -> list[dict[str, Encoded]]:
        encode = self._encode
        try:
            return [
                {
                    name: value if type(value) is int and abs(value) < _LARGEST_INTEGER else encode(value, DEEPEST)
                    for name, value in islice(frame.items(), MOST_LOCALS)
                }
                for frame in frames
            ]
        finally:
            self._objects.clear()

    def _encode(self, value: Any, depth: int) -> Encoded:
        way = self._ways.get(type(value))
        if way is None:
            way = self._ways[type(value)] = self._way_for(type(value))
        return way(value, depth)

    def _way_for(self, kind: type) -> Callable[[Any, int], Encoded]:
        if hasattr(kind, "_recorded_as"):
            return lambda value, depth: self._encode(value._recorded_as(self._journal), depth)
        ways: list[tuple[Any, Callable[[Any, int], Encoded]]] = [
            (Value, lambda value, _: (VALUE, *value)),
            (
                Place,
                lambda value, _: (
                    PLACE,
                    value.space,
                    int(value.offset),
                    int(value.end),
                    name_of(value.dtype),
                    value.name,
                ),
            ),
            (Text, lambda value, _: (TEXT, value.text)),
            (Record, lambda value, depth: self._record(value.type, value.fields, depth)),
            (type(None), lambda *_: (NONE,)),
            (Enum, lambda value, _: (TEXT, f"{kind.__name__}.{value.name}")),
            (bool | np.bool_, lambda value, _: (BOOL, bool(value))),
            (str, _string),
            (np.generic, _number),
            (int, _integer),
            (float, lambda value, _: (FLOAT, float.__repr__(value))),  # As text, NaN equals itself and -0.0 not 0.0.
            (np.ndarray, self._array),
            (list | tuple, self._sequence),
            (dict, lambda value, depth: self._record(kind.__name__, value, depth)),
            (type | FunctionType | BuiltinFunctionType | ModuleType, _named),
            (range | complex | np.dtype, lambda value, _: (TEXT, str(value)[:LONGEST_TEXT])),
            (MethodType, lambda *_: (TEXT, "<method>")),
        ]
        return next((way for kinds, way in ways if issubclass(kind, kinds)), self._object)

    def _array(self, array: np.ndarray, depth: int) -> Encoded:
        allocation = array
        while isinstance(allocation.base, np.ndarray):
            allocation = allocation.base
        space = self._keeper.known_space(allocation)
        if space is not None and array.flags.c_contiguous:
            start = 0 if array is allocation else byte_bounds(array)[0] - byte_bounds(allocation)[0]
            name = self._keeper.store.spaces[space].space.name
            return (PLACE, space, start, start + array.nbytes, name_of(array.dtype), name)
        if array.ndim == 1 and type(array) is np.ndarray and array.dtype.kind in "iufb":
            return self._sequence(array, depth)
        return (TEXT, f"<{array.dtype.name} array of shape {array.shape}>")

    def _sequence(self, items: Any, depth: int) -> Encoded:
        if isinstance(items, tuple) and (names := getattr(type(items), "_fields", None)):
            return self._record(type(items).__name__, dict(zip(names, items, strict=False)), depth)
        shown = [self._encode(item, depth - 1) for item in items[: MOST_ITEMS if depth else 0]]
        return (LIST, *shown, (REST, len(items) - len(shown))) if len(items) > len(shown) else (LIST, *shown)

    def _record(self, name: str, fields: dict[Any, Any], depth: int) -> Encoded:
        room = MOST_FIELDS if depth == DEEPEST else 2 * MOST_ITEMS if depth else 0
        pairs = [
            (key if type(key) is str else str(key), self._encode(value, depth - 1))
            for key, value in islice(fields.items(), room)
            if type(key) in (str, int)
        ]
        if len(pairs) < len(fields):
            pairs.append(("...", (REST, len(fields) - len(pairs))))
        return (RECORD, name, *pairs)

    def _object(self, value: Any, depth: int) -> Encoded:
        """Methods all have the one `self`, which is described once."""
        key, kind = (id(value), depth), type(value)
        if key not in self._objects:
            fields = _attributes(value) if depth else {}
            self._objects[key] = self._record(kind.__name__, fields, depth) if fields else (TEXT, f"<{kind.__name__}>")
        return self._objects[key]


def _attributes(value: Any) -> dict[str, Any]:
    """Lanescope's own objects show only what is public, since the rest leads into the machine."""
    kind = type(value)
    fields = dict(object.__getattribute__(value, "__dict__")) if kind.__dictoffset__ else {}
    for name, slot in _slots(kind):
        with suppress(AttributeError):
            fields[name] = slot.__get__(value)
    if kind.__module__.startswith(("lanescope.isa", "lanescope.emulator")):
        return {name: each for name, each in fields.items() if isinstance(each, int | float | str) and name[0] != "_"}
    return fields


@lru_cache(maxsize=256)
def _slots(kind: type) -> list[tuple[str, Any]]:
    members = [each for base in reversed(kind.__mro__) for each in vars(base).items()]
    return [(name, member) for name, member in members if isinstance(member, MemberDescriptorType)]


def _string(value: str, _: int) -> Encoded:
    text = str.__str__(value)
    return (
        (STRING, text) if len(text) <= LONGEST_TEXT else (TEXT, f"<{len(text)} characters: {text[:LONGEST_TEXT]}...>")
    )


def _integer(value: int, _: int) -> Encoded:
    number = int.__add__(value, 0)
    return number if abs(number) < _LARGEST_INTEGER else (TEXT, f"<integer of {number.bit_length()} bits>")


def _number(value: np.generic, _: int) -> Encoded:
    dtype = name_of(value.dtype)
    return (NUMBER, dtype, value.tobytes().hex()) if dtype in LANE_TYPES else (TEXT, str(value)[:LONGEST_TEXT])


def _named(value: Any, _: int) -> Encoded:
    return (TEXT, f"<{'class' if isinstance(value, type) else type(value).__name__} {getattr(value, '__name__', '')}>")


def decode(encoded: Any, depth: int = DEEPEST) -> Local:
    """Raises `ValueError` if `encoded` is not something that an `Encoder` gives."""
    match encoded:
        case int():
            return encoded
        case ["none"]:
            return None
        case ["bool", bool(value)] | ["str", str(value)]:
            return value
        case ["float", str(text)]:
            return float(text)
        case ["number", str(dtype), str(data)] if dtype in LANE_TYPES:
            [number] = np.frombuffer(bytes.fromhex(data), dtype_named(dtype))
            return number
        case ["value", int(event), str(name)]:
            return Value(event, name)
        case ["place", int(space), int(offset), int(end), str(dtype), str(name)] if dtype in SPACE_TYPES:
            return Place(space, offset, end, dtype, name)
        case ["text", str(text)]:
            return Text(text)
        case ["rest", int(size)] if 0 < size < 1 << 62:
            return Rest(size)
        case ["list", *items] if depth >= 0:
            return [decode(item, depth - 1) for item in items]
        case ["record", str(name), *pairs] if depth >= 0:
            return Record(name, {str(key): decode(value, depth - 1) for key, value in pairs})
    raise ValueError("a local is damaged")
