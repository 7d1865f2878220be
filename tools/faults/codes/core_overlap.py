"""Two blocks touch the same bytes of global memory, at least one writes, and nothing orders them.

A common cause is a copy rounded up to 32 bytes, which runs into the next block's row. Another is reading what other
blocks wrote with no SyncAll between. Atomic updates of one kind may overlap.

The result depends on which core gets there last. Cores start in much the same order each time, so the right one
usually does.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(out: Pointer) -> None:
    block = asc.GetBlockIdx()
    row = asc.LocalTensor(np.float16, asc.TPosition.VECCALC, 0, 16)
    asc.Duplicate(row, block + 1, 16)
    asc.PipeBarrier(asc.PIPE_ALL)
    target = global_tensor(out + block * 11)
    asc.DataCopy(target, row, 16)  # 11 halves, rounded up.


def repaired(out: Pointer) -> None:
    block = asc.GetBlockIdx()
    row = asc.LocalTensor(np.float16, asc.TPosition.VECCALC, 0, 16)
    asc.Duplicate(row, block + 1, 16)
    asc.PipeBarrier(asc.PIPE_ALL)
    target = global_tensor(out + block * 11)
    asc.DataCopyPad(target, row, asc.DataCopyExtParams(1, 11 * 2))


EXAMPLE = Example("ascend910b", lambda: (np.zeros(32, np.float16),), blocks=2)
