"""Each kind of fault that only a comparison shows: a faulty kernel, caught at its line, and a repaired twin."""

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from lanescope.tools import check


def check_here(*args, **options):
    return check(*args, jobs=1, **options)


def failing(report, *fields):
    settings = [cell.setting for cell in report.cells if cell.verdict != "ok"]
    return {tuple(getattr(each, field) for field in fields) for each in settings}


def assert_clean(report):
    assert report, str(report)
    assert (report.findings, report.gaps, report.notes) == ([], (), ())


def double(n, x, y, trusts_vlmax):
    done = 0
    while done < n:
        vl = rvv.vsetvl_e32m1(n - done)
        doubled = rvv.vsll_vx_i32m1(rvv.vle32_v_i32m1(x + done, vl), 1, vl)
        rvv.vse32_v_i32m1(y + done, doubled, vl)
        done += rvv.vlenb() // 4 if trusts_vlmax else vl


def test_vl_choice():
    x, y = np.arange(1, 10, dtype=np.int32), np.zeros(9, np.int32)
    report = check_here("rvv", double, 9, x, y, True)
    assert failing(report, "vlen", "vl_rule") == {(128, "balanced"), (256, "balanced")}
    found = report.diagnosis
    assert (found.difference.name, found.difference.index) == ("y", (7,))
    assert (found.difference.value, found.difference.expected) == (0, 16)
    assert found.is_unwritten and "vse32" in found.stored_at.source
    ours, theirs = found.parting
    assert ours.place.source == "vl = rvv.vsetvl_e32m1(n - done)" and ours.place.file == __file__
    assert (ours.requested, ours.granted, theirs.requested, theirs.granted) == (5, 3, 5, 4)
    assert "asks for 5 elements and is granted 3" in str(report)
    assert_clean(check_here("rvv", double, 9, x, y, False))


def test_a_constant_vl_on_a_narrow_machine():
    def copy_eight(x, y):
        row = rvv.vle32_v_f32m1(x, 8)
        rvv.vse32_v_f32m1(y, row, 8)

    x, y = np.arange(1, 9, dtype=np.float32), np.zeros(8, np.float32)
    report = check_here(Machine("spacemit-x60"), copy_eight, x, y)
    assert failing(report, "vlen") == {(128,)}
    step = report.diagnosis.parting[0]
    assert (step.place.source, step.requested, step.granted) == ("row = rvv.vle32_v_f32m1(x, 8)", 8, 4)
    assert "it is never written on VLEN 128" in str(check_here("rvv", copy_eight, x, y))
    assert failing(check_here("rvv", copy_eight, x, y, expect={"y": x}), "vlen") == {(128,)}
    assert_clean(check_here("spacemit-x60", copy_eight, x, y, vlens=[256, 512, 1024]))


def test_vlmax_as_a_tile_width_on_a_wide_machine():
    def sum_of_first_row(x, out, is_faulty):
        vl = rvv.vsetvlmax_e32m1() if is_faulty else rvv.vsetvl_e32m1(4)
        total = rvv.vredsum_vs_i32m1_i32m1(rvv.vle32_v_i32m1(x, vl), rvv.vmv_s_x_i32m1(0, 1), vl)
        out[0] = rvv.vmv_x_s_i32m1_i32(total)

    x, out = np.ones((4, 4), np.int32), np.zeros(1, np.int32)
    report = check_here("rvv", sum_of_first_row, x, out, True, vlens=[128, 256, 512, 1024])
    assert [cell.verdict for cell in report.cells[::6]] == ["ok", "differs", "differs", "error"]
    assert report.diagnosis.stored_at.source.startswith("out[0] = ")
    assert [finding.code for finding in report.findings] == ["out-of-bounds"]
    assert check_here("rvv", sum_of_first_row, x, out, False)


def round_floats(x, y, is_careful):
    vx = rvv.vle32_v_f32m1(x, 4)
    whole = rvv.vfcvt_x_f_v_i32m1(vx, 4)
    rounded = rvv.vfcvt_f_x_v_f32m1(whole, 4)
    if is_careful:
        small = rvv.vmflt_vf_f32m1_b32(rvv.vfabs_v_f32m1(vx, 4), 2.0**23, 4)
        rounded = rvv.vmerge_vvm_f32m1(vx, rounded, small, 4)
    rvv.vse32_v_f32m1(y, rounded, 4)


def test_conversion():
    x, y = np.array([1.5, 3e9, 2.5, np.nan], np.float32), np.zeros(4, np.float32)
    assert check_here("rvv", round_floats, x, y, False), "every machine agrees, so it takes a reference"
    report = check_here("rvv", round_floats, x, y, False, expect={"y": np.rint(x)})
    found = report.diagnosis
    assert (found.difference.index, found.difference.count, found.difference.expected) == ((1,), 2, 3e9)
    [clamped] = found.rounded
    assert (clamped.lanes, clamped.mode) == ((1, 3), "frm=rne (nearest even)")
    assert clamped.place.source.startswith("whole = ") and "vse32" in found.stored_at.source
    assert_clean(check_here("rvv", round_floats, x, y, True, expect={"y": np.rint(x)}))


def test_an_odd_zero_point_added_before_rounding():
    def quantise(x, y, adds_first):
        vx = rvv.vfadd_vf_f32m1(rvv.vle32_v_f32m1(x, 4), 3.0 * adds_first, 4)
        rvv.vse32_v_i32m1(y, rvv.vadd_vx_i32m1(rvv.vfcvt_x_f_v_i32m1(vx, 4), 3 * (not adds_first), 4), 4)

    x, y = np.array([0.25, 1, 2.5, 7], np.float32), np.zeros(4, np.int32)
    found = check_here("rvv", quantise, x, y, True, expect={"y": np.rint(x) + 3}).diagnosis
    assert (found.difference.index, found.difference.value, found.rounded[0].mode) == (
        (2,),
        6,
        "frm=rne (nearest even)",
    )
    assert_clean(check_here("rvv", quantise, x, y, False, expect={"y": np.rint(x) + 3}))


def test_fixed_point_mode():
    def narrow(x, y, mode):
        narrowed = rvv.vnclip_wx_i8m1(rvv.vle16_v_i16m2(x, 4), 2, mode, 4)
        rvv.vse8_v_i8m1(y, narrowed, 4)

    x, y = np.array([5, 10, 6, 3000], np.int16), np.zeros(4, np.int8)
    expect = {"y": np.clip(np.rint(x / 4), -128, 127)}
    found = check_here("rvv", narrow, x, y, rvv.VXRM_RNU, expect=expect).diagnosis
    assert (found.difference.index, found.difference.value) == ((1,), 3)
    [shift] = found.rounded
    assert (shift.mode, shift.lanes) == ("vxrm=rnu (nearest up)", (3,)) and "vnclip" in shift.place.source
    assert_clean(check_here("rvv", narrow, x, y, rvv.VXRM_RNE, expect=expect))


def test_dropped_remainder():
    def copy(n, x, y, stop):
        for done in range(0, stop, 4):
            vl = min(4, n - done)
            rvv.vse32_v_i32m1(y + done, rvv.vle32_v_i32m1(x + done, vl), vl)

    x, y = np.zeros(9, np.int32), np.zeros(9, np.int32)
    report = check_here("rvv", copy, 9, x, y, 8)
    assert [(gap.name, gap.kind, gap.first) for gap in report.gaps] == [
        ("x", "never read", 8),
        ("y", "never written", 8),
    ]
    assert "element 8 of `y` (9 elements) is never written" in str(report)
    assert check_here("rvv", copy, 9, x + 1, y, 8, expect={"y": x + 1}).diagnosis.is_unwritten
    assert_clean(check_here("rvv", copy, 9, x + 1, y, 9))


def argmax(n, x, by_index):
    lanes = rvv.vsetvlmax_e32m1()
    best, where = rvv.vmv_v_x_i32m1(-1, lanes), rvv.vmv_v_x_u32m1(0, lanes)
    done = 0
    while done < n:
        vl = rvv.vsetvl_e32m1(n - done)
        vx = rvv.vle32_v_i32m1(x + done, vl)
        better = rvv.vmsgt_vv_i32m1_b32(vx, best, vl)
        best = rvv.vmerge_vvm_i32m1_tu(best, best, vx, better, vl)
        where = rvv.vadd_vx_u32m1_tumu(better, where, rvv.vid_v_u32m1(vl), done, vl)
        done += vl
    top = rvv.vmv_x_s_i32m1_i32(rvv.vredmax_vs_i32m1_i32m1(best, best, lanes))
    ties = rvv.vmseq_vx_i32m1_b32(best, top, lanes)
    if by_index:
        return rvv.vmv_x_s_u32m1_u32(rvv.vredminu_vs_u32m1_u32m1_m(ties, where, rvv.vmv_s_x_u32m1(n, 1), lanes))
    return rvv.vmv_x_s_u32m1_u32(rvv.vslidedown_vx_u32m1(where, rvv.vfirst_m_b32(ties, lanes), 1))


def test_lane_order_is_caught_although_the_wrong_index_is_vlmax():
    x = np.minimum(np.arange(256, dtype=np.int32), 1)
    report = check_here("rvv", argmax, 256, x, False)
    difference = report.diagnosis.difference
    assert (difference.name, difference.value, difference.expected) == ("result", 8, 4)
    assert report.diagnosis.parting[0].place.source == "lanes = rvv.vsetvlmax_e32m1()"
    assert_clean(check_here("rvv", argmax, 256, x, True, expect=1))


def test_narrow_index():
    def reverse(n, x, y, is_wide):
        done = 0
        while done < n:
            vl = rvv.vsetvl_e8m4(n - done)
            vx = rvv.vle8_v_u8m4(x + done, vl)
            if is_wide:
                flipped = rvv.vrgatherei16_vv_u8m4(vx, rvv.vrsub_vx_u16m8(rvv.vid_v_u16m8(vl), vl - 1, vl), vl)
            else:
                numbers = rvv.vid_v_u8m4(vl)
                flipped = rvv.vrgather_vv_u8m4(vx, rvv.vrsub_vx_u8m4(numbers, (vl - 1) % 256, vl), vl)
            done += vl
            rvv.vse8_v_u8m4(y + n - done, flipped, vl)

    x, y = np.random.default_rng(0).integers(256, size=512, dtype=np.uint8), np.zeros(512, np.uint8)
    report = check_here("rvv", reverse, 512, x, y, False)
    assert failing(report, "vlen") == {(1024,), (2048,), (4096,)}
    [wrapped] = report.diagnosis.rounded
    assert (wrapped.place.source, wrapped.lanes) == ("numbers = rvv.vid_v_u8m4(vl)", tuple(range(256, 512)))
    assert "the smallest VLEN that shows it is 1024" in str(report)
    assert_clean(check_here("rvv", reverse, 512, x, y, True, expect={"y": x[::-1]}))


def copy_rows(x, y, first, count):
    x_gm, y_gm = asc.GlobalTensor(np.float32), asc.GlobalTensor(np.float32)
    x_gm.SetGlobalBuffer(x)
    y_gm.SetGlobalBuffer(y)
    row = asc.LocalTensor(np.float32, asc.TPosition.VECCALC, 0, 16)
    for number in range(first, first + count):
        asc.DataCopy(row, x_gm[number * 16], 16)
        asc.PipeBarrier(asc.PIPE_ALL)
        asc.DataCopy(y_gm[number * 16], row, 16)
        asc.PipeBarrier(asc.PIPE_ALL)


def shared_out(rows, x, y, is_faulty):
    block, blocks = asc.GetBlockIdx(), asc.GetBlockNum()
    if is_faulty:
        copy_rows(x, y, block * (rows // blocks), rows // blocks)
    else:
        copy_rows(x, y, rows * block // blocks, rows * (block + 1) // blocks - rows * block // blocks)


@pytest.fixture
def rows():
    return np.arange(1, 129, dtype=np.float32).reshape(8, 16), np.zeros((8, 16), np.float32)


def test_an_ascend_kernel_that_is_wrong_at_some_block_counts(rows):
    report = check_here("ascend910b", shared_out, 8, *rows, True, blocks=4)
    assert failing(report, "blocks") == {(3,), (7,), (Machine("ascend910b").cores,)}
    found = report.diagnosis
    assert (found.difference.index, found.difference.count, found.is_unwritten) == ((6, 0), 32, True)
    assert found.stored_at.source == "asc.DataCopy(y_gm[number * 16], row, 16)"
    assert [(gap.name, gap.spans) for gap in report.gaps] == [("x", "elements 96-127"), ("y", "elements 96-127")]
    assert_clean(check_here("ascend910b", shared_out, 8, *rows, False, blocks=4))


def test_a_block_count_that_is_part_of_the_contract_is_kept(rows):
    def fixed(x, y):
        copy_rows(x, y, asc.GetBlockIdx() * 2, 2)

    def tiled(x, y, tiling):
        is_last = asc.GetBlockIdx() == asc.GetBlockNum() - 1
        copy_rows(x, y, asc.GetBlockIdx() * tiling["rows"], tiling["last" if is_last else "rows"])

    for report in (
        check_here("ascend910b", fixed, *rows, blocks=4),
        check_here("ascend910b", tiled, *rows, {"rows": 3, "last": 2}, blocks=3),
    ):
        assert report and len(report.cells) == 1 and "not all block counts" in str(report)
    assert failing(check_here("ascend910b", fixed, *rows, blocks=4, block_counts=[2, 4]), "blocks") == {(2,)}
    assert check_here("ascend910b", shared_out, 8, *rows, True, blocks=4, block_counts=[1, 2, 4, 8])


def test_host_code_is_rerun_with_other_numbers_of_cores(rows):
    def host(machine, x, is_faulty):
        y = np.zeros_like(x)
        machine.run(shared_out, len(x), x, y, is_faulty, blocks=min(machine.cores, len(x)))
        return y

    report = check_here("ascend910b", host, rows[0], True)
    assert failing(report, "blocks") == {(3,), (7,)} and "DataCopy" in report.diagnosis.stored_at.source
    assert_clean(check_here("ascend910b", host, rows[0], False, expect=rows[0]))
