"""An RVV load or store has an address that is no multiple of its element size.

It comes of casting a byte pointer, as when fields follow a short header. Load bytes, which need no alignment, and
reinterpret them.

The specification lets a chip choose. Some do the access, some trap, and on some the operating system finishes it very
slowly.
"""

import numpy as np

from ....emulator import Pointer
from ....isa import rvv
from ..example import Example


def faulty(packet: Pointer, out: Pointer) -> None:
    words = rvv.vle32_v_u32m1((packet + 2).cast(np.uint32), 4)
    rvv.vse32_v_u32m1(out, words, 4)


def repaired(packet: Pointer, out: Pointer) -> None:
    words = rvv.vreinterpret_v_u8m1_u32m1(rvv.vle8_v_u8m1(packet + 2, 16))
    rvv.vse32_v_u32m1(out, words, 4)


EXAMPLE = Example("rvv", lambda: (np.arange(18, dtype=np.uint8), np.zeros(4, np.uint32)))
