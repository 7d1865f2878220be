"""Sets and waits do not pair up, within a core or between cores.

A wait with no set hangs, and so does a barrier that some block never reaches or that has more blocks than the chip
has cores. A flag that is set twice, left set at the end, or counted past 15 loses or leaks a signal. Lanescope never
hangs: it says who waits for what.

On the chip a hang is a timeout with no line. A flag left set does no harm to this kernel, but lets a wait in the next
one pass too early.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(out: Pointer) -> None:
    row = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 64)
    for number in range(2):
        asc.WaitFlag(asc.HardEvent.MTE3_V, 0)
        asc.Duplicate(row, number, 64)
        asc.SetFlag(asc.HardEvent.V_MTE3, 0)
        asc.WaitFlag(asc.HardEvent.V_MTE3, 0)
        asc.DataCopy(global_tensor(out + number * 64), row, 64)
        asc.SetFlag(asc.HardEvent.MTE3_V, 0)


def repaired(out: Pointer) -> None:
    row = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 64)
    asc.SetFlag(asc.HardEvent.MTE3_V, 0)  # For the first pass.
    for number in range(2):
        asc.WaitFlag(asc.HardEvent.MTE3_V, 0)
        asc.Duplicate(row, number, 64)
        asc.SetFlag(asc.HardEvent.V_MTE3, 0)
        asc.WaitFlag(asc.HardEvent.V_MTE3, 0)
        asc.DataCopy(global_tensor(out + number * 64), row, 64)
        asc.SetFlag(asc.HardEvent.MTE3_V, 0)
    asc.WaitFlag(asc.HardEvent.MTE3_V, 0)  # For the last.


EXAMPLE = Example("ascend910b", lambda: (np.ones(128, np.float32),))
