"""Logical not. The vector unit has no arithmetic on bytes, so they go through half and back."""

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_in, copy_out, global_tensor
from .host import run_on_tiles
from .tiling import BYTE, DOUBLE_BUFFERED, HALF, my_tiles

TILE = 8192


def logical_not(n: int, x: Pointer, out: Pointer, tile: int) -> None:
    x_gm, out_gm = global_tensor(x.cast(BYTE)), global_tensor(out.cast(BYTE))
    pipe = asc.TPipe()
    x_queue, out_queue, work = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1), asc.TBuf()
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, tile)
    pipe.InitBuffer(out_queue, DOUBLE_BUFFERED, tile)
    pipe.InitBuffer(work, tile * HALF.itemsize)
    halves = work.Get(HALF)

    for start, count in my_tiles(n, tile):
        copy_in(x_queue, x_gm[start], count)

        x_tile = x_queue.DeQue(BYTE)
        asc.Cast(halves, x_tile, asc.RoundMode.CAST_NONE, count)
        asc.PipeBarrier(asc.PIPE_V)
        x_queue.FreeTensor(x_tile)
        # As in C, any byte but zero is true, so this is |min(x, 1) - 1| and not 1 - x.
        asc.Mins(halves, halves, 1, count)
        asc.PipeBarrier(asc.PIPE_V)
        asc.Adds(halves, halves, -1, count)
        asc.PipeBarrier(asc.PIPE_V)
        asc.Abs(halves, halves, count)
        asc.PipeBarrier(asc.PIPE_V)
        out_tile = out_queue.AllocTensor(BYTE)
        asc.Cast(out_tile, halves, asc.RoundMode.CAST_NONE, count)
        asc.PipeBarrier(asc.PIPE_V)
        out_queue.EnQue(out_tile)

        copy_out(out_queue, out_gm[start], count)


def launch(machine: Machine, x: np.ndarray, out: np.ndarray) -> Run:
    return run_on_tiles(machine, logical_not, [x], out, TILE)
