"""Reduction of a tile along one axis, in 32-bit lanes. The chip's own reductions take neither integers nor columns."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ... import ascendc as asc
from .lanes import INT16, INT32, UINT32, Lanes
from .layout import Tile, copy_rows, repeat
from .widths import narrow, widen

_BLOCK_LANES = 8
_MOST_REPEATS = _LONGEST_STRIDE = 255


class Fold(NamedTuple):
    """A way to combine two values, and the float and the integer that leave the other unchanged."""

    combine: Callable[[Lanes, Lanes], Lanes]
    neutral_float: float
    neutral_integer: int

    def neutral(self, dtype: np.dtype) -> float:
        return self.neutral_integer if dtype == INT32 else self.neutral_float


SUM = Fold(Lanes.__add__, -0.0, 0)
MAX = Fold(Lanes.maximum, -math.inf, -(2**31))
MIN = Fold(Lanes.minimum, math.inf, 2**31 - 1)


def fold_tile(fold: Fold, tile: Tile, axis: int) -> Lanes:
    """The wide lanes of a tile with one element along `axis`."""
    lanes, rows, length = widen(tile.lanes), math.prod(tile.shape[:axis]), tile.shape[axis]
    if length == 1:
        return lanes
    if axis < len(tile.shape) - 1:
        return _halve(fold, lanes, rows, length)
    _fill_padding(lanes, rows, length, fold.neutral(lanes.dtype))
    blocks = _within_blocks(fold, _halve(fold, lanes, rows, tile.padded[-1] // _BLOCK_LANES))
    return blocks if tile.align == _BLOCK_LANES else repeat(blocks, rows, tile.align // _BLOCK_LANES)


def finish(wide: Lanes, dtype: np.dtype) -> Lanes:
    """Narrow a reduction's result. An int16 sum wraps around, as Add does."""
    if dtype == INT16:
        wide = wide.bits_as(UINT32).through(asc.ShiftLeft, 16).bits_as(INT32).through(asc.ShiftRight, 16)
    return narrow(wide, dtype)


def _halve(fold: Fold, lanes: Lanes, rows: int, slices: int) -> Lanes:
    """Each row is made of `slices` slices. Combine its second half with its first until one is left."""
    size = lanes.count // (rows * slices)
    while slices > 1:
        pitch, kept = slices * size, -(-slices // 2) * size
        low = Lanes.empty(lanes.unit, lanes.dtype, rows * kept)
        high = low.like(fold.neutral(lanes.dtype))
        copy_rows(low, lanes, kept, rows, kept, pitch)
        copy_rows(high, lanes.part(kept, lanes.count - kept), pitch - kept, rows, kept, pitch)
        del lanes
        lanes, slices = fold.combine(low, high), kept // size
        del low, high
    return lanes


def _within_blocks(fold: Fold, lanes: Lanes) -> Lanes:
    """Combine each lane with those 4, 2 and 1 further round its block, which leaves the block's result in all 8."""
    index = Lanes.empty(lanes.unit, INT32, lanes.count)
    lanes.unit.use("V")
    asc.CreateVecIndex(index.tensor, 0, lanes.count)
    for distance in (4, 2, 1):
        partner = (index + distance).keep_bits(_BLOCK_LANES - 1) + index.keep_bits(2**32 - _BLOCK_LANES)
        lanes = fold.combine(lanes, lanes.through(asc.Gather, (partner * 4).bits_as(UINT32), 0))
    return lanes


def _fill_padding(lanes: Lanes, rows: int, length: int, value: float) -> None:
    pitch, start = lanes.count // rows, length - length % _BLOCK_LANES
    if pitch == length:
        return
    mask = [2 ** (pitch - start) - 2 ** (length - start), 0]
    stride = pitch // _BLOCK_LANES
    together, stride = (_MOST_REPEATS, stride) if stride <= _LONGEST_STRIDE else (1, 0)
    lanes.unit.use("V")
    for row in range(0, rows, together):
        asc.Duplicate(lanes.tensor[row * pitch + start], value, mask, min(together, rows - row), 1, stride)
