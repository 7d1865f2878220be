"""Sums, series, signs and remainders against NumPy, with the least temporaries that the vendor allows."""

import numpy as np
import pytest
from ascend_harness import error_of, local
from lanescope.isa import ascendc as ac

from .test_composite_sizes import CHIPS, FLOATS, assert_close, normal, powers_of, with_least

everywhere = pytest.mark.parametrize(("dtype", "chip"), [(dtype, chip) for dtype in FLOATS for chip in CHIPS])
# The arguments after the source, the exact function, and the least sharedTmpBuffer for half and float.
UNARY = {
    "ClampMax": ((0.5,), lambda x: np.minimum(x, 0.5), 128, 64),
    "ClampMin": ((-1,), lambda x: np.maximum(x, -1), 128, 64),
    "Sign": ((), lambda x: (x > 0) * 1 - (x < 0), 768, 768),
    "Frac": ((), lambda x: x - np.trunc(x), 1024, 0),
}


@everywhere
@pytest.mark.parametrize("name", UNARY)
def test_exact_functions(name, dtype, chip):
    rest, exact, *least = UNARY[name]
    x, y = normal(112, dtype), np.full(112, 7, dtype)
    x[:8] = 0, -0.0, np.inf, -np.inf, np.nan, np.finfo(dtype).smallest_subnormal, -65504, -3
    with_least(least[dtype == np.float32], lambda *t: getattr(ac, name)(*t, *rest, 101), y, x, chip=chip)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(y, np.r_[exact(x[:101]), [7] * 11])


@everywhere
def test_geglu_and_fmod(dtype, chip):
    a, b, y = normal(112, dtype), normal(112, dtype, 1), np.zeros(112, dtype)
    is_half, gate = dtype == np.float16, b.astype(np.float64)
    with_least(1024 * is_half, ac.GeGLU, y, a, b, chip=chip)
    exact = a * gate / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (gate + 0.044715 * gate**3)))
    np.testing.assert_allclose(y, exact, rtol=5e-4 if is_half else 1e-6, atol=1e-6)
    with_least(2048 if is_half else 256, ac.Fmod, y, a, b, chip=chip)
    np.testing.assert_allclose(y, np.fmod(a, b), atol=0 if is_half else 5e-7, rtol=0)


@pytest.mark.parametrize(("dtype", "chip"), [(np.int16, CHIPS[0]), (np.uint16, CHIPS[1])])
def test_xor(dtype, chip):
    a, b, y = np.random.default_rng(0).integers(1 << 16, size=(3, 201), dtype=np.uint16).view(dtype)
    with_least(256, lambda *t: ac.Xor(*t, 200), y, a, b, chip=chip)
    assert (y == a ^ b).tolist() == [True] * 200 + [False]


@everywhere
@pytest.mark.parametrize(("rows", "inner", "n"), [(260, 16, 3), (3, 208, 201), (2, 4208, 4200)])
def test_sum_and_mean(rows, inner, n, dtype, chip):
    x = np.full((rows, inner), np.nan, dtype)
    x[:, :n] = np.random.default_rng(0).integers(-3, 4, (rows, n))
    exact, y = x[:, :n].astype(np.float64).sum(1), np.full(rows + 1, 7, dtype)
    repeats = -(-n * x.itemsize // 256)
    least = -(-repeats * x.itemsize // 32) * 32
    with_least(least, lambda *t: ac.Sum(*t, ac.SumParams(rows, inner, n)), y, x, chip=chip)
    assert y.tolist() == [*exact, 7]
    with_least(-(-repeats // 32) * 32, lambda *t: ac.Mean(*t, ac.MeanParams(rows, inner, n)), y, x, chip=chip)
    assert_close(y, np.r_[exact / n, 7])


@pytest.mark.parametrize("chip", CHIPS)
def test_half_overflows_unless_mean_is_told_to_use_float(chip):
    x, params = abs(normal((2, 208), np.float16)) * 1000, ac.MeanParams(2, 208, 201)
    y = np.zeros(2, np.float16)
    with_least(32 + 208 * 4, lambda *t: ac.Mean(*t, params, accType=np.float32), y, x, chip=chip)
    assert_close(y, x[:, :201].astype(np.float64).mean(1))
    with_least(32, lambda *t: ac.Mean(*t, params), y, x, chip=chip)
    assert np.isinf(y).all()


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("dtype", "first", "difference", "count"),
    [
        (np.int32, -5, 100001, 1000),
        (np.int16, -30000, 100, 600),
        (np.float32, 0.1, 0.3, 777),
        (np.float32, 2, 0, 3),
        (np.float16, -61440, 512, 240),
    ],
)
def test_arange(dtype, first, difference, count, chip):
    y = np.full(count + 1, 7, dtype)
    with_least(0, lambda y, _: ac.ArithProgression(y, first, difference, count), y, chip=chip)
    np.testing.assert_allclose(y, np.r_[first + difference * np.arange(count), 7], rtol=3e-7 * (dtype == np.float32))


@everywhere
@pytest.mark.parametrize(("axis", "shape"), [(0, (1, 16)), (0, (5, 48)), (1, (3, 80))])
def test_cum_sum(axis, shape, dtype, chip):
    x, y, last = abs(normal(shape, dtype)), np.zeros(shape, dtype), np.zeros(shape[1], dtype)
    least = shape[1] * (64 + 16 * x.itemsize) if axis else x.size * 4 * (dtype == np.float16)
    config = {} if axis else {"config": ac.CumSumConfig(False, False, shape[0] > 1)}
    with_least(least, lambda *t: ac.CumSum(*t, ac.CumSumInfo(*shape), **config), y, last, x, chip=chip)
    assert_close(y, x.astype(np.float64).cumsum(axis))
    assert (last == y[-1] * (shape[0] > 1)).all()


@everywhere
def test_log_softmax_and_simple_softmax(dtype, chip):
    x, y, per_block = normal((3, 112), dtype), np.zeros((3, 112), dtype), 32 // np.dtype(dtype).itemsize
    total, largest = np.zeros((2, 3, per_block), dtype)
    powers, info, least = powers_of(x[:, :99]), ac.SoftMaxShapeInfo(3, 112, 3, 99), (per_block + 112 + 64) * 4
    with_least(least, lambda *t: ac.LogSoftMax(*t, ac.LogSoftMaxTiling(), info), y, total, largest, x, chip=chip)
    assert_close(y[:, :99], np.log10(powers / powers.sum(1, keepdims=True)))
    assert_close(total, powers.sum(1, keepdims=True))
    with_least(least, lambda *t: ac.SimpleSoftMax(*t, ac.SoftMaxTiling(), info), y, total, largest, x, chip=chip)
    assert_close(y[:, :99], powers / total[:, :1])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda a, b, c: ac.Sum(a, b, ac.SumParams(2, 5, 5)), "Sum: inner is 5"),
        (lambda a, b, c: ac.Sum(a, a, ac.SumParams(2, 8, 5)), "share memory"),
        (lambda a, b, c: ac.Sum(a, b, ac.SumParams(2, 8, 5), reduceDim=0), "reduceDim must be -1"),
        (lambda a, b, c: ac.Mean(a, b, ac.MeanParams(2, 8, 5), accType=np.float16), "accType must be float32"),
        (lambda a, b, c: ac.Arange(a, 0, -1, 8), "must not be negative"),
        (lambda a, b, c: ac.Arange(a, 0, 1, 0), "count is 0"),
        (lambda a, b, c: ac.CumSum(a, b, c, ac.CumSumInfo(2, 5)), "inner is 5"),
        (lambda a, b, c: ac.Xor(a, b, c), "does not offer it for float32"),
    ],
)
def test_mistakes_are_named(body, words):
    assert words in error_of(lambda: body(*(local(np.float32, 1024 * number) for number in range(3)))).message
