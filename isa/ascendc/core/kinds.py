"""Kinds of argument. A parameter's annotation gives its C++ type, picks the overload and checks the value."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import attrs
import numpy as np

from ....emulator.core import fail
from ....emulator.dtypes import dtype_named

# Takes a description of the argument, such as "Add (count form): count", and its value.
Check = Callable[[str, Any], Any]

_INTEGERS = (int, np.integer)
_ELEMENT_NAMES = ("bfloat16", "int4")


class Kind(NamedTuple):
    """An argument whose class is among `accepts` selects the form, and `check` then gives the value to use."""

    cpp: str
    python: str
    accepts: tuple[type, ...]
    check: Check = lambda _, value: value


def integer(cpp: str, lowest: int, highest: int, code: str = "bad-argument", help: str = "") -> Kind:
    def check(what: str, value: Any) -> int:
        if not lowest <= value <= highest:
            fail(code, f"{what} is {value}, but must be from {lowest} to {highest}", help)
        return int(value)

    return Kind(cpp, "int", _INTEGERS, check)


def _repeat_time(what: str, value: Any) -> int:
    if not 0 <= value <= 255:
        message = f"{what} is {value}, but its 8 bits hold 0 to 255, so the chip would run {int(value) % 256} repeats"
        fail("repeat-range", message, "split the call into several of at most 255 repeats, or use the count form")
    return int(value)


def _truth(what: str, value: Any) -> bool:
    if value not in (0, 1):
        fail("bad-argument", f"{what} must be True or False, not {value}")
    return bool(value)


def _number(what: str, value: Any) -> Any:
    is_number = value.dtype.kind in "biuf" or value.dtype.name == "bfloat16" if isinstance(value, np.generic) else True
    if not is_number or (isinstance(value, int) and value.bit_length() > 64):
        fail("bad-argument", f"{what} must be a real number of at most 64 bits")
    return value


def _element_type(what: str, value: Any) -> np.dtype:
    try:
        return _dtype(value)
    except (TypeError, ValueError, SyntaxError):
        fail("bad-argument", f"{what} must be an element type, such as np.float16, not {value!r}")


@cache
def _dtype(value: Any) -> np.dtype:
    # Python's float and int would quietly mean 64 bits, where C++'s mean 32.
    if value is float or value is int or (isinstance(value, str) and value in ("float", "int")):
        raise TypeError
    dtype = dtype_named(value) if isinstance(value, str) else np.dtype(value)
    if not (dtype.kind in "biuf" or dtype.name in _ELEMENT_NAMES) or dtype.itemsize > 8 or not dtype.isnative:
        raise TypeError
    return dtype


def _bit_mask(what: str, words: Any) -> int:
    if np.ndim(np.array(words, object)) != 1 or not 1 <= len(words) <= 2:
        fail("bad-argument", f"{what} must be [low, high]: two 64-bit words, of which bit 0 of low is lane 0")
    return sum(checked(f"{what}[{i}]", word, Word) << 64 * i for i, word in enumerate(words))


def _word(what: str, value: Any) -> int:
    """-1 and ~0 are all ones, as in C++."""
    return integer("uint64_t", -(1 << 63), (1 << 64) - 1).check(what, value) % (1 << 64)


U8 = Annotated[int, integer("uint8_t", 0, (1 << 8) - 1)]
U16 = Annotated[int, integer("uint16_t", 0, (1 << 16) - 1)]
U32 = Annotated[int, integer("uint32_t", 0, (1 << 32) - 1)]
U64 = Annotated[int, integer("uint64_t", 0, (1 << 64) - 1)]
S32 = Annotated[int, integer("int32_t", -(1 << 31), (1 << 31) - 1)]
Count = Annotated[int, integer("int32_t", 0, (1 << 31) - 1)]
Word = Annotated[int, Kind("uint64_t", "int", _INTEGERS, _word)]
RepeatTime = Annotated[int, Kind("uint8_t", "int", _INTEGERS, _repeat_time)]
# Arrives as one integer of 128 bits.
BitMask = Annotated[int, Kind("uint64_t[]", "Sequence[int]", (list, tuple, np.ndarray), _bit_mask)]
# Arrives as it was given. `Instruction.scalar` converts it to the lanes' type.
Scalar = Annotated[Any, Kind("T", "float | np.generic", (int, float, np.generic), _number)]
FloatScalar = Annotated[Any, Kind("float", "float | np.generic", (int, float, np.generic), _number)]
ScalarOrBits = Annotated[Any, Kind("uint64_t", "float | np.generic", (int, float, np.generic), _number)]
ElementType = Annotated[np.dtype, Kind("typename", "DTypeLike", (type, np.dtype, str), _element_type)]


@cache
def kind_of(annotation: Any) -> Kind:
    """Besides the kinds above: bool, `Sequence[...]`, an attrs struct, and any other class, such as an enum."""
    if get_origin(annotation) is Annotated:
        return annotation.__metadata__[0]
    if get_origin(annotation) is Sequence:
        return _sequence_of(get_args(annotation)[0])
    if annotation is bool:
        return Kind("bool", "bool", (*_INTEGERS, np.bool_), _truth)
    name = annotation.__name__
    return Kind(name, name, (annotation,), _check_fields) if attrs.has(annotation) else Kind(name, name, (annotation,))


def checked(what: str, value: Any, annotation: Any) -> Any:
    """The value to use for an argument that no overload has yet been chosen by."""
    kind = kind_of(annotation)
    if not isinstance(value, kind.accepts):
        fail("bad-argument", f"{what} must be {kind.python}, not {type(value).__name__}")
    return kind.check(what, value)


def _sequence_of(item: Any) -> Kind:
    def check(what: str, values: Any) -> list[Any]:
        if isinstance(values, np.ndarray) and values.ndim != 1:
            fail("bad-argument", f"{what} must be a flat list")
        return [checked(f"{what}[{i}]", value, item) for i, value in enumerate(values)]

    return Kind(f"{kind_of(item).cpp}[]", f"Sequence[{kind_of(item).python}]", (list, tuple, np.ndarray), check)


def _check_fields(what: str, struct: Any) -> Any:
    """A checked copy. Fields may be assigned at any time, so they are checked where the struct is used."""
    copy = object.__new__(type(struct))
    for each in attrs.fields(type(struct)):
        setattr(copy, each.name, checked(f"{what}.{each.name}", getattr(struct, each.name), each.type))
    return copy
