"""Misuse ends the run with a finding at the user's line."""

import numpy as np
import pytest
from lanescope.emulator import Machine, UsageError
from lanescope.isa import ascendc
from lanescope.isa.tiles import (
    Abs,
    Add,
    Amax,
    Assemble,
    Cast,
    Compare,
    Function,
    LogicalNot,
    Loop,
    SetVecTile,
    Sum,
    Tensor,
    View,
    Where,
)


def finding_of(misuse, chip="ascend910b", blocks=1):
    def kernel(memory):
        SetVecTile(2, 8)
        misuse(Tensor(memory, (4, 10)), memory)

    [finding] = Machine(chip, strict=False).run(kernel, np.ones(60_000, np.float32), blocks=blocks).findings
    assert finding.file == __file__
    return finding


MISUSES = [
    (lambda x, p: Tensor(p + 59_999, [2]), "out-of-bounds", "takes 8 bytes"),
    (lambda x, p: Tensor(p, [1] * 6), "bad-argument", "1 to 5 axes"),
    (lambda x, p: Tensor(p.cast(np.int64), [1]), "unsupported", "does not take int64"),
    (lambda x, p: Tensor.empty([2**20, 2**20], np.float32), "bad-argument", "beyond the limit"),
    (lambda x, p: View(p, (2, 2), (0, 0)), "bad-argument", "must be a Tensor"),
    (lambda x, p: View(x, (2,), (0, 0)), "bad-argument", "rank 2"),
    (lambda x, p: View(x, (2, 2), (-1, 0)), "bad-argument", "at least 0"),
    (lambda x, p: View(x, (2, 2), (4, 0)), "out-of-bounds", "outside the source"),
    (lambda x, p: View(x, (2, 2), (0, 0), valid_shape=(3, 2)), "bad-argument", "larger than shape"),
    (lambda x, p: View(x, (2, 4), (0, 8), valid_shape=(2, 4)), "out-of-bounds", "reaches past"),
    (lambda x, p: SetVecTile(8, 0), "bad-argument", "at least 1"),
    (lambda x, p: (SetVecTile(8), x + 1), "bad-argument", "rank 2, but the tile"),
    (lambda x, p: x + Cast(x, np.float16), "bad-argument", "float32 and float16"),
    (lambda x, p: x + Tensor(p, [4]), "bad-argument", "do not broadcast"),
    (lambda x, p: View(x, (4, 4), (0, 0)) + View(x, (4, 4), (0, 9)), "bad-argument", "valid shapes"),
    (lambda x, p: x + np.ones(10), "bad-argument", "a Tensor or a number"),
    (lambda x, p: Add(1, 2), "bad-argument", "must be a Tensor"),
    (lambda x, p: Cast(x, np.int32) % 2.5, "bad-argument", "whole number"),
    (lambda x, p: Cast(x, np.float16) * 1e6, "bad-argument", "too large for float16"),
    (lambda x, p: x * 10**400, "bad-argument", "too large for float32"),
    (lambda x, p: Cast(x, np.int32) / 2, "unsupported", "does not take int32"),
    (lambda x, p: Cast(x, "real"), "bad-argument", "no element type"),
    (lambda x, p: LogicalNot(x), "unsupported", "does not take float32"),
    (lambda x, p: Where(x, x, x), "unsupported", "condition"),
    (lambda x, p: Compare(x, 1, "less"), "bad-argument", "relation"),
    (lambda x, p: 0 < x < 2, "bad-argument", "cannot decide a branch"),
    (lambda x, p: Sum(x, 2), "bad-argument", "from -2 to 1"),
    (lambda x, p: Amax(View(x, (2, 2), (0, 0), valid_shape=(2, 0)), 1), "bad-argument", "no valid element"),
    (lambda x, p: Assemble(x > 0, (0, 0), x), "bad-argument", "source is bool"),
    (lambda x, p: Assemble(Sum(x, 0), (0,), x), "bad-argument", "another rank"),
    (lambda x, p: Assemble(x, (0, 1), x), "out-of-bounds", "reach past"),
    (lambda x, p: Assemble(x, (0, 0), Abs(x)), "bad-argument", "result of an operation"),
    (lambda x, p: Assemble(View(x, (3, 10), (0, 0)), (1, 0), x), "bad-argument", "still have to read"),
    (lambda x, p: (y := -x, Assemble(y, (0, 0), x), Assemble(y, (0, 0), x)), "bad-argument", "since been overwritten"),
    (lambda x, p: (SetVecTile(30_000), Sum(Tensor(p, [60_000]) + 1, 0)), "ub-capacity", "tile of shape (30000,)"),
    (lambda x, p: Loop(4), "bad-argument", "a name"),
    (lambda x, p: Loop("rows", 0, 4, 0), "bad-argument", "other than 0"),
]


@pytest.mark.parametrize(("misuse", "code", "words"), MISUSES, ids=[words for _, _, words in MISUSES])
def test_misuse(misuse, code, words):
    finding = finding_of(misuse)
    assert (finding.code, finding.line) == (code, misuse.__code__.co_firstlineno)
    assert words in finding.message


def test_a_tile_shape_ends_with_its_function():
    def kernel(x):
        with Function("first"):
            SetVecTile(8)
        Abs(Tensor(x, [8]))

    [finding] = Machine("ascend910b", strict=False).run(kernel, np.ones(8, np.float32)).findings
    assert "no tile shape is set" in finding.message


def test_blocks_must_run_the_same_program():
    def own_row(x, p):
        Assemble(View(x, (1, 10), (ascendc.GetBlockIdx(), 0)), (0, 0), Tensor(p + 100, (1, 10)))

    def only_first(x, p):
        if ascendc.GetBlockIdx() == 0:
            Assemble(-x, (0, 0), x)

    assert "differs from one block to another" in finding_of(own_row, blocks=2).message
    assert "different numbers of steps" in finding_of(only_first, blocks=2).message


def test_a_block_that_skips_the_whole_program_is_noticed():
    def kernel(x):
        if ascendc.GetBlockIdx() == 0:
            SetVecTile(8)
            Assemble(-Tensor(x, [16]), [0], Tensor(x, [16]))

    [finding] = Machine("ascend910b", strict=False).run(kernel, np.ones(16, np.float32), blocks=2).findings
    assert "for the other blocks to compute their tiles" in finding.message


def test_dependent_steps_need_a_core_for_every_block():
    finding = finding_of(lambda x, p: Sum(Sum(x, 0), 0), blocks=49)
    assert (finding.code, finding.help) == ("flags", "launch at most 48 blocks")


def test_a_chip_without_padded_copies_is_refused():
    assert "DataCopyPad, which ascend310p lacks" in finding_of(lambda x, p: Sum(x, 0), "ascend310p").message


def test_the_buffer_cannot_be_shared_with_a_kernel_of_the_users():
    def from_a_pipe(x, p):
        pipe = ascendc.TPipe()
        pipe.InitBuffer(ascendc.TBuf(ascendc.TPosition.VECCALC), 64)
        Sum(x, 0)

    def placed_by_hand(x, p):
        ascendc.LocalTensor(np.float32, ascendc.TPosition.VECCALC, 4096, 8)
        Sum(x, 0)

    for misuse in (from_a_pipe, placed_by_hand):
        assert "whole unified buffer" in finding_of(misuse).message


@pytest.mark.parametrize(
    "change",
    [lambda: ascendc.SetAtomicAdd(np.float32), lambda: ascendc.SetSaturationFlag(ascendc.SaturationMode.INT, True)],
)
def test_modes_that_would_change_results_are_refused(change):
    def kernel(x):
        change()
        SetVecTile(8)
        Assemble(Tensor(x, [8]), [0], Tensor(x, [8]))

    finding = Machine("ascend910b", strict=False).run(kernel, np.ones(8, np.float32)).findings[-1]
    assert "atomic or saturation mode" in finding.message


def test_outside_a_run():
    with pytest.raises(UsageError, match="SetVecTile was called outside a run"):
        SetVecTile(8)
