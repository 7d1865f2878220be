"""A first kernel: y += a * x. Try `lanescope trace examples/saxpy.py --lanes`."""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv


def saxpy(n, a, x, y):
    while n:
        vl = rvv.vsetvl_e32m1(n)
        vx = rvv.vle32_v_f32m1(x, vl)
        vy = rvv.vle32_v_f32m1(y, vl)
        vy = rvv.vfmacc_vf_f32m1(vy, a, vx, vl)
        rvv.vse32_v_f32m1(y, vy, vl)
        x, y, n = x + vl, y + vl, n - vl


x = np.arange(10, dtype=np.float32)
y = np.ones(10, np.float32)
Machine("rvv", vlen=256).run(saxpy, 10, 2.0, x, y)

assert (y == 2 * x + 1).all()
print(y)
