"""How a tile lies in the unified buffer, and how it gets in, out and broadcast.

Rows are padded to a multiple of `align` elements, which is whole blocks in every type that the step uses. So all tiles
of one shape have their elements in the same lanes. The padding of a one-element row repeats that element.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from ... import ascendc as asc
from ..windows import Shape, Window
from .lanes import Lanes, round_up
from .unit import Unit

_MOST_ROWS = 4095


class Tile(NamedTuple):
    lanes: Lanes
    shape: Shape
    align: int

    @property
    def padded(self) -> Shape:
        return padded_shape(self.shape, self.align)


def padded_shape(shape: Shape, align: int) -> Shape:
    return (*shape[:-1], round_up(shape[-1], align))


def load(unit: Unit, window: Window, align: int) -> Tile:
    *outer, pitch = padded_shape(window.shape, align)
    lanes = Lanes.empty(unit, window.dtype, math.prod(outer) * pitch)
    source = _global_tensor(window)
    filled = round_up(window.shape[-1], lanes.per_block)
    unit.use("MTE2")
    for row, offset, rows, gap in _bursts(window):
        params = asc.DataCopyExtParams(rows, _row_bytes(window), gap, (pitch - filled) // lanes.per_block)
        asc.DataCopyPad(lanes.tensor[row * pitch], source[offset], params, asc.DataCopyPadExtParams())
    # DataCopyPad fills up a row's last block with its first element. Further blocks of padding repeat its first block.
    for start in range(filled, pitch, lanes.per_block):
        copy_rows(lanes.part(start, lanes.count - start), lanes, lanes.per_block, math.prod(outer), pitch, pitch)
    return Tile(lanes, window.shape, align)


def store(tile: Tile, window: Window) -> None:
    lanes, pitch, destination = tile.lanes, tile.padded[-1], _global_tensor(window)
    spare_blocks = (pitch - window.shape[-1]) // lanes.per_block
    lanes.unit.use("MTE3")
    for row, offset, rows, gap in _bursts(window):
        params = asc.DataCopyExtParams(rows, _row_bytes(window), spare_blocks, gap)
        asc.DataCopyPad(destination[offset], lanes.tensor[row * pitch], params)


def broadcast(tile: Tile, shape: Shape) -> Lanes:
    lanes, have, want = tile.lanes, tile.padded, padded_shape(shape, tile.align)
    for axis in reversed(range(len(shape))):
        if have[axis] != want[axis]:
            lanes = repeat(lanes, math.prod(have[:axis]), want[axis] // have[axis])
    return lanes


def repeat(lanes: Lanes, rows: int, times: int) -> Lanes:
    """Each of `rows` equal parts, `times` over. Every copy doubles what is there."""
    length = lanes.count // rows
    pitch = length * times
    result = Lanes.empty(lanes.unit, lanes.dtype, rows * pitch)
    copy_rows(result, lanes, length, rows, pitch, length)
    while length < pitch:
        copy_rows(result.part(length, result.count - length), result, min(length, pitch - length), rows, pitch, pitch)
        length *= 2
    return result


def copy_rows(dst: Lanes, src: Lanes, length: int, rows: int = 1, dst_pitch: int = 0, src_pitch: int = 0) -> None:
    """A copy within the buffer. The length and the pitches are in elements, and make whole blocks."""
    gaps = [(pitch - length) // src.per_block if rows > 1 else 0 for pitch in (src_pitch, dst_pitch)]
    src.unit.use("V")
    for row in range(0, rows, _MOST_ROWS):
        params = asc.DataCopyParams(min(_MOST_ROWS, rows - row), length // src.per_block, *gaps)
        asc.DataCopy(dst.tensor[row * dst_pitch], src.tensor[row * src_pitch], params)


def _global_tensor(window: Window) -> asc.GlobalTensor:
    tensor = asc.GlobalTensor(window.dtype)
    tensor.SetGlobalBuffer(window.start)
    return tensor


def _row_bytes(window: Window) -> int:
    return window.shape[-1] * window.dtype.itemsize


def _bursts(window: Window) -> Iterator[tuple[int, int, int, int]]:
    """Runs of evenly spaced rows: the first row's number and offset, how many there are, and the bytes between two."""
    axes = [(size, stride) for size, stride in zip(window.shape[:-1], window.strides, strict=False) if size > 1]
    rows, spacing = axes.pop() if axes else (1, window.shape[-1])
    while axes and axes[-1][1] == rows * spacing:
        rows *= axes.pop()[0]
    gap = (spacing - window.shape[-1]) * window.dtype.itemsize
    starts = itertools.product(*(range(0, size * stride, stride) for size, stride in axes))
    for number, start in enumerate(map(sum, starts)):
        for row in range(0, rows, _MOST_ROWS):
            yield number * rows + row, start + row * spacing, min(_MOST_ROWS, rows - row), gap
