"""A ReLU with no queues: tensors placed by hand, and the four flags that TQue would set. Its length is ragged.

Try `lanescope trace examples/ascend_flags.py`.
"""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc
from lanescope.isa.ascendc import HardEvent

TILE = 1024


def relu(n, x, y):
    x_gm, y_gm = asc.GlobalTensor(np.float32), asc.GlobalTensor(np.float32)
    x_gm.SetGlobalBuffer(x, n)
    y_gm.SetGlobalBuffer(y, n)
    x_tile = asc.LocalTensor(np.float32, asc.TPosition.VECIN, 0, TILE)
    y_tile = asc.LocalTensor(np.float32, asc.TPosition.VECOUT, TILE * 4, TILE)

    for start in range(0, n, TILE):
        count = min(TILE, n - start)
        is_first, is_last = start == 0, start + count == n
        # DataCopy would round the last tile down to whole 32-byte blocks. DataCopyPad counts in bytes.
        extent = asc.DataCopyExtParams(blockCount=1, blockLen=count * 4)

        if not is_first:
            asc.WaitFlag(HardEvent.V_MTE2, 0)  # The last Relu has read x_tile.
        asc.DataCopyPad(x_tile, x_gm[start], extent, asc.DataCopyPadExtParams())
        asc.SetFlag(HardEvent.MTE2_V, 0)

        asc.WaitFlag(HardEvent.MTE2_V, 0)  # x_tile has arrived.
        if not is_first:
            asc.WaitFlag(HardEvent.MTE3_V, 0)  # The last y_tile has left.
        asc.Relu(y_tile, x_tile, count)
        asc.SetFlag(HardEvent.V_MTE3, 0)
        if not is_last:  # A flag that nobody waits for would leak into the next kernel.
            asc.SetFlag(HardEvent.V_MTE2, 0)

        asc.WaitFlag(HardEvent.V_MTE3, 0)  # y_tile is ready.
        asc.DataCopyPad(y_gm[start], y_tile, extent)
        if not is_last:
            asc.SetFlag(HardEvent.MTE3_V, 0)


x = np.random.default_rng(0).standard_normal(2 * TILE + 5, np.float32)
y = np.zeros_like(x)
run = Machine("ascend910b").run(relu, x.size, x, y)
assert (y == np.maximum(x, 0)).all() and not run.findings
print(f"{x.size} elements in {run.cycles} cycles")
