"""Reductions along an axis and the calls that follow a softmax, against NumPy."""

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.isa import ascendc as ac

REDUCTIONS = {"ReduceSum": np.sum, "ReduceMean": np.mean, "ReduceMax": np.max, "ReduceMin": np.min}


def matrix(rows, length, dtype, seed=0):
    """Its padding is NaN, which spoils any result that it reaches."""
    padded = np.full((rows, length + -length % (32 // np.dtype(dtype).itemsize)), np.nan, dtype)
    padded[:, :length] = np.random.default_rng(seed).normal(size=(rows, length))
    return padded


@pytest.mark.parametrize("shape", [(1, 1), (5, 70), (300, 9), (2, 2100)])
@pytest.mark.parametrize("pattern", ac.ReducePattern)
@pytest.mark.parametrize(("name", "dtype"), [*((name, np.float32) for name in REDUCTIONS), ("ReduceMin", np.float16)])
def test_one_axis_is_reduced(name, dtype, pattern, shape):
    x = matrix(*shape, dtype)
    exact = REDUCTIONS[name](np.float64(x[:, : shape[1]]), axis=int(pattern is ac.ReducePattern.AR))
    y = np.full(exact.size + 1, 7, dtype)
    assert in_buffer(lambda y, x: getattr(ac, name)(pattern, y, x, shape, True), y, x.ravel()).findings == []
    np.testing.assert_allclose(y, [*exact, 7], rtol=1e-5, atol=1e-5)


def test_rows_that_are_not_padded_are_refused():
    finding = error_of(lambda: ac.ReduceSum(ac.ReducePattern.AR, local("f4"), local("f4", 1024), [2, 5], False))
    assert finding.code == "unsupported" and "srcInnerPad" in finding.message


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float16, 2e-3), (np.float32, 1e-5)])
@pytest.mark.parametrize(("rows", "length"), [(3, 30), (2, 200)])
def test_the_gradient_of_a_softmax(rows, length, dtype, tolerance):
    grad, y = matrix(rows, length, dtype, 1), matrix(rows, length, dtype, 2)
    shape, tiling = ac.SoftMaxShapeInfo(*y.shape, rows, length), ac.SoftMaxTiling()
    whole, front, also_front = np.zeros_like(y), *np.zeros((2, rows, 32 // y.itemsize), dtype)

    def body(whole, front, also_front, grad, y):
        ac.SoftmaxGrad(whole, grad, y, tiling, False, shape)
        ac.SoftmaxGrad(front, grad, y, tiling, True, shape)
        ac.SoftmaxGradFront(also_front, grad, y, tiling, shape)

    assert in_buffer(body, *(each.ravel() for each in (whole, front, also_front, grad, y))).findings == []
    grad, y = np.float64(grad[:, :length]), np.float64(y[:, :length])
    sums = (grad * y).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(whole[:, :length], (grad - sums) * y, rtol=tolerance, atol=tolerance)
    np.testing.assert_allclose(front, np.broadcast_to(sums, front.shape), rtol=tolerance, atol=tolerance)
    assert np.array_equal(front, also_front)


@pytest.mark.parametrize(("bits", "changed"), [(0x3F800000, [0, 2]), (0, [])])
def test_rows_with_a_given_maximum_are_filled(bits, changed):
    rows, maxima = np.ones((3, 16), np.float32), np.float32([1, 2, 1]).repeat(8)
    shape = ac.SoftMaxShapeInfo(3, 16, 3, 16)
    run = in_buffer(lambda rows, maxima: ac.AdjustSoftMaxRes(rows, maxima, bits, 5, shape), rows.ravel(), maxima)
    assert run.result == bool(changed)
    assert rows.tolist() == [[5 if row in changed else 1] * 16 for row in range(3)]
