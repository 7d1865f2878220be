"""The floor: the bare NumPy calls that each strip needs to give the same bits, with no checks and no cycles.

A load is a copy, as a register is. A fused multiply-add goes through doubles. A splat and a vsetvl cost nothing.
"""

import numpy as np
from workloads import BLOCK, DEPTH, FACTOR, HIGH, LN2_HIGH, LN2_LOW, LOG2_E, LOW, NINTH, TERMS, WIDTH, taps

SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


def avgpool(rows, n, x, w, out, vl):
    others, to = taps(n)[1:], 0
    for row in range(rows):
        for column in range(WIDTH):
            first = (row * (WIDTH + 2) + column) * n
            for at in range(first, first + n, vl):
                total = x[at : at + vl].copy()
                for tap in others:
                    total = total + x[at + tap : at + tap + vl].copy()
                out[to : to + vl] = np.minimum(np.maximum(total * NINTH, LOW), HIGH)
                to += vl


def saxpy(rows, n, x, w, out, vl):
    for at in range(0, n, vl):
        product = x[at : at + vl].copy().astype(DOUBLE) * float(FACTOR)
        out[at : at + vl] = (product + w[at : at + vl].copy().astype(DOUBLE)).astype(SINGLE)


def softmax(rows, n, x, w, out, vl):
    for first in range(0, rows * n, n):
        strips, peak, total = range(first, first + n, vl), np.float32(-np.inf), np.zeros(1, np.float32)
        for at in strips:
            peak = max(peak, np.maximum.reduce(x[at : at + vl].copy()))
        for at in strips:
            r = x[at : at + vl].copy() - peak
            k = np.rint(r * LOG2_E).astype(np.int32)
            whole = k.astype(SINGLE)
            r = (r.astype(DOUBLE) - whole.astype(DOUBLE) * float(LN2_HIGH)).astype(SINGLE)
            r = (r.astype(DOUBLE) - whole.astype(DOUBLE) * float(LN2_LOW)).astype(SINGLE)
            series = TERMS[0]
            for term in TERMS[1:]:
                series = series * r + term
            out[at : at + vl] = power = series * ((k + 127) << 23).view(np.float32)
            total = np.add.accumulate(np.concatenate((total, power)))[-1:]
        for at in strips:
            out[at : at + vl] = out[at : at + vl].copy() / total[0]


def sgemm(rows, n, x, w, out, vl):
    for top in range(0, rows, BLOCK):
        for column in range(0, n, vl):
            sums = [np.float32(0)] * BLOCK
            for k in range(DEPTH):
                at = k * n + column
                b = w[at : at + vl].copy()
                for row in range(BLOCK):
                    product = b.astype(DOUBLE) * float(x[(top + row) * DEPTH + k])
                    sums[row] = (product + sums[row].astype(DOUBLE)).astype(SINGLE)
            for row in range(BLOCK):
                at = (top + row) * n + column
                out[at : at + vl] = sums[row]


def strlen(rows, n, x, w, out, lanes):
    vl = 4 * lanes
    for at in range(0, n, vl):
        zeros = x[at : at + vl].copy() == 0
        if zeros[first := zeros.argmax()]:
            out[0] = at + first
            return
