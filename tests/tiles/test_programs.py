"""Programs of several steps: views, chains, order between pipes and cores, and the trace."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_strategies import generators
from lanescope.emulator import Machine
from lanescope.isa.tiles import Amax, Assemble, Cast, Exp, Function, Loop, SetVecTile, Sum, Tensor, View, Where
from tiles.tile_harness import MACHINE, assert_identical, block_counts, evaluate, extents, shapes

RECORDING = Machine("ascend910b")


def softmax(x, axis):
    powers = Exp(x - Amax(x, axis, keep_dims=True))
    return powers / Sum(powers, axis, keep_dims=True)


@settings(max_examples=20)
@given(st.data(), shapes(), block_counts, generators)
def test_softmax(data, shape, blocks, random):
    x, axis = random.normal(0, 3, shape).astype(np.float32), data.draw(st.integers(0, len(shape) - 1))
    actual = evaluate(lambda x: softmax(x, axis), [x], x, data.draw(extents(shape, 6)), blocks)
    powers = np.exp(x.astype(np.float64))
    np.testing.assert_allclose(actual, powers / powers.sum(axis, keepdims=True), 1e-5)


@pytest.mark.parametrize("tile", [(2, 64), (5, 16)])
def test_a_chain_of_mixed_widths_with_a_reduction_inside(tile):
    x = np.random.default_rng(0).integers(-50, 50, (5, 37), np.int16)

    def expression(x):
        return Where(x == Amax(x, 1, keep_dims=True), Cast(Sum(x, 0), np.float32), 0.5)

    expected = np.where(x == x.max(1, keepdims=True), x.sum(0), 0.5).astype(np.float32)
    assert_identical(evaluate(expression, [x], expected, tile, 4), expected)


@given(st.data(), block_counts, generators)
def test_random_moves_between_views_happen_in_program_order(data, blocks, random):
    """Later steps read and overwrite what earlier ones wrote or read, in other tiles and so on other cores."""
    arrays = [random.integers(0, 100, (6, 20), np.int32) for _ in range(2)]
    expected, moves = [each.copy() for each in arrays], []
    for _ in range(4):
        source, size = data.draw(st.integers(0, 1)), random.integers(1, (7, 21))
        start, end = (random.integers(0, (7, 21) - size) for _ in range(2))
        moves.append((source, size, start, end, data.draw(extents(size.tolist(), 6))))
        read, written = (tuple(map(slice, corner, corner + size)) for corner in (start, end))
        expected[1 - source][written] = expected[source][read] + 1

    def kernel(*pointers):
        tensors = [Tensor(each, (6, 20)) for each in pointers]
        for source, size, start, end, tile in moves:
            SetVecTile(tile)
            Assemble(View(tensors[source], size, start) + 1, end, tensors[1 - source])

    assert MACHINE.run(kernel, *arrays, blocks=blocks).findings == []
    np.testing.assert_array_equal(arrays, expected)


def test_only_the_valid_part_of_a_view_is_stored():
    x, out = np.arange(50, dtype=np.float16).reshape(5, 10), np.full((5, 10), -1, np.float16)

    def kernel(x, out):
        x, out = Tensor(x, (5, 10)), Tensor(out, (5, 10))
        SetVecTile(2, 16)
        overhanging = View(x, (4, 8), (3, 6))
        Assemble(overhanging, (0, 0), out)
        Assemble(-View(x, (4, 8), (0, 0), valid_shape=(1, 3)), (1, 1), View(out, (2, 5), (3, 5)))
        Assemble(View(x, (4, 8), (0, 0), valid_shape=(0, 8)) * 2, (0, 0), out)
        return overhanging.shape, overhanging.valid_shape, View(overhanging, (3, 3), (1, 2)).valid_shape

    assert MACHINE.run(kernel, x, out, blocks=2).result == ((4, 8), (2, 4), (1, 2))
    expected = np.full_like(out, -1)
    expected[:2, :4], expected[4, 6:9] = x[3:, 6:], -x[0, :3]
    assert_identical(out, expected)


@pytest.mark.parametrize("blocks", [1, 5])
def test_results_can_be_viewed_retiled_and_assembled_in_a_workspace(blocks):
    x = np.arange(60, dtype=np.int32).reshape(6, 10)

    def expression(x):
        doubled, swapped = x * 2, Tensor.empty((6, 10), np.int32)
        Assemble(View(doubled, (3, 10), (0, 0)), (3, 0), swapped)
        Assemble(View(doubled, (3, 10), (3, 0)), (0, 0), swapped)
        shifted = swapped + 1
        SetVecTile(6, 3)
        return shifted - doubled

    assert_identical(evaluate(expression, [x], x, (1, 10), blocks), np.roll(2 * x, 3, 0) + 1 - 2 * x)


def test_a_long_chain_needs_neither_a_deep_stack_nor_a_large_buffer():
    def expression(x):
        total = x
        for _ in range(1200):
            total = x + total
        return total

    x = np.arange(4096, dtype=np.int32)
    assert_identical(evaluate(expression, [x], x, [4096]), x * 1201)


def test_views_of_one_array_are_known_to_alias():
    memory = np.arange(192, dtype=np.float32)

    def kernel(first, second, later_two):
        SetVecTile(8)
        Assemble(Tensor(first, [64]) * 2, [0], Tensor(second, [64]))
        SetVecTile(24)
        Assemble(Tensor(later_two, [64]) + 1, [64], Tensor(later_two, [128]))

    MACHINE.run(kernel, memory[:64], memory[64:128], memory[64:], blocks=4)
    np.testing.assert_array_equal(memory[128:], np.arange(64) * 2 + 1)


def rows(x, out):
    x, out = Tensor(x, (6, 40)), Tensor(out, (6, 40))
    with Function("main"):
        SetVecTile(1, 40)
        for row in Loop("rows", 0, 6, 2):
            Assemble(softmax(View(x, (2, 40), (row, 0)), 1), (row, 0), out)


def trace_of_rows(blocks):
    return RECORDING.run(rows, np.ones((6, 40), np.float32), np.zeros((6, 40), np.float32), blocks=blocks).trace


@pytest.mark.parametrize("blocks", [4, 60])
def test_independent_steps_go_round_the_blocks_with_no_waiting(blocks):
    trace = trace_of_rows(blocks)
    stores = sorted(
        (event.scope, event.block) for event in trace if event.name == "DataCopyPad" and event.pipe == "MTE3"
    )
    assert stores == sorted((f"main/rows[{row // 2 * 2}]/Assemble", row % blocks) for row in range(6))
    assert "SyncAll" not in {event.name for event in trace}
    assert {event.file for event in trace} == {__file__}


def test_no_instruction_starts_before_another_pipe_has_finished():
    work = [event for event in trace_of_rows(1) if event.name not in ("SetFlag", "WaitFlag")]
    changes = [(before, after) for before, after in pairwise(work) if before.pipe != after.pipe]
    assert len(changes) >= 17
    assert all(before.end <= after.start for before, after in changes)


def test_more_cores_take_fewer_cycles():
    x = np.ones(16 * 16384, np.float16)

    def kernel(x):
        SetVecTile(16384)
        x = Tensor(x, [16 * 16384])
        Assemble(x + x, [0], x)

    assert MACHINE.run(kernel, x, blocks=8).cycles * 6 < MACHINE.run(kernel, x).cycles
    assert (x == 4).all()


def test_a_loop_that_is_left_early_closes_its_scope():
    def kernel(x):
        for _ in Loop("search", 3):
            break
        SetVecTile(8)
        Assemble(Tensor(x, [8]), [0], Tensor(x, [8]))

    assert {event.scope for event in RECORDING.run(kernel, np.ones(8, np.float32)).trace} == {"View", "Assemble"}
