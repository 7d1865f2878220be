"""A vector call is given more than 255 repeats.

The field has 8 bits. Split the call, or use the form that takes a count. ReduceSum, ReduceMax and ReduceMin take
more.

C++ narrows the number without a word: 256 becomes 0, and 300 becomes 44. Small tiles never get there.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(n: int, out: Pointer) -> None:
    ones = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, n)
    asc.Duplicate(ones, 1, 64, n // 64, 1, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), ones, n)


def repaired(n: int, out: Pointer) -> None:
    ones = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, n)
    asc.Duplicate(ones, 1, n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), ones, n)


EXAMPLE = Example("ascend910b", lambda: (16384, np.zeros(16384, np.float32)))
