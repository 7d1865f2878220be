"""Softmax: reductions, and an exponential built from multiply-adds, since RVV has no instruction for one."""

import math
from typing import Any

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import rvv

# ln 2 in two parts. The first has so few bits that its product with a small integer is exact.
LN2_HIGH = 355 / 512
LN2_LOW = math.log(2) - LN2_HIGH
TAYLOR_TERMS = [1 / math.factorial(power) for power in range(8)]
SMALLEST_EXPONENT = -87.3  # Below this, e**x is no normal float32.


def exp(x: Any, vl: int) -> Any:
    """e**x for x <= 0, as 2**n * e**r, where x = n ln 2 + r and r is small."""
    n = rvv.vfcvt_x_f_v_i32m2(rvv.vfmul_vf_f32m2(x, 1 / math.log(2), vl), vl)
    whole = rvv.vfcvt_f_x_v_f32m2(n, vl)
    r = rvv.vfnmsac_vf_f32m2(x, LN2_HIGH, whole, vl)
    r = rvv.vfnmsac_vf_f32m2(r, LN2_LOW, whole, vl)
    series = rvv.vfmv_v_f_f32m2(TAYLOR_TERMS[-1], vl)
    for term in reversed(TAYLOR_TERMS[:-1]):
        series = rvv.vfmadd_vv_f32m2(series, r, rvv.vfmv_v_f_f32m2(term, vl), vl)
    # 2**n is n, biased, in a float's exponent field.
    exponent_field = rvv.vsll_vx_i32m2(rvv.vadd_vx_i32m2(n, 127, vl), 23, vl)
    power = rvv.vfmul_vv_f32m2(series, rvv.vreinterpret_v_i32m2_f32m2(exponent_field), vl)
    underflows = rvv.vmflt_vf_f32m2_b16(x, SMALLEST_EXPONENT, vl)
    return rvv.vfmerge_vfm_f32m2(power, 0.0, underflows, vl)


def largest(n: int, x: Pointer) -> np.float32:
    so_far = rvv.vfmv_s_f_f32m1(-math.inf, 1)
    while n:
        vl = rvv.vsetvl_e32m2(n)
        so_far = rvv.vfredmax_vs_f32m2_f32m1(rvv.vle32_v_f32m2(x, vl), so_far, vl)
        x, n = x + vl, n - vl
    return rvv.vfmv_f_s_f32m1_f32(so_far)


def store_powers(n: int, x: Pointer, peak: np.float32, out: Pointer) -> np.float32:
    """Store e**(x - peak), which cannot overflow, and give the sum."""
    total = rvv.vfmv_s_f_f32m1(0.0, 1)
    while n:
        vl = rvv.vsetvl_e32m2(n)
        power = exp(rvv.vfsub_vf_f32m2(rvv.vle32_v_f32m2(x, vl), peak, vl), vl)
        rvv.vse32_v_f32m2(out, power, vl)
        total = rvv.vfredusum_vs_f32m2_f32m1(power, total, vl)
        x, out, n = x + vl, out + vl, n - vl
    return rvv.vfmv_f_s_f32m1_f32(total)


def scale(n: int, factor: np.float32, x: Pointer) -> None:
    while n:
        vl = rvv.vsetvl_e32m2(n)
        rvv.vse32_v_f32m2(x, rvv.vfmul_vf_f32m2(rvv.vle32_v_f32m2(x, vl), factor, vl), vl)
        x, n = x + vl, n - vl


def softmax(rows: int, n: int, x: Pointer, out: Pointer) -> None:
    for _ in range(rows):
        total = store_powers(n, x, largest(n, x), out)
        scale(n, np.float32(1) / total, out)
        x, out = x + n, out + n


def launch(machine: Machine, rows: int, length: int, x: np.ndarray, out: np.ndarray) -> Run:
    return machine.run(softmax, rows, length, x, out)
