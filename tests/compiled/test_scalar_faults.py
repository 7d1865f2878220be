"""Scalar code that goes astray, or uses undefined data, draws one finding at the user's line."""

import pytest
from lanescope.emulator import Machine

SOURCE = r"""
#include <math.h>
#include <riscv_vector.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline))
static int table[4];
static void *volatile nothing, *volatile far = (void *)0x123456, *volatile data = table;
APART static int tail_lane(void) { return __riscv_vmv_x(__riscv_vslidedown(__riscv_vmv_v_x_i32m1(1, 1), 2, 1)); }
APART static char *five_letters(void) { return memset(malloc(5), 'a', 5); }

void null_call(void) { ((void (*)(void))nothing)(); }
void wild_call(void) { ((void (*)(void))far)(); }
void data_call(void) { ((void (*)(void))data)(); }
void bad_callback(void) { qsort(table, 4, 4, far); }
void smashed(void) { char text[8], *volatile start = text; memset(start, 'A', 64); puts(""); nothing = 0; }
int recursion(void) { char frame[9000], *volatile start = frame; *start = 1; return recursion() + *start; }
void huge_frame(void) { char all[100 << 20], *volatile start = all; *start = 1; }
void no_instruction(void) { asm volatile(".word 0xffffffff"); }
void privileged(void) { asm volatile("mret"); }
void machine_csr(void) { asm volatile("csrr t0, mstatus"); }
void other_extension(void) { asm volatile(".insn r 0x33, 1, 5, t0, t0, t0"); }
void reserved_rounding(void) { asm volatile("fsrmi 5; fadd.s ft0, ft0, ft0"); }
void trapped(void) { __builtin_trap(); }
void spins(void) { asm volatile("1: j 1b"); }
void waits(void) { while (!nothing) {} }
void rewrites(void) { *(volatile short *)spins = 0; }
void prints(void) { printf("%d\n", tail_lane()); }
void prints_by_pointer(void) { int (*volatile print)(const char *, ...) = printf; print("%x\n", tail_lane()); }
double computes(void) { return cbrt(tail_lane()); }
size_t measures(void) { char *volatile text = five_letters(); return strlen(text); }
void buffers(void) { int lane = tail_lane(); setvbuf(stdout, 0, _IOFBF, 0); fwrite(&lane, 4, 1, stdout); }

APART static void innocent(int n) { printf("%d", n); }
APART static void guilty(int n) { printf("%d\n", n); }
void nested(void) { innocent(1); innocent(2); guilty(tail_lane()); innocent(3); }
"""


@pytest.fixture(scope="module", params=["-O0", "-O2"])
def findings_of(request, compile_c):
    """At -O2, most of the library calls are tail calls."""
    program = compile_c(SOURCE, request.param)
    return lambda name, **options: (
        Machine("rvv", strict=False, step_limit=20_000, **options).run(program[name]).findings
    )


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("null_call", "out-of-bounds", "jumps to a null pointer"),
        ("wild_call", "out-of-bounds", "address 0x123456, where there is no code"),
        ("data_call", "out-of-bounds", "into `table` (4 x int32), which is not code"),
        ("bad_callback", "out-of-bounds", "it happens in `qsort`"),
        ("smashed", "out-of-bounds", "the return address was overwritten"),
        ("recursion", "out-of-bounds", "stack overflow"),
        ("huge_frame", "out-of-bounds", "stack overflow"),
        ("no_instruction", "illegal-instruction", "0xffffffff is not an instruction"),
        ("privileged", "illegal-instruction", "is privileged"),
        ("machine_csr", "illegal-instruction", "CSR 0x300 is privileged"),
        ("other_extension", "unsupported", "Zbc"),
        ("reserved_rounding", "illegal-instruction", "frm = 5 is reserved"),
        ("trapped", "illegal-instruction", "__builtin_trap"),
        ("spins", "step-limit", "jumps to itself"),
        ("waits", "step-limit", "a loop that never ends"),
        ("rewrites", "out-of-bounds", "the program's code, which is read-only"),
        ("prints", "agnostic-tail", "in `printf`"),
        ("prints_by_pointer", "agnostic-tail", "in `printf`"),
        ("computes", "agnostic-tail", "in `cbrt`"),
        ("measures", "out-of-bounds", "it happens in `strlen`"),
        ("buffers", "agnostic-tail", "is printed here"),
    ],
)
def test_a_fault_is_named_at_its_line(findings_of, name, code, words):
    [finding] = findings_of(name)
    assert (finding.code, f" {name}(void)" in finding.source, words in str(finding)) == (code, True, True), finding


@pytest.mark.parametrize("record", ["events", "values"])
def test_tail_calls_into_the_library_leave_the_call_stack_right(findings_of, record):
    [finding] = findings_of("nested", record=record)
    assert "void guilty" in finding.source
    assert [note.message for note in finding.related[1:]] == [
        "it happens in `printf`, which is called from here",
        "`guilty` was called from `nested`",
    ]


UNDEFINED_HIGH_HALF = """
    vsetivli zero, 1, e32, m1, ta, ma; vmv.v.i v8, 6
    vsetivli zero, 1, e64, m1, ta, ma; vmv.x.s t0, v8
"""


@pytest.mark.parametrize(
    ("trip", "is_defined"),
    [
        ("mv a0, t0", False),
        ("sext.w a0, t0", True),
        ("andi a0, t0, 7", True),
        ("slli a0, t0, 32", True),
        ("srli a0, t0, 1; sext.w a0, a0", False),
        ("mulw a0, t0, t0", True),
        ("snez a0, t0", True),
        ("sltz a0, t0", False),
        ("ctz a0, t0", True),
        ("cpop a0, t0", False),
        ("xor a0, t0, t0", True),
        ("sub a0, t0, t0", True),
        ("rev8 a0, t0; srli a0, a0, 32", True),
        ("sd t0, -8(sp); lw a0, -8(sp)", True),
        ("sd t0, -8(sp); lbu a0, -4(sp)", False),
        ("slli t0, t0, 4; sd t0, -8(sp); lbu a0, -4(sp); andi a0, a0, 15", True),
        ("slli t0, t0, 4; sd t0, -8(sp); lbu a0, -4(sp); andi a0, a0, 16", False),
        ("fmv.d.x ft0, t0; fsd ft0, -8(sp); flw ft1, -8(sp); fcvt.w.s a0, ft1", True),
        ("fmv.d.x ft0, t0; fcvt.w.d a0, ft0", False),
    ],
)
def test_marks_are_followed_bit_by_bit(assemble, trip, is_defined):
    program = assemble(UNDEFINED_HIGH_HALF + trip, "-march=rv64gcv_zbb")
    findings = Machine("rvv", strict=False).run(program["f"]).findings
    assert [finding.code for finding in findings] == ["agnostic-tail"] * (not is_defined)


def test_a_vector_store_defines_what_a_scalar_load_then_reads(assemble):
    body = """
        sd t0, -8(sp); ld t1, -8(sp); addi t1, sp, -8
        vsetivli zero, 2, e32, m1, ta, ma; vmv.v.i v8, 3; vse32.v v8, (t1)
        lw a0, -4(sp)
    """
    assert Machine("rvv").run(assemble(UNDEFINED_HIGH_HALF + body)["f"]).result == 3


@pytest.mark.parametrize("record", ["none", "values"])
def test_writable_code_may_be_rewritten_before_a_fence(assemble, record):
    body = """
        mv t2, ra; call patched; mv t3, a0
        lla t0, patched; li t1, 0x00200513; sw t1, (t0); fence.i  # li a0, 2
        call patched; add a0, a0, t3; mv ra, t2
        .pushsection .patched, "awx"; .balign 4
        patched: .word 0x00100513; ret  # li a0, 1
        .popsection
    """
    assert Machine("rvv", record=record).run(assemble(body)["f"]).result == 3
