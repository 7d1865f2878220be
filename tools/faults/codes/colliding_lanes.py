"""Several lanes of one store write the same address.

With repeated indices or a stride of 0, only one lane's value stays. A histogram that gathers, adds and scatters so
loses counts. Combine the lanes first, or take them one bin at a time. If the last lane is meant to win, use an
ordered store such as `vsoxei32`.

Nothing traps, and input without repeats gives the right answer. Which lane stays can differ from chip to chip.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import rvv
from ..example import Example


def faulty(keys: Pointer, counts: Pointer) -> None:
    vkeys = rvv.vle32_v_u32m1(keys, 4)
    offsets = rvv.vsll(vkeys, 2, 4)
    old = rvv.vluxei32_v_u32m1(counts, offsets, 4)
    rvv.vsuxei32_v_u32m1(counts, offsets, rvv.vadd(old, 1, 4), 4)


def repaired(keys: Pointer, counts: Pointer) -> None:
    vkeys = rvv.vle32_v_u32m1(keys, 4)
    for key in range(3):
        counts[key] += rvv.vcpop(rvv.vmseq(vkeys, key, 4), 4)


EXAMPLE = Example("rvv", lambda: (np.array([2, 0, 2, 1], np.uint32), np.zeros(3, np.uint32)))
