"""Dynamic int8 quantisation: one sweep finds a row's scale, and a second divides by it and narrows in steps."""

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_out, global_tensor
from .host import Host
from .rows import BLOCK, TILE, TILE_BYTES, Rows, Total, with_block
from .tiling import BLOCK_BYTES, DOUBLE_BUFFERED, FLOAT, HALF, INT, my_share

LEVELS = 127
SMALLEST_SCALE = np.finfo(np.float32).smallest_normal
INT8 = np.dtype(np.int8)


def quantise(rows: int, length: int, pitch: int, x: Pointer, out: Pointer, scales: Pointer, scale_pitch: int) -> None:
    x_gm, out_gm, scales_gm = global_tensor(x), global_tensor(out), global_tensor(scales)
    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    out_queue, scale_queue = asc.TQue(asc.TPosition.VECOUT, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    work, more_work, constant = asc.TBuf(), asc.TBuf(), asc.TBuf()
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, TILE_BYTES)
    pipe.InitBuffer(out_queue, DOUBLE_BUFFERED, TILE)
    pipe.InitBuffer(scale_queue, DOUBLE_BUFFERED, BLOCK_BYTES)
    pipe.InitBuffer(work, TILE_BYTES)
    pipe.InitBuffer(more_work, TILE_BYTES)
    pipe.InitBuffer(constant, BLOCK_BYTES)
    floats, levels, maximum = work.Get(FLOAT), constant.Get(FLOAT), Total(pipe)
    asc.Duplicate(levels, LEVELS, BLOCK)

    share = my_share(rows)
    x_rows = Rows(x_queue, x_gm, share, length, pitch, sweeps=2)
    for number in share:
        maximum.start(0)
        for piece in x_rows.sweep():
            asc.Abs(floats, piece.tile, piece.valid)
            asc.PipeBarrier(asc.PIPE_V)
            maximum.raise_to_largest(floats, piece.valid)

        asc.Div(maximum.value, maximum.value, levels, 1)
        asc.PipeBarrier(asc.PIPE_V)
        asc.Maxs(maximum.value, maximum.value, SMALLEST_SCALE, 1)  # A row of zeros must not divide by zero.
        asc.PipeBarrier(asc.PIPE_V)
        scale, scale_tile = maximum.spread(), scale_queue.AllocTensor(FLOAT)
        asc.DataCopy(scale_tile, scale, BLOCK)
        scale_queue.EnQue(scale_tile)
        copy_out(scale_queue, scales_gm[number * scale_pitch], scale_pitch)

        for piece in x_rows.sweep():
            with_block(asc.Div, floats, piece.tile, scale, piece.count)
            out_tile = out_queue.AllocTensor(INT8)
            _narrow(out_tile, floats, more_work.Get(INT), piece.count)
            out_queue.EnQue(out_tile)
            copy_out(out_queue, out_gm[number * pitch + piece.start], piece.count)


def _narrow(dst: asc.LocalTensor, floats: asc.LocalTensor, integers: asc.LocalTensor, count: int) -> None:
    """Only half converts to int8. Going there directly would round twice, so whole numbers are made first."""
    asc.Cast(integers, floats, asc.RoundMode.CAST_RINT, count)
    asc.PipeBarrier(asc.PIPE_V)
    asc.Cast(floats, integers, asc.RoundMode.CAST_NONE, count)
    asc.PipeBarrier(asc.PIPE_V)
    halves = integers.ReinterpretCast(HALF)
    asc.Cast(halves, floats, asc.RoundMode.CAST_NONE, count)
    asc.PipeBarrier(asc.PIPE_V)
    asc.Cast(dst, halves, asc.RoundMode.CAST_NONE, count)


def launch(machine: Machine, rows: int, length: int, x: np.ndarray, out: np.ndarray, scales: np.ndarray) -> Run:
    host = Host(machine)
    pitch, scale_pitch = host.pitch(length, INT8), host.pitch(1, FLOAT)
    arrays = host.input(x, length, pitch), host.output(out, length, pitch), host.output(scales, 1, scale_pitch)
    return host.run(quantise, rows, length, pitch, *arrays, scale_pitch, jobs=rows)
