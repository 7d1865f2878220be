"""The kernel asks a tensor for a size or a shape that it was never given.

The size argument of SetGlobalBuffer is optional, and a pointer does not know its array's length. GetShapeInfo
likewise needs a SetShapeInfo.

The chip returns whatever the field holds. If that is 0, a loop over the tensor quietly does nothing.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ..example import Example


def faulty(n: int, x: Pointer) -> None:
    x_gm = asc.GlobalTensor(np.int32)
    x_gm.SetGlobalBuffer(x)
    for i in range(x_gm.GetSize()):
        x_gm.SetValue(i, i)


def repaired(n: int, x: Pointer) -> None:
    x_gm = asc.GlobalTensor(np.int32)
    x_gm.SetGlobalBuffer(x, n)
    for i in range(x_gm.GetSize()):
        x_gm.SetValue(i, i)


EXAMPLE = Example("ascend910b", lambda: (8, np.zeros(8, np.int32)))
