"""Logical and along axes: the lanes lie either along the reduced axis or across it."""

import math

import numpy as np

from ...emulator import Machine, Pointer, Run
from ...isa import rvv


def all_along(n: int, x: Pointer) -> bool:
    """Whether `n` neighbouring bytes are all true. It stops at the first strip that holds a zero."""
    while n:
        vl = rvv.vsetvl_e8m4(n)
        is_false = rvv.vmseq_vx_u8m4_b2(rvv.vle8_v_u8m4(x, vl), 0, vl)
        if rvv.vfirst_m_b2(is_false, vl) >= 0:
            return False
        x, n = x + vl, n - vl
    return True


def all_across(rows: int, columns: int, x: Pointer, out: Pointer) -> None:
    """For each column, whether it is true in every row."""
    column = 0
    while column < columns:
        vl = rvv.vsetvl_e8m4(columns - column)
        # The unsigned minimum of 1 and some bytes is their logical and, whichever non-zero byte stands for true.
        so_far = rvv.vmv_v_x_u8m4(1, vl)
        for row in range(rows):
            so_far = rvv.vminu_vv_u8m4(so_far, rvv.vle8_v_u8m4(x + row * columns + column, vl), vl)
        rvv.vse8_v_u8m4(out + column, so_far, vl)
        column += vl


def reduce_all(x: Pointer, out: Pointer, passes: list[tuple[int, int, int]], *partial: Pointer) -> None:
    """Each pass reduces (outer, length, inner) to (outer, inner). `partial` holds the results between passes."""
    stages = [each.cast(np.uint8) for each in (x, *partial, out)]
    for (outer, length, inner), source, target in zip(passes, stages[:-1], stages[1:], strict=True):
        for i in range(outer):
            if inner == 1:
                target[i] = all_along(length, source + i * length)
            else:
                all_across(length, inner, source + i * length * inner, target + i * inner)


def launch(machine: Machine, x: np.ndarray, out: np.ndarray, axes: list[tuple[int, bool]]) -> Run:
    """One pass for each reduced axis, the last first."""
    passes, inner = [], 1
    for axis, (length, is_reduced) in reversed(list(enumerate(axes))):
        if is_reduced:
            passes.append((math.prod(each for each, _ in axes[:axis]), length, inner))
        else:
            inner *= length
    partial = [np.zeros(outer * inner, np.bool_) for outer, _, inner in passes[:-1]]
    return machine.run(reduce_all, x, out, passes, *partial)
