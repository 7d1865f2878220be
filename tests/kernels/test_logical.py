import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernel_strategies import assert_same, generators, result_of, rvv_machines
from lanescope.emulator import Machine
from lanescope.kernels import logical_not, reduce_all
from lanescope.kernels.operators.logical_not import configure, execute

shapes = st.lists(st.integers(0, 6), max_size=5).map(tuple)


@given(rvv_machines, generators, shapes)
def test_logical_not(machine, random, shape):
    x = np.asarray(random.random(shape) < 0.5)
    assert_same(result_of(logical_not(machine, x)), np.logical_not(x))


def test_any_byte_but_zero_is_true():
    x = np.array([[0, 2], [255, 4]], np.uint8).view(bool)
    assert logical_not(Machine("rvv"), x).result.view(np.uint8).tolist() == [[1, 0], [0, 0]]
    for axis in (0, 1):
        assert reduce_all(Machine("rvv"), x, [axis]).result.view(np.uint8).tolist() == [0, 1]


def test_logical_not_is_configured_once_and_executed_often():
    x, out = configure(np.zeros(300, bool))
    assert execute(Machine("rvv"), x, out).result.all()
    x[7] = True
    assert np.flatnonzero(~execute(Machine("rvv"), x, out).result).tolist() == [7]


@given(rvv_machines, generators, shapes, st.booleans(), st.sampled_from([list, np.int32, np.int64]))
def test_reduce_all(machine, random, shape, keep_dims, kind):
    rank = len(shape)
    axes = [int(axis - rank * random.integers(2)) for axis in random.permutation(rank)[: random.integers(rank + 1)]]
    folded = np.prod([shape[axis] for axis in axes] or shape)
    x = np.asarray(random.random(shape) < 0.5 ** (1 / max(folded, 1)))
    run = reduce_all(machine, x, axes if kind is list else np.array(axes, kind), keep_dims)
    assert_same(result_of(run), np.all(x, tuple(axes) or None, keepdims=keep_dims))


@given(rvv_machines, st.integers(0, 699), st.sampled_from([None, [0], [1], [0, 2], [-1]]))
def test_reduce_all_finds_a_single_false_in_any_strip(machine, position, axes):
    x = np.ones((2, 2, 175), bool)
    x.flat[position] = False
    assert_same(result_of(reduce_all(machine, x, axes)), np.all(x, axes and tuple(axes)))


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
