"""The element-wise high-level calls against float64. `pytest -s` prints the errors that the manual's table gives."""

import math

import numpy as np
import pytest
from ascend_harness import in_buffer
from lanescope.isa import ascendc as ac

CHIPS = ["ascend910b", "ascend310p"]
EDGES = [0.0, -0.0, np.inf, -np.inf, np.nan, 0.5, 1, -1, 1.5, -2.5, 0.75, 4, 65504, -65504, 2**23, 2**31, -(2**31)]
PIECE = 16384


def samples(dtype):
    """Every half; or floats of every size, with more of the ordinary ones."""
    if dtype == np.float16:
        return np.arange(1 << 16, dtype=np.uint16).view(dtype)
    random = np.random.default_rng(1)
    any_bits = random.integers(1 << 32, size=20000, dtype=np.uint32).view(dtype)
    ordinary = [random.uniform(-size, size, 15000) for size in (2, 12, 65504)]
    return np.concatenate([np.array(EDGES, dtype), any_bits, *ordinary], dtype=dtype)


def applied(body, *arrays, chip="ascend910b"):
    """The destination after `body(dst, *sources, count)`."""
    result = np.empty_like(arrays[0])
    for start in range(0, result.size, PIECE // len(arrays)):
        dst, *sources = (each[start : start + PIECE // len(arrays)] for each in (result, *arrays))
        run = in_buffer(lambda *tensors, count=dst.size: body(*tensors, count), dst, *sources, chip=chip)
        assert run.findings == []
    return result


def worst_error(actual, exact, floor=0.0):
    """Relative to the exact value, or to `floor` or the smallest normal number if larger. Non-finite values match."""
    rounded = exact.astype(actual.dtype)
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(actual[~finite], rounded[~finite])
    scale = np.maximum(abs(exact[finite]), max(floor, float(np.finfo(actual.dtype).tiny)))
    return np.max(abs(actual[finite] - exact[finite]) / scale)


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def in_range(function, limit):
    return lambda x: np.where(abs(x) <= limit, function(x), np.nan)


# The exact function, the floor of `worst_error`, and the bounds for half and float.
FUNCTIONS = {
    "Sigmoid": (sigmoid, 1e-30, 5e-4, 2e-7),
    "Tanh": (np.tanh, 0, 5e-4, 3e-7),
    "Erf": (np.vectorize(math.erf), 0, 5e-4, 3e-7),
    "Gelu": (lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))), 1, 5e-4, 2e-7),
    "FasterGelu": (lambda x: x * sigmoid(1.702 * x), 1, 5e-4, 2e-7),
    "Silu": (lambda x: x * sigmoid(x), 1, 1.2e-3, 2e-7),
    "Log": (np.log, 0, 5e-4, 1e-7),
    "Log2": (np.log2, 0, 5e-4, 2e-7),
    "Log10": (np.log10, 0, 1.2e-3, 2e-7),
    "Sin": (in_range(np.sin, 65504), 1, 5e-4, 3e-7),
    "Cos": (in_range(np.cos, 65504), 1, 5e-4, 3e-7),
    "Asin": (np.arcsin, 0, 5e-4, 5e-7),
    "Acos": (np.arccos, 0, 5e-4, 5e-7),
    "Atan": (np.arctan, 0, 5e-4, 5e-7),
    "Sinh": (np.sinh, 0, 5e-4, 5e-7),
    "Cosh": (np.cosh, 0, 5e-4, 5e-7),
    "Asinh": (in_range(np.arcsinh, 65504), 0, 5e-4, 5e-7),
    "Acosh": (in_range(np.arccosh, 65504), 1, 5e-4, 5e-7),
    "Atanh": (np.arctanh, 0, 5e-4, 5e-7),
}


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_whole_range(name, dtype, chip):
    function, floor, *bounds = FUNCTIONS[name]
    x = samples(dtype)
    actual, exact = applied(getattr(ac, name), x, chip=chip), function(x.astype(np.float64))
    error = worst_error(actual, exact, floor)
    print(f"{name} {dtype.__name__} {error:.2g}")
    assert error <= bounds[dtype == np.float32]
    at_zero = (x == 0) & (exact == 0)
    assert np.array_equal(np.signbit(actual[at_zero]), np.signbit(exact[at_zero]))


def test_tan_is_the_tangent_of_a_nearby_angle():
    x = np.random.default_rng(3).uniform(-100, 100, 4000).astype(np.float32)
    exact = np.tan(x.astype(np.float64))
    assert (abs(applied(ac.Tan, x) - exact) <= 3e-7 * (1 + exact**2)).all()


@pytest.mark.parametrize(("dtype", "bound"), [(np.float16, 5e-4), (np.float32, 4e-7)])
@pytest.mark.parametrize("level", [0, 10, 255])
def test_exp_with_a_series(level, dtype, bound):
    x = samples(dtype)[::16]
    assert worst_error(applied(lambda *args: ac.Exp(level, *args), x), np.exp(x.astype(np.float64)), 1e-30) <= bound


def test_a_short_series_is_coarse():
    assert applied(lambda *args: ac.Exp(1, *args), np.float32([0.5]))[0] == 1.5


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_axpy_rounds_once(dtype):
    x, y = np.random.default_rng(4).normal(size=(2, 200)).astype(np.float16)
    total = y.astype(dtype)
    in_buffer(lambda total, x, tmp: ac.Axpy(total, x, 1.75, tmp, 200), total, x, np.zeros(256, np.uint8))
    assert np.array_equal(total, (np.float32(x) * 1.75 + y).astype(dtype))


def test_sin_of_a_tiny_angle_keeps_its_digits():
    x = np.geomspace(1e-44, 1, 500).astype(np.float32)
    assert worst_error(applied(ac.Sin, x), np.sin(x.astype(np.float64))) < 2e-7


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(("dtype", "bounds"), [(np.float16, (1.2e-3, 5e-4)), (np.float32, (2e-7, 3e-7))])
@pytest.mark.parametrize("beta", [1, 1.75, -0.5, 0])
def test_swish_and_swiglu(beta, dtype, bounds, chip):
    gate = samples(dtype)
    x = np.random.default_rng(2).uniform(-1, 1, gate.size).astype(dtype)
    exact = gate.astype(np.float64) * sigmoid(beta * gate.astype(np.float64))
    swish = applied(lambda dst, src, count: ac.Swish(dst, src, count, beta), gate, chip=chip)
    swiglu = applied(lambda dst, a, b, count: ac.SwiGLU(dst, a, b, beta, count), x, gate, chip=chip)
    errors = worst_error(swish, exact, 1), worst_error(swiglu, x * exact, 1)
    print(f"Swish, SwiGLU {dtype.__name__} {errors[0]:.2g} {errors[1]:.2g}")
    assert errors[0] <= bounds[0] and errors[1] <= bounds[1]


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize(
    ("name", "function"), [("Floor", np.floor), ("Ceil", np.ceil), ("Round", np.rint), ("Trunc", np.trunc)]
)
def test_rounding_is_exact(name, function, dtype, chip):
    x = samples(dtype)
    if chip == "ascend310p" and name != "Round":
        function = in_range(function, 2**31)
    np.testing.assert_array_equal(applied(getattr(ac, name), x, chip=chip), function(x.astype(np.float64)))


POWER_EDGES = [0.0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, np.inf, -np.inf, np.nan, 1e-7, 2047, -2047, 6e4]


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(("dtype", "bound"), [(np.float16, 5e-4), (np.float32, 1e-5)])
def test_power_of_floats(dtype, bound, chip):
    random = np.random.default_rng(3)
    edges = POWER_EDGES + [2**24 - 1, 2**24, 3e38, -3e38, 1e-45] * (dtype == np.float32)
    every_base, every_exponent = (each.ravel() for each in np.meshgrid(edges, edges))
    base = np.concatenate([every_base, np.exp(random.uniform(-9, 9, 9000)), random.uniform(-9, 9, 3000)], dtype=dtype)
    exponent = np.concatenate(
        [every_exponent, random.uniform(-11, 11, 9000), random.integers(-9, 9, 3000)], dtype=dtype
    )
    actual, exact = applied(ac.Power, base, exponent, chip=chip), base.astype(np.float64) ** exponent
    error = worst_error(actual, exact)
    print(f"Power {dtype.__name__} {error:.2g}")
    assert error <= bound
    assert np.array_equal(np.signbit(actual[exact == 0]), np.signbit(exact[exact == 0]))


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("scalar", [0, -0.0, 1, -1, 2, -3, 0.1, np.inf, np.nan])
def test_power_with_a_scalar_on_either_side(scalar, dtype):
    x, as_lane = np.array(POWER_EDGES, dtype), np.float64(dtype(scalar))
    raised = applied(lambda dst, src, count: ac.Power(dst, src, scalar, count), x)
    raising = applied(lambda dst, src, count: ac.Power(dst, scalar, src, count), x)
    for actual, exact in ((raised, x.astype(np.float64) ** as_lane), (raising, as_lane ** x.astype(np.float64))):
        np.testing.assert_allclose(actual, exact.astype(dtype), rtol=1e-3 if dtype == np.float16 else 1e-5)


def integer_power(base, exponent):
    if exponent < 0:
        return base ** (-exponent % 2) if abs(base) == 1 else 0
    return (pow(base, exponent, 2**32) + 2**31) % 2**32 - 2**31


@pytest.mark.parametrize("chip", CHIPS)
def test_power_of_integers_wraps(chip):
    numbers = [0, 1, -1, 2, -2, 3, -7, 10, 31, 32, 65536, 123456789, 2**31 - 2, -(2**31)]
    base, exponent = (each.ravel() for each in np.meshgrid(np.int32(numbers), np.int32(numbers)))
    expected = [integer_power(int(a), int(b)) for a, b in zip(base, exponent, strict=True)]
    assert applied(ac.Power, base, exponent, chip=chip).tolist() == expected
    for scalar in (0, 1, -1, -2, 13):
        raised = applied(lambda dst, src, n, s=scalar: ac.Power(dst, src, s, n), np.int32(numbers), chip=chip)
        raising = applied(lambda dst, src, n, s=scalar: ac.Power(dst, s, src, n), np.int32(numbers), chip=chip)
        assert raised.tolist() == [integer_power(each, scalar) for each in numbers]
        assert raising.tolist() == [integer_power(scalar, each) for each in numbers]
