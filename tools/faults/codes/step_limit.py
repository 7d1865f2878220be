"""The kernel is still running after the machine's limit of instructions.

Look for a loop whose counter never reaches its end, or a poll that nobody answers. The report shows the line that was
running. If the kernel is merely long, raise `step_limit`, which is 12,000,000 unless given.

A chip just goes on. In the example vl is 0 after the last element, so the loop never gets past it.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import rvv
from ..example import Example


def faulty(n: int, x: Pointer) -> None:
    done = 0
    while done <= n:
        vl = rvv.vsetvl_e32m1(n - done)
        rvv.vse32_v_i32m1(x + done, rvv.vmv_v_x_i32m1(1, vl), vl)
        done += vl


def repaired(n: int, x: Pointer) -> None:
    done = 0
    while done < n:
        vl = rvv.vsetvl_e32m1(n - done)
        rvv.vse32_v_i32m1(x + done, rvv.vmv_v_x_i32m1(1, vl), vl)
        done += vl


EXAMPLE = Example("rvv", lambda: (6, np.zeros(6, np.int32)), options={"step_limit": 1000})
