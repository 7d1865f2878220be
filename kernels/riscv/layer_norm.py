"""Layer normalisation, in three sweeps of each row: mean, variance, result."""

import numpy as np

from ...emulator import Pointer
from ...isa import rvv


def mean_of(n: int, x: Pointer, centre: np.float32 | None = None) -> np.float32:
    """The mean of `x`, or of its squared distances from `centre`."""
    vlmax = rvv.vsetvlmax_e32m4()
    sums = rvv.vfmv_v_f_f32m4(0.0, vlmax)
    i = 0
    while i < n:
        vl = rvv.vsetvl_e32m4(n - i)
        values = rvv.vle32_v_f32m4(x + i, vl)
        # `_tu` keeps the sums in the lanes past the end of a short strip.
        if centre is None:
            sums = rvv.vfadd_vv_f32m4_tu(sums, sums, values, vl)
        else:
            distance = rvv.vfsub_vf_f32m4(values, centre, vl)
            sums = rvv.vfmacc_vv_f32m4_tu(sums, distance, distance, vl)
        i += vl
    total = rvv.vfredusum_vs_f32m4_f32m1(sums, rvv.vfmv_s_f_f32m1(0.0, 1), vlmax)
    return rvv.vfmv_f_s_f32m1_f32(total) / np.float32(n)


def layer_norm(
    rows: int, n: int, x: Pointer, weight: Pointer, bias: Pointer, epsilon: np.float32, out: Pointer
) -> None:
    for _ in range(rows):
        # One sweep could sum x and x**2 together, but their difference cancels badly when the mean is large.
        mean = mean_of(n, x)
        variance = mean_of(n, x, centre=mean)
        scale = np.float32(1) / np.sqrt(variance + epsilon)
        i = 0
        while i < n:
            vl = rvv.vsetvl_e32m4(n - i)
            centred = rvv.vfsub_vf_f32m4(rvv.vle32_v_f32m4(x + i, vl), mean, vl)
            normal = rvv.vfmul_vf_f32m4(centred, scale, vl)
            result = rvv.vfmadd_vv_f32m4(normal, rvv.vle32_v_f32m4(weight + i, vl), rvv.vle32_v_f32m4(bias + i, vl), vl)
            rvv.vse32_v_f32m4(out + i, result, vl)
            i += vl
        x, out = x + n, out + n
