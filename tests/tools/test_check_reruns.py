"""What a rerun starts from, what counts as a difference, and where reruns are made."""

import functools
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest
from lanescope import kernels
from lanescope.emulator import Machine, pointer
from lanescope.emulator.capture import capture_runs
from lanescope.isa import rvv
from lanescope.isa.ascendc import GetBlockNum
from lanescope.isa.rvv import vsetvl_e32m1
from lanescope.tools import check

FEW = {"vlens": [128, 256], "jobs": 1}
FLOATS = rvv.of(np.float32)
add = FLOATS.vfadd_vf
STEP = 1.0


@functools.cache
def cached_step():
    return STEP


@dataclass
class Strip:
    length: int

    def step(self):
        return STEP


def increment(n, x):
    while n:
        strip = Strip(vsetvl_e32m1(n))
        FLOATS.vse(x, add(FLOATS.vle(x, strip.length), cached_step() * strip.step(), strip.length), strip.length)
        x, n = x + strip.length, n - strip.length


def total(n, x):
    lanes = rvv.vsetvlmax_e32m1()
    sums = rvv.vfmv_v_f_f32m1(0, lanes)
    while n:
        vl = rvv.vsetvl_e32m1(n)
        sums = rvv.vfadd_vv_f32m1_tu(sums, sums, rvv.vle32_v_f32m1(x, vl), vl)
        x, n = x + vl, n - vl
    return rvv.vfmv_f_s_f32m1_f32(rvv.vfredusum_vs_f32m1_f32m1(sums, rvv.vfmv_s_f_f32m1(0, 1), lanes))


def test_each_rerun_starts_afresh_and_the_caller_keeps_arrays_and_classes():
    x, method = np.arange(9, dtype=np.float32), Strip.step
    with capture_runs() as runs:
        assert check("rvv", increment, 9, x, expect={"x": x + 1}, **FEW)
    assert x.tolist() == list(range(9)) and Strip.step is method and runs == []


def test_views_pointers_slack_and_tables_survive():
    data = np.arange(8, dtype=np.int32)
    frozen = np.ones(2, np.int32)
    frozen.flags.writeable = False

    def kernel(low, high, inner, table, padded):
        low[5] = 70
        rvv.vle32_v_i32m1(padded + 6, 4)
        return high[1], high - low, inner[2], table[0][5], table[1][1], table[2] is None, int(data[5])

    args = data, data[4:], pointer(data) + 3, [data, pointer(data[2:]) + 2, None], pointer(data, slack=8)
    assert check("rvv", kernel, *args, expect=(70, 4, 70, 70, 70, True, 70), vlens=[128])
    [finding] = check("rvv", lambda x: x.__setitem__(0, 1), frozen, **FEW).findings
    assert "read-only" in finding.message
    assert check("rvv", lambda x: x[4], data[:4], **FEW).findings[0].code == "out-of-bounds"


def test_an_array_that_the_kernel_closes_over_is_an_output():
    out = np.zeros(8, np.uint32)
    report = check("rvv", lambda: rvv.vse32_v_u32m1(pointer(out), rvv.vid_v_u32m1(8), 8), **FEW)
    assert (report.diagnosis.difference.name, report.diagnosis.difference.index) == ("out", (4,))
    assert not out.any()


@pytest.mark.parametrize("seed", range(3))
def test_reordered_sums_pass_even_where_the_terms_cancel(seed):
    x = np.random.default_rng(seed).standard_normal(500).astype(np.float32)
    x -= x.mean()
    assert check("rvv", total, 500, x, expect=x.sum(dtype=np.float64), **FEW)
    assert not check("rvv", total, 500, x, rtol=0, **FEW)
    assert not check("rvv", total, 499, x, expect=x.sum(dtype=np.float64), **FEW)
    assert check("rvv", total, 499, x, expect=x.sum(dtype=np.float64), atol=10, **FEW)


@pytest.mark.parametrize(
    ("narrow", "wide", "is_same"),
    [
        (np.float32("nan"), -np.float32("nan"), True),
        (np.float32("nan"), np.float32(1), False),
        (np.float32("inf"), np.float32(3e38), False),
        (np.float16(1), np.float16(1.002), True),
        (np.float32(1), np.float32(1.002), False),
        (np.array([1e30, 1, 1], np.float32), np.array([1e30, 1, 2], np.float32), False),
        (2**62, 2**62 + 1, False),
        (2**70, 2**70, True),
        (np.zeros(2), np.zeros(3), False),
        ([7], [7, 9], False),
        (None, 3, False),
        ("scalar", "vector", False),
        (np.array([(1, 1.0)], "i4,f4"), np.array([(1, 1.000001)], "i4,f4"), True),
        (np.array([(1, 1.0)], "i4,f4"), np.array([(2, 1.0)], "i4,f4"), False),
    ],
)
def test_what_counts_as_the_same(narrow, wide, is_same):
    report = check("rvv", lambda: narrow if rvv.vlenb() == 16 else wide, **FEW)
    assert report.passed == is_same and ("error[differs]" in str(report)) != is_same


def test_outputs_that_hold_vl_or_vlen_are_no_alarm():
    def describe(out):
        out[0], out[1] = rvv.vlenb() * 8, 5
        return rvv.vsetvl_e32m1(7), rvv.vid_v_u8m1(2)

    report = check("rvv", describe, np.zeros(2, np.int32), jobs=1)
    assert report and len(report.notes) == 2
    assert not check("rvv", describe, np.zeros(2, np.int32), compare="result", **FEW)
    assert not check("rvv", lambda: 100 // rvv.vlenb(), **FEW)
    assert check("rvv", lambda: 100 // rvv.vlenb(), skip="result", **FEW)


def test_scratch_is_known_by_its_name_or_when_named():
    def spill(tmp_lanes):
        rvv.vse32_v_u32m1(tmp_lanes, rvv.vid_v_u32m1(8), 8)

    lanes = np.zeros(8, np.uint32)
    report = check("rvv", spill, lanes, **FEW)
    assert report and not report.gaps and "`tmp_lanes` is taken for scratch" in str(report)
    assert not check("rvv", spill, lanes, compare="tmp_lanes", **FEW)
    assert not check("rvv", lambda temperature: spill(temperature), lanes, **FEW)
    assert check("rvv", lambda temperature: spill(temperature), lanes, skip="temperature", **FEW)


def test_a_library_operator():
    x = np.arange(40, dtype=np.float32)
    assert len(check("rvv", kernels.dot, x, x, expect=x @ x, **FEW).cells) == 12
    assert "vse" in check("rvv", kernels.saxpy, 2.0, x, x, expect=x, **FEW).diagnosis.stored_at.source


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"vlens": [100]}, "power of two"),
        ({"vlens": []}, "at least one"),
        ({"block_counts": [2]}, "Ascend option"),
        ({"blocks": 2}, "at most 1"),
        ({"skip": "xx"}, "no array argument"),
        ({"expect": {"x": [1, 2]}}, "2 elements for `x`, which has 9"),
        ({"rtol": -1}, "rtol"),
        ({"jobs": 0}, "jobs"),
        ({"executor": "dask", "jobs": None}, "Executor"),
    ],
)
def test_bad_calls(options, words):
    with pytest.raises(ValueError, match=words):
        check("rvv", increment, 9, np.zeros(9, np.float32), **FEW | options)


def test_other_processes_do_the_work_by_default():
    here, x = os.getpid(), np.zeros(9, np.float32)
    assert check("rvv", lambda x: (increment(9, x), os.getpid() != here)[1], x, expect={"x": x + 1, "result": True})
    report = check("ascend910b", lambda: GetBlockNum() > 0, expect=True)
    assert report and len(report.cells) == 7


def test_a_kernel_that_raises_or_kills_its_worker_gives_a_clear_cell():
    def kernel():
        if rvv.vlenb() == 32 and rvv.vsetvl_e8m1(33) == 17:
            os._exit(3)
        return 1 // (rvv.vlenb() - 16)

    report = check("rvv", kernel, vlens=[128, 256])
    assert [cell.verdict for cell in report.cells] == ["raised"] * 6 + ["ok"] * 3 + ["died"] * 3
    assert "ZeroDivisionError" in str(report) and "return 1 // (rvv.vlenb() - 16)" in str(report)


def test_a_runaway_is_cut_short():
    def spin(is_everywhere):
        while rvv.vsetvl_e32m1(9) == 5 or is_everywhere:
            pass

    report = check(Machine("rvv", step_limit=100), spin, True, **FEW)
    assert [cell.verdict for cell in report.cells] == ["error"] + ["skipped"] * 11
    report = check("rvv", spin, False, vlens=[128, 256])
    assert [finding.code for finding in report.findings] == ["step-limit"] and report.cells[-1].instructions < 60_000


def test_what_cannot_be_copied_stays_in_this_process():
    lock, x = threading.Lock(), np.zeros(9, np.float32)

    def kernel(x):
        with lock:
            increment(9, x)

    report = check("rvv", kernel, x, expect={"x": x + 1}, vlens=[128])
    assert report and "uses a lock" in str(report)


def compare_with(executor):
    x = np.arange(1, 9, dtype=np.float32)
    arguments = "rvv", lambda x: (increment(8, x), FLOATS.vse(x, FLOATS.vfmv_v_f(0, 8), 8)), x
    report = check(*arguments, vlens=[128, 256], executor=executor)
    assert not report and report == check(*arguments, **FEW)


def test_on_threads():
    with ThreadPoolExecutor(2) as executor:
        compare_with(executor)


def test_on_a_local_dask_cluster():
    from distributed import Client, LocalCluster

    addresses = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=1, threads_per_worker=1, **addresses) as cluster, Client(cluster) as client:
        compare_with(client.get_executor())
