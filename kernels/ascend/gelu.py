"""GELU: a high-level call, which is a run of basic ones that keep their temporaries in a buffer lent to them."""

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_in, copy_out, global_tensor
from .host import run_on_tiles
from .tiling import BYTE, DOUBLE_BUFFERED, FLOAT, my_tiles

TILE = 4096
TEMPORARIES = 3


def gelu(n: int, x: Pointer, out: Pointer, tile: int) -> None:
    x_gm, out_gm = global_tensor(x), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, out_queue, work = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1), asc.TBuf()
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, tile * x.dtype.itemsize)
    pipe.InitBuffer(out_queue, DOUBLE_BUFFERED, tile * x.dtype.itemsize)
    pipe.InitBuffer(work, TEMPORARIES * tile * FLOAT.itemsize)

    for start, count in my_tiles(n, tile):
        copy_in(x_queue, x_gm[start], count)

        x_tile, out_tile = x_queue.DeQue(x.dtype), out_queue.AllocTensor(x.dtype)
        asc.Gelu(out_tile, x_tile, work.Get(BYTE), count)
        out_queue.EnQue(out_tile)
        x_queue.FreeTensor(x_tile)

        copy_out(out_queue, out_gm[start], count)


def launch(machine: Machine, x: np.ndarray, out: np.ndarray) -> Run:
    return run_on_tiles(machine, gelu, [x], out, TILE)
