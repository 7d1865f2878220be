"""An operand in the unified buffer does not start on its boundary, which for most calls is 32 bytes.

It comes of indexing a local tensor by an element count, as in `tile[1]`. Shift the data as it is copied in, since
global memory has no such rule, or start on a boundary and use a mask.

It compiles, and runs for every shape whose offsets happen to be multiples of 32 bytes. For another the core stops
with an error that names no source line.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import ascendc as asc
from ....kernels.ascend.copies import global_tensor
from ..example import Example


def faulty(x: Pointer, out: Pointer) -> None:
    tile = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 16)
    result = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 64, 8)
    asc.DataCopy(tile, global_tensor(x), 16)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Muls(result, tile[1], 2, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), result, 8)


def repaired(x: Pointer, out: Pointer) -> None:
    tile = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 16)
    result = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 64, 8)
    asc.DataCopy(tile, global_tensor(x + 1), 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.Muls(result, tile, 2, 8)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), result, 8)


EXAMPLE = Example("ascend910b", lambda: (np.arange(16, dtype=np.float32), np.zeros(8, np.float32)))
