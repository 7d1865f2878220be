"""Kernels that move and scan memory: a plain copy, a load that may stop early, and a compress."""

import numpy as np

from ...emulator import Pointer, pointer
from ...isa import rvv


def memcpy(size: int, x: Pointer, out: Pointer, lmul: int) -> None:
    v = rvv.of(np.uint8, lmul=lmul)
    x, out = x.cast(np.uint8), out.cast(np.uint8)
    while size:
        vl = v.vsetvl(size)
        v.vse(out, v.vle(x, vl), vl)
        x, out, size = x + vl, out + vl, size - vl


def strlen(text: Pointer, out: Pointer) -> None:
    """The length is unknown, so each load asks for a whole register, and is cut short where memory ends."""
    text = text.cast(np.uint8)
    loaded = pointer(np.zeros(1, np.uint64))
    length = 0
    while True:
        characters = rvv.vle8ff_v_u8m2(text + length, loaded, rvv.vsetvlmax_e8m2())
        vl = loaded[0]
        first_zero = rvv.vfirst_m_b4(rvv.vmseq_vx_u8m2_b4(characters, 0, vl), vl)
        if first_zero >= 0:
            out[0] = length + first_zero
            return
        length += vl


def compact(n: int, x: Pointer, keep: Pointer, out: Pointer) -> None:
    """`vcompress` packs the chosen lanes to the front, and `vcpop` says how many of them to store."""
    # Elements are only moved, so unsigned integers of their width serve for every type.
    bits = np.dtype(f"u{x.dtype.itemsize}")
    x, keep, out = x.cast(bits), keep.cast(np.uint8), out.cast(bits)
    # LMUL grows with the width, so that data and flags have the same number of lanes and one mask fits both.
    v = rvv.of(bits, lmul=bits.itemsize)
    while n:
        vl = v.vsetvl(n)
        chosen = rvv.vmsne_vx_u8m1_b8(rvv.vle8_v_u8m1(keep, vl), 0, vl)
        packed = rvv.vcompress(v.vle(x, vl), chosen, vl)
        count = rvv.vcpop_m_b8(chosen, vl)
        v.vse(out, packed, count)
        x, keep, out, n = x + vl, keep + vl, out + count, n - vl
