"""A call runs past the end of a local tensor, while staying inside the unified buffer.

A count may be too large, or a result larger than it looks: Brcb writes 8 blocks for each repeat. InitBuffer takes
bytes, and giving it elements has this effect too. The report names the neighbour that was hit.

The chip knows addresses, not tensors. Nothing shows until the neighbour holds something that is still needed.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(n: int, out: Pointer) -> None:
    pipe, ones, other = asc.TPipe(), asc.TBuf(), asc.TBuf()
    pipe.InitBuffer(ones, n)
    pipe.InitBuffer(other, 1024)
    asc.Duplicate(ones.Get(np.float32), 1, n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), ones.Get(np.float32), n)


def repaired(n: int, out: Pointer) -> None:
    pipe, ones, other = asc.TPipe(), asc.TBuf(), asc.TBuf()
    pipe.InitBuffer(ones, n * 4)
    pipe.InitBuffer(other, 1024)
    asc.Duplicate(ones.Get(np.float32), 1, n)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), ones.Get(np.float32), n)


EXAMPLE = Example("ascend910b", lambda: (64, np.zeros(64, np.float32)))
