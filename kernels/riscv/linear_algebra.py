"""saxpy, a dot product and a matrix product: strip-mining, an accumulator, and a block of accumulators."""

import numpy as np

from ...emulator import Pointer
from ...isa import rvv

BLOCK_ROWS = 4


def saxpy(n: int, a: np.float32, x: Pointer, y: Pointer, out: Pointer, lmul: int) -> None:
    v = rvv.of(np.float32, lmul=lmul)
    while n:
        vl = v.vsetvl(n)
        vx = v.vle(x, vl)
        vy = v.vle(y, vl)
        v.vse(out, v.vfmacc_vf(vy, a, vx, vl), vl)
        x, y, out, n = x + vl, y + vl, out + vl, n - vl


def dot(n: int, x: Pointer, y: Pointer, out: Pointer, lmul: int) -> None:
    """Each lane keeps a sum of its own, so the slow reduction across lanes runs only once."""
    v = rvv.of(np.float32, lmul=lmul)
    vlmax = v.vsetvlmax()
    sums = v.vfmv_v_f(0.0, vlmax)
    while n:
        vl = v.vsetvl(n)
        # The last strip may be short. `_tu` keeps the sums in the lanes past its end.
        sums = v.vfmacc_vv_tu(sums, v.vle(x, vl), v.vle(y, vl), vl)
        x, y, n = x + vl, y + vl, n - vl
    total = rvv.vfredusum(sums, rvv.vfmv_s_f_f32m1(0.0, 1), vlmax)
    rvv.vse32_v_f32m1(out, total, 1)


def sgemm_block(rows: int, depth: int, columns: int, a: Pointer, b: Pointer, out: Pointer, lmul: int) -> None:
    """The microkernel: a few rows of the product stay in registers, and each load from `b` serves them all."""
    v = rvv.of(np.float32, lmul=lmul)
    column = 0
    while column < columns:
        vl = v.vsetvl(columns - column)
        sums = [v.vfmv_v_f(0.0, vl) for _ in range(rows)]
        for k in range(depth):
            b_row = v.vle(b + k * columns + column, vl)
            for row in range(rows):
                sums[row] = v.vfmacc_vf(sums[row], a[row * depth + k], b_row, vl)
        for row in range(rows):
            v.vse(out + row * columns + column, sums[row], vl)
        column += vl


def sgemm(rows: int, depth: int, columns: int, a: Pointer, b: Pointer, out: Pointer, lmul: int) -> None:
    for row in range(0, rows if columns else 0, BLOCK_ROWS):
        sgemm_block(min(BLOCK_ROWS, rows - row), depth, columns, a + row * depth, b, out + row * columns, lmul)
