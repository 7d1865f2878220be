"""Checks of what the user passes. Each ends the run with a finding, or gives the value in a plain form."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from ...emulator.core import fail
from .windows import MOST_AXES, Shape

FLOATS = ("float32", "float16", "bfloat16")
INTEGERS = ("int32", "int16")
NUMBERS = (*FLOATS, *INTEGERS)
TYPES = (*NUMBERS, "bool")


def refuse(caller: str, message: str, help: str = "") -> NoReturn:
    fail("bad-argument", f"{caller}: {message}", help)


def is_integer(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def integers(caller: str, name: str, value: Any, least: int, rank: int | None = None) -> Shape:
    """One integer for each axis."""
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple) or not all(is_integer(item) and item >= least for item in items):
        refuse(caller, f"{name} must be a list of integers, each at least {least}, not {value!r}")
    numbers = tuple(map(int, items))
    if rank is not None and len(numbers) != rank:
        refuse(caller, f"{name} is {numbers}, but the tensor has rank {rank}", "give one number for each axis")
    if not 1 <= len(numbers) <= MOST_AXES:
        refuse(caller, f"{name} is {numbers}, but tensors have 1 to {MOST_AXES} axes")
    return numbers


def element_type(caller: str, value: Any, allowed: Sequence[str] = TYPES) -> np.dtype:
    try:
        dtype = None if value is None else np.dtype(value)
    except (TypeError, ValueError):
        dtype = None
    if dtype is None or not dtype.isnative:
        refuse(caller, f"{value!r} is no element type", "give a NumPy type, such as np.float32")
    if dtype.name not in allowed:
        fail("unsupported", f"{caller}: it does not take {dtype}", f"it takes {', '.join(allowed)}")
    return dtype


def scalar(caller: str, value: Any, dtype: np.dtype) -> int | float:
    """`value` rounded to a tensor's type. One that the type cannot hold is refused."""
    number = value.item() if isinstance(value, np.generic) else value
    if not isinstance(number, int | float):
        refuse(caller, f"an operand must be a Tensor or a number, not {type(value).__name__}")
    if dtype.name in FLOATS:
        rounded = float(dtype.type(float(number))) if abs(number) < 2**128 or isinstance(number, float) else math.inf
        if math.isinf(rounded) and abs(number) != math.inf:
            refuse(caller, f"the scalar is too large for {dtype}", "Cast the tensor to a wider type")
        return rounded
    least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if not least <= number <= most or number != int(number):
        refuse(caller, f"the scalar must be a whole number from {least} to {most}, as the tensor is {dtype}")
    return int(number)
