"""Further shapes of each fault: the line that is blamed, the facts that the report holds, and a twin that is clean.

The plainest shape of each is in test_codes.py, and those that only a comparison shows in tools/test_check_faults.py.
"""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from lanescope.kernels.ascend.copies import global_tensor
from lanescope.tools import check

VECIN, VECOUT = asc.TPosition.VECIN, asc.TPosition.VECOUT


def variant(code, blamed, facts, expected, chip="ascend910b", blocks=1, also=(), **options):
    """Makes a test of `kernel(out, is_faulty)`. `out` starts as 96 elements of -1, and the twin leaves `expected`."""

    def as_test(kernel):
        def test():
            machine, out = Machine(chip, strict=False, **options), np.full(96, -1, np.int32)
            findings = machine.run(kernel, out.copy(), True, blocks=blocks).findings
            assert {finding.code for finding in findings} - set(also) == {code} == {findings[0].code}
            assert findings[0].file == __file__ and blamed in findings[0].source
            assert [fact for fact in facts if fact not in str(findings[0])] == [], findings[0]
            assert machine.run(kernel, out, False, blocks=blocks).findings == []
            assert out.tolist() == [*expected, *[-1] * (out.size - len(expected))]

        return test

    return as_test


def filled(count, value=7, address=0):
    tile = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, address, count)
    asc.Duplicate(tile, value, count)
    asc.PipeBarrier(asc.PIPE_ALL)
    return tile


def output_queue():
    pipe, queue = asc.TPipe(), asc.TQue(VECOUT, 1)
    pipe.InitBuffer(queue, 1, 32)
    return queue


def store_sum(out, values):
    total = rvv.vredsum(values, rvv.vmv_s_x_i32m1(0, 1), 4)
    out[0] = rvv.vmv_x(total)


@variant("agnostic-tail", "out[0] =", ["only lane 0", "lanes 1-3", "vmv_v_x_i32m1", "vredsum"], [0], "rvv")
def test_clearing_an_accumulator_with_the_lane_0_move(out, is_faulty):
    store_sum(out, (rvv.vmv_s_x_i32m1 if is_faulty else rvv.vmv_v_x_i32m1)(0, 4))


@variant("agnostic-tail", "out[0] =", ["vl = 3 of 4", "lane 3", "_tumu"], [7], "rvv", agnostic="undisturbed")
def test_mu_does_not_protect_a_tail_although_the_sum_is_right(out, is_faulty):
    ones = rvv.vmv_v_x_i32m1(1, 4)
    store_sum(out, (rvv.vadd_mu if is_faulty else rvv.vadd_tumu)(rvv.vmset_m_b32(4), ones, ones, 1, 3))


@variant("agnostic-mask", "out[0] =", ["vadd_vx_i32m1_m ", "_mu", "vredsum", "lanes 2-3"], [26], "rvv")
def test_summing_inactive_lanes(out, is_faulty):
    numbers = rvv.vreinterpret_v_u32m1_i32m1(rvv.vid_v_u32m1(4))
    low = rvv.vmslt(numbers, 2, 4)
    store_sum(out, rvv.vadd(low, numbers, 10, 4) if is_faulty else rvv.vadd_mu(low, numbers, numbers, 10, 4))


@variant("out-of-bounds", "vse32", ["past the end of `out`", "first in lane 2"], [-1] * 94 + [7, 7], "rvv")
def test_a_full_store_at_the_end_but_not_its_inactive_lanes(out, is_faulty):
    inside = rvv.vmsltu(rvv.vid_v_u32m1(4), 4 if is_faulty else 2, 4)
    rvv.vse32_v_i32m1_m(inside, out + 94, rvv.vmv_v_x_i32m1(7, 4), 4)


@variant("out-of-bounds", "vle32_v", ["`out`", "2 elements past the end"], [2], "rvv")
def test_a_full_load_at_the_end_but_not_a_fault_only_first_one(out, is_faulty):
    if is_faulty:
        rvv.vle32_v_i32m1(out + 94, 4)
    loaded = np.zeros(1, np.uint64)
    rvv.vle32ff_v_i32m1(out + 94, loaded, 4)
    out[0] = int(loaded[0])


@variant("colliding-lanes", "vsse32", ["lanes 0-3", "element 0 of `out`"], [3], "rvv")
def test_an_update_through_stride_0(out, is_faulty):
    if is_faulty:
        rvv.vsse32_v_i32m1(out, 0, rvv.vadd(rvv.vlse32_v_i32m1(out, 0, 4), 1, 4), 4)
    else:
        rvv.vse32_v_i32m1(out, rvv.vredsum(rvv.vmv_v_x_i32m1(1, 4), rvv.vle32_v_i32m1(out, 1), 4), 1)


@variant("copy-rounding", "DataCopy(", ["16 bytes", ": 0 bytes", "DataCopyPad"], [7] * 4)
def test_a_copy_of_four_elements_moves_nothing(out, is_faulty):
    if is_faulty:
        asc.DataCopy(global_tensor(out), filled(8), 4)
    else:
        asc.DataCopyPad(global_tensor(out), filled(8), asc.DataCopyExtParams(1, 16))


@variant("core-overlap", "DataCopy(", ["block 0", "block 1", "elements 0 to 7"], [13] * 8, blocks=2)
def test_atomic_accumulation_is_no_overlap(out, is_faulty):
    if not is_faulty:
        asc.SetAtomicAdd(np.int32)
    asc.DataCopy(global_tensor(out), filled(8), 8)
    asc.SetAtomicNone()


@variant("out-of-bounds", "DataCopy(", ["`out`", "32 elements past the end", "block 1"], [7] * 96, blocks=2)
def test_a_full_last_tile(out, is_faulty):
    start = asc.GetBlockIdx() * 64
    asc.DataCopy(global_tensor(out + start), filled(64), 64 if is_faulty else min(64, 96 - start))


@variant("ub-alignment", "DataCopyPad", ["byte 4", "element 0 or 8"], [-1, 7, 7])
def test_only_the_local_side_of_a_copy_must_be_aligned(out, is_faulty):
    asc.DataCopyPad(global_tensor(out + 1), filled(16)[int(is_faulty)], asc.DataCopyExtParams(1, 8))


@variant("unwritten-data", "DataCopyPad", ["elements 1-3 of `out`", "8, 16, 24"], [7] * 4)
def test_packed_rows_each_take_a_block(out, is_faulty):
    rows = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 0, 32)
    filled(4)
    extent = asc.DataCopyExtParams(4, 4) if is_faulty else asc.DataCopyExtParams(1, 16)
    asc.DataCopyPad(global_tensor(out), rows, extent)


def test_a_truncated_stride_needs_a_reference():
    def copy_rows(x, y, is_faulty):
        rows = asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 0, 16)
        if is_faulty:
            asc.DataCopy(rows, global_tensor(x), asc.DataCopyParams(2, 1, (12 - 8) * 4 // 32, 0))
        else:
            asc.DataCopyPad(rows, global_tensor(x), asc.DataCopyExtParams(2, 32, 16, 0), asc.DataCopyPadExtParams())
        asc.PipeBarrier(asc.PIPE_ALL)
        asc.DataCopy(global_tensor(y), rows, 16)

    x, y = np.arange(24, dtype=np.int32).reshape(2, 12), np.zeros((2, 8), np.int32)
    report = check("ascend910b", copy_rows, x, y, True, expect={"y": x[:, :8]}, jobs=1)
    assert report.diagnosis.difference.index == (1, 0) and "global_tensor(y)" in report.diagnosis.stored_at.source
    assert check("ascend910b", copy_rows, x, y, False, expect={"y": x[:, :8]}, jobs=1)


@variant("repeat-range", "ReduceRepeat", ["256", "0 repeats", "split"], [256 * 64])
def test_only_whole_reductions_take_256_repeats(out, is_faulty):
    ones, work = (asc.LocalTensor(np.float32, asc.TPosition.VECCALC, at, 256 * 64) for at in (0, 65536))
    asc.Duplicate(ones, 1, 256 * 64)
    if is_faulty:
        asc.ReduceRepeat(asc.ReduceType.SUM, work, ones, 64, 256, 1, 1, 8)
    asc.ReduceSum(work, ones, work[1024], 64, 256, 8)
    out[0] = int(work.GetValue(0))


@variant("ub-capacity", "InitBuffer(last", ["ascend910b", "196608", "`first`", "`queue", "`last`"], [])
def test_the_map_of_buffers_that_do_not_fit(out, is_faulty):
    pipe, first, queue, last = asc.TPipe(), asc.TBuf(), asc.TQue(VECIN, 1), asc.TBuf()
    pipe.InitBuffer(first, 1)
    pipe.InitBuffer(queue, 2, 65536)
    pipe.InitBuffer(last, 65536 if is_faulty else 65536 - 32)


@variant("tensor-overrun", "Brcb", ["56 elements past the end", "`spread`", "`neighbour`"], [])
def test_brcb_writes_eight_blocks(out, is_faulty):
    pipe, source, spread, neighbour = asc.TPipe(), asc.TBuf(), asc.TBuf(), asc.TBuf()
    pipe.InitBuffer(source, 32)
    pipe.InitBuffer(spread, 32 if is_faulty else 256)
    pipe.InitBuffer(neighbour, 256)
    asc.Brcb(spread.Get(np.float32), source.Get(np.float32), 1, asc.BrcbRepeatParams())


@variant("unwritten-data", "GetValue", ["elements 5-7 of `values`", "ReduceSum"], [1])
def test_reducing_more_than_was_written(out, is_faulty):
    values = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 8)
    total = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 32, 16)
    asc.Duplicate(values, 1, 5)
    asc.ReduceSum(total, values, total[8], 8 if is_faulty else 5)
    out[0] = int(total.GetValue(0) == 5)


@variant("pipe-race", "DataCopy(tile, global_tensor(out + 8)", ["PipeBarrier(PIPE_MTE2)", "elements 0 to 7"], [])
def test_overlapping_copies_on_one_pipe(out, is_faulty):
    tile = filled(8)
    asc.DataCopy(tile, global_tensor(out), 8)
    if not is_faulty:
        asc.PipeBarrier(asc.PIPE_MTE2)
    asc.DataCopy(tile, global_tensor(out + 8), 8)


@variant("pipe-race", "Muls", ["PipeBarrier(PIPE_V)", "synchronisation off"], [], auto_sync=False)
def test_vector_after_vector_without_the_compiler(out, is_faulty):
    tile = filled(8)
    asc.Adds(tile, tile, 1, 8)
    if not is_faulty:
        asc.PipeBarrier(asc.PIPE_V)
    asc.Muls(tile, tile, 2, 8)


def send(queue, out, dequeues=True, frees_early=False):
    tile = queue.AllocTensor(np.int32)
    asc.Duplicate(tile, 7, 8)
    queue.EnQue(tile)
    if dequeues:
        tile = queue.DeQue(np.int32)
    if frees_early:
        queue.FreeTensor(tile)
    asc.DataCopy(global_tensor(out), tile, 8)
    if not frees_early:
        queue.FreeTensor(tile)


@variant("queue-misuse", "DataCopy(", ["is in the queue since", "call DeQue"], [7] * 8, also=["pipe-race"])
def test_skipping_deque(out, is_faulty):
    send(output_queue(), out, dequeues=not is_faulty)


@variant("queue-misuse", "DataCopy(", ["used after FreeTensor", "is free since"], [7] * 8)
def test_a_use_after_free(out, is_faulty):
    send(output_queue(), out, frees_early=is_faulty)


@variant("queue-misuse", "AllocTensor", ["ascend910b allows 8 buffers at VECIN"], [])
def test_too_many_buffers_at_one_position(out, is_faulty):
    pipe = asc.TPipe()
    for queue in [asc.TQue(VECIN, 1) for _ in range(8 + is_faulty)]:
        pipe.InitBuffer(queue, 1, 32)
        queue.AllocTensor(np.int32)


@variant("flags", "SetFlag", ["MTE2_V"], [])
def test_a_flag_left_set(out, is_faulty):
    asc.SetFlag(asc.HardEvent.MTE2_V, 0)
    if not is_faulty:
        asc.WaitFlag(asc.HardEvent.MTE2_V, 0)


@variant("flags", "CrossCoreSetFlag", ["15"], [], blocks=2)
def test_a_cross_core_flag_past_its_count(out, is_faulty):
    for _ in range(15 + is_faulty):
        asc.CrossCoreSetFlag(0, asc.PIPE_MTE3, 1)
    for _ in range(15 + is_faulty):
        asc.CrossCoreWaitFlag(1)


def test_a_barrier_with_more_blocks_than_cores():
    def meet():
        asc.SyncAll()

    machine = Machine("ascend910b", strict=False)
    [finding] = machine.run(meet, blocks=machine.cores + 1).findings
    assert (finding.code, finding.source) == ("flags", "asc.SyncAll()") and "48" in str(finding)
    assert machine.run(meet, blocks=machine.cores).findings == []


@variant("scalar-cache", "SetValue", ["bytes 0 to 63 of `out`", "DataCopy"], [7] * 8 + [1])
def test_a_scalar_store_after_a_copy_to_its_line(out, is_faulty):
    asc.DataCopy(global_tensor(out), filled(8), 8)
    if not is_faulty:
        asc.PipeBarrier(asc.PIPE_ALL)
    global_tensor(out).SetValue(8, 1)


@variant("sticky-state", "SetMaskCount", ["counter mode", "SetMaskNorm"], [])
def test_counter_mode_left_on(out, is_faulty):
    asc.SetMaskCount()
    if not is_faulty:
        asc.SetMaskNorm()


@variant("sticky-state", "isSetMask=False", ["5 of 64", "Duplicate(tile, 0, 5"], [1] * 5 + [8] * 59)
def test_a_mask_inherited_by_accident(out, is_faulty):
    tile = filled(64)
    asc.Duplicate(tile, 0, 5, 1, 1, 8)
    if not is_faulty:
        asc.ResetMask()
    asc.Adds(tile, tile, 1, asc.MASK_PLACEHOLDER, 1, asc.UnaryRepeatParams(), isSetMask=False)
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(global_tensor(out), tile, 64)
