import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_strategies import ASCEND_CHIPS, ascend_machines, assert_same, generators, result_of, rvv_machines
from lanescope.emulator import Machine
from lanescope.kernels import logical_not, reduce_all
from lanescope.kernels.operators.logical_not import configure, execute

machines = rvv_machines | ascend_machines
on_each_chip = pytest.mark.parametrize("chip", ["rvv", *ASCEND_CHIPS])
shapes = st.lists(st.integers(0, 6), max_size=5).map(tuple)


@given(machines, generators, shapes)
def test_logical_not(machine, random, shape):
    x = np.asarray(random.random(shape) < 0.5)
    assert_same(result_of(logical_not(machine, x)), np.logical_not(x))


@on_each_chip
def test_any_byte_but_zero_is_true(chip):
    x = np.array([[0, 2], [255, 4]], np.uint8).view(bool)
    assert logical_not(Machine(chip), x).result.view(np.uint8).tolist() == [[1, 0], [0, 0]]
    for axis in (0, 1):
        assert reduce_all(Machine(chip), x, [axis]).result.view(np.uint8).tolist() == [0, 1]


@on_each_chip
def test_logical_not_is_configured_once_and_executed_often(chip):
    x, out = configure(np.zeros(300, bool))
    assert execute(Machine(chip), x, out).result.all()
    x[7] = True
    assert np.flatnonzero(~execute(Machine(chip), x, out).result).tolist() == [7]


@settings(max_examples=120)
@given(machines, generators, shapes, st.booleans(), st.sampled_from([list, np.int32, np.int64]))
def test_reduce_all(machine, random, shape, keep_dims, kind):
    rank = len(shape)
    axes = [int(axis - rank * random.integers(2)) for axis in random.permutation(rank)[: random.integers(rank + 1)]]
    folded = np.prod([shape[axis] for axis in axes] or shape)
    x = np.asarray(random.random(shape) < 0.5 ** (1 / max(folded, 1)))
    run = reduce_all(machine, x, axes if kind is list else np.array(axes, kind), keep_dims)
    assert_same(result_of(run), np.all(x, tuple(axes) or None, keepdims=keep_dims))


@given(machines, st.integers(0, 699), st.sampled_from([None, [0], [1], [0, 2], [-1]]))
def test_reduce_all_finds_a_single_false_in_any_strip(machine, position, axes):
    x = np.ones((2, 2, 175), bool)
    x.flat[position] = False
    assert_same(result_of(reduce_all(machine, x, axes)), np.all(x, axes and tuple(axes)))


@pytest.mark.parametrize("chip", ASCEND_CHIPS)
def test_logical_not_of_more_tiles_than_cores(chip):
    x = np.random.default_rng(0).random(400_003) < 0.5
    assert_same(result_of(logical_not(Machine(chip, record="none"), x)), ~x)


@pytest.mark.parametrize("chip", ["ascend910b", "ascend310p"])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((2, 270_001), 1),
        ((70, 1301), 1),
        ((2000, 3), 1),
        ((3, 130), 1),
        ((3001, 5), 0),
        ((21, 4100), 0),
        ((3, 40, 2, 33), (0, 2)),
        ((2, 3, 35, 200), (1, 3)),
    ],
)
def test_reduce_all_of_many_tiles(chip, shape, axis):
    """Half of the results are false, each through one element. One of those is the very last."""
    random = np.random.default_rng(0)
    keys = random.random(shape)
    keys[(-1,) * len(shape)] = 2
    is_chosen = keys == keys.max(axis, keepdims=True)
    for parity in (0, 1):
        expected = np.indices(is_chosen.any(axis, keepdims=True).shape).sum(0) % 2 == parity
        run = reduce_all(Machine(chip, record="none", auto_sync=False), expected | ~is_chosen, axis, keep_dims=True)
        assert_same(result_of(run), expected)


@pytest.mark.parametrize("shape", [(2, 3), (0, 3)])
@pytest.mark.parametrize(
    ("axes", "complaint"),
    [
        ([0, 0], "duplicate"),
        ([1, -1], "duplicate"),
        ([2], "out of range"),
        ([-3], "out of range"),
        ([0.0], "integers"),
        ([True], "integers"),
        (np.array([0], np.int16), "int32 or int64"),
    ],
)
def test_bad_axes_are_refused_even_for_empty_input(shape, axes, complaint):
    with pytest.raises(ValueError, match=f"`axes`.*{complaint}"):
        reduce_all(Machine("rvv"), np.ones(shape, bool), axes)
