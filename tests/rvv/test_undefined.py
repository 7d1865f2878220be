"""Undefined lanes are reported where they reach a result, and nowhere else. VLEN is 128 throughout."""

import random

import numpy as np
import pytest
from lanescope.emulator import Machine, pointer
from lanescope.isa import rvv

v = rvv.of(np.uint32)
byte = rvv.of(np.uint8)


def findings_of(kernel, **options):
    return Machine("rvv", strict=False, **options).run(kernel, np.arange(8, dtype=np.uint32)).findings


def short(vl=2):
    """Lanes 2 and 3 are undefined."""
    return v.vid_v(vl)


def evens():
    return v.vmseq_vx(v.vand_vx(v.vid_v(4), 1, 4), 0, 4)


def odd_lanes_undefined():
    return v.vid_v_m(evens(), 4)


def total(values, vl):
    return v.vmv_x(v.vredsum_vs(values, v.vmv_s_x(0, 1), vl))


def through_scratch(values, vl):
    scratch = pointer(np.zeros(4, np.uint32))
    v.vse(scratch, values, 4)
    return v.vle(scratch, vl)


def short_mask():
    return v.vmseq_vx(v.vid_v(4), 1, 2)


def trimmed(x):
    return v.vleff_tu(v.vid_v(4), x + 6, np.zeros(1, np.uint64), 4)


def low_halves():
    """Of three bytes seen as two 16-bit lanes, the low bytes are defined and the last high byte is not."""
    return rvv.vreinterpret_u16m1(byte.vid_v(3))


TAIL, MASK = "agnostic-tail", "agnostic-mask"
# The same kernel, first reaching an undefined lane and then stopping just short of it.
PAIRS = {
    "store": (TAIL, lambda x, bad: v.vse(x, short(), 2 + bad)),
    "arithmetic": (TAIL, lambda x, bad: v.vse(x, v.vmul_vx(v.vadd(short(), short(4), 4), 3, 4), 2 + bad)),
    "reduction": (TAIL, lambda x, bad: total(short(), 2 + bad)),
    "lane 0 move": (TAIL, lambda x, bad: total(v.vmv_s_x(0, 4), 1 + bad)),
    "undisturbed tail": (TAIL, lambda x, bad: total(v.vadd_vx_tu(short(3), short(1), 1, 1), 3 + bad)),
    "mu is not tu": (TAIL, lambda x, bad: total(v.vadd_vx_mu(evens(), short(4), short(4), 1, 2), 2 + bad)),
    "placeholder": (TAIL, lambda x, bad: total(v.vmv_v_x_tu(v.vundefined(), 1, 2), 2 + bad)),
    "larger group": (TAIL, lambda x, bad: rvv.vse32(x, rvv.vlmul_ext_u32m2(short(4)), 4 + bad)),
    "slide down": (TAIL, lambda x, bad: v.vmv_x(v.vslidedown_vx(short(), 1 + bad, 4))),
    "slide up": (TAIL, lambda x, bad: v.vse(x, v.vslideup_vx(short(), short(), 2 - bad, 4), 4)),
    "gather": (TAIL, lambda x, bad: v.vse(x, v.vrgather_vx(short(), 1 + bad, 4), 4)),
    "gather index": (TAIL, lambda x, bad: v.vse(x, v.vrgather_vv(short(4), short(), 4), 2 + bad)),
    "compress": (TAIL, lambda x, bad: v.vse(x, v.vcompress_vm(short(4), evens(), 4), 2 + bad)),
    "compress mask": (TAIL, lambda x, bad: v.vse(x, v.vcompress_vm(short(4), short_mask(), 4), 1 + bad)),
    "tuple": (TAIL, lambda x, bad: v.vse(x, v.vget(v.vlseg2e(x, 3), 1), 3 + bad)),
    "segment store": (TAIL, lambda x, bad: v.vsseg2e(x, v.vcreate(short(4), short()), 2 + bad)),
    "reinterpret": (TAIL, lambda x, bad: byte.vse(x.cast(np.uint8), byte.vreinterpret(short()), 8 + bad)),
    "half a lane": (TAIL, lambda x, bad: rvv.vse8(x.cast(np.uint8), rvv.vnsrl(low_halves(), 8 * bad, 2), 2)),
    "mask as bits": (TAIL, lambda x, bad: v.vmv_x(v.vand_vx(v.vreinterpret(evens()), 15 + 16 * bad, 1))),
    "mask as a number": (TAIL, lambda x, bad: rvv.vmv_x(byte.vreinterpret(evens())) & 15 + 16 * bad),
    "one bit of it": (TAIL, lambda x, bad: rvv.vmv_x(rvv.vreinterpret_i8m1(evens())) >> 3 + bad & 1),
    "carries go up": (TAIL, lambda x, bad: v.vmv_x(v.vsub_vx(v.vreinterpret(evens()), 1, 1)) & 15 + 16 * bad),
    "population": (TAIL, lambda x, bad: v.vcpop(short_mask(), 2 + bad)),
    "first bit": (TAIL, lambda x, bad: v.vfirst(v.vmseq_vx(v.vid_v(4), 1 + bad, 2), 4)),
    "running count": (TAIL, lambda x, bad: v.vse(x, v.viota_m(short_mask(), 4), 3 + bad)),
    "undefined mask": (TAIL, lambda x, bad: total(v.vadd_vx_mu(short_mask(), short(4), short(4), 1, 4), 2 + bad)),
    "store mask": (TAIL, lambda x, bad: v.vse_m(short_mask(), x, short(4), 2 + bad)),
    "address": (TAIL, lambda x, bad: v.vluxei32(x, v.vsll_vx(short(), 2, 2), 2 + bad)),
    "mask store": (TAIL, lambda x, bad: v.vsm(x.cast(np.uint8), short_mask(), 2 + bad)),
    "spill": (TAIL, lambda x, bad: total(through_scratch(short(), 4), 2 + bad)),
    "scalar load": (TAIL, lambda x, bad: (v.vse(x, short(), 4), x[1 + bad], v.vse(x, short(4), 4))),
    "overwritten": (TAIL, lambda x, bad: (v.vse(x, short(), 4), v.vse(x, short(4), 4 - bad))),
    "first fault": (TAIL, lambda x, bad: total(trimmed(x), 2 + bad)),
    "masked off": (MASK, lambda x, bad: v.vse(x, odd_lanes_undefined(), 1 + bad)),
    "same mask": (MASK, lambda x, bad: v.vse_m(v.vmset_m(4) if bad else evens(), x, odd_lanes_undefined(), 4)),
    "longer under it": (TAIL, lambda x, bad: v.vse_m(m := evens(), x, v.vadd(m, v.vid_v_m(m, 2), 1, 4), 2 + bad)),
    "merge": (MASK, lambda x, bad: total(v.vmerge(*(short(4), odd_lanes_undefined())[:: 1 - 2 * bad], evens(), 4), 4)),
    "and with 0": (
        MASK,
        lambda x, bad: v.vcpop((v.vmor if bad else v.vmand)(v.vmsbf(evens(), evens(), 4), evens(), 4), 4),
    ),
    "xor itself": (MASK, lambda x, bad: total((v.vor if bad else v.vxor)(*[odd_lanes_undefined()] * 2, 4), 4)),
}


@pytest.mark.slow
@pytest.mark.parametrize("agnostic", ["ones", "undisturbed", "random"])
@pytest.mark.parametrize("name", PAIRS)
def test_reported_only_when_it_reaches_a_result(name, agnostic):
    code, kernel = PAIRS[name]
    assert findings_of(lambda x: kernel(x, 0), agnostic=agnostic) == []
    assert findings_of(lambda x: kernel(x, 1), agnostic=agnostic)[0].code == code


def test_the_report_names_both_ends_and_the_fix():
    def dot(x):
        acc = v.vmv_v_x(0, 4)
        for start, vl in ((0, 4), (4, 1)):
            acc = rvv.vadd_vv_u32m1(acc, v.vle(x + start, vl), vl)
        folded = v.vredsum_vs(acc, v.vmv_s_x(0, 1), 4)
        return v.vmv_x(folded)

    [finding] = findings_of(dot, agnostic="undisturbed")
    made, folded = finding.related
    assert finding.source == "return v.vmv_x(folded)"
    assert (made.line, folded.line) == (finding.line - 2, finding.line - 1)
    assert made.message == "vadd_vv_u32m1 ran with vl = 1 of 4, which left lanes 1-3 agnostic"
    assert "took in lanes 1-3, with vl = 4" in folded.message
    assert "vadd_vv_u32m1_tu" in finding.help


def test_undefined_output_blames_the_store_and_names_the_elements():
    def kernel(x):
        v.vse(x + 4, short(), 4)
        v.vid_v(1)

    [finding] = findings_of(kernel)
    assert finding.source == "v.vse(x + 4, short(), 4)"
    assert "elements 6-7 of `x`" in finding.message


def test_a_scratch_array_overwritten_with_numpy_is_defined_again():
    def kernel(x):
        scratch = np.zeros(4, np.uint32)
        v.vse(pointer(scratch), short(), 4)
        scratch[:] = 7
        return total(v.vle(pointer(scratch), 4), 4)

    assert findings_of(kernel) == []


def test_fields_of_structs_are_tracked():
    blocks = np.zeros(2, [("scale", np.float16), ("codes", np.uint8, 6)])
    run = Machine("rvv", strict=False).run(lambda y: byte.vse(y[1]["codes"] + 2, byte.vid_v(3), 4), blocks)
    assert blocks["codes"][1, :5].tolist() == [0, 0, 0, 1, 2]
    assert [finding.code for finding in run.findings] == ["agnostic-tail"]


@pytest.mark.parametrize(("vl", "codes"), [(3, []), (4, ["unwritten-data"])])
def test_slack_may_be_read_but_not_used(vl, codes):
    run = Machine("rvv").run(lambda x: total(v.vle(x, 4), vl), pointer(np.ones(3, np.uint32), slack=16))
    assert [finding.code for finding in run.findings] == codes


def histogram(store):
    def kernel(x):
        offsets = v.vsll_vx(v.vsrl_vx(v.vid_v(4), 1, 4), 2, 4)
        store(x, offsets, v.vadd_vx(v.vluxei32(x, offsets, 4), 1, 4), 4)

    return kernel


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (histogram(v.vsoxei32), "updates are lost"),
        (histogram(v.vsuxei32), "updates are lost"),
        (lambda x: v.vsse(x, 0, v.vid_v(4), 4), "lanes 0-3 of vsse32_v_u32m1 write element 0 of `x`"),
        (lambda x: v.vsse(x, 0, v.vmv_v_x(1, 4), 4), None),
        (lambda x: v.vsoxei32(x, v.vmv_v_x(4, 4), v.vid_v(4), 4), None),
    ],
)
def test_colliding_lanes(kernel, message):
    findings = findings_of(kernel)
    assert [(each.code, message in each.message) for each in findings] == [("colliding-lanes", True)] * bool(message)
    assert findings_of(kernel, ignore="colliding-lanes") == []


def test_lanes_that_did_not_fit_are_noted():
    def kernel():
        rvv.vsadd_vx_i8m1(rvv.vreinterpret_i8m1(byte.vid_v(3)), 126, 3)
        rvv.vfcvt_x_f_v_i32m1(rvv.vfslide1up_vf_f32m1(rvv.vfmv_v_f_f32m1(1.5, 4), 3e9, 4), 4)

    notes = {each.name: "".join(each.lane_notes) for each in Machine("rvv", record="values").run(kernel).trace}
    assert (notes["vsadd.vx"], notes["vfcvt.x.f.v"]) == ("..c" + "u" * 13, "c...")


def random_program(seed):
    def kernel():
        choose = random.Random(seed)
        values, masks = [v.vid_v(4), v.vmv_v_x(0x00FF0100, 4)], [evens()]
        for _ in range(25):
            a, b, m, n = choose.choice(values), choose.choice(values), choose.choice(masks), choose.choice(masks)
            vl, k = choose.choice([1, 2, 3, 4, 4, 4]), choose.randrange(4)
            binary = choose.choice(["vadd", "vand", "vor", "vxor", "vsll", "vsrl", "vminu", "vmul", "vrgather"])
            pool, function, args = choose.choice(
                [
                    (values, binary, (a, b)),
                    (values, binary, (m, a, b)),
                    (values, f"{binary}_tumu", (m, b, a, b)),
                    (values, f"{binary}_tum", (m, b, a, b)),
                    (values, "vslidedown_tu", (b, a, k)),
                    (values, "vslideup", (m, a, b, k)),
                    (values, "vslide1down", (a, k)),
                    (values, "vmerge", (a, b, m)),
                    (values, "vcompress_tu", (b, a, m)),
                    (values, "vredmaxu_tum", (m, b, a, b)),
                    (values, "viota_mu", (m, a, n)),
                    (masks, "vmsltu_mu", (m, n, a, b)),
                    (masks, choose.choice(["vmand", "vmorn", "vmxor"]), (m, n)),
                    (masks, choose.choice(["vmsbf", "vmsif", "vmsof"]), (m,)),
                ]
            )
            pool.append(getattr(rvv, function)(*args, vl))

    return kernel


@pytest.mark.parametrize("seed", range(100))
def test_a_lane_that_differs_between_machines_is_marked(seed):
    traces = [
        Machine("rvv", agnostic=fill, record="values").run(random_program(seed)).trace
        for fill in ("ones", "undisturbed", "random")
    ]
    for first, *others in zip(*traces, strict=True):
        for other in others:
            differs = first.lanes != other.lanes
            assert (first.lane_notes[differs] == "u").all(), first
