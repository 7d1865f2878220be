"""A result depends on RVV lanes that a mask switched off.

A `_m` instruction may do as it likes with its inactive lanes. Storing or summing the whole vector afterwards takes
them along. `_mu` copies them from a vector of your choice instead.

Many chips leave inactive lanes as they were, and the compiler often gives the result the register of its source,
which then holds just what the author hoped for. Another chip, or another choice of register, breaks it.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import rvv
from ..example import Example


def faulty(n: int, x: Pointer) -> None:
    vl = rvv.vsetvl_e32m1(n)
    vx = rvv.vle32_v_i32m1(x, vl)
    negative = rvv.vmslt_vx_i32m1_b32(vx, 0, vl)
    magnitude = rvv.vneg_v_i32m1_m(negative, vx, vl)
    rvv.vse32_v_i32m1(x, magnitude, vl)


def repaired(n: int, x: Pointer) -> None:
    vl = rvv.vsetvl_e32m1(n)
    vx = rvv.vle32_v_i32m1(x, vl)
    negative = rvv.vmslt_vx_i32m1_b32(vx, 0, vl)
    magnitude = rvv.vneg_v_i32m1_mu(negative, vx, vx, vl)
    rvv.vse32_v_i32m1(x, magnitude, vl)


EXAMPLE = Example("rvv", lambda: (4, np.array([3, -1, 4, -2], np.int32)))
