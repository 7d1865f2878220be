"""A sum that is right on some chips and wrong on others: its accumulator needs the tail-undisturbed policy.

lanescope run examples/lost_tail.py
"""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv


def total(n, x):
    vlmax = rvv.vsetvlmax_e32m1()
    sums = rvv.vfmv_v_f_f32m1(0, vlmax)
    while n:
        vl = rvv.vsetvl_e32m1(n)
        # The repair is rvv.vfadd_tu(sums, sums, ...).
        sums = rvv.vfadd(sums, rvv.vle32_v_f32m1(x, vl), vl)
        x, n = x + vl, n - vl
    folded = rvv.vfredusum(sums, rvv.vfmv_s_f_f32m1(0, 1), vlmax)
    return rvv.vfmv_f(folded)


# Like some chips, this machine leaves agnostic lanes alone, so the answer is right by luck.
run = Machine("rvv", agnostic="undisturbed", strict=False).run(total, 10, np.ones(10, np.float32))
print(run.result, [finding.code for finding in run.findings])
