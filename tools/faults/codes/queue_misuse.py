"""A queue's buffer is taken out of its cycle: AllocTensor, EnQue, DeQue, FreeTensor.

The kernel skipped a step, used a tensor after freeing it, asked for a buffer with none free, or has more buffers at
one position than the chip has events for. The report gives each buffer's state and the line that last changed it.

Each step sets or waits for a flag. Without DeQue the tensor still points at the right bytes, so only the wait is
lost. Without FreeTensor all is well until there are more tiles than buffers, and then the core hangs.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(n: int, out: Pointer) -> None:
    pipe, queue = asc.TPipe(), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(queue, 2, 64 * 4)
    for start in range(0, n, 64):
        ones = queue.AllocTensor(np.float32)
        asc.Duplicate(ones, 1, 64)
        queue.EnQue(ones)
        ones = queue.DeQue(np.float32)
        asc.DataCopy(global_tensor(out + start), ones, 64)


def repaired(n: int, out: Pointer) -> None:
    pipe, queue = asc.TPipe(), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(queue, 2, 64 * 4)
    for start in range(0, n, 64):
        ones = queue.AllocTensor(np.float32)
        asc.Duplicate(ones, 1, 64)
        queue.EnQue(ones)
        ones = queue.DeQue(np.float32)
        asc.DataCopy(global_tensor(out + start), ones, 64)
        queue.FreeTensor(ones)


EXAMPLE = Example("ascend910b", lambda: (192, np.zeros(192, np.float32)))
