"""Blocks that wait for each other."""

import numpy as np
import pytest
from ascend_harness import error_of, global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac


def put(pointer, slot, value):
    tensor = local(np.int32, 8192, 8)
    ac.Duplicate(tensor, value, 8)
    ac.PipeBarrier(ac.PIPE_ALL)
    ac.DataCopy(global_tensor(pointer)[8 * slot], tensor, 8)
    ac.PipeBarrier(ac.PIPE_ALL)


def get(pointer, slot):
    tensor = local(np.int32, 8192, 8)
    ac.DataCopy(tensor, global_tensor(pointer)[8 * slot], 8)
    ac.PipeBarrier(ac.PIPE_ALL)
    return tensor.GetValue(0)


def workspaces(pointer):
    return global_tensor(pointer), local(np.int32, 0, 1024)


def slots(count, value=0):
    return np.full(8 * count, value, np.int32)


def hard(_):
    ac.SyncAll()


def soft(workspace):
    ac.SyncAll(*workspaces(workspace))


def flagged(_):
    ac.CrossCoreSetFlag(0, ac.PIPE_MTE3, 3)
    ac.CrossCoreWaitFlag(3)


@pytest.mark.parametrize(
    ("chip", "barrier", "blocks"),
    [("ascend910b", barrier, blocks) for barrier in (hard, soft, flagged) for blocks in (1, 5, 48)]
    + [("ascend310p", soft, 8)],
)
def test_values_travel_round_a_ring(chip, barrier, blocks):
    def kernel(ring, workspace):
        block = ac.GetBlockIdx()
        for _ in range(3):
            value = get(ring, (block + 1) % blocks)
            barrier(workspace)
            put(ring, block, value)
            barrier(workspace)

    ring = np.repeat(np.arange(blocks, dtype=np.int32), 8)
    assert not Machine(chip).run(kernel, ring, slots(blocks), blocks=blocks).findings
    assert ring[::8].tolist() == np.roll(np.arange(blocks), -3).tolist()


def one_to_one(workspace):
    (ac.IBSet if ac.GetBlockIdx() == 0 else ac.IBWait)(*workspaces(workspace), 0, 0)


def in_turn(workspace):
    ac.InitDetermineComputeWorkspace(*workspaces(workspace))
    ac.WaitPreBlock(*workspaces(workspace))
    ac.NotifyNextBlock(*workspaces(workspace))


@pytest.mark.parametrize("meet", [hard, soft, flagged, one_to_one, in_turn])
def test_the_waiting_block_takes_on_the_time_of_the_slow_one(meet):
    def kernel(workspace):
        tensor = local(np.float32, 8192, 16384)
        if ac.GetBlockIdx() == 0:
            for _ in range(40):
                ac.Exp(tensor, tensor, 16384)
            ac.PipeBarrier(ac.PIPE_ALL)
        meet(workspace)
        ac.Abs(tensor, tensor, 8)

    trace = Machine("ascend910b").run(kernel, slots(2), blocks=2).trace
    slow = max(event.end for event in trace if event.name == "Exp")
    [after] = [event.start for event in trace if event.name == "Abs" and event.block == 1]
    assert slow <= after < slow + 5000


@pytest.mark.parametrize("barrier", [hard, soft, flagged])
def test_a_block_that_skips_the_barrier_is_named(barrier):
    finding = error_of(lambda workspace: ac.GetBlockIdx() == 2 or barrier(workspace), slots(4), blocks=4)
    assert finding.code == "flags"
    assert "blocks 0-1, 3 wait for block 2 to" in finding.message


@pytest.mark.parametrize("barrier", [hard, soft])
def test_a_barrier_with_more_blocks_than_cores_is_a_deadlock(barrier):
    finding = error_of(barrier, slots(50), blocks=50)
    assert "blocks 0-47 wait for blocks 48-49" in finding.message
    assert "at most 48" in finding.help


def test_surplus_blocks_run_after_the_first_ones():
    out = slots(20)
    run = Machine("ascend310p").run(lambda out: put(out, ac.GetBlockIdx(), ac.GetBlockIdx()), out, blocks=20)
    assert out[::8].tolist() == list(range(20))
    assert min(e.start for e in run.trace if e.block == 8) >= max(e.end for e in run.trace if e.block == 0)


def test_every_block_may_zero_the_workspace_itself():
    def kernel(workspace, out):
        for slot in range(4):
            put(workspace, slot, 0)
        put(out, ac.GetBlockIdx(), 1)
        soft(workspace)
        total = sum(get(out, slot) for slot in range(4))
        soft(workspace)
        return total

    assert Machine("ascend310p").run(kernel, slots(4, 77), slots(4), blocks=4).result == 4


def test_a_dirty_workspace_is_reported():
    workspace = slots(3)
    workspace[16] = 9
    assert "pass without blocks 1-2" in error_of(soft, workspace, blocks=3).message
    assert "without an IBSet" in error_of(lambda w: ac.IBWait(*workspaces(w), 0, 0), slots(1, 1)).message


def test_used_cores_leaves_the_others_out():
    def kernel(workspace):
        if ac.GetBlockIdx() < 2:
            ac.SyncAll(*workspaces(workspace), 2)

    workspace = slots(4)
    Machine("ascend910b").run(kernel, workspace, blocks=4)
    assert workspace[::8].tolist() == [1, 1, 0, 0]


def test_a_later_block_feeds_an_earlier_one():
    def kernel(workspace, box):
        received = []
        for item in range(5):
            if ac.GetBlockIdx() == 1:
                put(box, item, item * item)
                ac.IBSet(*workspaces(workspace), 1, 2)
            else:
                ac.IBWait(*workspaces(workspace), 1, 2)
                received.append(get(box, item))
        return received

    assert Machine("ascend310p").run(kernel, slots(6), slots(5), blocks=2).result == [0, 1, 4, 9, 16]


def test_turns_go_round_in_order_of_block():
    def kernel(workspace):
        ac.InitDetermineComputeWorkspace(*workspaces(workspace))
        for _ in range(3):
            ac.WaitPreBlock(*workspaces(workspace))
            turns.append(ac.GetBlockIdx())
            ac.NotifyNextBlock(*workspaces(workspace))

    turns = []
    Machine("ascend910b").run(kernel, slots(4, -5), blocks=4)
    assert turns == [0, 1, 2, 3] * 3


def test_polling_lets_the_writer_run_or_ends_at_the_step_limit():
    def kernel(flag, value):
        if ac.GetBlockIdx() == 1:
            put(flag, 0, value)
        while not get(flag, 0):
            pass
        return get(flag, 0)

    machine = Machine("ascend910b", step_limit=20_000, strict=False)
    assert machine.run(kernel, slots(1), 7, blocks=2).result == 7
    assert [each.code for each in machine.run(kernel, slots(1), 0, blocks=2).findings] == ["step-limit"]


@pytest.mark.parametrize(
    ("kernel", "code", "words"),
    [
        (lambda w: [ac.CrossCoreSetFlag(0, ac.PIPE_V, 1) for _ in range(16)], "flags", "pass 15"),
        (lambda w: ac.CrossCoreSetFlag(0, ac.PIPE_V, 1), "flags", "still set"),
        (lambda w: ac.CrossCoreWaitFlag(1), "flags", "sets: 0; waits: 1"),
        (lambda w: ac.CrossCoreSetFlag(2, ac.PIPE_V, 1), "unsupported", "cube"),
        (lambda w: ac.CrossCoreSetFlag(0, ac.PIPE_S, 1), "bad-argument", "PIPE_S"),
        (lambda w: ac.SyncAll(isAIVOnly=False), "unsupported", "cube"),
        (lambda w: ac.IBWait(*workspaces(w), 0, 0), "flags", "for IBSet with blockIdx 0"),
        (lambda w: ac.IBSet(*workspaces(w), 0, 1), "out-of-bounds", "past the end"),
        (lambda w: ac.WaitPreBlock(*workspaces(w)), "flags", "not been set up"),
    ],
)
def test_misuse(kernel, code, words):
    finding = error_of(kernel, slots(1))
    assert (finding.code, words in finding.message) == (code, True)


def test_setting_up_turns_is_no_use_of_what_the_workspace_held():
    def kernel(w):
        ac.DataCopy(global_tensor(w), local(np.int32, 8192, 8), 8)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.InitDetermineComputeWorkspace(*workspaces(w))

    assert not Machine("ascend910b").run(kernel, slots(1)).findings


def test_task_overlap_has_no_effect():
    run = Machine("ascend910b").run(lambda: (ac.WaitPreTaskEnd(), ac.SetNextTaskStart(FORCE=True)))
    assert not run.findings and not list(run.trace)


def test_the_310p_has_no_hardware_barrier():
    assert error_of(hard, None, chip="ascend310p").code == "unsupported"
