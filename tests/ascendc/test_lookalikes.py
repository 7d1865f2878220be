"""Faults that look like correct code, each beside the correct code that it looks like."""

import numpy as np
import pytest
from ascend_harness import global_tensor
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac


def findings_of(kernel, *args, blocks=1):
    return Machine("ascend910b", strict=False).run(kernel, *args, blocks=blocks).findings


def tile(number=0):
    return ac.LocalTensor(np.float32, ac.TPosition.VECCALC, 256 * number, 64)


def flag(name):
    ac.SetFlag(ac.HardEvent[name], 0)
    ac.WaitFlag(ac.HardEvent[name], 0)


def counts(x):
    i = total = 0
    while i < ac.GetBlockNum() - 1:
        total += ac.ReadGmByPassDCache(x + 16 * i)
        i += 1


def waits_in_the_test(x):
    while not ac.ReadGmByPassDCache(x):
        pass


def waits_for_a_break(x):
    while True:
        seen = ac.ReadGmByPassDCache(x)
        if seen:
            break


def waits_through_a_branch(x):
    arrived = 0
    while arrived < 1:
        if ac.ReadGmByPassDCache(x) == 1:
            arrived += 1


@pytest.mark.parametrize("reader", [counts, waits_in_the_test, waits_for_a_break, waits_through_a_branch])
def test_a_loop_that_only_counts_is_no_poll(reader):
    def kernel(x):
        if ac.GetBlockIdx() == 0:
            ac.WriteGmByPassDCache(x, 1)
        else:
            reader(x)

    codes = [each.code for each in findings_of(kernel, np.zeros(32, np.int32), blocks=2)]
    assert codes == ["core-overlap"] * (reader is counts)


@pytest.mark.parametrize(
    ("starts", "length", "codes"), [((0, 5), 24, ["core-overlap"]), ((0, 5), 13, []), ((0, 7), 15, [])]
)
def test_only_the_end_of_an_array_may_be_written_twice(starts, length, codes):
    def kernel(x, y):
        start = starts[ac.GetBlockIdx()]
        ac.DataCopy(tile(), global_tensor(x)[start], 8)
        flag("MTE2_MTE3")
        ac.DataCopy(global_tensor(y)[start], tile(), 8)

    x = np.arange(length, dtype=np.float32)
    assert [each.code for each in findings_of(kernel, x, np.zeros_like(x), blocks=2)] == codes


@pytest.mark.parametrize(("count", "codes"), [(64, ["unwritten-data"]), (16, [])])
def test_a_short_tile_does_not_inherit_the_one_before(count, codes):
    def kernel(x):
        pipe, queue = ac.TPipe(), ac.TQue(ac.TPosition.VECIN, 1)
        pipe.InitBuffer(queue, 1, 256)
        for loaded, summed in ((64, 64), (16, count)):
            local = queue.AllocTensor(np.float32)
            ac.DataCopy(local, global_tensor(x), loaded)
            queue.EnQue(local)
            local = queue.DeQue(np.float32)
            ac.ReduceSum(tile(1), local, tile(2), summed)
            queue.FreeTensor(local)
            tile(1).GetValue(0)

    assert [each.code for each in findings_of(kernel, np.ones(64, np.float32))] == codes


def test_a_refill_is_blamed_on_the_reader_and_names_its_callers():
    def load(x):
        ac.DataCopy(tile(), global_tensor(x), 64)

    def kernel(x):
        for _ in range(2):
            load(x)
            flag("MTE2_V")
            ac.Muls(tile(1), tile(), 2.0, 64)

    [finding] = findings_of(kernel, np.ones(64, np.float32))
    assert "V_MTE2" in finding.help
    assert [each.source for each in finding.related] == ["ac.Muls(tile(1), tile(), 2.0, 64)", "load(x)"]
