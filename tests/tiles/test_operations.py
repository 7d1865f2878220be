"""Every tile operation against NumPy, on one core and on several."""

import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_strategies import generators
from lanescope.isa import tiles
from tiles.tile_harness import (
    BOOL,
    FLOATS,
    NUMBERS,
    any_values,
    assert_identical,
    block_counts,
    broadcasting_shapes,
    edge_values,
    evaluate,
    extents,
    shapes,
)

TYPES = [*NUMBERS, BOOL]
few = settings(max_examples=15)


def ordering_zeros(pick, sign):
    """NumPy's maximum and minimum may give either zero. The chip puts -0 below +0."""
    return lambda a, b: np.where((a == b) & (np.signbit(a) == sign), a, np.where(a == b, b, pick(a, b)))


def rounded_once(function):
    return lambda a: function(a.astype(np.float64)).astype(a.dtype)


def relation(symbol, function):
    return lambda a, b: tiles.Compare(a, b, symbol), function, 2, TYPES


OPERATIONS = {
    "Add": (tiles.Add, np.add, 2, NUMBERS),
    "Sub": (tiles.Sub, np.subtract, 2, NUMBERS),
    "Mul": (tiles.Mul, np.multiply, 2, NUMBERS),
    "Div": (tiles.Div, np.divide, 2, FLOATS),
    "Remainder": (tiles.Remainder, np.remainder, 2, NUMBERS),
    "Maximum": (tiles.Maximum, ordering_zeros(np.maximum, False), 2, NUMBERS),
    "Minimum": (tiles.Minimum, ordering_zeros(np.minimum, True), 2, NUMBERS),
    "Neg": (tiles.Neg, np.negative, 1, NUMBERS),
    "Abs": (tiles.Abs, np.abs, 1, NUMBERS),
    "Sqrt": (tiles.Sqrt, rounded_once(np.sqrt), 1, FLOATS),
    "Exp": (tiles.Exp, rounded_once(np.exp), 1, FLOATS),
    "Log": (tiles.Log, rounded_once(np.log), 1, FLOATS),
    "LogicalAnd": (tiles.LogicalAnd, np.logical_and, 2, [BOOL]),
    "LogicalOr": (tiles.LogicalOr, np.logical_or, 2, [BOOL]),
    "LogicalNot": (tiles.LogicalNot, np.logical_not, 1, [BOOL]),
    "<": relation("<", np.less),
    "<=": relation("<=", np.less_equal),
    ">": relation(">", np.greater),
    ">=": relation(">=", np.greater_equal),
    "==": relation("==", np.equal),
    "!=": relation("!=", np.not_equal),
}


@pytest.fixture(autouse=True)
def overflow_is_a_result():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("name", OPERATIONS)
@few
@given(data=st.data(), blocks=block_counts, random=generators)
def test_elementwise(name, data, blocks, random):
    ours, theirs, count, types = OPERATIONS[name]
    dtype = data.draw(st.sampled_from(types))
    values = [any_values(random, dtype, shape) for shape in data.draw(broadcasting_shapes(count))]
    if count == 2 and (side := data.draw(st.sampled_from([None, None, 0, 1]))) is not None:
        values[side] = values[side].flat[0]
    expected = theirs(*values)
    assert_identical(evaluate(ours, values, expected, data.draw(extents(expected.shape, 8)), blocks), expected)


@pytest.mark.parametrize("name", OPERATIONS)
def test_edge_values(name):
    ours, theirs, count, types = OPERATIONS[name]
    for edges in map(edge_values, types):
        values = [edges[:, None], edges][:count]
        expected = theirs(*values)
        assert_identical(evaluate(ours, values, expected, (64, 64)), expected)


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "mod", "lt", "le", "gt", "ge", "eq", "ne"])
def test_python_operators(name):
    apply, x = getattr(operator, name), np.array([-7, 1.5, 3, 8], np.float32)
    for values in ([x, x[::-1].copy()], [x, 3], [3, x], [np.float32(3), x]):
        assert_identical(evaluate(apply, values, apply(*values), [8]), apply(*values))


@pytest.mark.parametrize(
    "apply", [lambda a: (a > 0) & (a < 3), lambda a: (a < 0) | ~(a < 5), lambda a: True & (a > 0) | False]
)
def test_conditions_join_with_operators(apply):
    x = np.array([-7, 1.5, 3, 8], np.float32)
    assert_identical(evaluate(apply, [x], apply(x), [32]), apply(x))


def converted(x, dtype):
    if dtype.kind != "i":
        return x.astype(dtype)
    return np.clip(np.nan_to_num(x.astype(np.float64)), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


@pytest.mark.parametrize("source", TYPES, ids=str)
@pytest.mark.parametrize("target", TYPES, ids=str)
def test_cast(source, target):
    x = any_values(np.random.default_rng(0), source, (3, 5, 41))
    for tile, blocks in (((3, 5, 48), 1), ((2, 5, 24), 3)):
        expected = converted(x, target)
        assert_identical(evaluate(lambda x: tiles.Cast(x, target), [x], expected, tile, blocks), expected)


def test_any_byte_but_zero_is_true():
    x = np.arange(256, dtype=np.uint8).view(bool)
    assert evaluate(tiles.LogicalNot, [x], x, [256]).view(np.uint8).tolist() == [1] + [0] * 255


@given(st.data(), st.sampled_from(TYPES), broadcasting_shapes(3), block_counts, generators)
def test_where(data, dtype, shapes, blocks, random):
    values = [any_values(random, *each) for each in zip((BOOL, dtype, dtype), shapes, strict=True)]
    if side := data.draw(st.integers(0, 2)):
        values[side] = values[side].flat[0]
    expected = np.where(*values)
    assert_identical(evaluate(tiles.Where, values, expected, data.draw(extents(expected.shape, 8)), blocks), expected)


@pytest.mark.parametrize(("a", "b", "dtype"), [(2**30 + 1, -1, np.int32), (0.5, 2, np.float32)])
def test_where_of_two_numbers(a, b, dtype):
    expected = np.array([a, b], dtype)
    assert_identical(evaluate(tiles.Where, [np.array([True, False]), a, b], expected, [8]), expected)


@pytest.mark.parametrize("name", ["Sum", "Amax", "Amin"])
@given(data=st.data(), shape=shapes(), keep_dims=st.booleans(), blocks=block_counts, random=generators)
def test_reductions(name, data, shape, keep_dims, blocks, random):
    dtype = data.draw(st.sampled_from(NUMBERS if name == "Sum" else TYPES))
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    x, options = any_values(random, dtype, shape), {"axis": axis, "keepdims": keep_dims or len(shape) == 1}
    if name == "Sum" and dtype in FLOATS:
        x = (random.integers(-255, 255, shape) / 4).astype(dtype)  # Exact in float32, in any order.
        expected = x.astype(np.float64).sum(**options).astype(dtype)
    else:
        expected = {"Sum": np.sum, "Amax": np.max, "Amin": np.min}[name](x, **options).astype(dtype)
    tile = data.draw(extents(shape, 6))
    actual = evaluate(lambda x: getattr(tiles, name)(x, axis, keep_dims), [x], expected, tile, blocks)
    np.testing.assert_array_equal(actual.astype(np.float64), expected.astype(np.float64))


@pytest.mark.parametrize("shape", [(300, 13), (3, 2501)])
def test_a_reduction_with_more_repeats_or_longer_strides_than_one_call_takes(shape):
    x = np.random.default_rng(0).integers(-1000, 0, shape, np.int32)
    assert_identical(evaluate(lambda x: tiles.Amax(x, 1), [x], x.max(1), shape), x.max(1))


def test_a_tile_with_more_rows_than_one_copy_takes():
    x = np.arange(4200 * 3, dtype=np.int32).reshape(4200, 3)
    assert_identical(evaluate(lambda x: x, [x], x, x.shape), x)
