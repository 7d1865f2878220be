"""Logical and along axes, as a running minimum of halves that starts at 1.

The last two axes are a matrix, of which either the rows or the columns are reduced. A job owns a strip of the output.
It takes the minimum, lane by lane, of every tile that bears on that strip, and then folds what is left into one line.
So no block needs another's result, however many axes are reduced.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_out, copy_rows_in, global_tensor
from .host import Host
from .tiling import BLOCK_BYTES, BYTE, DOUBLE_BUFFERED, HALF, ceil_div, my_share, tiles, whole_blocks

TILE = 16384
WIDEST = 2048  # A repeat stride has 8 bits, and must span a row of halves.
STRIP = BLOCK_BYTES  # Rows to a job where each gives one byte: a block of output.
LANES = 128

Axes = tuple[tuple[int, int], ...]  # The length and stride of each.


class _Minimum:
    """The buffers of one block, and the steps that both kernels take."""

    def __init__(self, pipe: asc.TPipe) -> None:
        self.x_queue, self.out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
        halves, so_far = asc.TBuf(), asc.TBuf()
        pipe.InitBuffer(self.x_queue, DOUBLE_BUFFERED, TILE)
        pipe.InitBuffer(self.out_queue, DOUBLE_BUFFERED, WIDEST)
        pipe.InitBuffer(halves, TILE * HALF.itemsize)
        pipe.InitBuffer(so_far, TILE * HALF.itemsize)
        self.halves, self.so_far = halves.Get(HALF), so_far.Get(HALF)

    def start(self, count: int) -> None:
        asc.Duplicate(self.so_far, 1, count)
        asc.PipeBarrier(asc.PIPE_V)

    def take(self, source: asc.GlobalTensor, rows: int, length: int, pitch: int) -> None:
        copy_rows_in(self.x_queue, source, rows, length, pitch, fill=1)
        x_tile, count = self.x_queue.DeQue(BYTE), rows * whole_blocks(length, BYTE)
        asc.Cast(self.halves, x_tile, asc.RoundMode.CAST_NONE, count)
        asc.PipeBarrier(asc.PIPE_V)
        self.x_queue.FreeTensor(x_tile)
        asc.Min(self.so_far, self.so_far, self.halves, count)
        asc.PipeBarrier(asc.PIPE_V)

    def give(self, target: asc.GlobalTensor, truths: asc.LocalTensor, count: int) -> None:
        out_tile = self.out_queue.AllocTensor(BYTE)
        asc.Cast(out_tile, truths, asc.RoundMode.CAST_NONE, count)
        asc.PipeBarrier(asc.PIPE_V)
        self.out_queue.EnQue(out_tile)
        copy_out(self.out_queue, target, count)


def all_across(rows: int, columns: int, x: Pointer, out: Pointer, kept: Axes, reduced: Axes) -> None:
    """For each column, whether it is true in every row. `kept` and `reduced` are the axes before the matrix."""
    x_gm, out_gm = global_tensor(x.cast(BYTE)), global_tensor(out.cast(BYTE))
    minimum = _Minimum(asc.TPipe())
    strips = ceil_div(columns, WIDEST)
    for job in my_share(_size(kept) * strips):
        matrix, left = job // strips, job % strips * WIDEST
        length = min(WIDEST, columns - left)
        width = whole_blocks(length, BYTE)
        height = max(1, min(rows, TILE // width))
        minimum.start(height * width)
        for corner in _corners(kept, matrix, reduced):
            for top, count in tiles(rows, height):
                minimum.take(x_gm[corner + top * columns + left], count, length, columns)
        while height > 1:  # Fold the lower rows onto the upper ones.
            folded, height = height // 2, ceil_div(height, 2)
            asc.Min(minimum.so_far, minimum.so_far, minimum.so_far[height * width], folded * width)
            asc.PipeBarrier(asc.PIPE_V)
        minimum.give(out_gm[matrix * columns + left], minimum.so_far, length)


def all_along(rows: int, columns: int, x: Pointer, out: Pointer, kept: Axes, reduced: Axes, out_pitch: int) -> None:
    """For each row, whether it is true in every column."""
    x_gm, out_gm = global_tensor(x.cast(BYTE)), global_tensor(out.cast(BYTE))
    minimum = _Minimum(asc.TPipe())
    strips = ceil_div(rows, STRIP)
    for job in my_share(_size(kept) * strips):
        matrix, top = job // strips, job % strips * STRIP
        height, count = min(STRIP, rows - top), min(STRIP, out_pitch - top)
        length = min(columns, WIDEST, TILE // height // BLOCK_BYTES * BLOCK_BYTES)
        width = whole_blocks(length, BYTE)
        minimum.start(height * width)
        for corner in _corners(kept, matrix, reduced):
            for left in range(0, columns, length):
                # The last tile steps back to be as wide as the others. Seeing an element twice does no harm.
                minimum.take(x_gm[corner + top * columns + min(left, columns - length)], height, length, columns)
        _fold_rows(minimum.halves, minimum.so_far, height, width)
        minimum.give(out_gm[matrix * out_pitch + top], minimum.halves, count)


def _fold_rows(truths: asc.LocalTensor, ones: asc.LocalTensor, height: int, width: int) -> None:
    """truths[row] = 1 where a row of `ones` is 1 throughout, else 0. Each row is one repeat of every call."""
    stride, lanes = width * HALF.itemsize // BLOCK_BYTES, min(width, LANES)
    by_rows = asc.BinaryRepeatParams(1, 1, 1, stride, stride, stride)
    asc.Duplicate(truths, 0, STRIP)
    asc.PipeBarrier(asc.PIPE_V)
    for left in range(LANES, width, LANES):
        asc.Min(ones, ones, ones[left], min(LANES, width - left), height, by_rows)
        asc.PipeBarrier(asc.PIPE_V)
    # A sum, since on the 310P a minimum always comes with its index beside it.
    asc.ReduceRepeat(asc.ReduceType.SUM, truths, ones, lanes, height, 1, 1, stride)
    asc.PipeBarrier(asc.PIPE_V)
    asc.Adds(truths, truths, 1 - lanes, STRIP)
    asc.PipeBarrier(asc.PIPE_V)
    asc.Relu(truths, truths, STRIP)
    asc.PipeBarrier(asc.PIPE_V)


def _size(axes: Axes) -> int:
    return math.prod(length for length, _ in axes)


def _offset(axes: Axes, index: int) -> int:
    offset = 0
    for length, stride in reversed(axes):
        index, position = divmod(index, length)
        offset += position * stride
    return offset


def _corners(kept: Axes, matrix: int, reduced: Axes) -> Iterator[int]:
    """Where each matrix starts that bears on line number `matrix` of the output."""
    first = _offset(kept, matrix)
    return (first + _offset(reduced, index) for index in range(_size(reduced)))


def launch(machine: Machine, x: np.ndarray, out: np.ndarray, axes: list[tuple[int, bool]]) -> Run:
    *outer, (rows, _), (length, is_along) = axes if len(axes) > 1 else [(1, False), *axes]
    host = Host(machine)
    columns = host.pitch(length, BYTE)
    x = host.input(x, length, columns, fill=1)
    strides = [math.prod(each for each, _ in outer[axis + 1 :]) * rows * columns for axis in range(len(outer))]
    kept, reduced = (
        tuple((each, stride) for (each, is_reduced), stride in zip(outer, strides, strict=True) if is_reduced == wanted)
        for wanted in (False, True)
    )
    if is_along:
        pitch, jobs = host.pitch(rows, BYTE), _size(kept) * ceil_div(rows, STRIP)
        return host.run(all_along, rows, columns, x, host.output(out, rows, pitch), kept, reduced, pitch, jobs=jobs)
    jobs = _size(kept) * ceil_div(columns, WIDEST)
    return host.run(all_across, rows, columns, x, host.output(out, length, columns), kept, reduced, jobs=jobs)
