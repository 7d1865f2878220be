"""Races between pipes and between blocks: each faulty kernel has a repaired twin that draws nothing."""

import gc
import tracemalloc

import numpy as np
import pytest
from ascend_harness import error_of, global_tensor, local, queued_add
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

CHIPS = ["ascend910b", "ascend310p"]


def findings(kernel, *args, blocks=1, chip="ascend910b", **options):
    run = Machine(chip, strict=False, ignore="unwritten-data", **options).run(kernel, *args, blocks=blocks)
    return run.findings


def flag(event):
    ac.SetFlag(ac.HardEvent[event], 0)
    ac.WaitFlag(ac.HardEvent[event], 0)


def tile(number=0):
    return local(np.float32, 1024 * number, 256)


def atomically(switch_on, x):
    switch_on()
    ac.DataCopy(x, tile(), 8)
    ac.SetAtomicNone()


def zero(x, count):
    ac.Duplicate(tile(3), 0, count)
    flag("V_MTE3")
    ac.DataCopy(x, tile(3), count)
    flag("MTE3_V")


def workspaces(x):
    return x.ReinterpretCast(np.int32)[512], local(np.int32, 8192, 256)


STEPS = {
    "in": lambda x: ac.DataCopy(tile(), x, 8),
    "in-other": lambda x: ac.DataCopy(tile(1), x, 8),
    "out": lambda x: ac.DataCopy(x, tile(), 8),
    "out-beside": lambda x: ac.DataCopy(x[64], tile(), 8),
    "out-other": lambda x: ac.DataCopy(x, tile(1), 8),
    "fill": lambda x: ac.Duplicate(tile(), 1, 8),
    "use": lambda x: ac.Abs(tile(2), tile(), 8),
    "update": lambda x: ac.Abs(tile(), tile(), 8),
    "sum": lambda x: ac.ReduceSum(tile(), tile(1), tile(2), 8),
    "get": lambda x: tile().GetValue(0),
    "get-beside": lambda x: tile().GetValue(100),
    "set": lambda x: tile().SetValue(0, 1),
    "global-get": lambda x: x.GetValue(0),
    "global-set": lambda x: x.SetValue(0, 1),
    "bypass-set": lambda x: ac.WriteGmByPassDCache(x.GetPhyAddr().cast(np.int32), 1),
    "flush": lambda x: ac.DataCacheCleanAndInvalid(ac.CacheLine.ENTIRE_DATA_CACHE, x),
    "settle": lambda x: ac.DataSyncBarrier(ac.MemDsbT.ALL),
    "add": lambda x: atomically(lambda: ac.SetAtomicAdd(np.float32), x),
    "add-halves": lambda x: atomically(lambda: ac.SetAtomicAdd(np.float16), x),
    "max": lambda x: atomically(lambda: ac.SetAtomicMax(np.float32), x),
    "zero": lambda x: zero(x, 8),
    "zero-more": lambda x: zero(x, 16),
    "raise": lambda x: ac.SetFlag(ac.HardEvent.MTE2_V, 1),
    "lower": lambda x: ac.WaitFlag(ac.HardEvent.MTE2_V, 1),
    "dump": lambda x: ac.DumpTensor(tile(), 0, 8),
    "destroy": lambda x: ac.TPipe().Destroy(),
    "drop": lambda x: ac.TPipe().DestroyWithoutPipeAll(),
    "sync": lambda x: ac.SyncAll(),
    "soft": lambda x: ac.SyncAll(*workspaces(x)),
    "post-MTE2": lambda x: ac.CrossCoreSetFlag(0, ac.PIPE_MTE2, 1),
    "post-MTE3": lambda x: ac.CrossCoreSetFlag(0, ac.PIPE_MTE3, 1),
    "await": lambda x: ac.CrossCoreWaitFlag(1),
    "give": lambda x: ac.IBSet(*workspaces(x), 0, 0),
    "take": lambda x: ac.IBWait(*workspaces(x), 0, 0),
    "turns": lambda x: ac.InitDetermineComputeWorkspace(*workspaces(x)),
    "enter": lambda x: ac.WaitPreBlock(*workspaces(x)),
    "leave": lambda x: ac.NotifyNextBlock(*workspaces(x)),
    **{event.name: lambda x, name=event.name: flag(name) for event in ac.HardEvent},
    **{pipe.name: lambda x, pipe=pipe: ac.PipeBarrier(pipe) for pipe in ac.pipe_t},
}


def following(*scripts, **options):
    """The findings of a launch with one script for each block."""

    def kernel(x):
        ac.Duplicate(local(np.float32, 0, 1024), 3, 1024)
        ac.PipeBarrier(ac.PIPE_ALL)
        for step in scripts[ac.GetBlockIdx()].split():
            STEPS[step](global_tensor(x))

    return findings(kernel, np.zeros(1024, np.float32), blocks=len(scripts), **options)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("first", "order", "second"),
    [
        ("in", "MTE2_V", "use"),
        ("in", "MTE2_V", "fill"),
        ("use", "V_MTE2", "in"),
        ("fill", "V_MTE3", "out"),
        ("out", "MTE3_V", "fill"),
        ("in", "MTE2_MTE3", "out-beside"),
        ("out-beside", "MTE3_MTE2", "in"),
        ("in", "PIPE_MTE2", "in"),
        ("out", "PIPE_MTE3", "out-other"),
        ("out", "MTE3_MTE2", "in-other"),
        ("in-other", "MTE2_MTE3", "out"),
        ("out", "PIPE_MTE3", "add"),
        ("in-other", "MTE2_S", "global-set"),
    ],
)
def test_the_help_names_the_missing_edge(first, order, second, chip):
    [race] = following(f"{first} {second}", chip=chip)
    assert (race.code, order in race.help, chip in race.message) == ("pipe-race", True, True)
    assert not following(f"{first} {order} {second}", chip=chip)
    assert not following(f"{first} PIPE_ALL {second}", chip=chip)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("first", "order", "second"),
    [
        ("fill", "PIPE_V", "use"),
        ("use", "PIPE_V", "fill"),
        ("use", "PIPE_V", "update"),
        ("fill", "V_S", "get"),
        ("use", "V_S", "set"),
        ("set", "S_V", "use"),
        ("get", "S_V", "fill"),
        ("in", "MTE2_S", "get"),
        ("set", "S_MTE2", "in"),
        ("set", "S_MTE3", "out"),
        ("out", "MTE3_S", "set"),
        ("out", "MTE3_S", "global-get"),
    ],
)
def test_what_the_compiler_orders(first, order, second, chip):
    assert not following(f"{first} {second}", chip=chip)
    found = following(f"{first} {second}", chip=chip, auto_sync=False)
    assert [order in each.help for each in found if each.code == "pipe-race"] == [True]
    assert not following(f"{first} {order} {second}", chip=chip, auto_sync=False)


@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("raise in lower use", "in raise lower use"),
        ("in raise use lower", "in raise in-other lower use"),
        ("in V_MTE2 use", "in MTE2_S use"),
        ("in PIPE_MTE2 PIPE_V use", "in destroy use"),
        ("in drop use", "in dump use"),
        ("in V_MTE3 MTE2_V out-beside", "in MTE2_V V_MTE3 out-beside"),
        ("in MTE2_V in", "in MTE2_V V_MTE2 in"),
        ("in get-beside use", "in get use"),
        ("update out", "sum out"),
        ("add max", "add add"),
        ("add add-halves", "max max"),
        ("bypass-set in", "bypass-set settle in"),
        ("out post-MTE2 await in-other", "out post-MTE3 await in-other"),
    ],
)
def test_one_block(faulty, mended):
    assert {each.code for each in following(faulty)} == {"pipe-race"}
    assert not following(mended)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("out | out", "out | out-beside"),
        ("out | in", "in | in"),
        ("out | global-get", "out sync | sync global-get"),
        ("global-set flush | in", "global-set flush sync | sync in"),
        ("bypass-set | in", "bypass-set sync | sync in"),
        ("sync out | sync in", "in sync | sync out"),
        ("out soft | in soft", "out soft | soft in"),
        ("out post-MTE2 await | post-MTE2 await in", "out post-MTE3 await | post-MTE2 await in"),
        ("out post-MTE3 await | post-MTE2 in await", "out MTE3_MTE2 post-MTE2 await | post-MTE2 await in"),
        ("give out | take in", "out give | take in"),
        ("out give | take | in", "in give | take out | out-beside"),
        ("turns enter leave out | turns enter leave out", "turns enter out leave | turns enter out leave"),
        ("add | out", "add | add | add"),
        ("add | max", "max | max"),
        ("add | in", "add sync | add sync in"),
        ("zero PIPE_MTE3 add | add", "zero sync add | sync add"),
        ("zero | zero-more", "zero | zero"),
        ("in sync | in sync | out sync", "in sync | in sync | sync out"),
    ],
)
def test_several_blocks(faulty, mended, order):
    assert {each.code for each in following(*faulty.split("|")[::order])} == {"core-overlap"}
    assert not following(*mended.split("|")[::order])


@pytest.mark.parametrize(("first", "second"), [("out", "out"), ("in", "out"), ("out", "in")])
def test_blocks_that_share_a_core_are_unordered(first, second):
    [race] = following(first, *[""] * 7, second, chip="ascend310p")
    assert (race.code, "launch at most 8" in race.help) == ("core-overlap", True)


def test_a_block_does_not_hide_the_read_of_the_one_before_it_on_its_core():
    assert [each.code for each in following("in", *[""] * 7, "in PIPE_ALL out", chip="ascend310p")] == ["core-overlap"]


def test_a_core_finishes_one_block_before_its_next():
    assert not following("in", *[""] * 7, "fill", chip="ascend310p")


def test_a_pipe_race_gives_both_lines_and_a_count():
    def kernel(y):
        scratch = ac.LocalTensor(np.float16, ac.TPosition.VECCALC, 512, 64)
        for row in range(4):
            ac.Duplicate(scratch[16], row, 48)
            flag("V_MTE3")
            ac.DataCopy(global_tensor(y)[32 * row], scratch, 32)

    [race] = findings(kernel, np.zeros(128, np.float16))
    assert (race.count, "Duplicate" in race.source, "DataCopy" in race.related[0].source) == (3, True, True)
    assert "elements 16 to 31 (bytes 32 to 63) of `scratch`" in race.message
    assert "SetFlag(HardEvent.MTE3_V, id)" in race.help


def test_rows_that_are_rounded_up_overlap_even_with_equal_values():
    def kernel(y, is_exact):
        row, target = local(np.float16), global_tensor(y)[11 * ac.GetBlockIdx()]
        ac.Duplicate(row, 0, 16)
        flag("V_MTE3")
        ac.DataCopyPad(target, row, ac.DataCopyExtParams(1, 22)) if is_exact else ac.DataCopy(target, row, 16)

    race = error_of(kernel, np.zeros(32, np.float16), False, blocks=2)
    assert all(words in race.message for words in ("block 0", "block 1", "elements 11 to 15 (bytes 22 to 31) of `y`"))
    assert (race.code, "DataCopyPad" in race.help) == ("core-overlap", True)
    assert not findings(kernel, np.zeros(32, np.float16), True, blocks=2)


@pytest.mark.parametrize(("blocks", "code"), [(1, "pipe-race"), (2, "core-overlap")])
@pytest.mark.parametrize("tail_start", [3, 4])
def test_a_tail_may_step_back_over_the_same_data(blocks, code, tail_start):
    def kernel(x, y):
        for part in range(ac.GetBlockIdx(), 2, blocks):
            ac.DataCopy(tile(part), global_tensor(x)[part * tail_start], 8)
            flag("MTE2_MTE3")
            ac.DataCopy(global_tensor(y)[part * 3], tile(part), 8)

    found = findings(kernel, np.arange(12, dtype=np.float32), np.zeros(11, np.float32), blocks=blocks)
    assert [each.code for each in found] == [code] * (tail_start != 3)


@pytest.mark.parametrize(("start", "expected"), [(4, ["core-overlap"]), (8, [])])
def test_views_of_one_array_alias(start, expected):
    def kernel(*views):
        ac.DataCopy(global_tensor(views[ac.GetBlockIdx()]), tile(), 8)

    x = np.zeros(32, np.float32)
    assert [each.code for each in findings(kernel, x, x[start:], blocks=2)] == expected


@pytest.mark.parametrize(("mask", "expected"), [(0xFF00FF, []), (0xFF01FF, ["pipe-race"])])
def test_masked_lanes_and_gaps_are_not_touched(mask, expected):
    def kernel(x):
        ac.DataCopy(tile()[8], global_tensor(x), ac.DataCopyParams(2, 1, 0, 1))
        ac.Duplicate(tile(), 1, [mask, 0], 1, 1, 8)

    assert [each.code for each in findings(kernel, np.zeros(32, np.float32))] == expected


@pytest.mark.parametrize("buffers", [1, 2])
def test_queues_order_their_own_pipes_only(buffers):
    def through(x, y, make_queue):
        pipe, queue = ac.TPipe(), make_queue()
        pipe.InitBuffer(queue, buffers, 32)
        for start in range(0, 32, 8):
            tensor = queue.AllocTensor(np.float32)
            ac.DataCopy(tensor, global_tensor(x)[start], 8)
            queue.EnQue(tensor)
            ac.DataCopy(global_tensor(y)[start], queue.DeQue(np.float32), 8)
            queue.FreeTensor(tensor)

    x, y = np.ones((2, 32), np.float32)
    races = findings(through, x, y, lambda: ac.TQue(ac.TPosition.VECIN, 1))
    assert ["MTE2_MTE3" in races[0].help, "MTE3_MTE2" in races[1].help] == [True, True]
    assert not findings(through, x, y, lambda: ac.TQueBind(ac.TPosition.VECIN, ac.TPosition.VECOUT, 1))
    assert not findings(queued_add, x, y, y, 32, 8, buffers, blocks=2, auto_sync=False)


@pytest.mark.parametrize("swaps", [True, False])
def test_ping_pong_needs_a_buffer_for_each_flag(swaps):
    def kernel(x):
        for side in (0, 1):
            ac.SetFlag(ac.HardEvent.V_MTE2, side)
        for side in (0, 1) * 3:
            ac.WaitFlag(ac.HardEvent.V_MTE2, side)
            ac.DataCopy(tile(side * swaps), global_tensor(x), 8)
            flag("MTE2_V")
            ac.Add(tile(2), tile(2), tile(side * swaps), 8)
            ac.SetFlag(ac.HardEvent.V_MTE2, side)
        for side in (0, 1):
            ac.WaitFlag(ac.HardEvent.V_MTE2, side)

    assert {each.code for each in findings(kernel, np.ones(8, np.float32))} == (set() if swaps else {"pipe-race"})


@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize("fault", ["", "no loop", "no barrier", "nobody looks"])
def test_a_polled_flag_orders_what_was_complete_before_it(writer, fault):
    def is_up(x):
        ac.DataCopy(tile(1), x[64], 8)
        return tile(1).GetValue(0)

    def kernel(pointer):
        x = global_tensor(pointer)
        ac.Duplicate(tile(), 1, 8)
        ac.PipeBarrier(ac.PIPE_ALL)
        if ac.GetBlockIdx() == writer:
            ac.DataCopy(x, tile(), 8)
            ac.PipeBarrier(ac.PIPE_V if fault == "no barrier" else ac.PIPE_MTE3)
            ac.DataCopy(x[64], tile(), 8)
            return
        if fault == "nobody looks":
            rounds = 1
            while rounds:
                ac.DataCopy(tile(1), x[64], 8)
                rounds -= 1
            return
        while fault != "no loop" and not is_up(x):
            pass
        is_up(x)
        ac.DataCopy(tile(2), x, 8)
        ac.DataCopy(x[64], tile(), 8)

    found = findings(kernel, np.zeros(128, np.float32), blocks=2)
    assert {each.code for each in found} == ({"core-overlap"} if fault else set())


def test_a_barrier_made_of_an_atomic_counter():
    def kernel(pointer):
        x, block = global_tensor(pointer), ac.GetBlockIdx()
        ac.Duplicate(tile(), 1, 8)
        flag("V_MTE3")
        ac.DataCopy(x[8 + 8 * block], tile(), 8)
        ac.PipeBarrier(ac.PIPE_MTE3)
        STEPS["add"](x)
        flag("MTE3_MTE2")
        arrived = 0
        while arrived < 3:
            ac.DataCopy(tile(1), x, 8)
            arrived = tile(1).GetValue(0)
        ac.DataCopy(tile(2), x[8], 24)

    assert not findings(kernel, np.zeros(32, np.float32), blocks=3)


def test_memory_does_not_grow_with_the_number_of_instructions():
    def kernel(x, rounds):
        x = global_tensor(x)
        source, target, scratch = x[64], x[8 * ac.GetBlockIdx()], tile()
        for _ in range(rounds):
            ac.DataCopy(scratch, source, 8)
            flag("MTE2_MTE3")
            ac.DataCopy(target, scratch, 8)
            ac.SyncAll(*workspaces(x))
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])

    held = []
    for rounds in (1, 20, 320):
        tracemalloc.start()
        findings(kernel, np.zeros(1024, np.float32), rounds, blocks=2, record="none")
        tracemalloc.stop()
    assert held[4] - held[2] < 150_000


@pytest.mark.parametrize(("repeats", "codes"), [(64, []), (65, ["pipe-race"])])
def test_a_sum_of_many_repeats_does_not_wait_for_itself(repeats, codes):
    def kernel(out):
        x = ac.LocalTensor(np.float32, ac.TPosition.VECCALC, 0, 8192)
        target = ac.GlobalTensor(np.float32)
        target.SetGlobalBuffer(out, 8)
        ac.Duplicate(x[1024], 1.0, 7168)
        ac.ReduceSum(x, x[1024], x[64], 64, repeats, 8)
        ac.DataCopy(target, x, 8)

    run = Machine("ascend910b", strict=False, ignore="unwritten-data").run(kernel, np.zeros(8, np.float32))
    assert [finding.code for finding in run.findings] == codes
