"""The RVV jobs. Every kernel takes (rows, n, x, w, out), so that one driver serves them all."""

import math
from typing import NamedTuple

import numpy as np

KERNELS = ("avgpool", "saxpy", "softmax", "sgemm", "strlen")
CONFIGURATIONS = ((128, 1), (256, 4), (1024, 8))

WIDTH = 4  # Of the average pool's output. Its window is 3 x 3.
DEPTH, BLOCK = 32, 3  # sgemm keeps three rows in registers, which just fit at LMUL 8.
FACTOR, NINTH, LOW, HIGH = np.float32([1.7, 1 / 9, -0.5, 0.5])
LOG2_E, LN2_HIGH, LN2_LOW = np.float32([1 / math.log(2), 355 / 512, math.log(2) - 355 / 512])
TERMS = list(np.float32([1 / math.factorial(power) for power in range(6, -1, -1)]))


class Job(NamedTuple):
    rows: int
    n: int
    x: np.ndarray
    w: np.ndarray
    out: np.ndarray


def job(kernel, lanes, scale):
    """About 40,000 vector instructions for each unit of `scale`, whatever the number of 32-bit `lanes`."""
    random = np.random.default_rng(0)

    def numbers(count):
        return random.standard_normal(count, np.float32)

    def shaped(rows, n, x, w, out):
        return Job(rows, n, numbers(x), numbers(w), np.zeros(out, np.float32))

    if kernel == "avgpool":
        rows, n = 64 * scale, 8 * lanes
        return shaped(rows, n, (rows + 2) * (WIDTH + 2) * n, 1, rows * WIDTH * n)
    if kernel == "saxpy":
        n = 10_000 * scale * lanes
        return shaped(1, n, n, n, n)
    if kernel == "softmax":
        rows, n = 40 * scale, 32 * lanes
        return shaped(rows, n, rows * n, 1, rows * n)
    if kernel == "sgemm":
        rows, n = 12 * scale * BLOCK, 24 * lanes
        return shaped(rows, n, rows * DEPTH, DEPTH * n, rows * n)
    n = 13_000 * scale * 4 * lanes
    text = random.integers(1, 256, n, np.uint8)
    text[-3] = 0
    return Job(1, n, text, numbers(1), np.zeros(1, np.uint64))


def taps(n):
    """The distance of each of the window's pixels from its first."""
    return [(down * (WIDTH + 2) + across) * n for down in range(3) for across in range(3)]
