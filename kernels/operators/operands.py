"""Checks that operators share. Each raises `ValueError` naming the operand, and returns it as a kernel takes it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from ...emulator import Run

Shape = tuple[int, ...]
LMULS = (1, 2, 4, 8)


def array(name: str, value: Any, *dtypes: str, rank: int | None = None, shape: Shape | None = None) -> np.ndarray:
    """An input array of one of the named types (any, if none is named), copied if it is not laid out as in C."""
    if not isinstance(value, np.ndarray | np.generic) or isinstance(value, np.ma.MaskedArray):
        raise ValueError(f"`{name}` must be a NumPy array, not {type(value).__name__}")
    if dtypes and value.dtype.name not in dtypes:
        raise ValueError(f"`{name}` must have dtype {' or '.join(dtypes)}, not {value.dtype.name}")
    if value.dtype.hasobject:
        raise ValueError(f"`{name}` holds Python objects, which a kernel cannot read")
    if rank is not None and value.ndim != rank:
        raise ValueError(f"`{name}` must have rank {rank}, but its shape is {value.shape}")
    if shape is not None and value.shape != shape:
        raise ValueError(f"`{name}` must have shape {shape}, not {value.shape}")
    return np.asarray(value, value.dtype.newbyteorder("="), order="C")


def rows_of(name: str, value: np.ndarray) -> tuple[int, int]:
    """The number and length of the rows along the last axis. An empty array has no rows."""
    if not value.ndim:
        raise ValueError(f"`{name}` must have at least one axis")
    return (math.prod(value.shape[:-1]) if value.size else 0), value.shape[-1]


def output(out: Any, shape: Shape, dtype: Any, inputs: dict[str, np.ndarray], in_place: bool = False) -> np.ndarray:
    """`out` if it fits, or a new array if it is None. With `in_place`, it may be one of the inputs."""
    if out is None:
        return np.zeros(shape, dtype)
    if not isinstance(out, np.ndarray):
        raise ValueError(f"`out` must be a NumPy array, not {type(out).__name__}")
    if out.dtype != dtype:
        raise ValueError(f"`out` must have dtype {np.dtype(dtype)}, not {out.dtype}")
    if out.shape != shape:
        raise ValueError(f"`out` must have shape {shape}, not {out.shape}")
    if not out.flags.c_contiguous or not out.flags.writeable:
        raise ValueError("`out` must be writable and contiguous in row-major order")
    for name, each in inputs.items():
        same_bytes = each.ctypes.data == out.ctypes.data and each.nbytes == out.nbytes
        if np.may_share_memory(out, each) and not (in_place and same_bytes):
            raise ValueError(f"`out` overlaps `{name}`, which would be overwritten before it is read")
    return out


def two_outputs(
    out: Any, first: tuple[Shape, Any], second: tuple[Shape, Any], inputs: dict[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """As `output`, for an operator that gives two arrays, each of a shape and a type."""
    if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise ValueError("`out` must be a pair of NumPy arrays")
    one, other = (None, None) if out is None else out
    one, other = output(one, *first, inputs), output(other, *second, inputs)
    if np.may_share_memory(one, other):
        raise ValueError("the two arrays of `out` overlap")
    return one, other


def is_integer(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def integer(name: str, value: Any, least: int, most: int = 2**31 - 1) -> int:
    if not is_integer(value) or not least <= value <= most:
        raise ValueError(f"`{name}` must be an integer from {least} to {most}, not {value!r}")
    return int(value)


def float32(name: str, value: Any) -> np.float32:
    if not isinstance(value, int | float | np.integer | np.floating) or isinstance(value, bool):
        raise ValueError(f"`{name}` must be a number, not {type(value).__name__}")
    if float(np.finfo(np.float32).max) < abs(value if isinstance(value, int) else float(value)) < math.inf:
        raise ValueError(f"`{name}` is too large for float32")
    return np.float32(float(value))


def not_negative(name: str, value: Any) -> np.float32:
    number = float32(name, value)
    if not number >= 0:
        raise ValueError(f"`{name}` must be zero or more, not {value!r}")
    return number


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"`{name}` must be True or False, not {value!r}")
    return bool(value)


def pair(name: str, value: Any) -> tuple[Any, Any]:
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, Sequence) or isinstance(items, str) or len(items) != 2:
        raise ValueError(f"`{name}` must be a pair of numbers, not {value!r}")
    return items[0], items[1]


def lmul(value: Any, choices: tuple[int, ...] = LMULS) -> int:
    if not is_integer(value) or value not in choices:
        raise ValueError(f"`lmul` must be one of {', '.join(map(str, choices))}, not {value!r}")
    return int(value)


def with_result(run: Run, result: Any) -> Run:
    """`run` with the operator's output as its result, unless the kernel drew an error."""
    failed = any(finding.severity == "error" for finding in run.findings)
    return evolve(run, result=None if failed else result)
