"""An AscendC add on two cores, with one buffer a queue and then two: double buffering lets the pipes overlap.

Try `lanescope trace examples/ascend_add.py --core 0 --pipe MTE2,V,MTE3`.
"""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc

TILE, TILES, BLOCKS = 4096, 4, 2


def add(x, y, z, buffers):
    start = asc.GetBlockIdx() * TILES * TILE
    x_gm, y_gm, z_gm = (asc.GlobalTensor(np.float16) for _ in range(3))
    for tensor, address in ((x_gm, x), (y_gm, y), (z_gm, z)):
        tensor.SetGlobalBuffer(address + start, TILES * TILE)

    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    z_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, buffers, TILE * 2)
    pipe.InitBuffer(y_queue, buffers, TILE * 2)
    pipe.InitBuffer(z_queue, buffers, TILE * 2)

    for offset in range(0, TILES * TILE, TILE):
        for queue, source in ((x_queue, x_gm), (y_queue, y_gm)):
            tile = queue.AllocTensor(np.float16)
            asc.DataCopy(tile, source[offset], TILE)
            queue.EnQue(tile)

        x_tile, y_tile = x_queue.DeQue(np.float16), y_queue.DeQue(np.float16)
        z_tile = z_queue.AllocTensor(np.float16)
        asc.Add(z_tile, x_tile, y_tile, TILE)
        z_queue.EnQue(z_tile)
        x_queue.FreeTensor(x_tile)
        y_queue.FreeTensor(y_tile)

        z_tile = z_queue.DeQue(np.float16)
        asc.DataCopy(z_gm[offset], z_tile, TILE)
        z_queue.FreeTensor(z_tile)


x, y = np.random.default_rng(0).standard_normal((2, BLOCKS * TILES * TILE)).astype(np.float16)
cycles = []
for buffers in (1, 2):
    z = np.zeros_like(x)
    cycles.append(Machine("ascend910b").run(add, x, y, z, buffers, blocks=BLOCKS).cycles)
    assert (z == x + y).all()

assert cycles[1] < cycles[0]
print(f"single buffered: {cycles[0]} cycles, double buffered: {cycles[1]} cycles")
