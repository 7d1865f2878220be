"""Which tile size, and how many buffers? The cycles of the library's add at each choice.

Small tiles pay a copy's latency often, which a second buffer hides. Large ones leave the pipes little to overlap.
"""

import numpy as np
from lanescope.emulator import Machine
from lanescope.kernels import add

machine = Machine("ascend310p", record="none")
x = np.ones(machine.cores * 16384, np.float16)

print(" tile  1 buffer  2 buffers")
for tile in (256, 1024, 4096, 16384):
    single, double = (add(machine, x, x, buffers, tile) for buffers in (1, 2))
    assert (double.result == 2).all() and double.cycles <= single.cycles
    print(f"{tile:5} {single.cycles:9} {double.cycles:10}")
