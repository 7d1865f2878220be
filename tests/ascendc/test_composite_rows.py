"""SoftMax, SoftmaxFlashV2, RmsNorm and LayerNorm against float64. `pytest -s` prints the errors."""

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.isa import ascendc as ac

CHIPS = ["ascend910b", "ascend310p"]
SHAPES = [(1, 1), (3, 7), (9, 64), (5, 65), (13, 203), (2, 1000), (300, 10), (3, 2100)]
BOUNDS = {np.float16: 5e-4, np.float32: 1e-6}
DENSE = ac.SoftmaxConfig(mode=ac.SoftmaxMode.SOFTMAX_OUTPUT_WITHOUT_BRC)


def every_case(test):
    """`tight` passes a sharedTmpBuffer with room for a few rows only."""
    cases = [(*shape, CHIPS[number % 2], number % 3 == 0) for number, shape in enumerate(SHAPES)]
    cases.append((13, 203, CHIPS[1], True))
    test = pytest.mark.parametrize(("rows", "length", "chip", "tight"), cases)(test)
    return pytest.mark.parametrize("dtype", [np.float16, np.float32])(test)


def padded(rows, length, dtype, seed=0, mean=0.0):
    """Random rows padded with NaN, which would show in any result that read it; and the rows as float64."""
    per_block = 32 // np.dtype(dtype).itemsize
    matrix = np.full((rows, -(-length // per_block) * per_block), np.nan, dtype)
    matrix[:, :length] = np.random.default_rng(seed).normal(mean, 3, (rows, length))
    return matrix, matrix[:, :length].astype(np.float64)


def run(body, *arrays, chip="ascend910b", tight=False):
    """Gives `body` the tensors and a list of no or one sharedTmpBuffer. A guard block follows each, and must last."""
    shared = np.zeros(20 * arrays[0].shape[-1] + 400 if tight else 32, np.uint8)
    flat = [each.reshape(-1) for each in (*arrays, shared)]
    guards = [np.full(32, 0xA5, np.uint8) for _ in flat]
    everything = [each for pair in zip(flat, guards, strict=True) for each in pair]
    finished = in_buffer(lambda *t: body(*t[:-2:2], [t[-2]] * tight), *everything, chip=chip)
    assert finished.findings == []
    assert (np.array(guards) == 0xA5).all()


def check(name, actual, exact, bound=None):
    error = np.max(abs(actual - exact) / np.maximum(abs(exact), 1))
    print(f"{name} {actual.dtype} {error:.2g}")
    assert error <= (bound or BOUNDS[actual.dtype.type])


def blocks(rows, dtype):
    return np.zeros((rows, 32 // np.dtype(dtype).itemsize), dtype)


@every_case
def test_softmax(rows, length, chip, tight, dtype):
    x, exact = padded(rows, length, dtype, mean=-100)
    figure_type = np.float32 if rows % 3 == 0 else dtype
    y, total, largest = np.zeros_like(x), blocks(rows, figure_type), blocks(rows, figure_type)
    info = ac.SoftMaxShapeInfo(*x.shape, rows, length)
    run(lambda *t: ac.SoftMax(*t[:4], *t[4], ac.SoftMaxTiling(), info), y, total, largest, x, chip=chip, tight=tight)
    powers = np.exp(exact - exact.max(1, keepdims=True))
    check("SoftMax", y[:, :length], powers / powers.sum(1, keepdims=True))
    check("SoftMax", total, powers.sum(1, keepdims=True))
    assert (largest == exact.max(1, keepdims=True)).all()

    run(lambda x, shared: ac.SoftMax(x, x, *shared, ac.SoftMaxTiling(), info), x, chip=chip, tight=tight)
    assert np.array_equal(x[:, :length], y[:, :length])


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_softmax_of_extreme_rows(dtype):
    x, huge = np.zeros((5, 16), dtype), np.finfo(dtype).max
    x[0, 1:], x[1, :2], x[2, 3], x[3, 5], x[4] = -np.inf, (huge, -huge), np.nan, np.inf, -huge
    run(lambda x, _: ac.SoftMax(x, x, ac.SoftMaxTiling(5, 16)), x)
    assert x[0].tolist() == x[1].tolist() == [1] + [0] * 15
    assert np.isnan(x[2:4]).all() and (x[4] == 1 / 16).all()


def test_softmax_takes_the_shape_that_its_source_carries():
    def body(x, _):
        x.SetShapeInfo(ac.ShapeInfo(3, [2, 3, 8], 3, [2, 3, 5], ac.DataFormat.ND))
        ac.SoftMax(x, x, ac.SoftMaxTiling())

    x, exact = padded(6, 5, np.float32)
    run(body, x)
    check("SoftMax", x[:, :5], np.exp(exact) / np.exp(exact).sum(1, keepdims=True))


def test_a_row_of_more_than_255_repeats():
    x, exact = padded(1, 16500, np.float32)
    run(lambda x, _: ac.SoftMax(x, x, ac.SoftMaxTiling(), config=ac.SoftmaxConfig(True, 1, 16500)), x)
    np.testing.assert_allclose(x[:, :16500], np.exp(exact) / np.exp(exact).sum(), rtol=3e-6)


@every_case
@pytest.mark.parametrize("dense", [False, True])
def test_flash_softmax_over_two_pieces(dense, rows, length, chip, tight, dtype):
    rows = min(rows, 40)
    (first, exact_first), (second, exact_second) = (padded(rows, length, dtype, seed) for seed in (1, 2))
    figure_type = np.float32 if rows % 3 == 0 else dtype
    kinds = figure_type, figure_type, figure_type, dtype
    total, largest, own, factor = (np.zeros((rows, 1), each) if dense else blocks(rows, each) for each in kinds)
    info = ac.SoftMaxShapeInfo(*first.shape, rows, length)

    def body(a, b, total, largest, own, factor, shared):
        rest = *shared, ac.SoftMaxFlashV2TilingFunc(info, 4, 4, 0), info
        config, extra = (DENSE, [own]) if dense else (ac.SoftmaxConfig(), [])
        ac.SoftmaxFlashV2(a, total, largest, a, factor, total, largest, *rest, config=config)
        ac.SoftmaxFlashV2(b, *extra, total, largest, b, factor, total, largest, *rest, isUpdate=True, config=config)

    run(body, first, second, total, largest, own, factor, chip=CHIPS[0] if dense else chip, tight=tight)
    both = np.hstack([exact_first, exact_second])
    earlier, overall = exact_first.max(1, keepdims=True), both.max(1, keepdims=True)
    assert (largest == overall).all()
    assert not dense or (own == exact_second.max(1, keepdims=True)).all()
    check("SoftmaxFlashV2", first[:, :length], np.exp(exact_first - earlier))
    check("SoftmaxFlashV2", second[:, :length], np.exp(exact_second - overall))
    check("SoftmaxFlashV2", factor, np.exp(earlier - overall))
    check("two pieces", total, np.exp(both - overall).sum(1, keepdims=True), 2 * BOUNDS[figure_type])


@every_case
def test_rms_norm(rows, length, chip, tight, dtype):
    (x, exact), (gamma, exact_gamma) = padded(rows, length, dtype), padded(1, length, dtype, 1)
    y, tiling = np.zeros_like(x), ac.RmsNormTiling(1, *x.shape, length)
    run(lambda *t: ac.RmsNorm(*t[:3], *t[3], 0.125, tiling), y, x, gamma, chip=chip, tight=tight)
    check("RmsNorm", y[:, :length], exact / np.sqrt((exact**2).mean(1, keepdims=True) + 0.125) * exact_gamma)


def test_an_empty_tiling_takes_the_shape_from_the_tensors():
    x, gamma = np.float16([[60000] * 16, [0] * 16, [-3] * 16]), np.full(16, 2, np.float16)
    run(lambda x, gamma, _: ac.RmsNorm(x, x, gamma, 1e-6, ac.RmsNormTiling()), x, gamma)
    assert x.tolist() == [[2] * 16, [0] * 16, [-2] * 16]


@every_case
def test_layer_norm(rows, length, chip, tight, dtype):
    x, exact = padded(rows, length, dtype, mean=1)
    (gamma, exact_gamma), (beta, exact_beta) = (padded(1, length, dtype, seed) for seed in (1, 2))
    normal = (exact - exact.mean(1, keepdims=True)) / np.sqrt(exact.var(1, keepdims=True) + 0.125)

    y, mean, rstd = np.zeros_like(x), np.zeros(rows, np.float32), np.zeros(rows, np.float32)
    rest = ac.LayerNormPara(rows, length, x.shape[1]), ac.LayerNormSeparateTiling()
    wide = gamma.astype(np.float32), beta.astype(np.float32)
    run(lambda *t: ac.LayerNorm(*t[:6], 0.125, *t[6], *rest), y, mean, rstd, x, *wide, chip=chip, tight=tight)
    check("LayerNorm", y[:, :length], normal * exact_gamma + exact_beta, 2 * BOUNDS[dtype])
    check("LayerNorm", mean, exact.mean(1))
    check("LayerNorm", rstd, 1 / np.sqrt(exact.var(1) + 0.125))

    mean, variance = np.zeros(rows, dtype), np.zeros(rows, dtype)
    tiling = ac.LayerNormTiling(rows, 1, x.shape[1], length)

    def in_place(x, mean, variance, gamma, beta, shared):
        ac.LayerNorm(x, mean, variance, x, gamma, beta, *shared, 0.125, tiling)

    run(in_place, x, mean, variance, gamma, beta, chip=chip, tight=tight)
    assert np.array_equal(x[:, :length], y[:, :length])
    check("LayerNorm", mean, exact.mean(1))
    check("LayerNorm", variance, exact.var(1))


def test_layer_norm_without_gamma_and_beta():
    x, y, mean, rstd = np.float32([[1, 5] * 4]), *(np.zeros(8, np.float32) for _ in range(3))
    rest = 0, ac.LayerNormPara(1, 8, 8), ac.LayerNormSeparateTiling()
    none, config = ac.LocalTensor(np.float32), ac.LayerNormConfig(isNoBeta=True, isNoGamma=True)
    run(lambda *t: ac.LayerNorm(*t[:4], none, none, *rest, config=config), y, mean, rstd, x)
    assert (y.tolist(), mean.tolist(), rstd.tolist()) == ([-1, 1] * 4, [3] + [0] * 7, [0.5] + [0] * 7)


TILING, INFO = ac.SoftMaxTiling(), ac.SoftMaxShapeInfo(2, 16, 2, 16)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda a, b, c, d: ac.SoftMax(a, b, TILING), "SoftMax: no shape is given"),
        (lambda a, b, c, d: ac.SoftMax(a, b, TILING, ac.SoftMaxShapeInfo(2, 10, 2, 10)), "whole 32-byte blocks"),
        (lambda a, b, c, d: ac.SoftMax(a, b, TILING, ac.SoftMaxShapeInfo(2, 16, 2, 17)), "oriSrcK is 17"),
        (lambda a, b, c, d: ac.SoftMax(a, b, TILING, ac.SoftMaxShapeInfo(20, 16, 20, 16)), "past the end of src"),
        (lambda a, b, c, d: ac.SoftMax(a, b, TILING, INFO, isBasicBlock=True), "isBasicBlock"),
        (lambda a, b, c, d: ac.SoftMax(a, b, TILING, INFO, config=DENSE), "SOFTMAX_NORMAL"),
        (lambda a, b, c, d: ac.SoftMax(a, b, c, d, TILING, INFO, isDataFormatNZ=True), "isDataFormatNZ"),
        (lambda a, b, c, d: ac.SoftMax(a, b, b, d, TILING, INFO), "maxTensor and sumTensor share memory"),
        (lambda a, b, c, d: ac.SoftmaxFlashV2(a, b, c, d, a, b, c, d, TILING, INFO), "with outReduceMax"),
        (lambda a, b, c, d: ac.RmsNorm(a, b, a, 0, ac.RmsNormTiling()), "dstLocal and gammaLocal share memory"),
        (lambda a, b, c, d: ac.RmsNorm(a, b, c, 0, ac.RmsNormTiling(hLength=24)), "not rows of 24"),
    ],
)
def test_mistakes_are_named(body, words):
    assert words in error_of(lambda: body(*(local(np.float32, 1024 * number) for number in range(4)))).message
