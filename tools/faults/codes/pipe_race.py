"""Two instructions of one core touch the same bytes, at least one writes, and nothing orders them.

The copy-in, vector, copy-out and scalar pipes run side by side. Queues, flags and barriers order them, and the
compiler orders vector against vector and scalar accesses against the rest. All else is the author's job. The
direction that is most often forgotten is backwards: refilling a buffer that is still being copied out. A host
program draws the same code when it, or another stream, touches memory that a stream may still be using.

The earlier instruction usually wins the race, and loses only with other sizes or on a busy memory bus. Lanescope
judges by the order that the kernel guarantees, not by timing.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(out: Pointer) -> None:
    row = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 64)
    for number in range(2):
        asc.Duplicate(row, number, 64)
        asc.SetFlag(asc.HardEvent.V_MTE3, 0)
        asc.WaitFlag(asc.HardEvent.V_MTE3, 0)
        asc.DataCopy(global_tensor(out + number * 64), row, 64)


def repaired(out: Pointer) -> None:
    row = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 64)
    for number in range(2):
        asc.Duplicate(row, number, 64)
        asc.SetFlag(asc.HardEvent.V_MTE3, 0)
        asc.WaitFlag(asc.HardEvent.V_MTE3, 0)
        asc.DataCopy(global_tensor(out + number * 64), row, 64)
        asc.SetFlag(asc.HardEvent.MTE3_V, 0)
        asc.WaitFlag(asc.HardEvent.MTE3_V, 0)


EXAMPLE = Example("ascend910b", lambda: (np.ones(128, np.float32),))
