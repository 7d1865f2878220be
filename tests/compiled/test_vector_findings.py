"""A kernel in C draws the findings of its twin in Python, at the same lines, however it is optimised."""

import re

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import rvv

# Each line is a statement of both languages. VLMAX is 4 for 32-bit lanes, and the arrays have 8 elements.
KERNELS = {
    "accumulator_without_tu": (
        "agnostic-tail",
        """sum = vle32_v_i32m1(x, 4)
        part = vadd_vv_i32m1(sum, vle32_v_i32m1(x + 4, n), n)
        total = vredsum_vs_i32m1_i32m1(part, vmv_s_x_i32m1(0, 1), 4)
        vse32_v_i32m1(out, total, 1)""",
    ),
    "accumulator_with_tu": (
        None,
        """sum = vle32_v_i32m1(x, 4)
        part = vadd_vv_i32m1_tu(sum, sum, vle32_v_i32m1(x + 4, n), n)
        total = vredsum_vs_i32m1_i32m1(part, vmv_s_x_i32m1(0, 1), 4)
        vse32_v_i32m1(out, total, 1)""",
    ),
    "masked_off_lanes_stored": (
        "agnostic-mask",
        """v = vle32_v_i32m1(x, 4)
        some = vadd_vx_i32m1_m(vmsgt_vx_i32m1_b32(v, 1, 4), v, 5, 4)
        vse32_v_i32m1(out, some, 4)""",
    ),
    "masked_off_lanes_left_out": (
        None,
        """v = vle32_v_i32m1(x, 4)
        mask = vmsgt_vx_i32m1_b32(v, 1, 4)
        vse32_v_i32m1_m(mask, out, vadd_vx_i32m1_m(mask, v, 5, 4), 4)""",
    ),
    "tail_slid_down": (
        "agnostic-tail",
        """v = vle32_v_i32m1(x, n)
        vse32_v_i32m1(out, vslidedown_vx_i32m1(v, 1, n), n)""",
    ),
    "tail_reinterpreted": (
        "agnostic-tail",
        """v = vreinterpret_v_i32m1_i8m1(vle32_v_i32m1(x, n))
        vse32_v_i32m1(out, vreinterpret_v_i8m1_i32m1(vnot_v_i8m1(v, 16)), 4)""",
    ),
    "body_reinterpreted": (
        None,
        """v = vreinterpret_v_i32m1_i8m1(vle32_v_i32m1(x, n))
        vse32_v_i32m1(out, vreinterpret_v_i8m1_i32m1(vnot_v_i8m1(v, 4 * n)), n)""",
    ),
    "tail_as_a_mask": (
        "agnostic-tail",
        """v = vle32_v_i32m1(x, 4)
        mask = vmsgt_vx_i32m1_b32(v, 1, n)
        vse32_v_i32m1_m(mask, out, v, 4)""",
    ),
    "tail_after_compress": (
        "agnostic-tail",
        """v = vle32_v_i32m1(x, 4)
        packed = vcompress_vm_i32m1(v, vmsgt_vx_i32m1_b32(v, 1, 4), 4)
        vse32_v_i32m1(out, packed, 4)""",
    ),
    "tail_through_memory": (
        "agnostic-tail",
        """v = vle32_v_i32m1(x, n)
        vse32_v_i32m1(out, v, 4)
        vse32_v_i32m1(out + 4, vlse32_v_i32m1(out + 3, -4, 4), 4)
        vse32_v_i32m1(out, vle32_v_i32m1(x, 4), 4)""",
    ),
    "interleaved_with_a_tail": (
        None,
        """low = vreinterpret_v_i32m1_u32m1(vle32_v_i32m1(x, 4))
        high = vreinterpret_v_i32m1_u32m1(vle32_v_i32m1(x + 4, n))
        both = vwmaccu_vx_u64m2(vwaddu_vv_u64m2(low, high, 4), 0xFFFFFFFF, high, 4)
        vse32_v_i32m2(out, vreinterpret_v_i64m2_i32m2(vreinterpret_v_u64m2_i64m2(both)), 2 * n + 1)""",
    ),
    "interleaved_tail_stored": (
        "agnostic-tail",
        """low = vreinterpret_v_i32m1_u32m1(vle32_v_i32m1(x, 4))
        high = vreinterpret_v_i32m1_u32m1(vle32_v_i32m1(x + 4, n))
        both = vwmaccu_vx_u64m2(vwaddu_vv_u64m2(low, high, 4), 0xFFFFFFFF, high, 4)
        vse32_v_i32m2(out, vreinterpret_v_i64m2_i32m2(vreinterpret_v_u64m2_i64m2(both)), 2 * n + 2)""",
    ),
    "load_past_the_end": ("out-of-bounds", "vse32_v_i32m1(out, vle32_v_i32m1(x + 6, n), n)"),
    "store_before_the_start": ("out-of-bounds", "vsse32_v_i32m1(out + 1, -4, vle32_v_i32m1(x, n), n)"),
    "masked_off_past_the_end": (
        None,
        """mask = vmslt_vx_i32m1_b32(vle32_v_i32m1(x, 4), 2, 4)
        vse32_v_i32m1_m(mask, out + 6, vle32_v_i32m1_m(mask, x + 6, 4), 4)""",
    ),
    "misaligned": ("misaligned-element", "vse32_v_i32m1(out, vlse32_v_i32m1(x, 6, n), n)"),
    "colliding": ("colliding-lanes", "vsse32_v_i32m1(out, n - 3, vle32_v_i32m1(x, n), n)"),
}


def run(kernel, *arrays, **options):
    arrays = arrays or (np.zeros(8, np.int32), np.arange(8, dtype=np.int32), 3)
    return Machine("rvv", strict=False, **options).run(kernel, *arrays)


def in_c(line):
    return re.sub(r"^(\w+) =", r"__auto_type \1 =", re.sub(r"\b(v\w+\()", r"__riscv_\1", line.strip())) + ";"


@pytest.fixture(scope="module", params=["-O0 -mllvm -optimize-regalloc", "-O2"])
def program(request, compile_c):
    functions = [
        f"#line 1\nvoid {name}(int32_t *out, const int32_t *x, long n) {{\n"
        + "\n".join(map(in_c, text.splitlines()))
        + "}\n"
        for name, (_, text) in KERNELS.items()
    ]
    return compile_c("#include <riscv_vector.h>\n" + "".join(functions), *request.param.split())


@pytest.mark.slow
@pytest.mark.parametrize("name", KERNELS)
def test_twins_draw_the_same_finding(program, name):
    code, text = KERNELS[name]
    names = {each: getattr(rvv, each) for each in re.findall(r"\b(v\w+)\(", text)}
    exec(f"def kernel(out, x, n):\n        {text}", names)
    python, c = run(names["kernel"]).findings, run(program[name]).findings
    assert [each.code for each in python] == [code] * bool(code)
    assert [(each.code, each.line) for each in c] == [(each.code, each.line) for each in python]
    if code in ("agnostic-tail", "agnostic-mask"):
        assert c[0].related[0].line == python[0].related[0].line


TRIPS = {
    "whole-register move": "vmv2r.v v10, v8; vmv1r.v v16, v10",
    "spill": "addi sp, sp, -32; vs2r.v v8, (sp); vl1re64.v v16, (sp); addi sp, sp, 32",
    "x register": "vsetivli zero, 1, e64, m8, ta, ma; vmv.x.s t0, v8; not t0, t0; vmv.s.x v16, t0",
    "f register": "vsetivli zero, 1, e64, m1, ta, ma; vfmv.f.s ft0, v8; vfmv.v.f v16, ft0",
    "scalar copy": "addi t1, sp, -16; vs1r.v v8, (t1); ld t0, (t1); sd t0, -16(t1); addi t1, t1, -16; vl1r.v v16, (t1)",
    "mask": "vsetivli zero, 8, e8, m1, ta, ma; vmseq.vi v0, v8, 0; vmv.v.i v16, 0; vmerge.vim v16, v16, 1, v0",
}


@pytest.mark.parametrize("trip", TRIPS)
def test_a_tail_keeps_its_marks_and_the_body_gains_none(assemble, trip):
    program = assemble(f"""
        vsetivli zero, 5, e8, m1, ta, ma; vle8.v v8, (a0)
        {TRIPS[trip]}
        vsetvli zero, a1, e8, m1, ta, ma; vse8.v v16, (a0)
    """)
    assert not run(program["f"], np.ones(16, np.uint8), 5).findings
    [finding] = run(program["f"], np.ones(16, np.uint8), 6).findings
    assert (finding.code, finding.line, finding.related[0].line) == ("agnostic-tail", 3, 1)
    assert "element 5 of" in finding.message


def test_a_mask_may_be_moved_out_whole_if_its_tail_is_cleared(assemble):
    program = assemble(
        "vsetivli zero, 5, e8, m1, ta, ma; vid.v v8; vmsgtu.vi v0, v8, 2; vmv.x.s t0, v0; and a0, a0, t0"
    )
    done = run(program["f"], 0b11111)
    assert (done.result, list(done.findings)) == (0b11000, [])
    assert [each.code for each in run(program["f"], 0b111111).findings] == ["agnostic-tail"]


@pytest.mark.parametrize(
    ("code", "low_bits"),
    [
        ("vwaddu.vv v16, v8, v8", 6),
        ("vwsub.vx v16, v8, a0", 4),
        ("vwmulu.vv v16, v8, v8", 9),
        ("vmv.v.i v16, 1; vmacc.vv v16, v8, v8", 10),
        ("vredor.vs v16, v8, v8", 3),
        ("vredxor.vs v16, v8, v8", 0),
        ("vredsum.vs v16, v8, v8", 6),
    ],
)
def test_arithmetic_on_a_mask_leaves_its_low_bits_defined(assemble, code, low_bits):
    program = assemble(f"""
        vsetivli zero, 4, e8, m1, ta, ma; vid.v v9; vmsleu.vi v8, v9, 1; vsetivli zero, 1, e8, m1, ta, ma
        {code}; vmv.x.s t0, v16; and a0, a0, t0
    """)
    done = run(program["f"], 0b1111)
    assert (done.result, list(done.findings)) == (low_bits, [])
    assert [each.code for each in run(program["f"], 0b11111).findings] == ["agnostic-tail"]


@pytest.mark.parametrize(
    "count", ["vcpop.m a0, v0", "vfirst.m a0, v0", "viota.m v16, v0; vslidedown.vi v8, v16, 3; vmv.x.s a0, v8"]
)
@pytest.mark.parametrize("bit", [1, 2])
def test_no_bit_of_a_count_over_a_tail_is_defined(assemble, count, bit):
    program = assemble(f"""
        vsetivli zero, 1, e8, m1, ta, ma; vmclr.m v0; vsetivli zero, 5, e8, m1, ta, ma
        {count}; andi a0, a0, {bit}
    """)
    assert [each.code for each in run(program["f"]).findings] == ["agnostic-tail"]


@pytest.mark.parametrize("agnostic", ["ones", "undisturbed", "random"])
@pytest.mark.parametrize("test", ["vcpop.m t0, v0; snez a0, t0", "vfirst.m t0, v0; slti a0, t0, 0; xori a0, a0, 1"])
def test_one_defined_set_bit_settles_that_a_mask_has_one(assemble, test, agnostic):
    program = assemble(f"""
        vsetivli zero, 1, e8, m1, ta, ma; vmv.v.i v8, 0; vsetivli zero, 7, e8, m1, ta, ma
        vslide1down.vx v9, v8, a0; vmsne.vi v0, v9, 0; {test}
    """)
    done = run(program["f"], 1, agnostic=agnostic)
    assert (done.result, list(done.findings)) == (1, [])
    assert [each.code for each in run(program["f"], 0, agnostic=agnostic).findings] == ["agnostic-tail"]


@pytest.mark.parametrize("agnostic", ["ones", "undisturbed"])
@pytest.mark.parametrize(
    ("code", "operand", "is_defined"),
    [("vadd", 0x11, True), ("vadd", 0x14, False), ("vsub", 0x11, False), ("vsub", 0x10, True), ("vrsub", 0x1C, True)],
)
def test_a_sum_is_undefined_only_as_far_as_a_carry_can_reach(assemble, code, operand, is_defined, agnostic):
    program = assemble(f"""
        vsetivli zero, 2, e8, m1, ta, ma; vmclr.m v8; vand.vi v8, v8, 12
        {code}.vx v8, v8, a0; vmv.x.s a0, v8; andi a0, a0, 0xF0
    """)
    assert bool(run(program["f"], operand, agnostic=agnostic).findings) != is_defined


def test_a_policy_that_the_compiler_made_void_is_not_advised_again(compile_c):
    program = compile_c("""
        #include <riscv_vector.h>
        void f(int16_t *out, const int32_t *x, long n) {
          vint32m1_t v = __riscv_vle32_v_i32m1(x, 4);
          __riscv_vse16(out, __riscv_vnsra_tu(__riscv_vlmul_trunc_i16mf2(__riscv_vreinterpret_i16m1(v)), v, 1, n), 4);
        }
    """)
    [finding] = run(program["f"], np.zeros(4, np.int16), np.ones(4, np.int32), 3).findings
    assert finding.code == "agnostic-tail" and "`tu` is void" in finding.help


def test_a_register_that_was_never_written_is_named(assemble):
    [finding] = run(assemble("vsetivli zero, 4, e32, m1, ta, ma; vadd.vi v8, v9, 1; vse32.v v8, (a0)")["f"]).findings
    assert finding.code == "unwritten-data" and "v9" in finding.message


@pytest.mark.parametrize("clear", ["vxor.vv v8, v8, v8", "vsub.vv v8, v9, v9", "vand.vi v8, v8, 0", "vmclr.m v8"])
def test_clearing_a_register_does_not_read_it(assemble, clear):
    out = np.ones(2, np.uint8)
    program = assemble(f"vsetivli zero, 16, e8, m1, ta, ma; {clear}; vsm.v v8, (a0)")
    assert not run(program["f"], out).findings and not out.any()


def test_a_fault_only_first_load_stops_where_the_array_ends(assemble):
    program = assemble("vsetivli zero, 16, e8, m1, ta, ma; vle8ff.v v8, (a0); vse8.v v8, (a1); csrr a0, vl")
    done = run(program["f"], np.arange(5, dtype=np.uint8), out := np.zeros(5, np.uint8))
    assert (done.result, list(done.findings), out.tolist()) == (5, [], [0, 1, 2, 3, 4])


def test_a_fault_only_first_load_blames_only_lane_0(assemble):
    program = assemble("vsetivli zero, 4, e32, m1, ta, ma; addi a0, a0, 32; vle32ff.v v8, (a0)")
    [finding] = run(program["f"]).findings
    assert finding.code == "out-of-bounds" and "reads 1 element past the end" in finding.message


def test_one_gather_may_reach_several_arrays(assemble):
    program = assemble("""
        vsetivli zero, 3, e64, m2, ta, ma; vle64.v v8, (a0); vluxei64.v v12, (zero), v8
        vadd.vi v12, v12, 1; vsuxei64.v v12, (zero), v8
    """)
    arrays = [np.array([value]) for value in (7, 8, 9)]
    assert not run(program["f"], arrays, record="values").findings
    assert [int(each[0]) for each in arrays] == [8, 9, 10]
