"""The kernel asks for something on which a RISC-V core traps.

The example takes a rounding mode from its caller, and writes it to `frm` unchecked. Only 0 to 4 are modes. 7 means
"as frm says", which is valid in an instruction but not in `frm` itself.

A chip accepts the write. The trap comes at the next float instruction, which may be in another function.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import rvv
from ..example import Example


def faulty(mode: int, x: Pointer, out: Pointer) -> None:
    rvv.csrw("frm", mode)
    whole = rvv.vfcvt_x_f_v_i32m1(rvv.vle32_v_f32m1(x, 4), 4)
    rvv.vse32_v_i32m1(out, whole, 4)


def repaired(mode: int, x: Pointer, out: Pointer) -> None:
    if mode != 7:
        rvv.csrw("frm", mode)
    whole = rvv.vfcvt_x_f_v_i32m1(rvv.vle32_v_f32m1(x, 4), 4)
    rvv.vse32_v_i32m1(out, whole, 4)


EXAMPLE = Example("rvv", lambda: (7, np.array([0.5, 1.5, 2.25, -2.75], np.float32), np.zeros(4, np.int32)))
