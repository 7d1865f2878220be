"""An argument has the wrong type, or a value that the call does not allow.

This covers what a C or C++ compiler would reject, and values outside the range that the specification or the manual
gives. The report names the parameter.

A compiler catches the types but not the values. In the example the remaining count goes below zero, and as a `size_t`
that asks for a full vector.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import rvv
from ..example import Example


def faulty(n: int, x: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m1(n)
        rvv.vse32_v_i32m1(x, rvv.vmv_v_x_i32m1(1, vl), vl)
        x, n = x + 4, n - 4


def repaired(n: int, x: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m1(n)
        rvv.vse32_v_i32m1(x, rvv.vmv_v_x_i32m1(1, vl), vl)
        x, n = x + vl, n - vl


EXAMPLE = Example("rvv", lambda: (6, np.zeros(6, np.int32)))
