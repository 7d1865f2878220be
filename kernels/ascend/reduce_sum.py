"""A sum across cores: each block leaves its part in a workspace, all meet at a barrier, and block 0 adds the parts.

Atomic adds would need no barrier, but their order, and so the rounding, would change from one run to the next.
"""

from collections.abc import Iterable

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import ascendc as asc
from .copies import copied_ahead, copy_out, global_tensor
from .host import Host
from .rows import BLOCK, TILE, TILE_BYTES, Total
from .tiling import BLOCK_BYTES, DOUBLE_BUFFERED, FLOAT, INT, ceil_div, my_tiles, tiles


def reduce_sum(n: int, x: Pointer, out: Pointer, out_pitch: int, parts: Pointer, arrivals: Pointer | None) -> None:
    x_gm, out_gm, parts_gm = global_tensor(x), global_tensor(out), global_tensor(parts)
    pipe = asc.TPipe()
    x_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, DOUBLE_BUFFERED, TILE_BYTES)
    pipe.InitBuffer(out_queue, 1, BLOCK_BYTES)
    total = Total(pipe)

    def enqueue_sum(source: asc.GlobalTensor, pieces: Iterable[tuple[int, int]]) -> None:
        """A block of the sum and seven zeros, so that the parts can be added up like any other array."""
        total.start(0)
        for x_tile, count in copied_ahead(x_queue, source, pieces):
            total.add(x_tile, count)
            x_queue.FreeTensor(x_tile)
        out_tile = out_queue.AllocTensor(FLOAT)
        asc.DataCopy(out_tile, total.value, BLOCK)
        out_queue.EnQue(out_tile)

    enqueue_sum(x_gm, my_tiles(n, TILE))
    copy_out(out_queue, parts_gm[asc.GetBlockIdx() * BLOCK], BLOCK)

    if arrivals is None:
        asc.SyncAll()
    else:  # The 310P has no barrier in hardware. Its blocks count their arrivals in zeroed global memory.
        polled = asc.TBuf()
        pipe.InitBuffer(polled, asc.GetBlockNum() * BLOCK_BYTES)
        asc.SyncAll(global_tensor(arrivals), polled.Get(INT))

    if asc.GetBlockIdx() == 0:
        enqueue_sum(parts_gm, tiles(asc.GetBlockNum() * BLOCK, TILE))
        copy_out(out_queue, out_gm, out_pitch)


def launch(machine: Machine, x: np.ndarray, out: np.ndarray) -> Run:
    host = Host(machine)
    n, out_pitch = host.pitch(x.size, FLOAT), host.pitch(1, FLOAT)
    blocks = host.blocks(ceil_div(n, TILE))
    parts = np.zeros((blocks, BLOCK), FLOAT)
    arrivals = None if machine.offers("CrossCoreSetFlag") else np.zeros((blocks, BLOCK), INT)
    x, out = host.input(x, x.size, n), host.output(out, 1, out_pitch)
    return host.run(reduce_sum, n, x, out, out_pitch, parts, arrivals, jobs=blocks)
