"""GroupBarrier."""

import numpy as np
import pytest
from ascend_harness import global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

MTE3 = ac.PipeMode.MTE3_MODE


def relay(workspace, x, waits):
    """In each of three rounds, blocks 2 and 3 write a row that blocks 0 and 1 read."""
    block, barrier, row = ac.GetBlockIdx(), ac.GroupBarrier(MTE3, workspace, 2, 2), local(np.int32, 0, 8)
    for lap in range(3):
        place = global_tensor(x)[16 * lap + 8 * (block % 2)]
        if block >= 2:
            ac.Duplicate(row, 10 * lap + block, 8)
            ac.PipeBarrier(ac.PIPE_ALL)
            ac.DataCopy(place, row, 8)
            barrier.Arrive(block - 2)
        else:
            if waits:
                barrier.Wait(block)
            ac.DataCopy(row, place, 8)
        ac.PipeBarrier(ac.PIPE_ALL)
        assert not waits or np.asarray(row)[0] == 10 * lap + 2 + block % 2


def findings_of(kernel, *args, blocks=1, chip="ascend910b", fill=0):
    return Machine(chip, strict=False).run(kernel, np.full(1024, fill, np.uint8), *args, blocks=blocks).findings


def test_each_wait_follows_the_arrivals_of_its_own_round():
    assert not findings_of(relay, np.zeros(48, np.int32), True, blocks=4)
    assert findings_of(relay, np.zeros(48, np.int32), False, blocks=4)


def test_the_workspace_is_sized_by_the_larger_group():
    run = Machine("ascend910b").run(lambda x: ac.GroupBarrier(MTE3, x, 3, 6).GetWorkspaceLen(), np.zeros(4096, "u1"))
    assert run.result == 3072


@pytest.mark.parametrize(
    ("kernel", "options", "code"),
    [
        (lambda x: ac.GroupBarrier(ac.PipeMode.SCALAR_MODE, x, 1, 1), {}, "bad-argument"),
        (lambda x: ac.GroupBarrier(MTE3, x + 32, 1, 1), {}, "bad-argument"),
        (lambda x: ac.GroupBarrier(MTE3, x, 1, 3), {}, "out-of-bounds"),
        (lambda x: ac.GroupBarrier(MTE3, x, 1, 1).Arrive(1), {}, "bad-argument"),
        (lambda x: ac.GroupBarrier(MTE3, x, 2, 1).Arrive(0), {"blocks": 2}, "flags"),
        (lambda x: ac.GroupBarrier(MTE3, x, 1, 1).Arrive(0), {"fill": 1}, "flags"),
        (lambda x: ac.GroupBarrier(MTE3, x, 1, 1), {"chip": "ascend310p"}, "unsupported"),
    ],
)
def test_misuse(kernel, options, code):
    assert [each.code for each in findings_of(kernel, **options)] == [code]
