"""The warning unwritten-data. Each path has a kernel that takes one element too many, and a twin that stops short."""

import numpy as np
import pytest
from ascend_harness import global_tensor, local
from lanescope.emulator import Machine, pointer
from lanescope.isa import ascendc as ac

F16, F32, I32, U8, U16, U32 = np.float16, np.float32, np.int32, np.uint8, np.uint16, np.uint32
BINARY = ac.BinaryRepeatParams()


def slot(number, dtype=F32, written=0, value=1):
    """A tensor of 1 KiB, of which the first `written` elements are."""
    tensor = local(dtype, 1024 * number, 1024 // np.dtype(dtype).itemsize)
    if written:
        ac.Duplicate(tensor, value, written)
    return tensor


def fenced(call, *args):
    ac.PipeBarrier(ac.PIPE_ALL)
    call(*args)
    ac.PipeBarrier(ac.PIPE_ALL)


def copy_out(memory, tensor, count):
    row = ac.DataCopyExtParams(1, count * tensor.dtype.itemsize, 0, 0, 0)
    fenced(ac.DataCopyPad, memory.ReinterpretCast(tensor.dtype), tensor, row)


def copy_in(tensor, memory, count, *padding):
    row = ac.DataCopyExtParams(1, count * tensor.dtype.itemsize, 0, 0, 0)
    fenced(ac.DataCopyPad, tensor, memory.ReinterpretCast(tensor.dtype), row, ac.DataCopyPadExtParams(*padding))


def run(kernel, *args, chip="ascend910b", **options):
    return Machine(chip, **options).run(lambda y: kernel(global_tensor(y), *args), np.zeros(256, F32))


PATHS = []


def path(kernel):
    """`extra` is 1 for the faulty kernel, and 0 for its twin."""
    PATHS.append(kernel)
    return kernel


@path
def copied_out(y, extra):
    copy_out(y, slot(0, written=5), 5 + extra)


@path
def copied_out_and_overwritten(y, extra):
    copy_out(y, slot(0, written=5), 8)
    copy_out(y[5], slot(1, written=8), 3 - extra)


@path
def arithmetic_and_cast(y, extra):
    ac.Add(slot(2), slot(0, written=64), slot(1, written=5), 64)
    ac.Cast(slot(3, F16), slot(2), ac.RoundMode.CAST_RINT, 64)
    slot(3, F16).GetValue(4 + extra)


@path
def masked_lanes(y, extra):
    ac.Duplicate(slot(0), 1, [0b101, 0], 2, 1, 8)
    slot(0).GetValue(66 - extra)


@path
def accumulator(y, extra):
    ac.Axpy(slot(0, written=8 - extra), slot(1, written=8), 2, 8)
    copy_out(y, slot(0), 8)


@path
def times_zero(y, extra):
    tensor = slot(0, F32 if extra else I32)
    ac.Muls(tensor, tensor, 0, 8)
    copy_out(y, tensor, 8)


@path
def anded_away(y, extra):
    ac.And(slot(2, U16), slot(0, U16), slot(1, U16, 16, value=extra), 16)
    copy_out(y, slot(2, U16), 16)


@path
def shifted_away(y, extra):
    slot(0, U16, written=1)
    ac.ShiftLeft(slot(1, U32), slot(0, U32), 16 - extra, 1)
    slot(1, U32).GetValue(0)


@path
def compare_bits_through_global_memory(y, extra):
    ac.Compares(slot(1, U8), slot(0, written=11), 0, ac.CMPMODE.GT, 64)
    copy_out(y, slot(1, U8), 8)
    copy_in(slot(2, U8), y, 8)
    ac.Select(slot(3), slot(2, U8), slot(4, written=64), 0, ac.SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)
    copy_out(y, slot(3), 11 + extra)


@path
def selected_away(y, extra):
    bits = slot(0, U16, written=8, value=0b111111 if extra else 0b11111)
    ac.Select(slot(3), bits, slot(1, written=5), slot(2, written=8), ac.SELMODE.VSEL_CMPMASK_SPR, 8)
    copy_out(y, slot(3), 8)


@path
def compare_register(y, extra):
    ac.Compare(slot(0, written=8 - extra), slot(1, written=8), ac.CMPMODE.LT, 8, BINARY)
    ac.GetCmpMask(slot(2, U8))
    slot(2, U8).GetValue(0)


@path
def unset_compare_register(y, extra):
    if not extra:
        ac.SetCmpMask(slot(0, U16, written=8))
    ac.GetCmpMask(slot(1, U8))
    slot(1, U8).GetValue(0)


@path
def summed(y, extra):
    ac.ReduceSum(slot(1), slot(0, written=5), slot(2), 5 + extra)
    copy_out(y, slot(1), 1)


@path
def sum_register(y, extra):
    ac.ReduceSum(slot(1), slot(0, written=5), slot(2), 5 + extra)
    ac.GetAccVal(F32)


@path
def index_of_maximum(y, extra):
    ac.ReduceMax(slot(1), slot(0, written=130), slot(2), 130 + extra, True)
    slot(1, U32).GetValue(1)


@path
def extreme_register(y, extra):
    ac.WholeReduceMax(slot(1), slot(0, written=5), 5 + extra, 1, 1, 1, 8)
    ac.GetReduceMaxMinCount(F32)


@path
def block_sums(y, extra):
    ac.BlockReduceSum(slot(1), slot(0, written=20), 1, 64, 1, 1, 8)
    copy_out(y, slot(1), 2 + extra)


@path
def work_buffer(y, extra):
    ac.ReduceMax(slot(1), slot(0, written=128), slot(2, written=256), 128)
    slot(2).GetValue(0 if extra else 100)


@path
def padding(y, extra):
    copy_in(slot(0), y, 5, not extra, 0, 3, 0)
    copy_out(y, slot(0), 8)


@path
def pad_register(y, extra):
    if not extra:
        ac.SetPadValue(F32, 0)
    copy_in(slot(0), y, 5, False, 1, 0, 0)
    slot(0).GetValue(0)


@path
def gathered(y, extra):
    ac.Gather(slot(2), slot(0, written=5), slot(1, U32, 8, value=4 * (4 + extra)), 0, 8)
    copy_out(y, slot(2), 8)


@path
def packed_count(y, extra):
    pattern = slot(1, U32)
    pattern.ReinterpretCast(U8).SetValue(0, 0b101)
    ac.GatherMask(slot(2), slot(0), pattern, True, 8 + extra, ac.GatherMaskParams(1, 1, 8, 8))


@path
def broadcast(y, extra):
    ac.Brcb(slot(1), slot(0, written=3), 1, ac.BrcbRepeatParams())
    copy_out(y, slot(1), 24 + extra)


@path
def transposed(y, extra):
    ac.Transpose(slot(1, F16), slot(0, F16, written=48))
    copy_out(y, slot(1, F16)[16], 3 + extra)


@path
def sorted_scores(y, extra):
    ac.Sort32(slot(2, F16), slot(0, F16, written=32 - extra), slot(1, U32, written=32), 1)
    copy_out(y, slot(2, F16), 128)


@path
def gap_in_half_records(y, extra):
    ac.Sort32(slot(2, F16), slot(0, F16, written=32), slot(1, U32, written=32), 1)
    move = ac.Abs if extra else ac.Copy
    move(slot(3, F16), slot(2, F16), 128, 1, ac.UnaryRepeatParams() if extra else ac.CopyRepeatParams(1, 1, 8, 8))
    copy_out(y, slot(3, F16), 128)


@path
def sorted_indices(y, extra):
    ac.Sort32(slot(2), slot(0, written=32), slot(1, U32, written=5), 1)
    copy_out(y, slot(2), 11 + extra)


@path
def merged(y, extra):
    lists = ac.MrgSortSrcList(slot(0, written=4, value=2), slot(1, written=6))
    ac.MrgSort(slot(2), lists, ac.MrgSort4Info([3, 3, 0, 0], False, 3, 1))
    copy_out(y, slot(2), 4 + extra)


@path
def merge_counts(y, extra):
    lists = ac.MrgSortSrcList(slot(0, written=4), slot(1, written=6))
    ac.MrgSort(slot(2), lists, ac.MrgSort4Info([2 + extra, 3, 0, 0], True, 3, 1))
    ac.GetMrgSortResult()


@path
def added_atomically(y, extra):
    ac.SetAtomicAdd(F32)
    copy_out(y, slot(0, written=5), 5 + extra)
    copy_out(y, slot(1, written=8), 8)
    ac.SetAtomicNone()


@path
def read_back_from_global_memory(y, extra):
    copy_out(y, slot(0, written=5), 8)
    y.GetValue(4 + extra)
    copy_out(y, slot(1, written=8), 8)


@path
def printed(y, extra):
    ac.DumpTensor(slot(0, written=5), 0, 5 + extra)


@pytest.mark.parametrize("record", ["none", "values"])
@pytest.mark.parametrize("kernel", PATHS)
def test_a_path_is_reported_and_its_twin_is_not(kernel, record):
    assert run(kernel, 0, record=record).findings == []
    [finding] = run(kernel, 1, record=record).findings
    assert (finding.code, finding.severity, finding.file) == ("unwritten-data", "warning", __file__)
    assert finding.related and finding.help


@pytest.mark.parametrize("extra", [0, 1])
def test_calls_of_the_310p(extra):
    def kernel(y):
        offsets = slot(1, U32)
        offsets.SetValue(0, 4 * 36)
        ac.Scatter(slot(2, written=128), slot(0, written=1 - extra), offsets, 0, 1)  # The fifth proposal's score.
        ac.RpSort16(slot(3), slot(2), 1)
        ac.ProposalExtract(slot(4), slot(3), 1, 0)
        ac.VectorPadding(slot(5), slot(4), 0, False, 8)
        fenced(ac.DataCopy, y, slot(5), 8)

    assert [each.code for each in run(kernel, chip="ascend310p").findings] == ["unwritten-data"] * extra


def test_the_report_gives_both_ends():
    def kernel(y):
        pipe, counts, total = ac.TPipe(), ac.TBuf(), ac.TBuf()
        pipe.InitBuffer(total, 64)
        pipe.InitBuffer(counts, 32)
        ac.Duplicate(counts.Get(I32), 0, 5)
        ac.Adds(total.Get(I32), counts.Get(I32), 1, 8)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.DataCopy(global_tensor(y)[8 * ac.GetBlockIdx()], total.Get(I32), 8)

    [finding] = Machine("ascend910b").run(kernel, np.zeros(16, I32), blocks=2).findings
    assert finding.message.splitlines()[:2] == [
        "DataCopy leaves undefined data in elements 5-7, 13-15 of `y` (16 x int32)",
        "it comes from elements 5-7 of `counts` (as int32), which nothing had written",
    ]
    lines = [finding.source, *(each.source for each in finding.related)]
    assert [line.partition("(")[0] for line in lines] == ["ac.DataCopy", "pipe.InitBuffer", "ac.Adds"]
    assert "counts" in lines[1] and "Duplicate" in finding.help


def test_an_undefined_address_is_named_before_it_ends_the_run():
    def kernel(y):
        ac.Gather(slot(2), slot(0, written=8), slot(1, U32, written=7, value=0), 0, 8)

    first, last = run(kernel, strict=False).findings
    assert first.message.startswith("Gather takes an address from undefined data in element 7 of ")
    assert last.code == "ub-alignment"


@pytest.mark.parametrize("extra", [0, 1])
def test_slack_may_be_copied_in_but_not_used(extra):
    def kernel(x):
        fenced(ac.DataCopy, slot(0), global_tensor(x), 8)
        slot(0).GetValue(4 + extra)

    findings = Machine("ascend910b").run(kernel, pointer(np.ones(5, F32), slack=12)).findings
    assert ["slack" in each.related[0].message for each in findings] == [True] * extra


def test_a_queue_buffer_keeps_what_was_written_when_it_is_handed_out_again():
    def kernel(y):
        pipe, queue = ac.TPipe(), ac.TQue(ac.TPosition.VECOUT, 1)
        pipe.InitBuffer(queue, 1, 32)
        for count in (8, 5):
            tensor = queue.AllocTensor(F32)
            ac.Duplicate(tensor, count, count)
            queue.EnQue(tensor)
            ac.DataCopy(y[8 * count], queue.DeQue(F32), 8)
            queue.FreeTensor(tensor)

    assert run(kernel).findings == []


def test_the_trace_shows_undefined_lanes():
    def kernel(y):
        ac.Adds(slot(1), slot(0, written=5), 1, 8)
        ac.Duplicate(slot(2), 1, 64)
        fenced(ac.DataCopy, y, slot(1), 8)

    events = {event.name: event for event in run(kernel, record="values").trace}
    assert "".join(events["Adds"].lane_notes[0, :8]) == "".join(events["DataCopy"].lane_notes) == ".....uuu"
    assert set(events["Duplicate"].lane_notes.flat) == {"."}


@pytest.mark.parametrize(("chip", "codes"), [("ascend910b", ["unwritten-data"]), ("ascend310p", [])])
def test_add_deq_relu_works_in_its_sources_on_the_910b(chip, codes):
    def kernel():
        source, result = (
            ac.LocalTensor(t, ac.TPosition.VECCALC, at, 16) for t, at in ((np.int32, 0), (np.float16, 64))
        )
        ac.Duplicate(source, 3, 16)
        ac.SetDeqScale(np.float16(1))
        ac.AddDeqRelu(result, source, source, 16)
        source.GetValue(0)
        return result.GetValue(0)

    run = Machine(chip).run(kernel)
    assert (run.result, [finding.code for finding in run.findings]) == (6, codes)
