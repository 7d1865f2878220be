"""Logical not: a comparison makes a mask, and a merge turns the mask into bytes."""

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import rvv


def logical_not(n: int, x: Pointer, out: Pointer) -> None:
    x, out = x.cast(np.uint8), out.cast(np.uint8)
    while n:
        vl = rvv.vsetvl_e8m4(n)
        # As in C, any byte but zero is true, so flipping the low bit would not do.
        is_false = rvv.vmseq_vx_u8m4_b2(rvv.vle8_v_u8m4(x, vl), 0, vl)
        negated = rvv.vmerge_vxm_u8m4(rvv.vmv_v_x_u8m4(0, vl), 1, is_false, vl)
        rvv.vse8_v_u8m4(out, negated, vl)
        x, out, n = x + vl, out + vl, n - vl


def launch(machine: Machine, x: np.ndarray, out: np.ndarray) -> Run:
    return machine.run(logical_not, x.size, x, out)
