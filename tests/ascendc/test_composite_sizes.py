"""Kernels that size sharedTmpBuffer and fill their tilings as the vendor's host functions would."""

import numpy as np
import pytest
from ascend_harness import in_buffer
from lanescope.isa import ascendc as ac

CHIPS = ["ascend910b", "ascend310p"]
FLOATS = [np.float16, np.float32]


def with_least(size, body, *arrays, chip):
    """`body` gets a sharedTmpBuffer of `size` bytes last. It must draw no finding, and leave the next bytes alone."""
    shared = np.full(size + 64, 0xA5, np.uint8)

    def kernel(*tensors):
        tensors[-1].SetSize(size)
        body(*tensors)
        tensors[-1].SetSize(shared.size)

    flat = [each.reshape(-1) for each in arrays]
    assert in_buffer(kernel, *flat, shared, chip=chip, auto_sync=False).findings == []
    assert (shared[size:] == 0xA5).all()


def normal(shape, dtype, seed=0):
    return np.random.default_rng(seed).normal(0, 2, shape).astype(dtype)


def assert_close(actual, exact):
    bound = 1e-3 if actual.dtype == np.float16 else 2e-6
    np.testing.assert_allclose(actual, np.broadcast_to(exact, actual.shape), rtol=bound, atol=bound / 100)


def powers_of(x):
    return np.exp(x - x.astype(np.float64).max(1, keepdims=True))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("rows", "pitch", "length", "chip"), [(1, 1024, 1024, 0), (2, 512, 499, 1), (8, 128, 128, 0), (2, 80, 7, 1)]
)
def test_softmax(rows, pitch, length, chip, dtype):
    x, per_block = normal((rows, pitch), dtype), 32 // np.dtype(dtype).itemsize
    powers, rest = powers_of(x[:, :length]), (ac.SoftMaxTiling(), ac.SoftMaxShapeInfo(rows, pitch, rows, length))
    with_least((per_block + pitch + 64) * 4, lambda x, t: ac.SoftMax(x, x, t, *rest), x, chip=CHIPS[chip])
    assert_close(x[:, :length], powers / powers.sum(1, keepdims=True))


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(("dtype", "size"), [(np.float16, (16 + 208 + 64) * 4), (np.float32, (8 + 64) * 4)])
def test_flash_softmax(dtype, size, chip):
    x, factor = normal((2, 208), dtype), np.zeros((2, 32 // np.dtype(dtype).itemsize), dtype)
    total, largest = np.ones((2, 8), np.float32), np.zeros((2, 8), np.float32)
    powers, rest = powers_of(x[:, :201]), (ac.SoftMaxTiling(), ac.SoftMaxShapeInfo(2, 208, 2, 201))

    def body(x, total, largest, factor, shared):
        ac.SoftmaxFlashV2(x, total, largest, x, factor, total, largest, shared, *rest, isUpdate=True)

    with_least(size, body, x, total, largest, factor, chip=chip)
    assert_close(x[:, :201], powers)
    assert_close(total, powers.sum(1, keepdims=True) + np.exp(-largest))


@pytest.mark.parametrize("dtype", FLOATS)
def test_norms_with_the_fields_of_the_vendors_plan(dtype):
    x, gamma, beta = normal((2, 80), dtype), np.ones(80, dtype), np.full(80, 8, dtype)
    y, exact, chip = np.zeros_like(x), x.astype(np.float64), CHIPS[dtype == np.float16]
    tiling = ac.RmsNormTiling(1, 2, 80, loopRound=2)
    tiling.mainBshLength, tiling.tailBsLength = 80, 0
    size = (80 * 4 // x.itemsize + 8) * 4
    with_least(size, lambda *t: ac.RmsNorm(*t, 0, tiling), y, x, gamma, chip=chip)
    assert_close(y, exact / np.sqrt((exact**2).mean(1, keepdims=True)))

    plan = ac.LayerNormTiling(1, 2, 80, oneTmpSize=80, bshCurLength=80)
    separate = ac.LayerNormPara(2, 80, 80), ac.LayerNormSeparateTiling(aLength=2, rValueBack=1 / 80, loopRound=2)
    for size, figure, body in (
        (2 * 320 + 64, dtype, lambda *t: ac.LayerNorm(*t, 0, plan)),
        (2 * 320 + 32, np.float32, lambda *t: ac.LayerNorm(*t[:6], 0, t[6], *separate)),
    ):
        y = np.zeros_like(x)
        with_least(size, body, y, np.zeros(2, figure), np.zeros(2, figure), x, gamma, beta, chip=chip)
        assert_close(y, (exact - exact.mean(1, keepdims=True)) / exact.std(1, keepdims=True) + 8)


@pytest.mark.parametrize(
    ("chip", "dtype", "to", "shape", "size"),
    [
        (0, np.float16, [40, 16], [40, 1], 512),
        (0, np.float32, [20, 8], [20, 1], 256),
        (0, np.float32, [20, 3], [20, 1], 512),
        (0, np.int8, [20, 32], [20, 1], 1024 + 2 * (32 + 640)),
        (0, np.int8, [3, 32], [1, 32], 32 + 2 * (32 + 96)),
        (0, np.float16, [3, 5], [1, 1], 0),
        (1, np.float16, [16, 3], [16, 1], 64),
        (1, np.int8, [32, 3], [32, 1], 64 + 2 * (32 + 96)),
    ],
)
def test_broadcast(chip, dtype, to, shape, size):
    x, y = (normal(shape, np.float32) * 9).astype(dtype), np.zeros(to, dtype)
    with_least(size, lambda y, x, t: ac.Broadcast(y, x, to, shape, t), y, x, chip=CHIPS[chip])
    assert (y == x).all()


@pytest.mark.parametrize("chip", CHIPS)
def test_integer_power(chip):
    x, y = np.arange(72, dtype=np.int32) % 7, np.zeros(72, np.int32)
    with_least(1536, lambda y, x, t: ac.Power(y, x, x, t), y, x, chip=chip)
    assert (y == x**x).all()
