"""The chip lacks a call, form or type, or Lanescope does not model it.

The report says which of the two it is. `lanescope explain NAME` lists the chips and types that a call has. In the
example the 310P has no DataCopyPad, so the host must pad arrays to whole 32-byte blocks.

The kernel works on the chip that it was written for. On another, the call may fail to compile, or compile and do
nothing.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(out: Pointer) -> None:
    ones = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 8)
    asc.Duplicate(ones, 1, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopyPad(global_tensor(out), ones, asc.DataCopyExtParams(1, 32))


def repaired(out: Pointer) -> None:
    ones = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 8)
    asc.Duplicate(ones, 1, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), ones, 8)


EXAMPLE = Example("ascend310p", lambda: (np.zeros(8, np.float32),))
