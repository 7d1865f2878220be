"""Calling compiled functions from Python."""

import functools

import numpy as np
import pytest
from lanescope.emulator import KernelError, Machine, UsageError, pointer
from lanescope.isa.compiled import build

C = """
#include <riscv_vector.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
enum mode { ADD, SUBTRACT = -4 };
struct range { float low, high; long count; };
struct view { const int *data; int length; };
int calls;
_Thread_local int own = 5;
extern const int table[];
int absent(void);
static int square(int x) { return x * x; }
void twice(size_t n, const int *x, int *y) {
    for (size_t vl; n; n -= vl, x += vl, y += vl) {
        vl = __riscv_vsetvl_e32m1(n);
        __riscv_vse32_v_i32m1(y, __riscv_vsll_vx_i32m1(__riscv_vle32_v_i32m1(x, vl), 1, vl), vl);
    }
}
int lane(const int *x, size_t vl, size_t i) {
    return __riscv_vmv_x_s_i32m1_i32(__riscv_vslidedown_vx_i32m1(__riscv_vle32_v_i32m1(x, vl), i, 4));
}
void spill(const int *x, size_t vl, int *y) { __riscv_vse32_v_i32m1(y, __riscv_vle32_v_i32m1(x, vl), 4); }
struct wide { int lanes[4]; long more; } widely(const int *x, size_t vl) {
    struct wide w = {0};
    spill(x, vl, w.lanes);
    return w;
}
int count(void) { return ++calls + own++; }
int apply(enum mode mode, int a, int b, bool twice) { return (mode == ADD ? a + b : a - b) << twice; }
float width(const struct range *r) { return (r->high - r->low) * r->count; }
float width_of(struct range r) { return width(&r); }
int last(struct view v) { return v.data[v.length - 1]; }
int pick(const int *const *rows, int row, int column) { return rows[row] ? rows[row][column] : -1; }
int byte(const void *p, const unsigned char *q) { return *(const char *)p + *q; }
const int *find(const int *x, int n, int wanted) { while (n--) if (*x++ == wanted) return x - 1; return 0; }
unsigned all_ones(void) { return -1; }
float same(float x) { return x; }
float _Complex conjugate(float _Complex z) { return __builtin_conjf(z); }
double total(int n, ...) {
    va_list v; va_start(v, n); double s = va_arg(v, long); while (n--) s += va_arg(v, double); return s;
}
int through(int (*f)(void)) { return f(); }
int call_absent(void) { return absent(); }
int read_absent(int i) { return table[i]; }
vint32m1_t vector(vint32m1_t v) { return v; }
void leave(void) { exit(3); }
"""

CXX = """
namespace ops { int scale(int x) { return 2 * x; } double scale(double x) { return 3 * x; }
                int scale(const short *x) { return 4 * *x; } }
template <int N> int add(int x) { return x + N; }
template int add<1>(int);
template <class T> T first(const T *x) { return *x; }
template float first(const float *);
template int first(const int *);
void bump(int &x, const int &by) { x += by; }
long either(long x) { return 1; }
long either(short x) { return 2; }
struct Owner { long value; ~Owner() { value = 0; } };
long take(Owner owner) { return owner.value; }
struct Start { int value; Start(); } start;
volatile int seed = 41;
Start::Start() : value(seed + 1) {}
extern "C" int started() { return start.value; }
"""

RANGE = np.dtype([("low", "f4"), ("high", "f4"), ("count", "i8")])
X = np.arange(10, dtype=np.int32)


@pytest.fixture
def run(compile_c):
    program = compile_c(C)
    return lambda name, *args, **options: Machine("rvv", **options).run(program[name], *args)


def finding_of(run, *args):
    [finding] = run(*args, strict=False).findings
    return finding


def test_arrays_are_updated_in_place_and_events_have_c_lines(run):
    y = np.zeros_like(X)
    trace = run("twice", 10, X, y).trace
    assert y.tolist() == (2 * X).tolist()
    stores = [event for event in trace if event.name == "vse32.v"]
    assert [(event.line, event.config["vl"]) for event in stores] == [(16, 4), (16, 4), (16, 2)]


def test_each_run_starts_afresh(run):
    assert [run("count").result for _ in range(2)] == [6, 6]


def test_scalars_follow_the_signature(run):
    assert run("apply", "SUBTRACT", 7, 2, True).result == run("apply", -4, np.int64(7), 2, np.True_).result == 10
    assert run("all_ones").result == 2**32 - 1
    assert run("conjugate", 1 + 2j).result == 1 - 2j
    assert run("total", 2, 10, 0.5, np.float32(0.25)).result == 10.75
    signalling = np.uint32(0x7F80_0001).view(np.float32)
    assert run("same", signalling).result.tobytes() == signalling.tobytes()


def test_a_struct_may_be_a_record_a_tuple_or_a_dictionary(run):
    records = np.array([(1, 3, 4)], RANGE)
    for given in (records, records[0], (1, 3, 4), {"count": 4, "low": 1, "high": 3}):
        assert run("width", given).result == run("width_of", given).result == 8
    assert run("last", {"data": X, "length": 10}).result == 9
    assert "`v.data` (10 x int32)" in finding_of(run, "last", {"data": X, "length": 11}).message


def test_pointers(run, compile_c):
    assert [run("pick", [X, None, pointer(X) + 5], row, 1).result for row in range(3)] == [1, -1, 6]
    assert run("byte", X[3:], "A").result == 3 + 65
    assert run("find", X, 10, 4).result - pointer(X) == 4
    assert run("find", X, 10, 99).result is None
    assert run("through", compile_c(C)["count"]).result == 6


def test_bounds_are_those_of_the_view(run):
    y = np.zeros(20, np.int32)
    assert "writes 1 element past the end of `y` (9 x int32)" in finding_of(run, "twice", 10, X, y[:9]).message
    assert "past the end of `rows[0]`" in finding_of(run, "pick", [X[:3], X[5:]], 0, 3).message
    assert "null pointer" in finding_of(run, "twice", 1, None, y).message
    y.flags.writeable = False
    assert "read-only" in finding_of(run, "twice", 1, X, y).message


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_global_arrays_have_bounds_too(compile_c, level):
    text = """
        int a[3] = {1, 2, 3}, b[3] = {4, 5, 6};
        static int zeros[5];
        const int constant[5] = {7};
        int f(int i, int j, int k) { return zeros[j]++ + a[i] + b[2] + constant[k]; }
    """
    function, machine = compile_c(text, level)["f"], Machine("rvv", strict=False)
    assert machine.run(function, 2, 4, 0).result == 16
    for indices, name in [((3, 0, 0), "`a` (3 x int32)"), ((0, 5, 0), "`zeros`"), ((0, 0, 5), "`constant`")]:
        assert f"1 element past the end of {name}" in machine.run(function, *indices).findings[0].message


def test_the_stack_protector_finds_a_write_past_a_local_array(compile_c):
    text = "void f(int n) { int t[4]; volatile int *volatile p = t; while (n--) p[n] = 1; }"
    function, machine = compile_c(text, "-fstack-protector-strong")["f"], Machine("rvv", strict=False)
    assert machine.run(function, 4).findings == []
    assert "a local array was overrun" in machine.run(function, 5).findings[0].message


def test_slack_may_be_read_but_not_used(run):
    assert run("lane", pointer(X[:3], slack=4), 4, 2).findings == []
    assert finding_of(run, "lane", pointer(X[:3], slack=4), 4, 3).code == "unwritten-data"


def test_an_agnostic_tail_is_seen_without_optimisation(compile_c):
    with pytest.raises(KernelError, match="agnostic-tail"):
        Machine("rvv").run(compile_c(C, "-O0")["spill"], X, 2, np.zeros(4, np.int32))


def test_undefined_lanes_that_leave_the_function_are_reported(run):
    assert run("lane", X, 2, 1).result == 1
    assert run("widely", X, 4).result["lanes"].tolist() == [0, 1, 2, 3]
    for call, words in [
        (("lane", X, 2, 3), "returns undefined data in a0"),
        (("widely", X, 2), "returns undefined data in its wide"),
        (("spill", X, 2, np.zeros(4, np.int32)), "undefined data in elements 2-3 of `y`"),
    ]:
        finding = finding_of(run, *call)
        assert (finding.code, words in finding.message) == ("agnostic-tail", True)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (("twice", 1, X), r"takes 3 arguments \(n, x, y\), but is given 2"),
        (("twice", 1, X.astype(np.uint32), X), "`x` is const int .*given an array of uint32"),
        (("twice", X, X, X), "`n` is size_t, but is given an array"),
        (("twice", 1.0, X, X), "pass an integer"),
        (("twice", 1, [1, 2], X), "pass a NumPy array"),
        (("twice", 1, X[::2], X), "`x` is not contiguous"),
        (("twice", 1, [X], X), "pass one array"),
        (("apply", 0, 2**31, 0, False), "`a` is int, which cannot hold 2147483648"),
        (("apply", "TIMES", 1, 0, False), "one of ADD, SUBTRACT"),
        (("same", "1"), "pass a number"),
        (("pick", X, 0, 0), "pass a list of arrays"),
        (("pick", [X, np.zeros(1)], 0, 0), r"`rows\[1\]` .* float64"),
        (("width", np.zeros(1, [("high", "f4"), ("low", "f4"), ("count", "i8")])), "`high` is at byte 0"),
        (("width", np.zeros(1, [("a", "f4"), ("b", "i4"), ("c", "i8")])), "`b` is int32 at byte 4, where .* float"),
        (("width", np.zeros(1, [("low", "f4"), ("high", "f4"), ("count", "i4")])), "12 bytes and the struct has 16"),
        (("width", np.zeros(4, np.float32)), "given an array of float32"),
        (("width_of", {"low": 1}), "all its fields: low, high, count"),
        (("vector", X), "vint32m1_t, which Python cannot"),
    ],
)
def test_arguments_that_do_not_fit_are_refused_before_the_run(run, call, complaint):
    with pytest.raises(ValueError, match=complaint):
        run(*call)


def test_a_name_that_nothing_defines_is_an_error_only_when_reached(run):
    assert "calls `absent`, which no source" in finding_of(run, "call_absent").message
    assert "`table, which no source defines`" in finding_of(run, "read_absent", 0).message


def test_exit_and_blocks_and_other_chips_are_refused_by_name(run, compile_c):
    assert "exits with status 3" in finding_of(run, "leave").message
    count = compile_c(C)["count"]
    with pytest.raises(ValueError, match="blocks is 2"):
        Machine("rvv").run(count, blocks=2)
    with pytest.raises(KernelError, match="belongs to rvv"):
        Machine("ascend910b").run(count)
    with pytest.raises(KernelError, match="a Python kernel cannot call the compiled function `count`"):
        Machine("rvv").run(lambda: count())


def test_partial_fixes_arguments(compile_c):
    assert Machine("rvv").run(functools.partial(compile_c(C)["pick"], [X]), 0, 7).result == 7


def test_names(run, compile_c, tmp_path):
    program = compile_c(C)
    assert run("square", 7).result == 49
    assert "twice" in list(program)
    for name, complaint in [("twic", "did you mean twice"), ("calls", "is a variable"), ("absent", "no source def")]:
        with pytest.raises(KeyError, match=complaint):
            program[name]
    (tmp_path / "a.elf").write_bytes(
        compile_c("static int f(void) { return 1; } int g(void) { return f(); }", "-O0").image.elf
    )
    with pytest.raises(KeyError, match="`f` is a static function"):
        build(tmp_path / "a.elf")["f"]


def test_cxx(compile_c):
    program = compile_c(CXX, name="kernel.cpp")

    def result(name, *args):
        return Machine("rvv").run(program[name], *args).result

    assert [result("ops::scale", each) for each in (5, 5.0, np.array([5], np.int16))] == [10, 15, 20]
    assert result("ops::scale(double)", 5) == 15
    assert result("_ZN3ops5scaleEi", 5) == 10
    assert (result("add<1>", 5), result("add< 2048 >", 5)) == (6, 2053)
    assert (result("first", X[2:]), result("first<float>", np.full(1, 0.5, np.float32))) == (2, 0.5)
    assert (result("take", {"value": 9}), result("started")) == (9, 42)
    x = np.ones(1, np.int32)
    result("bump", x, 4)
    assert x[0] == 5
    assert result("either", np.int16(0)) == 2
    with pytest.raises(TypeError, match=r'ask the program for "either\(long\)" or "either\(short\)"'):
        result("either", 0)
    with pytest.raises(KeyError, match="did you mean ops::scale"):
        program["scale"]


def test_without_a_signature_the_python_types_count(assemble, compile_c):
    def result(kernel, *args):
        return Machine("rvv").run(kernel, *args).result

    assert result(assemble("lw a1, 4(a1); add a0, a0, a1")["f"], -5, X) == -4
    assert result(assemble("")["f"], np.uint32(2**31)) == -(2**31)
    assert result(assemble("ld a0, 8(sp)")["f"], *range(10)) == 9
    mixed = assemble("fcvt.s.d fa0, fa0; fadd.s fa0, fa0, fa1")["f"].returning(np.float32)
    assert result(mixed, 1.5, 7, np.float32(2)) == 3.5
    for flag in ("-g0", "-g1"):
        assert result(compile_c("long f(long *x, double y) { return *x * y; }", flag)["f"], np.array([4]), 2.5) == 10


@pytest.mark.parametrize(
    ("body", "given", "right"),
    [
        ("vsetivli zero, 1, e32, m1, ta, ma; vfmv.s.f v1, fa0; vfmv.f.s fa0, v1", 2.0, np.float32),
        ("vsetivli zero, 1, e16, m1, ta, ma; vfmv.v.f v1, fa0; vfmv.f.s fa0, v1", np.float32(2), np.float16),
        ("fsd fa0, -8(sp); beqz sp, 1f; fmv.s fa0, fa0; 1:", 2.0, np.float32),
        ("fcvt.s.d fa0, fa0; fcvt.d.s fa0, fa0", np.float32(2), np.float64),
        ("fsw fa0, -4(sp); flw fa0, -4(sp)", 2.0, np.float32),
    ],
)
def test_a_float_that_assembly_would_read_as_a_nan_is_refused(assemble, body, given, right):
    kernel = assemble(body)["f"].returning(right)
    with pytest.raises(TypeError, match=rf"reads fa0 as a {right.__name__}; pass np.{right.__name__}\("):
        Machine("rvv").run(kernel, given)
    run = Machine("rvv").run(kernel, right(2))
    assert (run.result, run.findings) == (2, [])


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("li s1, 0; fmv.d.x fs11, zero", "sticky-state", "caller's s1, fs11 changed"),
        ("addi sp, sp, -16", "sticky-state", "caller's sp changed"),
        ("add a0, a0, a1", "unwritten-data", "held no argument"),
        ("bnez t3, 1f; 1:", "unwritten-data", "t3 decide a branch"),
        ("vsetvli zero, a2, e8, m1, ta, ma", "unwritten-data", "a2"),
    ],
)
def test_assembly_that_breaks_the_calling_convention(assemble, body, code, words):
    [finding] = Machine("rvv").run(assemble(body)["f"], 1).findings
    assert (finding.code, words in finding.message) == (code, True), finding


def test_assembly_that_keeps_the_calling_convention(assemble):
    body = """
        sd s1, -8(sp); sd a7, -16(sp); li s1, 4; xor t0, t0, t0; sub t1, t1, t1
        vsetvli t2, s1, e8, m1, ta, ma; csrr t3, vlenb; vmv.v.i v1, 1; vmv.x.s t4, v1; vfirst.m t5, v1
        add a0, t0, t1; add a0, a0, t2; add a0, a0, t3; add a0, a0, t4; add a0, a0, t5
        ld s1, -8(sp)
    """
    run = Machine("rvv").run(assemble(body)["f"])
    assert (run.result, run.findings) == (21, [])


def test_a_call_outside_a_run_says_how_to_make_it(compile_c):
    with pytest.raises(UsageError, match=r'run\(program\["count"\]'):
        compile_c(C)["count"]()
