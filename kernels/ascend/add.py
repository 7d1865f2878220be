"""Add: the three stages of an AscendC kernel, each on a pipe of its own, with queues between them.

With one buffer a queue, the next tile cannot come in until this one has been added. With two it can.
"""

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copy_in, copy_out, global_tensor
from .host import run_on_tiles
from .tiling import my_tiles

QUEUES = 3
ROOM = 192 * 1024  # The 910B's whole unified buffer. The 310P's is larger.


def add(n: int, x: Pointer, y: Pointer, out: Pointer, tile: int, buffers: int) -> None:
    x_gm, y_gm, out_gm = global_tensor(x), global_tensor(y), global_tensor(out)
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, buffers, tile * x.dtype.itemsize)
    pipe.InitBuffer(y_queue, buffers, tile * x.dtype.itemsize)
    pipe.InitBuffer(out_queue, buffers, tile * x.dtype.itemsize)

    for start, count in my_tiles(n, tile):
        copy_in(x_queue, x_gm[start], count)
        copy_in(y_queue, y_gm[start], count)

        x_tile, y_tile = x_queue.DeQue(x.dtype), y_queue.DeQue(x.dtype)
        out_tile = out_queue.AllocTensor(x.dtype)
        asc.Add(out_tile, x_tile, y_tile, count)
        out_queue.EnQue(out_tile)
        x_queue.FreeTensor(x_tile)
        y_queue.FreeTensor(y_tile)

        copy_out(out_queue, out_gm[start], count)


def launch(machine: Machine, x: np.ndarray, y: np.ndarray, out: np.ndarray, tile: int, buffers: int) -> Run:
    return run_on_tiles(machine, add, [x, y], out, tile, buffers)
