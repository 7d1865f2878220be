"""A result depends on bytes that nothing has written.

On Ascend these are parts of the unified buffer: the rest of a block after a short count, lanes that a mask skipped,
or padding. On RVV they are the slack past an array's end. Computing on them is fine. The warning comes when they
reach an output or the kernel's own code.

The buffer holds what the last kernel left. In a test that is often zeros, or the right answer from the run before.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(out: Pointer) -> None:
    counts = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 0, 8)
    asc.Duplicate(counts, 0, 5)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), counts, 8)


def repaired(out: Pointer) -> None:
    counts = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 0, 8)
    asc.Duplicate(counts, 0, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), counts, 8)


EXAMPLE = Example("ascend910b", lambda: (np.ones(8, np.int32),))
