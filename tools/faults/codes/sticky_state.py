"""A mode or a mask outlasts the calls that it was meant for.

Atomic mode and counter mode stay on until they are switched off, even after the kernel ends. A call with
`isSetMask=False` inherits the mask of whichever call came before.

The kernel that leaves a mode on gives the right answer. The next one on that core gives the wrong one, and passes
whenever it is tested alone.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(total: Pointer) -> None:
    ones = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 8)
    asc.Duplicate(ones, 1, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.SetAtomicAdd(np.float32)
    asc.DataCopy(global_tensor(total), ones, 8)


def repaired(total: Pointer) -> None:
    ones = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 8)
    asc.Duplicate(ones, 1, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.SetAtomicAdd(np.float32)
    asc.DataCopy(global_tensor(total), ones, 8)
    asc.SetAtomicNone()


EXAMPLE = Example("ascend910b", lambda: (np.ones(8, np.float32),))
