"""A DataCopy count is not a whole number of 32-byte blocks, so it is rounded down.

The elements of the last, partial block are not moved: a copy of 4 floats moves nothing. DataCopyPad counts in bytes.
On a chip without it, pad the arrays. `Compare` draws the same warning for a count that is not whole repeats.

The chip says nothing, and test sizes tend to be multiples of 32 bytes.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(n: int, out: Pointer) -> None:
    ones = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 16)
    asc.Duplicate(ones, 1, n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), ones, n)


def repaired(n: int, out: Pointer) -> None:
    ones = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 16)
    asc.Duplicate(ones, 1, n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopyPad(global_tensor(out), ones, asc.DataCopyExtParams(1, n * 4))


EXAMPLE = Example("ascend910b", lambda: (12, np.zeros(12, np.float32)))
