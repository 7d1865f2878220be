"""The scalar data cache: faults are reported whichever block runs first, and correct kernels draw nothing."""

import numpy as np
import pytest
from ascend_harness import global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac


def codes(kernel, blocks=1, view=slice(None)):
    memory = np.zeros(1024, np.int32)[view]
    run = Machine("ascend910b", strict=False).run(lambda x: kernel(global_tensor(x)), memory, blocks=blocks)
    return {finding.code for finding in run.findings}


def flush(tensor):
    ac.DataCacheCleanAndInvalid(ac.CacheLine.SINGLE_CACHE_LINE, ac.DcciDst.CACHELINE_OUT, tensor)


def copy_out(tensor, wait=True):
    source = local(np.int32, 0, 8)
    ac.Duplicate(source, 7, 8)
    ac.PipeBarrier(ac.PIPE_ALL)
    ac.DataCopy(tensor, source, 8)
    if wait:
        ac.SetFlag(ac.HardEvent.MTE3_S, 0)
        ac.WaitFlag(ac.HardEvent.MTE3_S, 0)


def copy_in(tensor):
    target = local(np.int32, 64, 8)
    ac.DataCopy(target, tensor, 8)
    return target.GetValue(0)


STEPS = {
    "set": lambda x: x.SetValue(0, 5),
    "set-beside": lambda x: x.SetValue(8, 6),
    "set-next-line": lambda x: x.SetValue(16, 6),
    "get": lambda x: x.GetValue(0),
    "get-beside": lambda x: x.GetValue(8),
    "preload": lambda x: ac.DataCachePreload(x, 32),
    "flush": flush,
    "flush-next-line": lambda x: flush(x[16]),
    "flush-all": lambda x: ac.DataCacheCleanAndInvalid(ac.CacheLine.ENTIRE_DATA_CACHE, x),
    "out": copy_out,
    "out-beside": lambda x: copy_out(x[8]),
    "start-out": lambda x: copy_out(x, wait=False),
    "in": copy_in,
    "in-beside": lambda x: copy_in(x[8]),
    "bypass-set": lambda x: ac.WriteGmByPassDCache(x.GetPhyAddr(), 9),
    "bypass-set-beside": lambda x: ac.WriteGmByPassDCache(x.GetPhyAddr(8), 9),
    "bypass-get": lambda x: ac.ReadGmByPassDCache(x.GetPhyAddr()),
    "settle": lambda x: ac.DataSyncBarrier(ac.MemDsbT.DDR),
    "barrier": lambda x: ac.PipeBarrier(ac.PIPE_ALL),
    "sync": lambda x: ac.SyncAll(),
}


def following(*scripts):
    def kernel(x):
        for step in scripts[ac.GetBlockIdx()].split():
            STEPS[step](x)

    return kernel


@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("set in", "set flush in"),
        ("set flush-next-line in", "set flush-all in"),
        ("set in", "set in-beside"),
        ("set bypass-get", "set get"),
        ("get out get", "get out flush get"),
        ("get-beside out get", "get out get-beside"),
        ("preload out get", "start-out get"),
        ("start-out set-beside", "out set-beside"),
        ("start-out set-beside", "start-out barrier set-beside"),
        ("start-out set-beside", "start-out set-next-line"),
        ("set-beside out", "set-beside flush out"),
        ("get out set-beside", "get out flush set-beside"),
        ("set bypass-set", "set flush settle bypass-set"),
        ("set flush bypass-set", "bypass-set get"),
        ("get bypass-set get", "get bypass-set bypass-get"),
    ],
)
def test_one_block(faulty, mended):
    assert codes(following(faulty)) == {"scalar-cache"}
    assert codes(following(mended)) == set()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("set | set-beside", "set | set-next-line"),
        ("set flush | set-beside flush", "set flush sync | sync set-beside"),
        ("set sync | sync set-beside", "set | set"),
        ("set flush sync | get-beside sync set-beside", "set flush sync | get-beside sync flush set-beside"),
        ("set | out-beside", "out | out-beside"),
        ("set | bypass-set-beside", "bypass-set | bypass-set-beside"),
        ("set sync | sync get", "set flush sync | sync get"),
        ("set sync | sync flush get", "set flush sync | sync flush get"),
        ("set sync | sync in", "set flush sync | sync in"),
        ("set sync flush | sync in", "set | get-beside"),
        ("out sync | get-beside sync get", "out sync | get-beside sync flush get"),
        ("set flush sync | get-beside sync get", "out sync | sync get"),
    ],
)
def test_two_blocks(faulty, mended, order):
    assert codes(following(*faulty.split("|")[::order]), blocks=2) == {"scalar-cache"}
    assert codes(following(*mended.split("|")[::order]), blocks=2) == set()


@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize("poll", ["flush get", "bypass-get", "in"])
@pytest.mark.parametrize("post", ["set flush", "bypass-set", "out"])
def test_a_hand_made_flag_orders_what_follows(writer, poll, post):
    def kernel(x):
        if ac.GetBlockIdx() == writer:
            x.SetValue(100, 1)
            flush(x[100])
            for step in post.split():
                STEPS[step](x)
        else:
            while not [STEPS[step](x) for step in poll.split()][-1]:
                pass
            x.SetValue(101, x.GetValue(100))

    assert codes(kernel, blocks=2) == set()


def test_polling_without_invalidating_is_reported():
    def kernel(x):
        if ac.GetBlockIdx():
            copy_out(x)
        while not x.GetValue(0):
            pass

    assert codes(kernel, blocks=2) == {"scalar-cache"}


def test_counting_in_a_shared_word_needs_turns():
    def count(x):
        x.SetValue(0, x.GetValue(0) + 1)
        flush(x)

    def in_turn(x):
        workspaces = x[512], local(np.int32, 0, 256)
        ac.InitDetermineComputeWorkspace(*workspaces)
        ac.WaitPreBlock(*workspaces)
        count(x)
        ac.NotifyNextBlock(*workspaces)

    assert codes(count, blocks=4) == {"scalar-cache", "core-overlap"}
    assert codes(in_turn, blocks=4) == set()


def test_lines_are_aligned_in_the_array_that_a_view_comes_from():
    def kernel(x):
        x.SetValue(16 * ac.GetBlockIdx(), 1)
        x.SetValue(16 * ac.GetBlockIdx() + 15, 1)

    assert codes(kernel, blocks=8) == set()
    assert codes(kernel, blocks=8, view=slice(4, None)) == {"scalar-cache"}


@pytest.mark.parametrize(("index", "expected"), [(16, set()), (32, {"scalar-cache"})])
def test_the_gaps_of_a_strided_copy_are_not_written(index, expected):
    def kernel(x):
        ac.Duplicate(local(np.int32), 0, 32)
        ac.PipeBarrier(ac.PIPE_ALL)
        x.SetValue(index, 1)
        ac.DataCopy(x, local(np.int32), ac.DataCopyParams(2, 2, 0, 2))

    assert codes(kernel) == expected


def test_the_finding_names_the_line_and_both_writers():
    def kernel(y):
        global_tensor(y).SetValue(16 + ac.GetBlockIdx(), 1)

    [finding] = Machine("ascend910b", strict=False).run(kernel, np.zeros(32, np.int32), blocks=2).findings
    assert all(words in finding.message for words in ("bytes 64 to 127 of `y`", "block 0", "block 1"))
    assert "SetValue" in finding.source
