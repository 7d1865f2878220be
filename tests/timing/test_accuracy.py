"""The accuracy command, and the loops that it times."""

import json
import subprocess
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from lanescope.emulator import Machine

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).parents[2] / "benchmarks" / "accuracy"
pytest.importorskip("ziglang")
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(FOLDER)
    jobs, python_loops, report, rvv_rows, twins = map(
        import_module, ("jobs", "python_loops", "report", "rvv_rows", "twins")
    )


def check_loop(name, kernel, size):
    random = np.random.default_rng(size)
    source = random.integers(256, size=size + 5, dtype=np.uint8)[5:]
    if name.startswith("mergelines"):
        source[:] = random.choice(list(b"\\\nab"), size)
        source[size // 4 : size // 2] = ord("a")
    given, target = source.copy(), np.ones(2 * size + 6, np.uint8)[6:]
    extra = jobs.TABLE if name.startswith("LUT4") else jobs.FILL
    run = Machine("rvv", record="none").run(kernel, size, source, target, extra)
    assert run.findings == [], name
    wanted_source, wanted_target = given, np.ones_like(target)
    match name.partition("_rvv")[0]:
        case "memcpy":
            wanted_target[:size] = given
        case "memset":
            wanted_target[:size] = jobs.FILL
        case "utf8_count":
            assert run.result == np.count_nonzero(given & 0xC0 != 0x80), name
        case "mergelines":
            source, wanted_source = source[: run.result], list(given.tobytes().replace(b"\\\n", b""))
        case "LUT4":
            wanted_source = jobs.TABLE[given % 16]
        case _:
            wanted_target = given.astype("<u2").view(np.uint8)
    assert np.array_equal(source, wanted_source) and np.array_equal(target, wanted_target), name


@pytest.mark.parametrize("size", [1, 128, 599])
def test_loops_compute_what_numpy_does(size):
    program = rvv_rows.program()
    for name, kernel in [*((name, program[name]) for name in program), *python_loops.KERNELS.items()]:
        check_loop(name, kernel, size)


def test_the_hybrid_copy_is_right_where_it_starts_to_align():
    name = "memcpy_rvv_align_dest_hybrid_m1"
    check_loop(name, rvv_rows.program()[name], 256 * 16 + 3)


@pytest.mark.parametrize("name", twins.KERNELS)
def test_twins_compute_the_same(name):
    outcomes = []
    for kernel in (twins.in_python(name, 8), twins.program(8)[name]):
        arguments = twins.arguments(name)
        outcomes.append((Machine("rvv", vlen=256).run(kernel, *arguments).result, arguments[-1]))
    assert outcomes[0][0] == outcomes[1][0]
    np.testing.assert_allclose(outcomes[0][1], outcomes[1][1], rtol=1e-5)


@pytest.mark.parametrize("chip", twins.CHIPS)
def test_an_extrapolated_run_agrees_with_a_whole_one(chip):
    for benchmark, variant, size in [("memcpy", "rvv_m2", 8005), ("utf8_count", "rvv_4x_m4", 98265)]:
        cycles = partial(rvv_rows.cycles, rvv_rows.program()[f"{benchmark}_{variant}"], chip, benchmark, "aligned")
        assert cycles(variant, size) == pytest.approx(cycles(variant, size, whole=True), rel=0.05)


def test_summary_figures():
    def result(variant, measured, predicted, fitted):
        row = {"family": "f", "chip": "c", "benchmark": "b", "case": "", "level": "l1", "llvm_mca": None}
        return row | {"variant": variant, "measured": measured, "predicted": predicted, "fitted": fitted}

    results = [result("a", 100, 110, True), result("b", 105, 84, True), result("c", 200, 100, False)]
    [overall] = report.report(results, [], [])["overall"]
    assert overall["all"] == pytest.approx({"rows": 3, "median_pct": 20, "worst_pct": 50})
    assert overall["fitted"]["median_pct"] == pytest.approx(15)
    assert overall["left_out"]["rows"] == 1
    assert overall["ordering"] == {"pairs": 2, "right_pct": 50}


def command(*words):
    return subprocess.run([sys.executable, FOLDER, *words], capture_output=True, text=True, timeout=600)


def test_a_sample_meets_the_targets(shared):
    done = command("--family", "assembly", "--sample", "120", "--json", "--llvm-mca", "no-such-program")
    facts = json.loads(done.stdout)
    medians = {(each["chip"], each["level"]): each["all"]["median_pct"] for each in facts["by_class"]}
    assert medians["in-order", "in L1"] <= 10
    assert medians["spacemit-x100", "in L1"] <= 25
    assert medians["all RVV", "beyond L1"] <= 25
    assert "no-such-program was not found" in facts["notes"][0]
    assert facts["unusable"][0]["benchmarks"] == ["chacha20", "hist", "trans8x8e8"]


def test_bad_options_are_named(shared, tmp_path):
    for words, cause in [
        (("--family", "python", "--chip", "z80"), "no row has chip z80; choose from"),
        (("--data", tmp_path), "no measurements in"),
    ]:
        done = command(*words)
        assert done.returncode == 2 and cause in done.stderr
