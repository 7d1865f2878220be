"""A common slip: taking a full register's worth on the last strip. The finding names the line and the overrun."""

import numpy as np
from lanescope.emulator import KernelError, Machine
from lanescope.isa import rvv


def double(n, x):
    vl = rvv.vsetvlmax_e32m1()
    for i in range(0, n, vl):
        vx = rvv.vle32_v_i32m1(x + i, vl)
        rvv.vse32_v_i32m1(x + i, rvv.vadd(vx, vx, vl), vl)


try:
    Machine("rvv").run(double, 10, np.arange(10, dtype=np.int32))
except KernelError as error:
    (finding,) = error.run.findings
    print(f"caught {finding.code} on line {finding.line}: {finding.message}")
else:
    raise AssertionError("the overrun went unnoticed")
