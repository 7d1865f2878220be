"""VectorPadding on each tile. The call cannot work in place, so it goes from one queue to the other."""

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_in, copy_out, global_tensor
from .host import run_on_tiles
from .tiling import DOUBLE_BUFFERED, my_tiles

TILE = 4096


def pad_blocks(n: int, x: Pointer, out: Pointer, tile: int, mode: int, right: bool) -> None:
    x_gm, out_gm = global_tensor(x), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, tile * x.dtype.itemsize)
    pipe.InitBuffer(out_queue, DOUBLE_BUFFERED, tile * x.dtype.itemsize)

    for start, count in my_tiles(n, tile):
        copy_in(x_queue, x_gm[start], count)

        x_tile, out_tile = x_queue.DeQue(x.dtype), out_queue.AllocTensor(x.dtype)
        asc.VectorPadding(out_tile, x_tile, mode, right, count)
        out_queue.EnQue(out_tile)
        x_queue.FreeTensor(x_tile)

        copy_out(out_queue, out_gm[start], count)


def launch(machine: Machine, x: np.ndarray, out: np.ndarray, mode: int, right: bool) -> Run:
    return run_on_tiles(machine, pad_blocks, [x], out, TILE, mode, right)
