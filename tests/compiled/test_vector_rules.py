"""What the specification forbids, and the choices that it leaves to a machine."""

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled.vector.words import parse
from lanescope.isa.rvv.encodings import FIELDS, UNMASKED_BIT, all_encodings

ENCODINGS = {each.name: each for each in all_encodings()}


def word(text):
    """An assembler refuses many of these, so they are put together here. Operands are just numbers."""
    name, *operands = text.split()
    encoding = ENCODINGS[name]
    bits = encoding.pattern | (UNMASKED_BIT if encoding.maskable and "v0.t" not in operands else 0)
    for field, number in zip(encoding.syntax, operands, strict=False):
        bits |= int(number) << FIELDS[field]
    assert parse(bits).name == name
    return f".word {bits:#x}"


ILLEGAL = [
    ("e32, m2", word("vadd.vv 3 4 6"), "vd is a group of 2 registers, and v3 is no multiple of 2"),
    ("e32, m2", word("vwadd.vv 6 8 10"), "vd is a group of 4 registers"),
    ("e32, m1", word("vmv4r.v 4 10"), "vs2 is a group of 4 registers"),
    ("e32, m8", word("vwadd.vv 0 16 24"), "EMUL = 16"),
    ("e8, m2", word("vle64.v 0 10"), "EMUL = 16"),
    ("e64, m1", word("vwadd.vv 2 4 5"), "128-bit elements"),
    ("e8, m1", word("vfadd.vv 1 2 3"), "no 8-bit floats"),
    ("e16, m1", word("vzext.vf4 1 2"), "fewer than 8 bits"),
    ("e32, m1", word("vfwcvtbf16.f.f.v 2 4"), "bfloat16 has 16 bits"),
    ("e32, m4", word("vlseg3e32.v 4 10"), "3 fields with EMUL = 4 need 12 registers"),
    ("e32, m1", word("vlseg3e32.v 30 10"), "run past v31"),
    ("e32, m1", word("vadd.vv 0 1 2 v0.t"), "overlaps the mask v0"),
    ("e32, m1", word("vadc.vvm 0 1 2"), "overlaps the mask v0"),
    ("e32, m1", word("vwadd.vv 2 2 4"), "only the highest-numbered part"),
    ("e32, mf2", word("vwadd.vv 2 2 4"), "EMUL is below 1"),
    ("e32, m1", word("vnsrl.wi 3 2 1"), "only the lowest-numbered part"),
    ("e32, m2", word("vmseq.vv 3 2 4"), "only the lowest-numbered part"),
    ("e32, m1", word("vslideup.vi 2 2 1"), "which vslideup forbids"),
    ("e32, m1", word("vrgather.vv 2 3 2"), "which vrgather forbids"),
    ("e32, m1", word("vcompress.vm 2 3 2"), "which vcompress forbids"),
    ("e32, m1", word("vmsbf.m 0 1 v0.t"), "which vmsbf forbids"),
    ("e32, m1", word("vluxseg2ei32.v 2 10 3"), "an indexed segment load forbids"),
    ("e32, m1", word("vwadd.wv 2 4 5"), "two element widths, 64 and 32"),
    ("e32, m1", word("vadd.vv 1 0 2 v0.t"), "two element widths, 32 and 1"),
    ("e32, m1", ".word 0x5e2080d7", "the vs2 field of vmv.v.v must be 0"),
    ("e32, m1", ".word 0x6421a0d7", "vmand.mm has no masked form"),
    ("e32, m1", ".word 0x12050087", "no instruction with this encoding"),
    ("e32, m1", "csrwi frm, 5; vfsgnj.vv v1, v2, v3", "frm is 5"),
    ("e32, m1", "csrwi vl, 1", "vl is read-only"),
    ("e32, m1", "csrwi vstart, 1; vadd.vv v1, v2, v3", "vstart is 1"),
    ("e32, m1", "csrwi vstart, 4; vle32.v v1, (a0)", "the last lane is 3"),
    ("e64, mf2", "vmv1r.v v1, v2", "SEW / LMUL may be at most 64"),
    ("e32, m1", "vsetvli zero, zero, e32, m2, ta, ma; vid.v v2", "changes VLMAX"),
]


@pytest.fixture(scope="module")
def illegal_program(compile_c):
    cases = enumerate(ILLEGAL)
    lines = [f".globl f{n}; f{n}: vsetivli zero, 2, {vtype}, ta, ma; {code}; ret" for n, (vtype, code, _) in cases]
    return compile_c("\n".join(lines), name="illegal.S")


@pytest.mark.parametrize("number", range(len(ILLEGAL)), ids=[rule for *_, rule in ILLEGAL])
def test_an_illegal_instruction_says_which_rule_it_broke(illegal_program, number):
    [finding] = Machine("rvv", strict=False).run(illegal_program[f"f{number}"], np.zeros(64, np.int32)).findings
    assert (finding.code, finding.line) == ("illegal-instruction", number + 1)
    assert ILLEGAL[number][2] in " ".join([finding.message, *(each.message for each in finding.related)])


def test_c_runs_where_the_compiler_reads_one_register_with_two_widths(compile_c):
    program = compile_c("""
        #include <riscv_vector.h>
        long f(const int32_t *x) {
          vint32m1_t v = __riscv_vle32_v_i32m1(x, 4);
          return __riscv_vmv_x(__riscv_vwredsum(v, __riscv_vreinterpret_i64m1(v), 4));
        }
    """)
    data = np.array([1, 2, 3, 4], np.int32)
    assert Machine("rvv").run(program["f"], data).result == data.view(np.int64)[0] + data.sum()


def test_only_whole_register_transfers_run_before_the_first_vsetvli(assemble):
    data = np.arange(32, dtype=np.uint8)
    program = assemble("vl1r.v v1, (a0); addi a0, a0, 16; vs1r.v v1, (a0)\nvid.v v1")
    [finding] = Machine("rvv", strict=False).run(program["f"], data).findings
    assert finding.line == 2 and "no vsetvli has run yet" in finding.message
    assert data.tolist() == [*range(16)] * 2


@pytest.mark.parametrize(("code", "name"), [("vandn.vv v1, v2, v3", "Zvbb"), ("vaesz.vs v1, v2", "Zvk")])
def test_an_extension_that_is_not_modelled_is_named(assemble, code, name):
    program = assemble(f".option arch, +zvbb, +zvkned; vsetivli zero, 4, e32, m1, ta, ma; {code}")
    [finding] = Machine("rvv", strict=False).run(program["f"]).findings
    assert finding.code == "unsupported" and name in finding.message


def test_bfloat16_runs_only_on_a_chip_that_has_it(assemble):
    program = assemble("""
        .option arch, +zvfbfwma; vsetivli zero, 2, e16, mf2, ta, ma; vle32.v v8, (a0)
        vfncvtbf16.f.f.w v9, v8; vfwcvtbf16.f.f.v v10, v9; vfwmaccbf16.vv v10, v9, v9; vse32.v v10, (a0)
    """)
    data = np.array([3 + 2**-10, -0.5], np.float32)
    Machine("rvv").run(program["f"], data)
    assert data.tolist() == [12, -0.25]
    [finding] = Machine("spacemit-x60", strict=False).run(program["f"], data).findings
    assert finding.code == "illegal-instruction" and "Zvfbfmin" in finding.message


@pytest.mark.parametrize(("rule", "granted"), [("max", [4, 4, 4, 4]), ("balanced", [4, 3, 4, 4])])
def test_vl_follows_the_machines_rule(assemble, rule, granted):
    kernel = assemble("vsetvli a0, a0, e32, m1, ta, ma")["f"]
    assert [Machine("rvv", vl_rule=rule).run(kernel, avl).result for avl in (4, 5, 7, 8)] == granted


@pytest.mark.parametrize(("agnostic", "tail"), [("ones", 255), ("undisturbed", 7)])
def test_an_agnostic_tail_reaches_to_the_end_of_the_register(assemble, agnostic, tail):
    program = assemble("vl1r.v v1, (a0); vsetivli zero, 1, e8, mf8, ta, ma; vadd.vi v1, v1, 1; vs1r.v v1, (a0)")
    data = np.full(16, 7, np.uint8)
    [finding] = Machine("rvv", agnostic=agnostic, strict=False).run(program["f"], data).findings
    assert data.tolist() == [8] + [tail] * 15 and "elements 1-15" in finding.message
