"""A result depends on RVV lanes past vl, which an instruction left agnostic.

Unless its name has `_tu`, an instruction may do as it likes with the lanes from vl up. The usual victim is an
accumulator: the last, short strip spoils its upper lanes, and a reduction at VLMAX then adds them in. `_mu` does not
protect a tail, and `vmv_s_x` and `vfmv_s_f` set only lane 0.

Many chips leave agnostic lanes as they were, so the kernel is right until it meets one that fills them with ones. A
length that is a multiple of VLMAX hides it everywhere.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import rvv
from ..example import Example


def faulty(n: int, x: Pointer, out: Pointer) -> None:
    vlmax = rvv.vsetvlmax_e32m1()
    sums = rvv.vmv_v_x_i32m1(0, vlmax)
    while n:
        vl = rvv.vsetvl_e32m1(n)
        sums = rvv.vadd(sums, rvv.vle32_v_i32m1(x, vl), vl)
        x, n = x + vl, n - vl
    total = rvv.vredsum(sums, rvv.vmv_s_x_i32m1(0, 1), vlmax)
    rvv.vse32_v_i32m1(out, total, 1)


def repaired(n: int, x: Pointer, out: Pointer) -> None:
    vlmax = rvv.vsetvlmax_e32m1()
    sums = rvv.vmv_v_x_i32m1(0, vlmax)
    while n:
        vl = rvv.vsetvl_e32m1(n)
        sums = rvv.vadd_tu(sums, sums, rvv.vle32_v_i32m1(x, vl), vl)
        x, n = x + vl, n - vl
    total = rvv.vredsum(sums, rvv.vmv_s_x_i32m1(0, 1), vlmax)
    rvv.vse32_v_i32m1(out, total, 1)


EXAMPLE = Example("rvv", lambda: (5, np.arange(5, dtype=np.int32), np.zeros(1, np.int32)))
