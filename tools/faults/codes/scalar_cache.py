"""A result depends on when a core's scalar data cache is written back or refreshed.

GetValue and SetValue on a GlobalTensor go through a cache that each core has to itself, in lines of 64 bytes. A line
is written back whole, so two blocks that each set their own element of it undo each other. Copies bypass the cache.
Give each block a line, write with DataCopyPad, or call DataCacheCleanAndInvalid.

No bytes overlap, so the code looks right, and on one core it is.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(out: Pointer) -> None:
    block = asc.GetBlockIdx()
    global_tensor(out).SetValue(block, block + 1)


def repaired(out: Pointer) -> None:
    block = asc.GetBlockIdx()
    value = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 0, 8)
    value.SetValue(0, block + 1)
    asc.DataCopyPad(global_tensor(out + block), value, asc.DataCopyExtParams(1, 4))


EXAMPLE = Example("ascend910b", lambda: (np.zeros(4, np.int32),), blocks=4)
