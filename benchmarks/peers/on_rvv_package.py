"""The kernels on the PyPI package `rvv`, which works on numbered registers.

What it lacks is done in NumPy, which favours it: vfredmax, and stopping a load early. Its multiply-add rounds twice.
"""

import numpy as np
from workloads import BLOCK, DEPTH, FACTOR, HIGH, LN2_HIGH, LN2_LOW, LOG2_E, LOW, NINTH, TERMS, WIDTH, taps

A, B, C, D = 0, 8, 16, 24


def avgpool(rows, n, x, w, out, core, lmul):
    others, to = taps(n)[1:], 0
    for register, value in enumerate((NINTH, LOW, HIGH)):
        core.flw(register, value)
    for row in range(rows):
        for column in range(WIDTH):
            at, left = (row * (WIDTH + 2) + column) * n, n
            while left:
                vl = core.vsetvli(left, 32, lmul)
                core.vle32_v(A, x, 4 * at)
                for tap in others:
                    core.vle32_v(B, x, 4 * (at + tap))
                    core.vfadd_vv(A, A, B)
                core.vfmul_vf(A, A, 0)
                core.vfmax_vf(A, A, 1)
                core.vfmin_vf(A, A, 2)
                core.vse32_v(A, out, 4 * to)
                at, to, left = at + vl, to + vl, left - vl


def saxpy(rows, n, x, w, out, core, lmul):
    core.flw(0, FACTOR)
    at = 0
    while at < n:
        vl = core.vsetvli(n - at, 32, lmul)
        core.vle32_v(A, w, 4 * at)
        core.vle32_v(B, x, 4 * at)
        core.vfmacc_vf(A, 0, B)
        core.vse32_v(A, out, 4 * at)
        at += vl


def softmax(rows, n, x, w, out, core, lmul):
    vl = core.vsetvli(0, 32, lmul)
    for register, value in enumerate((LOG2_E, LN2_HIGH, LN2_LOW, *TERMS), 1):
        core.flw(register, value)
    core.lw(1, 127)
    core.lw(2, 23)
    for first in range(0, rows * n, n):
        strips, peak, total = range(4 * first, 4 * (first + n), 4 * vl), -np.inf, np.float32(0)
        for at in strips:
            core.vle32_v(A, x, at)
            peak = max(peak, core.vse(A).view(np.float32).max())
        core.flw(0, peak)
        for at in strips:
            core.vle32_v(A, x, at)
            core.vfsub_vf(A, A, 0)
            core.vfmul_vf(B, A, 1)
            core.vfcvt_x_f_v(B, B, False)
            core.vfcvt_f_x_v(C, B, False)
            core.vfnmsac_vf(A, 2, C)
            core.vfnmsac_vf(A, 3, C)
            core.vfmv_v_f(C, 4)
            for register in range(5, 4 + len(TERMS)):
                core.vfmul_vv(C, C, A)
                core.vfadd_vf(C, C, register)
            core.vadd_vx(B, B, 1)
            core.vsll_vx(B, B, 2)
            core.vfmul_vv(C, C, B)
            core.vse32_v(C, out, at)
            core.vse(D).view(np.float32)[0] = total
            core.vfredosum_vs(D, C, D)
            total = core.vse(D).view(np.float32)[0]
        core.flw(0, total)
        for at in strips:
            core.vle32_v(A, out, at)
            core.vfdiv_vf(A, A, 0)
            core.vse32_v(A, out, at)


def sgemm(rows, n, x, w, out, core, lmul):
    vl, sums = core.vsetvli(0, 32, lmul), list(enumerate((B, C, D)))
    core.flw(0, 0)
    for top in range(0, rows, BLOCK):
        for column in range(0, n, vl):
            for _, register in sums:
                core.vfmv_v_f(register, 0)
            for k in range(DEPTH):
                core.vle32_v(A, w, 4 * (k * n + column))
                for row, register in sums:
                    core.flw(1, x[(top + row) * DEPTH + k])
                    core.vfmacc_vf(register, 1, A)
            for row, register in sums:
                core.vse32_v(register, out, 4 * ((top + row) * n + column))


def strlen(rows, n, x, w, out, core, lmul):
    vl = core.vsetvli(0, 8, lmul)
    core.lw(1, 0)
    for at in range(0, n, vl):
        core.vle8ff_v(B, x, at)
        core.vmseq_vx(C, B, 1)
        core.vcpop_m(2, C)  # Its vfirst cannot give -1 under NumPy 2.
        if core.sd(2).item():
            core.vfirst_m(2, C)
            out[0] = at + core.sd(2).item()
            return
