"""The kernels in Lanescope's Python intrinsics. kernels.c has the same, call for call."""

import numpy as np
from lanescope.emulator import pointer
from lanescope.isa import rvv
from workloads import BLOCK, DEPTH, FACTOR, HIGH, LN2_HIGH, LN2_LOW, LOG2_E, LOW, NINTH, TERMS, WIDTH, taps


def avgpool(rows, n, x, w, out, lmul):
    v, others = rvv.of(np.float32, lmul), taps(n)[1:]
    for row in range(rows):
        for column in range(WIDTH):
            at, left = x + (row * (WIDTH + 2) + column) * n, n
            while left:
                vl = v.vsetvl(left)
                total = v.vle(at, vl)
                for tap in others:
                    total = v.vfadd_vv(total, v.vle(at + tap, vl), vl)
                v.vse(out, v.vfmin_vf(v.vfmax_vf(v.vfmul_vf(total, NINTH, vl), LOW, vl), HIGH, vl), vl)
                at, out, left = at + vl, out + vl, left - vl


def saxpy(rows, n, x, w, out, lmul):
    v = rvv.of(np.float32, lmul)
    while n:
        vl = v.vsetvl(n)
        v.vse(out, v.vfmacc_vf(v.vle(w, vl), FACTOR, v.vle(x, vl), vl), vl)
        x, w, out, n = x + vl, w + vl, out + vl, n - vl


def softmax(rows, n, x, w, out, lmul):
    v, one = rvv.of(np.float32, lmul), rvv.of(np.float32, 1)
    i, vl = v.like(np.int32), v.vsetvlmax()
    as_floats = getattr(rvv, f"vreinterpret_v_i32m{lmul}_f32m{lmul}")
    for _ in range(rows):
        most = one.vfmv_s_f(-np.inf, 1)
        for at in range(0, n, vl):
            most = v.vfredmax_vs(v.vle(x + at, vl), most, vl)
        peak, total = one.vfmv_f_s(most), one.vfmv_s_f(0.0, 1)
        for at in range(0, n, vl):
            r = v.vfsub_vf(v.vle(x + at, vl), peak, vl)
            k = i.vfcvt_x_f_v(v.vfmul_vf(r, LOG2_E, vl), vl)
            whole = v.vfcvt_f_x_v(k, vl)
            r = v.vfnmsac_vf(v.vfnmsac_vf(r, LN2_HIGH, whole, vl), LN2_LOW, whole, vl)
            series = v.vfmv_v_f(TERMS[0], vl)
            for term in TERMS[1:]:
                series = v.vfadd_vf(v.vfmul_vv(series, r, vl), term, vl)
            power = v.vfmul_vv(series, as_floats(i.vsll_vx(i.vadd_vx(k, 127, vl), 23, vl)), vl)
            v.vse(out + at, power, vl)
            total = v.vfredosum_vs(power, total, vl)
        divisor = one.vfmv_f_s(total)
        for at in range(0, n, vl):
            v.vse(out + at, v.vfdiv_vf(v.vle(out + at, vl), divisor, vl), vl)
        x, out = x + n, out + n


def sgemm(rows, n, x, w, out, lmul):
    v = rvv.of(np.float32, lmul)
    vl = v.vsetvlmax()
    for top in range(0, rows, BLOCK):
        for column in range(0, n, vl):
            sums = [v.vfmv_v_f(0.0, vl) for _ in range(BLOCK)]
            for k in range(DEPTH):
                b = v.vle(w + (k * n + column), vl)
                for row in range(BLOCK):
                    sums[row] = v.vfmacc_vf(sums[row], x[(top + row) * DEPTH + k], b, vl)
            for row in range(BLOCK):
                v.vse(out + ((top + row) * n + column), sums[row], vl)


def strlen(rows, n, x, w, out, lmul):
    v, loaded, length = rvv.of(np.uint8, lmul), pointer(np.zeros(1, np.uint64)), 0
    most = v.vsetvlmax()
    while True:
        characters = v.vleff(x + length, loaded, most)
        vl = loaded[0]
        if (zero := v.vfirst_m(v.vmseq_vx(characters, 0, vl), vl)) >= 0:
            out[0] = length + zero
            return
        length += vl
