"""An argmax that is right on some machines only. Try `lanescope check examples/check_argmax.py`.

Each lane keeps its own best element, and a tie between lanes goes to the lowest lane, not the lowest index.
"""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv


def argmax(n, x, out):
    lanes = rvv.vsetvlmax_e32m1()
    best = rvv.vmv_v_x_i32m1(-(2**31), lanes)
    where = rvv.vmv_v_x_u32m1(0, lanes)
    done = 0
    while done < n:
        vl = rvv.vsetvl_e32m1(n - done)
        vx = rvv.vle32_v_i32m1(x + done, vl)
        better = rvv.vmsgt_vv_i32m1_b32(vx, best, vl)
        best = rvv.vmerge_vvm_i32m1_tu(best, best, vx, better, vl)
        where = rvv.vadd_vx_u32m1_tumu(better, where, rvv.vid_v_u32m1(vl), done, vl)
        done += vl
    top = rvv.vmv_x_s_i32m1_i32(rvv.vredmax_vs_i32m1_i32m1(best, best, lanes))
    lane = rvv.vfirst_m_b32(rvv.vmseq_vx_i32m1_b32(best, top, lanes), lanes)
    rvv.vse32_v_u32m1(out, rvv.vslidedown_vx_u32m1(where, lane, 1), 1)


x = np.zeros(32, np.int32)
x[[5, 10]] = 9
out = np.zeros(1, np.uint32)
Machine("rvv").run(argmax, x.size, x, out)

assert out[0] == x.argmax()
print(f"the first largest element is x[{out[0]}]")
