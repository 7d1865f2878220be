"""A leaky ReLU under a mask. `lanescope trace examples/masked_relu.py --lanes` marks the lanes that sit it out."""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv


def leaky_relu(n, slope, x):
    while n:
        vl = rvv.vsetvl_e32m2(n)
        vx = rvv.vle32_v_f32m2(x, vl)
        negative = rvv.vmflt_vf_f32m2_b16(vx, 0.0, vl)
        # `_mu`: lanes that are masked off keep the value of the first vector.
        vx = rvv.vfmul_vf_f32m2_mu(negative, vx, vx, slope, vl)
        rvv.vse32_v_f32m2(x, vx, vl)
        x, n = x + vl, n - vl


x = np.array([3, -8, 1, -4, -2, 7], np.float32)
Machine("rvv").run(leaky_relu, x.size, 0.25, x)

assert x.tolist() == [3, -2, 1, -1, -0.5, 7]
print(x)
