"""The kernel's buffers do not fit the unified buffer.

Each is rounded up to 32 bytes, and double buffering takes it twice. The report maps them all. Size buffers by a fixed
tile, not by the input.

Sizes that follow the input fit for every shape that was tested. The fault waits for the first caller with a larger
one.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(n: int, out: Pointer) -> None:
    tile = n
    pipe, queue = asc.TPipe(), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(queue, 2, tile * 4)
    for start in range(0, n, tile):
        ones = queue.AllocTensor(np.float32)
        asc.Duplicate(ones, 1, tile)
        queue.EnQue(ones)
        ones = queue.DeQue(np.float32)
        asc.DataCopy(global_tensor(out + start), ones, tile)
        queue.FreeTensor(ones)


def repaired(n: int, out: Pointer) -> None:
    tile = min(n, 8192)
    pipe, queue = asc.TPipe(), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(queue, 2, tile * 4)
    for start in range(0, n, tile):
        ones = queue.AllocTensor(np.float32)
        asc.Duplicate(ones, 1, tile)
        queue.EnQue(ones)
        ones = queue.DeQue(np.float32)
        asc.DataCopy(global_tensor(out + start), ones, tile)
        queue.FreeTensor(ones)


EXAMPLE = Example("ascend910b", lambda: (32768, np.zeros(32768, np.float32)))
