"""The measured loops that a Python kernel can express, written as a user would. Arguments are as in loops.S."""

from functools import partial

import numpy as np
from lanescope.isa import rvv


def memcpy(lmul, n, source, target, _):
    v = rvv.of(np.uint8, lmul)
    while n:
        vl = v.vsetvl(n)
        v.vse(target, v.vle(source, vl), vl)
        n, source, target = n - vl, source + vl, target + vl


def memset(lmul, n, _, target, byte):
    v = rvv.of(np.uint8, lmul)
    filled = v.vmv_v_x(byte, v.vsetvlmax())
    while n:
        vl = v.vsetvl(n)
        v.vse(target, filled, vl)
        n, target = n - vl, target + vl


def utf8_count(lmul, n, source, *_):
    v, source, count = rvv.of(np.int8, lmul), source.cast(np.int8), 0
    while n:
        vl = v.vsetvl(n)
        count += rvv.vcpop(rvv.vmsgt(v.vle(source, vl), -65, vl), vl)
        n, source = n - vl, source + vl
    return count


def look_up(how, lmul, n, source, _, table):
    v = rvv.of(np.uint8, lmul)
    entries = v.vle(table, 16) if how is rvv.vrgather else table
    while n:
        vl = v.vsetvl(n)
        v.vse(source, how(entries, rvv.vand(v.vle(source, vl), 15, vl), vl), vl)
        n, source = n - vl, source + vl


def widen(lmul, n, source, target, _):
    v, target = rvv.of(np.uint8, lmul), target.cast(np.uint16)
    while n:
        vl = v.vsetvl(n)
        rvv.vse16(target, rvv.vzext_vf2(v.vle(source, vl), vl), vl)
        n, source, target = n - vl, source + vl, target + vl


_LOOPS = {
    "memcpy_rvv": memcpy,
    "memset_rvv": memset,
    "utf8_count_rvv": utf8_count,
    "LUT4_rvv_vrgather": partial(look_up, rvv.vrgather),
    "LUT4_rvv_vluxei8": partial(look_up, rvv.vluxei8),
    "LUT4_rvv_vloxei8": partial(look_up, rvv.vloxei8),
    "ascii_to_utf16_rvv_ext": widen,
}
KERNELS = {f"{name}_m{lmul}": partial(loop, lmul) for name, loop in _LOOPS.items() for lmul in (1, 2, 4, 8)}
del KERNELS["ascii_to_utf16_rvv_ext_m8"]  # Its result would need 16 registers.
