"""Each kind of advice is drawn by its fault, makes the kernel faster when followed, and is then drawn no more."""

import re

import numpy as np
import profile_kernels as k
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled import build
from lanescope.kernels import add, dot, saxpy
from lanescope.tools import profile_of
from profile_kernels import ones

N = 1 << 17


def on(chip, kernel, *args, blocks=1):
    return lambda: Machine(chip).run(kernel, *args, blocks=blocks)


def x60(kernel, *args):
    return on("spacemit-x60", kernel, *args)


def ascend(kernel, *args, blocks=1):
    return on("ascend910b", kernel, *args, blocks=blocks)


def tiles(tile, buffers, *more, edges=(0, N)):
    return ascend(k.exp_tiles, edges, ones(edges[-1]), ones(edges[-1]), tile, buffers, *more, blocks=len(edges) - 1)


def evenly(blocks, n=N):
    return tuple(range(0, n + 1, n // blocks))


def copy_bytes(offset):
    return on("sifive-x280", k.copy_bytes, 4096, ones(5000, np.uint8), ones(5000, np.uint8), offset)


# The kind of advice, the faulty run, and the run that follows the advice.
CASES = {
    "raise-lmul": (x60(k.scale, 2048, ones(2048), 1), x60(k.scale, 2048, ones(2048), 8)),
    "lower-lmul spills": (x60(k.add_six_rows, 512, ones(3072), 8), x60(k.add_six_rows, 512, ones(3072), 4)),
    "fewer-live-vectors": [x60(k.sum_nine_rows, 512, ones(4608), holds_all) for holds_all in (True, False)],
    "lower-lmul lanes": (x60(k.scale_rows, 64, 8, ones(512), 8), x60(k.scale_rows, 64, 8, ones(512), 1)),
    "lower-lmul gather": (x60(k.swap_pairs, 2048, ones(2048), 8), x60(k.swap_pairs, 2048, ones(2048), 1)),
    "longer-vectors": (x60(k.scale_rows, 256, 2, ones(512), 1), x60(k.scale_rows, 1, 512, ones(512), 1)),
    "unroll": (x60(k.chain, 512, ones(8), 1), x60(k.chain, 512, ones(8), 16)),
    "avoid-division": (x60(k.scale, 2048, ones(2048), 4, True), x60(k.scale, 2048, ones(2048), 4, False)),
    "unordered-sum": (x60(k.total, 2048, ones(2048), "ordered"), x60(k.total, 2048, ones(2048), "unordered")),
    "reduce-once": (x60(k.total, 2048, ones(2048), "unordered"), x60(k.total, 2048, ones(2048), "once")),
    "unit-stride": [x60(k.first_field, 1024, ones(3072), ones(1024), fields) for fields in (3, 1)],
    "block-for-cache": [x60(k.scale_repeatedly, 16384, ones(16384), block, 8) for block in (16384, 2048)],
    "align rvv": (copy_bytes(1), copy_bytes(0)),
    "double-buffer": (tiles(8192, 1, 2), tiles(8192, 2, 2)),
    "larger-tiles": (tiles(256, 2), tiles(8192, 2)),
    "smaller-tiles": (tiles(24576, 1, 2, edges=(0, 24576)), tiles(6144, 2, 2, edges=(0, 24576))),
    "fewer-barriers": (tiles(8192, 2, 2, True), tiles(8192, 2, 2, False)),
    "copy-ahead": [ascend(k.sum_tiles, N // 2, ones(N // 2), ahead) for ahead in (0, 1)],
    "own-lines": [ascend(k.store_results, ones(N), pitch, blocks=16) for pitch in (8, 128)],
    "more-cores": (tiles(2048, 2, edges=(0, 96 * 2048)), tiles(2048, 2, edges=evenly(48, 96 * 2048))),
    "balance": (tiles(8192, 2, edges=(0, N - 8192, N)), tiles(8192, 2, edges=evenly(2))),
    "synchronise-less": (tiles(2048, 2, 1, False, 1, edges=evenly(4)), tiles(2048, 2, 1, False, 16, edges=evenly(4))),
    "move-tensor": (ascend(k.add_in_place, 16384), ascend(k.add_in_place, 16384 + 256)),
    "longer-rows": (ascend(k.load_rows, ones(8192), 32), ascend(k.load_rows, ones(8192), 4096)),
    "align ascend": (ascend(k.load_from, ones(N), 8), ascend(k.load_from, ones(N), 0)),
    "stagger": (ascend(k.load_table, ones(8192), False, blocks=16), ascend(k.load_table, ones(8192), True, blocks=16)),
    "fewer-scalar-accesses": (ascend(k.double, 64, True), ascend(k.double, 64, False)),
    "less-scalar-work": (ascend(k.reset_masks, 400), ascend(k.reset_masks, 1)),
    "longer-calls": (ascend(k.square_rows, 128, 1), ascend(k.square_rows, 128, 128)),
    "longer-calls to send": [ascend(k.exp_in_rows, 16384, ones(16384), row) for row in (16, 2048)],
    "fill-repeats": (ascend(k.short_repeats, 8), ascend(k.short_repeats, 64)),
}  # fmt: skip


def kinds(profile):
    return [each.kind for each in profile.advice]


def assert_true_advice(kind, faulty, mended):
    before, after = profile_of(faulty), profile_of(mended)
    assert kind in kinds(before), str(before)
    assert after.cycles < 0.95 * before.cycles, f"{before}\n\n{after}"
    assert kind not in kinds(after), str(after)
    assert max(map(len, f"{before}\n{after}".splitlines())) <= 80


@pytest.mark.parametrize("case", CASES)
def test_following_the_advice_helps(case):
    faulty, mended = CASES[case]
    assert_true_advice(case.split()[0], faulty(), mended())


def test_the_time_to_send_calls_is_charged_to_their_line():
    profile = profile_of(ascend(k.exp_in_rows, 16384, ones(16384), 16)())
    assert profile.lines[0].source.startswith("asc.Exp(") and profile.lines[0].cycles > 0.7 * profile.cycles
    assert sum(line.cycles for line in profile.lines) == profile.cycles
    assert profile.pipes[0].name == "S" and profile.pipes[0].busy > 0.7 * profile.cycles


def test_a_tensor_is_moved_by_the_bytes_that_the_advice_gives():
    before = profile_of(ascend(k.add_in_place, 16384)())
    [distance] = re.findall(r"^move `ub@16384` by (\d+) bytes$", before.bottleneck.remedy)
    after = profile_of(ascend(k.add_in_place, 16384 + int(distance))())
    assert after.cycles < 0.8 * before.cycles and "move-tensor" not in kinds(after)


def test_double_buffering_names_the_queues_and_the_line_that_waits():
    advice = profile_of(tiles(8192, 1, 2)()).bottleneck
    assert (advice.remedy, advice.file) == ("double buffer `inputs` and `outputs`", k.__file__)


@pytest.mark.parametrize("chip", ["rvv", "spacemit-x60", "xuantie-c908", "sifive-x280", "spacemit-x100"])
@pytest.mark.parametrize("n", [16, 100, 2000])
def test_advice_on_lmul_is_true_of_the_library(chip, n):
    for kernel, scalars in ((saxpy, [2.0]), (dot, [])):
        runs = [kernel(Machine(chip), *scalars, ones(n), ones(n), lmul=lmul) for lmul in (1, 2, 4, 8)]
        cycles = [run.cycles for run in runs]
        for index, run in enumerate(runs):
            for kind, others in (("raise-lmul", cycles[index + 1 :]), ("lower-lmul", cycles[:index])):
                assert kind not in kinds(profile_of(run)) or min(others) < run.cycles, (kernel, index, cycles)


@pytest.mark.parametrize(("chip", "n"), [("ascend910b", 20_000), ("ascend910b", 300_000), ("ascend310p", 100_000)])
def test_advice_on_tiles_is_true_of_the_library(chip, n):
    sizes, x = (1024, 2048, 4096, 8192), ones(n)
    runs = {(tile, buffers): add(Machine(chip), x, x, buffers, tile) for tile in sizes for buffers in (1, 2)}
    for (tile, buffers), run in runs.items():
        remedies = {"double-buffer": (tile, buffers + 1), "larger-tiles": (2 * tile, buffers)}
        for kind in remedies.keys() & kinds(profile_of(run)):
            assert runs[remedies[kind]].cycles < run.cycles, (kind, tile, buffers)


def test_a_sound_kernel_is_told_its_limit():
    assert kinds(profile_of(tiles(8192, 2, 16)()))[0] == "compute-bound"
    assert kinds(profile_of(add(Machine("ascend910b"), ones(1 << 21), ones(1 << 21)))) == ["memory-bound"]
    assert kinds(profile_of(x60(k.scale, 8, ones(8), 1)())) == ["short-run"]


SOURCE = """
#include <riscv_vector.h>
#define SCALE(name, hint) void name(long n, float *x) { _Pragma(hint) for (long i = 0; i < n; i++) x[i] *= 3; }
SCALE(by_element, "clang loop vectorize(disable)")
SCALE(by_vector, "clang loop vectorize(enable)")
#define SIX(m) void six_m##m(long n, float *x) { for (long i = 0, vl; i < n; i += vl) { \\
    vl = __riscv_vsetvl_e32m##m(n - i); \\
    vfloat32m##m##_t a = LOAD(m, 0), b = LOAD(m, 1), c = LOAD(m, 2), d = LOAD(m, 3), e = LOAD(m, 4), f = LOAD(m, 5); \\
    vfloat32m##m##_t t = ADD(ADD(ADD(ADD(ADD(a, b), c), d), e), f); \\
    PUT(0, a); PUT(1, b); PUT(2, c); PUT(3, d); PUT(4, e); PUT(5, f); } }
#define LOAD(m, row) __riscv_vle32_v_f32m##m(x + row * n + i, vl)
#define ADD(a, b) __riscv_vfadd(a, b, vl)
#define PUT(row, v) __riscv_vse32(x + row * n + i, ADD(v, t), vl)
SIX(4)
SIX(8)
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("advice") / "kernels.c"
    path.write_text(SOURCE)
    return build(path)


def test_scalar_code_is_told_to_vectorise(program):
    runs = [x60(program[name], 2048, ones(2048))() for name in ("by_element", "by_vector")]
    assert_true_advice("vectorise", *runs)
    assert profile_of(runs[1]).registers.spills == 0


def test_a_compilers_spills_are_seen(program):
    runs = [x60(program[name], 512, ones(3072))() for name in ("six_m8", "six_m4")]
    assert_true_advice("lower-lmul", *runs)
    whole_registers = sum(bool(re.fullmatch(r"v[ls]8r(e\d+)?\.v", event.name)) for event in runs[0].trace)
    assert [profile_of(run).registers.spills for run in runs] == [whole_registers, 0]
