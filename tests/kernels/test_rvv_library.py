import math
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from kernel_strategies import assert_same, generators, lmuls, result_of, rvv_machines
from lanescope import kernels
from lanescope.emulator import Machine

lengths = st.integers(0, 150)


@given(rvv_machines, generators, lengths, lmuls)
def test_saxpy_rounds_once(machine, random, n, lmul):
    # With 13-bit factors the exact result fits a float64, and the product alone does not fit a float32.
    x, y = random.integers(-8191, 8192, (2, n)).astype(np.float32)
    expected = (8191 * x.astype(np.float64) + y).astype(np.float32)
    assert result_of(kernels.saxpy(machine, 8191, x, y, lmul, out=y)) is y
    assert_same(y, expected)


@given(rvv_machines, generators, lengths, lmuls)
def test_dot(machine, random, n, lmul):
    x, y = random.integers(-100, 100, (2, n))
    run = kernels.dot(machine, x.astype(np.float32), y.astype(np.float32), lmul)
    assert_same(result_of(run), np.float32(x @ y))


@given(rvv_machines, generators, st.integers(0, 9), st.integers(0, 6), st.integers(0, 25), st.sampled_from([1, 2, 4]))
def test_sgemm(machine, random, rows, depth, columns, lmul):
    a, b = random.integers(-50, 50, (rows, depth)), random.integers(-50, 50, (depth, columns))
    out = np.full((rows, columns), np.nan, np.float32)
    kernels.sgemm(machine, a.astype(np.float32), b.astype(np.float32), lmul, out=out)
    assert_same(out, (a @ b).astype(np.float32))


@given(rvv_machines, generators, lengths, lmuls, st.sampled_from(["u1", "f2", "f8", "c8", "S3"]))
def test_memcpy(machine, random, n, lmul, dtype):
    x = np.frombuffer(random.bytes(n * np.dtype(dtype).itemsize), dtype)
    copy = result_of(kernels.memcpy(machine, x, lmul))
    assert (copy.dtype, copy.tobytes()) == (x.dtype, x.tobytes())


@given(rvv_machines, generators, lengths, st.integers(0, 40))
def test_strlen_stops_at_the_first_zero_and_never_leaves_the_array(machine, random, n, after):
    text = np.concatenate([random.integers(1, 256, n), [0], random.integers(0, 2, after)]).astype(np.uint8)
    assert result_of(kernels.strlen(machine, text)) == n


@given(rvv_machines, generators, lengths, st.sampled_from([0, 0.5, 1]), st.sampled_from(["i1", "f2", "f4", "u8"]))
def test_compact(machine, random, n, share, dtype):
    x, keep = random.integers(0, 100, n).astype(dtype), random.random(n) < share
    assert_same(result_of(kernels.compact(machine, x, keep)), x[keep])


@given(rvv_machines, generators, st.integers(1, 70), st.sampled_from([0.1, 5, 200]), st.sampled_from([0, -1e4]))
def test_softmax(machine, random, n, spread, offset):
    x = (random.standard_normal((2, n)) * spread + offset).astype(np.float32)
    wide = x.astype(np.float64)
    expected = np.exp(wide - np.logaddexp.reduce(wide, axis=-1, keepdims=True))
    np.testing.assert_allclose(result_of(kernels.softmax(machine, x)), expected, rtol=1e-5, atol=1e-37)


def test_softmax_of_infinities_and_nan():
    x = np.array([[0, -np.inf, 0], [1, np.nan, 2], [1, np.inf, 2], [-3e38, 3e38, 0]], np.float32)
    expected = np.array([[0.5, 0, 0.5], [np.nan] * 3, [np.nan] * 3, [0, 1, 0]], np.float32)
    assert_same(kernels.softmax(Machine("rvv"), x).result, expected)


@given(rvv_machines, generators, st.integers(5, 90), st.sampled_from([0, 100]))
def test_layer_norm(machine, random, n, offset):
    x = random.standard_normal((2, 1, n), np.float32) + offset
    weight, bias = random.standard_normal((2, n), np.float32)
    wide = x.astype(np.float64)
    expected = (wide - wide.mean(-1, keepdims=True)) / np.sqrt(wide.var(-1, keepdims=True) + 0.01) * weight + bias
    np.testing.assert_allclose(result_of(kernels.layer_norm(machine, x, weight, bias, 0.01)), expected, atol=2e-4)


@given(
    rvv_machines, generators, lengths, st.integers(-32, 7), st.sampled_from([1, 1.5, 1.2345]), st.integers(-128, 127)
)
def test_requantise(machine, random, n, exponent, mantissa, zero_point):
    scale = np.float32(mantissa * 2.0**exponent)
    reach = min(2**31 - 1, int(300 / scale) + 2)
    x = np.array([*random.integers(-reach, reach, n), -(2**31), 2**31 - 1], np.int32)
    exact = [math.floor(Fraction(float(scale)) * each + Fraction(1, 2)) + zero_point for each in x.tolist()]
    expected = np.clip(exact, -128, 127).astype(np.int8)
    assert_same(result_of(kernels.requantise(machine, x, scale, zero_point)), expected)


@given(rvv_machines, generators, lengths)
def test_rgb_to_grey(machine, random, n):
    x = np.vstack([random.integers(0, 256, (n, 3)), [[255] * 3]]).astype(np.uint8)
    expected = np.floor(np.average(x, axis=-1, weights=[77, 150, 29]) + 0.5).astype(np.uint8)
    assert_same(result_of(kernels.rgb_to_grey(machine, x)), expected)
