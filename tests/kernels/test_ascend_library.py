"""The Ascend kernels against NumPy, at sizes around a block, a repeat, a tile and the whole unified buffer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_strategies import ASCEND_CHIPS, ascend_machines, assert_same, generators, result_of
from lanescope import kernels
from lanescope.emulator import Machine
from lanescope.emulator.capture import capture_runs
from lanescope.isa import ascendc as asc
from lanescope.kernels.ascend import copies
from lanescope.kernels.catalogue import CATALOGUE

on_each_chip = pytest.mark.parametrize("chip", ASCEND_CHIPS)
some = settings(max_examples=25)
sizes = st.sampled_from([0, 1, 7, 16, 33, 4095, 4096, 4097, 8200]) | st.integers(0, 30_000)
matrices = st.tuples(st.integers(0, 3), sizes.filter(bool)) | st.tuples(st.integers(9, 60), st.integers(1, 70))
# No rows, one element, more rows than cores, and a ragged row that is longer than the unified buffer.
AWKWARD = [(0, 5), (1, 1), (50, 3), (1, 70_001)]


def any_bits(random, shape, dtype):
    return random.integers(0, 256, (*shape, np.dtype(dtype).itemsize), np.uint8).view(dtype)[..., 0]


@some
@given(ascend_machines, generators, sizes, st.sampled_from("efhi"), st.integers(1, 2), st.sampled_from([1008, 8192]))
def test_add(machine, random, n, dtype, buffers, tile):
    x, y = any_bits(random, (2, n), dtype)
    with np.errstate(all="ignore"):
        expected = x + y
    assert_same(result_of(kernels.add(machine, x, y, buffers, tile)), expected)


@on_each_chip
def test_double_buffering_takes_fewer_cycles(chip):
    machine = Machine(chip, record="none")
    x = np.ones(machine.cores * 4 * 4096, np.float16)
    single, double = (kernels.add(machine, x, x, buffers) for buffers in (1, 2))
    assert (single.result == 2).all() and (double.result == 2).all()
    assert double.cycles < 0.9 * single.cycles


@some
@given(ascend_machines, generators, sizes, st.sampled_from([(np.float16, 1e-3), (np.float32, 1e-5)]))
def test_gelu(machine, random, n, kind):
    dtype, tolerance = kind
    x = (random.standard_normal(n) * 4).astype(dtype)
    wide = x.astype(np.float64)
    expected = 0.5 * wide * (1 + np.tanh(0.7978845608028654 * (wide + 0.044715 * wide**3)))
    np.testing.assert_allclose(result_of(kernels.gelu(machine, x)), expected, tolerance, 1e-7)


@given(generators, st.sampled_from([0, 1, 3, 9, 700]), st.sampled_from("ehHfiI"), st.integers(0, 2), st.booleans())
def test_pad_blocks(random, blocks, dtype, mode, right):
    lanes = 32 // np.dtype(dtype).itemsize
    x = any_bits(random, (blocks, lanes), dtype)
    backwards = list(reversed(range(lanes)))
    left_and_right = [([0] * lanes, [lanes - 1] * lanes), (backwards, backwards)]
    left_and_right.append(([lanes, *backwards[:-1]], [*backwards[1:], lanes]))
    expected = np.hstack([x, np.zeros_like(x[:, :1])])[:, left_and_right[mode][right]]
    result = result_of(kernels.pad_blocks(Machine("ascend310p", auto_sync=False), x.ravel(), mode, right))
    assert (result.dtype, result.tobytes()) == (x.dtype, expected.tobytes())


def check_softmax(machine, x):
    wide = x.astype(np.float64)
    expected = np.exp(wide - np.logaddexp.reduce(wide, axis=-1, keepdims=True))
    np.testing.assert_allclose(result_of(kernels.softmax(machine, x)), expected, rtol=2e-5, atol=1e-37)


def check_rms_norm(machine, x):
    weight, wide = np.linspace(-2, 3, x.shape[-1], dtype=np.float32), x.astype(np.float64)
    expected = wide * weight / np.sqrt(np.mean(wide * wide, -1, keepdims=True) + 0.01)
    np.testing.assert_allclose(result_of(kernels.rms_norm(machine, x, weight, 0.01)), expected, rtol=1e-5)


def check_quantise(machine, x):
    levels, scales = result_of(kernels.quantise(machine, x))
    assert_same(scales, np.linalg.norm(x, np.inf, axis=-1) / np.float32(127))
    assert_same(levels, np.round(x / scales[:, None]).astype(np.int8))


def check_reduce_sum(machine, x):
    total = result_of(kernels.reduce_sum(machine, x))
    assert (total.shape, total.dtype) == ((), np.float32)
    assert abs(total - x.sum(dtype=np.float64)) <= 1e-6 * abs(x).sum()


def check_top_k(machine, x, k=None):
    k = min(x.shape[-1], 40) if k is None else k
    values, indices = result_of(kernels.top_k(machine, x, k))
    assert_same(indices, np.argsort(-x, kind="stable")[:, :k].astype(np.int32))
    assert_same(values, -np.sort(-x)[:, :k])


each_row_check = pytest.mark.parametrize(
    "check", [check_softmax, check_rms_norm, check_quantise, check_reduce_sum, check_top_k]
)


@each_row_check
@settings(max_examples=12)
@given(ascend_machines, generators, matrices, st.sampled_from([0.1, 5, 200]), st.sampled_from([0, -1e4]))
def test_rows(check, machine, random, shape, spread, offset):
    check(machine, (random.standard_normal(shape) * spread + offset).astype(np.float32))


@each_row_check
@on_each_chip
def test_awkward_rows(check, chip):
    for shape in AWKWARD:
        x = np.random.default_rng(0).standard_normal(shape, np.float32)
        check(Machine(chip, record="none", auto_sync=False), x)


@on_each_chip
def test_softmax_of_infinities_and_nan(chip):
    x = np.array([[0, -np.inf, 0], [1, np.nan, 2], [1, np.inf, 2], [-3e38, 3e38, 0]], np.float32)
    expected = np.array([[0.5, 0, 0.5], [np.nan] * 3, [np.nan] * 3, [0, 1, 0]], np.float32)
    assert_same(result_of(kernels.softmax(Machine(chip), x)), expected)


@on_each_chip
def test_quantise_rounds_once_and_survives_odd_rows(chip):
    x = np.array([[127, 0.5, 1.5, 100.501], [0, 0, 0, 0], [1, np.inf, 0, 0], [1, np.nan, 0, 0]], np.float32)
    levels, scales = result_of(kernels.quantise(Machine(chip), x))
    assert levels.tolist() == [[127, 0, 2, 101], *[[0] * 4] * 3]
    assert_same(scales, np.array([1, 2.0**-126, np.inf, np.nan], np.float32))


@on_each_chip
def test_the_sum_takes_in_every_core(chip):
    machine = Machine(chip)
    x = np.random.default_rng(0).integers(-9, 10, 300_001).astype(np.float32)
    run = kernels.reduce_sum(machine, x)
    assert result_of(run) == x.sum(dtype=np.float64)
    assert len({event.core for event in run.trace if event.name == "ReduceSum"}) == machine.cores


@some
@given(ascend_machines, generators, st.integers(0, 2500), st.sampled_from([0, 1, 32, 33, 1000, 1024]))
def test_top_k_keeps_the_earliest_of_equals(machine, random, n, k):
    check_top_k(machine, random.choice(np.float32([-np.inf, -np.inf, -1, 0, 2, np.inf]), (2, n)), min(k, n))


@on_each_chip
def test_top_k_puts_nan_first(chip):
    _, indices = result_of(kernels.top_k(Machine(chip), np.float32([1, np.inf, np.nan, 2]), 3))
    assert indices.tolist() == [2, 1, 3]


sides = st.sampled_from([0, 1, 8, 16, 17, 64, 65]) | st.integers(0, 200)


@given(ascend_machines, generators, st.sampled_from([(), (0,), (3,), (2, 1)]), sides, sides, st.sampled_from("ehfI"))
def test_transpose(machine, random, batch, rows, columns, dtype):
    x = any_bits(random, (*batch, rows, columns), dtype)
    result, expected = result_of(kernels.transpose(machine, x)), np.einsum("...ij->...ji", x)
    assert (result.shape, result.dtype, result.tobytes()) == (expected.shape, x.dtype, expected.tobytes())


def test_rows_too_far_apart_for_one_strided_copy():
    def move(x, out, pitch):
        queue = asc.TQueBind(asc.TPosition.VECIN, asc.TPosition.VECOUT, 1)
        asc.TPipe().InitBuffer(queue, 1, 64)
        copies.copy_rows_in(queue, copies.global_tensor(x), 2, 8, pitch)
        copies.copy_rows_out(queue, copies.global_tensor(out), 2, 8, pitch, 8)

    for pitch in (8 * 65536, 8 * 65537):
        x = np.arange(2 * pitch, dtype=np.int32).reshape(2, pitch)
        out = np.zeros_like(x)
        assert Machine("ascend310p").run(move, x, out, pitch).findings == []
        assert_same(out, x * (np.arange(pitch) < 8))


@pytest.mark.parametrize("name", ["add", "gelu", "logical_not", "pad_blocks", "rms_norm", "softmax"])
def test_in_place(name):
    entry, arguments = CATALOGUE[name], CATALOGUE[name].sample()
    for key, value in arguments.items():
        if isinstance(value, np.ndarray):
            arguments[key] = np.tile(value, 301)
    for chip in {"ascend310p", entry.chips["ascendc"]}:
        expected, x = entry.operator(Machine(chip), **arguments).result, arguments["x"].copy()
        assert result_of(entry.operator(Machine(chip), **arguments | {"x": x}, out=x)) is x
        assert_same(x, expected)


@pytest.mark.parametrize("name", ["quantise", "top_k"])
@on_each_chip
def test_a_pair_of_outputs(name, chip):
    entry = CATALOGUE[name]
    expected = entry.operator(Machine(chip), **entry.sample()).result
    out = tuple(np.ones_like(each) for each in expected)
    for bad in (out[0], out[::-1], (*out, out[0])):
        with pytest.raises(ValueError, match="`out`"):
            entry.operator(Machine(chip), **entry.sample(), out=bad)
    entry.operator(Machine(chip), **entry.sample(), out=out)
    np.testing.assert_equal(out, expected)


@pytest.mark.parametrize(
    ("name", "chip", "changes", "complaint"),
    [
        ("pad_blocks", "ascend910b", {}, "VectorPadding, which chip ascend910b lacks"),
        ("pad_blocks", "ascend910b3", {}, "VectorPadding, which chip ascend910b3 lacks"),
        ("pad_blocks", "rvv", {}, "use a chip such as ascend310p"),
        ("pad_blocks", "ascend310p", {"x": np.zeros(17, np.float16)}, "`x` must be whole 32-byte blocks"),
        ("pad_blocks", "ascend310p", {"x": np.zeros(32, np.int8)}, "`x` must have dtype"),
        ("pad_blocks", "ascend310p", {"mode": 3}, "`mode`"),
        ("add", "ascend910b", {"y": np.zeros(5000, np.float32)}, "`y` must have dtype float16"),
        ("add", "ascend910b", {"tile": 100}, "`tile` must make whole 32-byte blocks"),
        ("add", "ascend910b", {"tile": 16400}, "`tile` must be an integer from 16 to 16384"),
        ("top_k", "ascend910b", {"k": 101}, "`k` must be an integer from 0 to 100"),
        ("transpose", "ascend910b", {"x": np.zeros(4, np.float16)}, "`x` must have at least two axes"),
        ("quantise", "ascend910b", {"x": np.zeros((2, 0), np.float32)}, "`x` must have elements"),
        ("rms_norm", "ascend910b", {"epsilon": -1}, "`epsilon`"),
    ],
)
def test_refusals_come_before_anything_runs(name, chip, changes, complaint):
    with capture_runs() as runs, pytest.raises(ValueError, match=complaint):
        getattr(kernels, name)(Machine(chip), **CATALOGUE[name].sample() | changes)
    assert not runs


@pytest.mark.parametrize("name", ["reduce_sum", "softmax", "top_k"])
@pytest.mark.parametrize("base", ["ascend910b", "ascend310p"])
def test_a_chip_file_of_ones_own(name, base, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(f'version = 1\nextends = "{base}"\ncores = 2\n')
    entry = CATALOGUE[name]
    result = result_of(entry.operator(Machine(path), **entry.sample()))
    np.testing.assert_allclose(result, entry.expected(entry.sample()), rtol=1e-5)
