"""The kernel stopped itself, with Trap or a failed `ascendc_assert`.

The report has the assertion's own message. Either the caller broke the kernel's contract, or the kernel must learn to
handle the case.

A build can leave assertions out. The kernel then runs on past the very case that its author ruled out.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(n: int, out: Pointer) -> None:
    asc.ascendc_assert(n % 8 == 0, "n = %d is not whole blocks", n)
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
