"""A vector call's source and destination overlap in a way that the manual forbids.

Most calls may work exactly in place, or on tensors that lie apart. A destination that is shifted against its source,
or wider than it, overwrites elements that are still to be read.

Nothing checks it on the chip, and a call short enough to be read before it is written comes out right.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(x: Pointer, out: Pointer) -> None:
    halves = asc.LocalTensor(np.float16, asc.TPosition.VECCALC, 0, 512)
    floats = halves.ReinterpretCast(np.float32)
    asc.DataCopy(halves, global_tensor(x), 256)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Cast(floats, halves, asc.RoundMode.CAST_NONE, 256)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), floats, 256)


def repaired(x: Pointer, out: Pointer) -> None:
    halves = asc.LocalTensor(np.float16, asc.TPosition.VECCALC, 0, 512)
    floats = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 1024, 256)
    asc.DataCopy(halves, global_tensor(x), 256)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Cast(floats, halves, asc.RoundMode.CAST_NONE, 256)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), floats, 256)


EXAMPLE = Example("ascend910b", lambda: (np.arange(256, dtype=np.float16), np.zeros(256, np.float32)))
