"""Takes Python arguments as a C compiler would take them, and refuses the rest in its words."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ...emulator.core import fail
from ...emulator.dtypes import wrap_integer
from ...emulator.pointers import HOW_TO_POINT, Pointer, PointerTable, place, pointer
from ..numerics import to_float
from .prototypes import Prototype
from .types import CType, PointerType, ScalarType, VectorType
from .values import Vector

# Gives the operand for the definition, and the plain detail for the trace.
Converter = Callable[[Any], tuple[Any, Any]]

_ROUNDING_MODES = {"frm": 5, "vxrm": 4}


class MismatchError(Exception):
    """An argument that C would not convert. Its text, if any, is advice."""


def converter(name: str, c_type: ScalarType | PointerType) -> Converter:
    if isinstance(c_type, PointerType):
        return _pointer_converter(name, c_type.target)
    if name in ("vl", "avl"):
        return _length
    if name in _ROUNDING_MODES:
        return lambda arg: _rounding_mode(name, arg)
    return _float_converter(c_type.dtype) if c_type.is_float else _integer_converter(c_type.dtype)


def _whole(arg: Any) -> int:
    try:
        return int(arg) if isinstance(arg, np.bool_) else operator.index(arg)
    except TypeError:
        raise MismatchError("convert it with int()" if isinstance(arg, float | np.floating) else "") from None


def _length(arg: Any) -> tuple[int, int]:
    length = arg if type(arg) is int else _whole(arg)
    if length < 0:
        help = "C would take it for a huge size_t; check how the remaining count is lowered"
        fail("bad-argument", f"the vector length is {length}, which is negative", help)
    return length, length


def _rounding_mode(name: str, arg: Any) -> tuple[int, int]:
    mode, last = _whole(arg), _ROUNDING_MODES[name] - 1
    if not 0 <= mode <= last:
        help = f"use one of the constants rvv.{name.upper()}_..."
        fail("bad-argument", f"{name} is {mode}, which is outside the valid range [0, {last}]", help)
    return mode, mode


def _integer_converter(dtype: np.dtype) -> Converter:
    def convert(arg: Any) -> tuple[Any, int]:
        value = wrap_integer(arg if type(arg) is int else _whole(arg), dtype)
        return dtype.type(value), value

    return convert


def _float_converter(dtype: np.dtype) -> Converter:
    numpy_rounds_once = dtype.kind == "f"

    def convert(arg: Any) -> tuple[Any, float]:
        if type(arg) is dtype.type:
            value = arg
        elif type(arg) is float and numpy_rounds_once:
            value = dtype.type(arg)
        else:
            number = np.array([arg]) if isinstance(arg, int | float | np.generic) else None
            if number is None or not (number.dtype.kind in "iuf" or number.dtype.name in ("bool", "bfloat16")):
                raise MismatchError
            value = to_float(number.astype(np.uint8) if number.dtype == bool else number, dtype)[0]
        return value, float(value)

    return convert


def _pointer_converter(name: str, target: ScalarType) -> Converter:
    def convert(arg: Any) -> tuple[Pointer | None, tuple[str, int, int]]:
        if arg is None:  # As in C, null is harmless until a lane goes through it.
            return None, ("null", 0, 1)
        if not isinstance(arg, Pointer):
            if name != "new_vl" or not isinstance(arg, np.ndarray) or not arg.flags.c_contiguous:
                raise MismatchError(HOW_TO_POINT)
            arg = pointer(arg)
        if isinstance(arg, PointerTable):
            raise MismatchError("index the table to get one of its pointers")
        if arg.dtype != target.dtype and element_name(arg.dtype) != target.numpy_name:
            raise MismatchError(f'give the array that type, or write pointer.cast("{target.numpy_name}")')
        return arg, place(arg)

    return convert


def element_name(dtype: np.dtype) -> str:
    """NumPy's booleans are bytes that hold 0 or 1, and C reads those as uint8_t."""
    return "uint8" if dtype.kind == "b" else dtype.name


def type_name(arg: Any) -> str:
    if isinstance(arg, Vector):
        return arg._type.c_name
    if isinstance(arg, PointerTable):
        return "pointer table"
    return f"{arg.dtype.name} *" if isinstance(arg, Pointer) else type(arg).__name__


def refuse_count(prototype: Prototype, given: int) -> NoReturn:
    expected = len(prototype.parameters)
    amount = "few" if given < expected else "many"
    headline = f"too {amount} arguments to {prototype.name}: expected {expected}, have {given}"
    fail("bad-argument", f"{headline}\n{prototype.declaration()}")


def refuse_argument(prototype: Prototype, position: int, arg: Any, help: str) -> NoReturn:
    name, expected = prototype.parameters[position]
    if isinstance(arg, Vector) and arg._type is expected:
        help = "pass data from run to run through arrays"
        fail("bad-argument", f"`{name}` of {prototype.name} is a value made by another run", help)
    headline = (
        f"passing '{type_name(arg)}' to parameter `{name}` of incompatible type '{expected.c_name}' "
        f"(argument {position + 1} of {prototype.name})"
    )
    fail("bad-argument", f"{headline}\n{prototype.declaration()}", help or _advice(arg, expected))


def _advice(arg: Any, expected: CType) -> str:
    if not isinstance(arg, Vector):
        if isinstance(expected, VectorType) and isinstance(arg, Pointer | np.ndarray):
            return "load it into a vector first"
        if isinstance(expected, VectorType) and expected.is_mask:
            return "masks come from comparisons; for no mask, drop the policy suffix and this argument"
        return "a scalar operand needs the _vx or _vf form" if isinstance(expected, VectorType) else ""
    given = arg._type
    if not isinstance(expected, VectorType):
        return "a vector operand needs the _vv form" if isinstance(expected, ScalarType) else ""
    if given.is_mask and expected.is_mask:
        return "a mask fits only vectors with as many lanes: its number is their SEW / LMUL"
    if given.fields > 1 and expected.fields == 1:
        return "take a field out of the tuple with vget"
    if given.is_mask or expected.is_mask or expected.fields > 1:
        return ""
    if given.element is expected.element:
        return f"change LMUL with vlmul_{'ext' if given.lmul < expected.lmul else 'trunc'}_v_{given}_{expected}"
    return "convert the values (vfcvt, vwcvt, vncvt), or keep the bits with vreinterpret"
