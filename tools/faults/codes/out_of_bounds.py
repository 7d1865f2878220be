"""An access reaches outside its array or the unified buffer, or writes a read-only array.

Most often the last strip or tile is given the full length, although fewer elements remain. Lanes that a mask switches
off, and the later lanes of a fault-only-first load, are not accesses. For a library that reads past the end by
contract, pass `pointer(array, slack=BYTES)`.

Hardware traps only at the edge of a page. Until then a read gets a neighbour's bytes, and a write spoils them for
some other code to find.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import rvv
from ..example import Example


def faulty(n: int, x: Pointer) -> None:
    while n > 0:
        vl = rvv.vsetvlmax_e32m1()
        vx = rvv.vle32_v_i32m1(x, vl)
        rvv.vse32_v_i32m1(x, rvv.vadd(vx, vx, vl), vl)
        x, n = x + vl, n - vl


def repaired(n: int, x: Pointer) -> None:
    while n > 0:
        vl = rvv.vsetvl_e32m1(n)
        vx = rvv.vle32_v_i32m1(x, vl)
        rvv.vse32_v_i32m1(x, rvv.vadd(vx, vx, vl), vl)
        x, n = x + vl, n - vl


EXAMPLE = Example("rvv", lambda: (10, np.arange(10, dtype=np.int32)))
