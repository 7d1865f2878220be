"""The remainder with the divisor's sign."""

import math
from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import remainder as ascend
from ..catalogue import catalogued
from . import operands
from .operands import Shape

_TYPES = ("float32", "float16", "bfloat16", "int32", "int16")
_MOST_AXES = 5
# A tile of this many elements leaves room in the unified buffer for all of the division's intermediate values.
_TILE_ELEMENTS = 3072
_ROW_PADDING = 16


def _reference(a: Any, b: Any) -> np.ndarray:
    dtype = (a if isinstance(a, np.ndarray) else b).dtype
    return np.remainder(np.asarray(a).astype(dtype), np.asarray(b).astype(dtype))


@catalogued(
    ["ascendc"],
    sample=lambda random: {
        "a": random.uniform(-100, 100, (12, 40)).astype(np.float32),
        "b": random.uniform(-10, 10, 40).astype(np.float32),
    },
    reference=_reference,
)
def remainder(
    machine: Machine,
    a: np.ndarray | float,
    b: np.ndarray | float,
    view: Shape | None = None,
    tile: Shape | None = None,
    *,
    out: np.ndarray | None = None,
) -> Run:
    """The remainder of a / b with the sign of b, exactly as NumPy's. Arrays broadcast; either may be a number.

    A number is first rounded to the array's type. `view` is the block that one pass of the loops takes, and `tile`
    the piece of it that one core computes at a time. Each has an extent for every axis of the result.
    """
    if not machine.offers("DataCopyPad"):
        raise ValueError(f"remainder needs DataCopyPad, which chip {machine.chip} lacks; use ascend910b")
    given = {"a": a, "b": b}
    arrays = {name: operands.array(name, x, *_TYPES) for name, x in given.items() if isinstance(x, np.ndarray)}
    dtype, shape = _result_of(arrays)
    a, b = (arrays[name] if name in arrays else _scalar(name, x, dtype) for name, x in given.items())
    out = operands.output(out, shape, dtype, arrays, in_place=True)

    rank = max(1, len(shape))
    shapes = [(1,) * (rank - np.ndim(each)) + np.shape(each) for each in (a, b, out)]
    if view is None and tile is None:
        shapes = _merge_axes(shapes)
    a_shape, b_shape, shape = shapes
    view = tuple(max(1, length) for length in shape) if view is None else _extents("view", view, rank)
    clipped = tuple(max(1, min(pair)) for pair in zip(view, shape, strict=True))
    tile = _default_tile(clipped) if tile is None else _extents("tile", tile, rank)
    blocks = max(1, min(machine.cores, _pieces(shape, clipped) * _pieces(clipped, tile)))
    run = machine.run(ascend.remainder, a, a_shape, b, b_shape, out, shape, view, tile, blocks=blocks)
    return operands.with_result(run, out)


def _result_of(arrays: dict[str, np.ndarray]) -> tuple[np.dtype, Shape]:
    if not arrays:
        raise ValueError("`a` or `b` must be a NumPy array")
    for name, each in arrays.items():
        if each.ndim > _MOST_AXES:
            raise ValueError(f"`{name}` may have at most {_MOST_AXES} axes, but its shape is {each.shape}")
    a, b = (list(arrays.values())[end] for end in (0, -1))
    if a.dtype != b.dtype:
        raise ValueError(f"`b` must have the dtype of `a`, {a.dtype}, not {b.dtype}")
    try:
        return a.dtype, np.broadcast_shapes(a.shape, b.shape)
    except ValueError:
        raise ValueError(f"`b` has shape {b.shape}, which does not broadcast with {a.shape} of `a`") from None


def _scalar(name: str, value: Any, dtype: np.dtype) -> int | float:
    number = value.item() if isinstance(value, np.generic) else value
    if not isinstance(number, int | float) or isinstance(number, bool):
        raise ValueError(f"`{name}` must be a NumPy array or a number, not {type(value).__name__}")
    if dtype.kind == "i":
        whole = int(number) if isinstance(number, float) and number.is_integer() else number
        return operands.integer(name, whole, np.iinfo(dtype).min, np.iinfo(dtype).max)
    operands.float32(name, number)
    with np.errstate(over="ignore"):
        rounded = float(dtype.type(float(number)))
    if math.isinf(rounded) and math.isfinite(number):
        raise ValueError(f"`{name}` is too large for {dtype}")
    return rounded


def _extents(name: str, value: Any, rank: int) -> Shape:
    items = value.tolist() if isinstance(value, np.ndarray) else value
    items = [items] if operands.is_integer(items) else items
    if not isinstance(items, list | tuple) or len(items) != rank:
        raise ValueError(f"`{name}` must have an extent for each axis of the result, {rank} in all, not {value!r}")
    return tuple(operands.integer(name, extent, 1) for extent in items)


def _merge_axes(shapes: list[Shape]) -> list[Shape]:
    """Neighbouring axes along which the same operands are broadcast become one, which makes for longer rows."""
    merged: list[list[int]] = []
    for lengths in zip(*shapes, strict=True):
        if merged and [n == 1 for n in merged[-1]] == [n == 1 for n in lengths]:
            merged[-1] = [outer * inner for outer, inner in zip(merged[-1], lengths, strict=True)]
        elif lengths[-1] != 1:
            merged.append(list(lengths))
    return list(zip(*merged, strict=True)) or shapes


def _default_tile(view: Shape) -> Shape:
    tile = [min(view[-1], _TILE_ELEMENTS)]
    room = _TILE_ELEMENTS // (math.ceil(tile[0] / _ROW_PADDING) * _ROW_PADDING)
    for extent in reversed(view[:-1]):
        tile.insert(0, min(extent, room))
        room //= tile[0]
    return tuple(tile)


def _pieces(whole: Shape, piece: Shape) -> int:
    return math.prod(-(-length // extent) for length, extent in zip(whole, piece, strict=True))
