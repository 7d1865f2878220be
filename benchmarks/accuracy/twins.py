"""Python kernels beside the same kernels compiled from twins.c. The compiled estimate stands in for a measurement."""

from functools import cache, partial
from pathlib import Path

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv
from lanescope.isa.compiled import build
from rows import Row

CHIPS = ("spacemit-x60", "xuantie-c908", "sifive-x280", "spacemit-x100")
LMULS = (1, 2, 4, 8)
LENGTH, WIDTH, DEPTH = 1500, 128, 24


def saxpy(v, n, a, x, y):
    while n:
        vl = v.vsetvl(n)
        rvv.vse32(y, rvv.vfmacc(v.vle(y, vl), a, v.vle(x, vl), vl), vl)
        n, x, y = n - vl, x + vl, y + vl


def dot(v, n, x, y):
    most = v.vsetvlmax()
    sums = v.vfmv_v_f(0, most)
    while n:
        vl = v.vsetvl(n)
        sums = rvv.vfmacc_tu(sums, v.vle(x, vl), v.vle(y, vl), vl)
        n, x, y = n - vl, x + vl, y + vl
    return rvv.vfmv_f(rvv.vfredusum(sums, rvv.vfmv_s_f_f32m1(0, 1), most))


def strips(v, n):
    start = 0
    while start < n:
        vl = v.vsetvl(n - start)
        yield start, vl
        start += vl


def exponential(v, x, vl):
    whole = rvv.vfcvt_x(rvv.vfmul(x, 1.442695, vl), vl)
    rest = rvv.vfnmsac(x, 0.6931472, rvv.vfcvt_f(whole, vl), vl)
    series = rvv.vfadd(rvv.vfmul(rest, 1 / 24, vl), 1 / 6, vl)
    for coefficient in (0.5, 1, 1):
        series = rvv.vfadd(rvv.vfmul(series, rest, vl), coefficient, vl)
    return rvv.vfmul(series, v.vreinterpret(rvv.vsll(rvv.vadd(whole, 127, vl), 23, vl)), vl)


def softmax(v, n, x, y):
    top = rvv.vfmv_s_f_f32m1(-np.inf, 1)
    for i, vl in strips(v, n):
        top = rvv.vfredmax(v.vle(x + i, vl), top, vl)
    largest = rvv.vfmv_f(top)
    total = rvv.vfmv_s_f_f32m1(0, 1)
    for i, vl in strips(v, n):
        power = exponential(v, rvv.vfsub(v.vle(x + i, vl), largest, vl), vl)
        rvv.vse32(y + i, power, vl)
        total = rvv.vfredusum(power, total, vl)
    scale = 1 / rvv.vfmv_f(total)
    for i, vl in strips(v, n):
        rvv.vse32(y + i, rvv.vfmul(v.vle(y + i, vl), scale, vl), vl)


def sgemm(v, n, depth, a, b, c):
    """Four rows of c += a @ b, with `a` packed by column. At LMUL 8 it spills."""
    for j, vl in strips(v, n):
        sums = [v.vle(c + i * n + j, vl) for i in range(4)]
        for k in range(depth):
            row = v.vle(b + k * n + j, vl)
            sums = [rvv.vfmacc(each, a[4 * k + i], row, vl) for i, each in enumerate(sums)]
        for i, each in enumerate(sums):
            rvv.vse32(c + i * n + j, each, vl)


def moments(v, n, x, y):
    """Adds the first four powers of `x` to four vectors in `y`. At LMUL 8 it spills."""
    most = v.vsetvlmax()
    s1, s2, s3, s4 = (v.vle(y + i * most, most) for i in range(4))
    for i, vl in strips(v, n):
        value = v.vle(x + i, vl)
        square = rvv.vfmul(value, value, vl)
        s1 = rvv.vfadd_tu(s1, s1, value, vl)
        s2 = rvv.vfadd_tu(s2, s2, square, vl)
        s3 = rvv.vfmacc_tu(s3, square, value, vl)
        s4 = rvv.vfmacc_tu(s4, square, square, vl)
    for i, each in enumerate((s1, s2, s3, s4)):
        rvv.vse32(y + i * most, each, most)


KERNELS = {each.__name__: each for each in (saxpy, dot, softmax, sgemm, moments)}


def arguments(name):
    random = partial(np.random.default_rng(0).random, dtype=np.float32)
    if name == "sgemm":
        return WIDTH, DEPTH, random(4 * DEPTH), random(DEPTH * WIDTH), random(4 * WIDTH)
    return LENGTH, *[0.5] * (name == "saxpy"), random(LENGTH), random(LENGTH)


def in_python(name, lmul):
    return partial(KERNELS[name], rvv.of(np.float32, lmul))


@cache
def program(lmul):
    return build(Path(__file__).with_name("twins.c"), flags=f"-DLMUL={lmul}")


def _cycles(chip, name, kernel):
    return Machine(chip, record="none").run(kernel, *arguments(name)).cycles


def _compiled_cycles(chip, name, lmul):
    return _cycles(chip, name, program(lmul)[name])


def rows():
    for chip in CHIPS:
        for name in KERNELS:
            for lmul in LMULS:
                compiled = partial(_compiled_cycles, chip, name, lmul)
                predict = partial(_cycles, chip, name, in_python(name, lmul))
                yield Row(chip, name, "compiled", f"m{lmul}", "l1", compiled, predict, fitted=True)
