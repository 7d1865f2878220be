"""`remainder` against NumPy bit for bit, and against PyPTO's and the `onnx` package's cases."""

import csv
import json
import warnings

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernel_strategies import generators, result_of
from lanescope.emulator import KernelError, Machine
from lanescope.emulator.capture import capture_runs
from lanescope.kernels import remainder
from tiles.tile_harness import NUMBERS, any_values, assert_identical, broadcasting_shapes, edge_values, extents

MACHINE = Machine("ascend910b", record="none")
CASE_TYPES = {"fp32": np.float32, "fp16": np.float16, "bf16": ml_dtypes.bfloat16, "int32": np.int32, "int16": np.int16}


def check(a, b, **options):
    dtype = (a if isinstance(a, np.ndarray) else b).dtype
    with np.errstate(all="ignore"):
        expected = np.remainder(np.asarray(a).astype(dtype), np.asarray(b).astype(dtype))
    assert_identical(result_of(remainder(MACHINE, a, b, **options)), expected)
    return expected


@pytest.mark.slow
@pytest.mark.parametrize(("table", "count"), [("RemainderS", 15), ("RemainderRS", 16)])
def test_pypto_cases(shared, table, count):
    with (shared / "conformance" / "tiles" / f"{table}_st_test_cases.csv").open(newline="") as file:
        cases = list(csv.DictReader(file))
    assert len(cases) == count
    random = np.random.default_rng(0)
    for case in cases:
        keys = ("input_shape", "input_datarange", "view_shape", "tile_shape", "scalar")
        shape, limits, view, tile, scalar = (json.loads(case[key]) for key in keys)
        x = random.uniform(*limits, shape).astype(CASE_TYPES[case["input_dtype"]])
        expected = check(*((x, scalar) if table == "RemainderS" else (scalar, x)), view=view, tile=tile)
        assert not np.isnan(expected.astype(np.float64)).any(), case["case_name"]


def test_onnx_cases():
    """Left out: `fmod=1`, which takes the dividend's sign, and values that only a wider type holds."""
    from onnx.backend.test.case import node

    with warnings.catch_warnings(action="ignore"):
        from onnx.backend.test.case.node import mod  # noqa: F401 - importing it registers the cases
    tried = 0
    for case in node._NodeTestCases:
        first, *others = case.model.graph.node
        if first.op_type != "Mod" or others or any(each.name == "fmod" and each.i for each in first.attribute):
            continue
        (((a, b), (expected,)),) = case.data_sets
        dtype = a.dtype if a.dtype in NUMBERS else np.int32
        if a.dtype == dtype or a.dtype.kind in "iu":
            assert_identical(result_of(remainder(MACHINE, a.astype(dtype), b.astype(dtype))), expected.astype(dtype))
            tried += 1
    assert tried >= 9


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
def test_every_pair_of_edge_values(dtype):
    check(edge_values(dtype)[:, None], edge_values(dtype))


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
def test_any_bits(dtype):
    random = np.random.default_rng(1)
    check(any_values(random, dtype, (20_000,)), any_values(random, dtype, (20_000,)))


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_at_and_beside_exact_multiples(dtype):
    random = np.random.default_rng(2)
    b = (random.uniform(-1, 1, 5000) * 2.0 ** random.integers(1, 31, 5000)).astype(dtype)
    quotients = np.trunc(random.uniform(-1, 1, 5000) * 2**31 / np.maximum(1, abs(b)))
    multiples = (quotients * b).astype(dtype)
    check(np.stack([(multiples.view(np.int32) + step).view(dtype) for step in (-1, 0, 1)]), b)


@given(st.data(), st.sampled_from(NUMBERS), broadcasting_shapes(2), st.sampled_from(["", "a", "b"]), generators)
def test_any_rank_view_tile_and_broadcast(data, dtype, shapes, scalar, random):
    a, b = (random.uniform(-300, 300, shape).astype(dtype) for shape in shapes)
    a, b = (a.flat[0] if scalar == "a" else a), (b.flat[0].item() if scalar == "b" else b)
    shape = np.broadcast_shapes(np.shape(a), np.shape(b))
    check(a, b, view=data.draw(st.none() | extents(shape, 6)), tile=data.draw(st.none() | extents(shape, 4)))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1, 1)])
def test_empty_and_single_elements(shape):
    check(np.full(shape, 7, np.int16), -3)


def test_tiles_of_the_size_that_pypto_advises():
    a = np.random.default_rng(3).uniform(-1e4, 1e4, (130, 128)).astype(np.float32)
    check(a, 0.1, tile=(128, 128))
    check(a, a[::-1], tile=(64, 128))


def test_in_place():
    a = np.arange(-5000, 5000, dtype=np.int32)
    expected = a % 7
    assert remainder(MACHINE, a, 7, view=[3000], tile=[700], out=a).result is a
    assert_identical(a, expected)


def test_the_trace_shows_loops_cores_and_vector_calls():
    trace = remainder(Machine("ascend910b"), np.ones((4, 20), np.float32), 3, view=(2, 16), tile=(1, 16)).trace
    assert {event.core for event in trace} == set(range(8))
    assert "remainder/axis0[2]/axis1[16]/Remainder" in {event.scope for event in trace if event.name == "Div"}


X = np.ones((2, 3), np.float32)


@pytest.mark.parametrize(
    ("a", "b", "options", "words"),
    [
        (7, 3, {}, "`a` or `b`"),
        (X.astype(np.float64), 3, {}, "`a` must have dtype"),
        (X, X.astype(np.float16), {}, "`b` must have the dtype"),
        (X, X.T, {}, "`b` has shape"),
        (X, [1, 2, 3], {}, "`b` must be a NumPy array or a number"),
        (True, X, {}, "`a` must be a NumPy array or a number"),
        (X.astype(np.int32), 2.5, {}, "`b` must be an integer"),
        (40_000, X.astype(np.int16), {}, "`a` must be an integer"),
        (X.astype(np.float16), 1e5, {}, "`b` is too large"),
        (X, 10**400, {}, "`b` is too large"),
        (X.reshape(1, 1, 1, 1, 2, 3), 3, {}, "`a` may have at most 5"),
        (X, 3, {"view": (2,)}, "`view`"),
        (X, 3, {"tile": (0, 8)}, "`tile`"),
        (X, 3, {"tile": "ab"}, "`tile`"),
        (X, X[0], {"out": X}, "`out` overlaps `b`"),
    ],
)
def test_refusals_come_before_anything_runs(a, b, options, words):
    with capture_runs() as runs, pytest.raises(ValueError, match=words):
        remainder(MACHINE, a, b, **options)
    assert not runs


def test_the_310p_is_refused():
    with pytest.raises(ValueError, match="ascend310p lacks"):
        remainder(Machine("ascend310p"), X, 3)


def test_a_tile_that_is_too_large_is_a_finding():
    with pytest.raises(KernelError, match="ub-capacity"):
        remainder(MACHINE, np.ones(40_000, np.float32), 3, tile=[40_000])
