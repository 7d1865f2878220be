"""What the cycle model adds to a Python RVV kernel: registers, spills, vsetvlis and loop work."""

import gc
import sys
from collections import Counter

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.emulator.core import BATCH
from lanescope.emulator.timing.rvv.intrinsics import IntrinsicCore
from lanescope.isa import rvv

X60 = "spacemit-x60"


@pytest.fixture
def accounts_of(monkeypatch):
    """Runs a kernel, and gives the account of each of its events."""
    seen, advance = [], IntrinsicCore.advance

    def watched(self, events):
        times = advance(self, events)
        seen.extend(account for _, _, account in times)
        return times

    def run(kernel, *args):
        seen.clear()
        Machine(X60).run(kernel, *args)
        return list(seen)

    monkeypatch.setattr(IntrinsicCore, "advance", watched)
    return run


def lost(accounts):
    return sum((Counter(dict(each.stalls)) for each in accounts), Counter())


def most_live(accounts):
    return max(each.live_registers for each in accounts)


def floats():
    return np.ones(256, np.float32)


def sums(count, lmul, passes, x):
    v = rvv.of(np.float32, lmul)
    vl = v.vsetvlmax()
    totals = [v.vle(x, vl) for _ in range(count)]
    for _ in range(passes):
        row = v.vle(x, vl)
        totals = [v.vfmacc_vf(total, 2, row, vl) for total in totals]
    for total in totals:
        v.vse(x, total, vl)


@pytest.mark.parametrize(("count", "lmul"), [(3, 0.5), (31, 1), (32, 1), (7, 4), (8, 4), (3, 8), (4, 8), (9, 8)])
def test_spills_begin_past_32_registers(accounts_of, count, lmul):
    accounts = accounts_of(sums, count, lmul, 5, floats())
    needed = (count + 1) * max(1, lmul)
    assert most_live(accounts) == needed
    assert ("spill" in lost(accounts)) == (needed > 32) == any("lower LMUL" in each.advice for each in accounts)


def test_pressure_and_time_hold_across_batches(accounts_of):
    passes = BATCH // 4 + 50
    assert most_live(accounts := accounts_of(sums, 3, 8, passes, floats())) == 32
    assert "spill" not in lost(accounts)
    short, longer, long = (Machine(X60).run(sums, 4, 8, each, floats()).cycles for each in (100, 200, passes))
    assert long == pytest.approx(short + (longer - short) * (passes - 100) / 100, rel=0.01)


def test_a_value_that_python_still_holds_is_dead_after_its_last_use(accounts_of):
    def kernel(x):
        kept = [rvv.vle32_v_f32m8(x, 64)]
        for _ in range(10):
            kept.append(rvv.vfadd(kept[-1], 1, 64))
        rvv.vse32(x, kept[-1], 64)

    assert most_live(accounts_of(kernel, floats())) == 8


def test_a_change_of_type_takes_no_registers_and_no_time(accounts_of):
    def kernel(x, changes_type):
        v = rvv.vle32_v_f32m8(x, 64)
        same = rvv.vreinterpret_f32m8(rvv.vreinterpret_i32m8(v)) if changes_type else v
        rvv.vse32(x, rvv.vfadd(v, same, 64), 64)

    assert most_live(accounts_of(kernel, floats(), True)) == 8
    assert len({Machine(X60).run(kernel, floats(), each).cycles for each in (False, True)}) == 1


def test_masks_tuples_and_gathers_take_their_own_registers(accounts_of):
    def masked(x):
        v = rvv.vle32_v_f32m8(x, 64)
        rvv.vse32(rvv.vmfgt(v, 0, 64), x, v, 64)

    def segments(x):
        rvv.vsseg3e32(x, rvv.vlseg3e32_v_f32m2x3(x, 16), 16)

    def gather(x):
        rvv.vse32(x, rvv.vrgather(rvv.vle32_v_f32m8(x, 64), rvv.vid_v_u32m8(64), 64), 64)

    assert [most_live(accounts_of(each, floats())) for each in (masked, segments, gather)] == [9, 6, 24]


def test_a_loop_costs_more_than_its_passes_written_out(accounts_of):
    def looped(x):
        v = rvv.vle32_v_f32m1(x, 8)
        for i in range(3):
            rvv.vse32(x + 8 * i, v, 8)

    def written_out(x):
        v = rvv.vle32_v_f32m1(x, 8)
        rvv.vse32(x, v, 8)
        rvv.vse32(x + 8, v, 8)
        rvv.vse32(x + 16, v, 8)

    assert ["loop" in dict(each.stalls) for each in accounts_of(looped, floats())[1:]] == [False, True, True]
    assert "loop" not in lost(accounts_of(written_out, floats())[1:])


def test_a_vsetvli_is_implied_only_where_vl_or_the_type_changes(accounts_of):
    def kernel(x):
        vl = rvv.vsetvl_e32m2(16)
        v = rvv.vfadd(rvv.vle32_v_f32m2(x, vl), 1, vl)
        narrow = rvv.vfncvt_x(v, vl)
        narrow = rvv.vadd(narrow, 1, vl)
        rvv.vadd(narrow, 1, vl - 1)

    implied = ["loop" in dict(each.stalls) for each in accounts_of(kernel, floats())]
    assert implied == [False, False, False, True, False, True]


def test_scalar_loads_take_time():
    def kernel(x, loads):
        rvv.vse32(x, rvv.vfmv_v_f_f32m1(sum(x[i] for i in range(loads)), 8), 8)

    few, many = (Machine(X60).run(kernel, floats(), each).cycles for each in (1, 201))
    assert 100 <= many - few <= 400


def test_every_instruction_has_an_account(accounts_of):
    accounts = accounts_of(sums, 2, 2, 3, floats())
    assert all(each.busy > 0 for each in accounts)
    assert sum(each.moved for each in accounts) == (2 + 3 + 2) * 64
    assert sum(each.operations for each in accounts) == 3 * 2 * 16 * 2


def test_memory_stays_flat():
    def kernel(x):
        bits, objects = rvv.vle32_v_f32m1(x, 4), []
        for _ in range(4):
            for _ in range(BATCH // 2):
                rvv.vadd(rvv.vreinterpret_i32m1(bits), 1, 4)
            gc.collect()
            objects.append(sys.getallocatedblocks())
        return objects[-1] - objects[1]

    assert Machine("rvv", record="none").run(kernel, floats()).result < BATCH // 10
