"""Logical and along axes."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import reduce_all as ascend
from ..catalogue import catalogued
from ..riscv import reduce_all as riscv
from . import operands

_LAUNCHERS = {"rvv": riscv.launch, "ascendc": ascend.launch}


def _sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": random.random((3, 4, 20)) < 0.85, "axes": (-2,)}


def _reference(x: np.ndarray, axes: Any, keep_dims: bool) -> np.ndarray:
    return np.all(x, tuple(np.ravel(() if axes is None else axes)) or None, keepdims=keep_dims)


@catalogued(_LAUNCHERS, sample=_sample, reference=_reference)
def reduce_all(
    machine: Machine,
    x: np.ndarray,
    axes: int | Sequence[int] | np.ndarray | None = None,
    keep_dims: bool = False,
    *,
    out: np.ndarray | None = None,
) -> Run:
    """Whether all elements along some axes are true.

    A negative axis counts from the end. No axes, or an empty list, reduces everything. `keep_dims` leaves each
    reduced axis in the shape, with length 1. A reduction over no elements is true.
    """
    x = operands.array("x", x, "bool")
    reduced = _checked_axes(axes, x.ndim)
    if operands.flag("keep_dims", keep_dims):
        shape = tuple(1 if axis in reduced else length for axis, length in enumerate(x.shape))
    else:
        shape = tuple(length for axis, length in enumerate(x.shape) if axis not in reduced)
    out = operands.output(out, shape, np.bool_, {"x": x})
    merged = _merged(x.shape, reduced) if x.size else [(0, True), (out.size, False)]
    return operands.with_result(_LAUNCHERS[machine.isa](machine, x, out, merged), out)


def _checked_axes(axes: Any, rank: int) -> set[int]:
    if isinstance(axes, np.ndarray):
        axes = operands.array("axes", axes, "int32", "int64").ravel().tolist() if axes.size else []
    listed = [] if axes is None else [axes] if operands.is_integer(axes) else axes
    if not isinstance(listed, list | tuple | range) or not all(map(operands.is_integer, listed)):
        raise ValueError(f"`axes` must be integers, not {axes!r}")
    reduced: set[int] = set()
    for axis in map(int, listed):
        if not -rank <= axis < rank:
            raise ValueError(f"`axes` holds {axis}, which is out of range for `x` of rank {rank}")
        if axis % rank in reduced:
            raise ValueError(f"`axes` holds a duplicate: axis {axis % rank} is named twice")
        reduced.add(axis % rank)
    return reduced or set(range(rank))


def _merged(shape: tuple[int, ...], reduced: set[int]) -> list[tuple[int, bool]]:
    """The same array with the fewest axes: each one's length, and whether it is reduced. They take turns at that."""
    longer_than_1 = [axis for axis, length in enumerate(shape) if length > 1]
    runs = groupby(longer_than_1, key=reduced.__contains__)
    merged = [(math.prod(shape[axis] for axis in axes), is_reduced) for is_reduced, axes in runs]
    return merged if any(is_reduced for _, is_reduced in merged) else [(1, True), (math.prod(shape), False)]
