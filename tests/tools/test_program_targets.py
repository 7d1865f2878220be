"""Every command on compiled code."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.emulator.journal import Record, Replay, Text
from lanescope.isa.compiled import build
from lanescope.tools import check
from lanescope.tools.cli import app
from typer.testing import CliRunner

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PROGRAM = r"""#include <riscv_vector.h>
#include <stdio.h>
#include <stdlib.h>
void copy(size_t n, const int *x, int *y) {
    vint32m1_t v = __riscv_vle32_v_i32m1(x, n);
    __riscv_vse32_v_i32m1(y, v, n);
}
void forever(void) { for (;;) __asm__ volatile("nop"); }
int source[8] = {1, 2, 3, 4, 5, 6, 7, 8};
int main(int argc, char **argv) {
    struct { short low; float high; } pair = {-3, 0.5f};
    int n = getchar() - '0', *y = calloc(SIZE, sizeof(int));
    copy(n, source, y);
    printf("last %d\n", y[n - 1]);
    return argc - 1;
}
"""


@pytest.fixture
def command(lanescope):
    Path("my prog.c").write_text(PROGRAM)

    def invoke(name, *words, n=4, size=8, status=0):
        Path("input").write_text(str(n))
        return lanescope(name, "my prog.c", f"-DSIZE={size}", "--stdin", "input", *words, status=status)

    return invoke


@pytest.fixture
def program(command):
    return build("my prog.c", flags="-DSIZE=8 -O0")


def test_standard_output_is_the_programs_own(command):
    done = CliRunner().invoke(app, ["run", "my prog.c", "-DSIZE=8", "--vlen", "256"], input="7")
    assert (done.exit_code, done.stdout) == (0, "last 7\n")
    assert "my prog.c on rvv (VLEN 256)" in done.stderr


def test_exit_status(command):
    assert "exited with status 2" in command("run", "a", "b", status=1)
    assert command("run", "a", "--json", status=1)["exit_status"] == 1
    assert "my prog.c:6" in command("run", size=3, status=1)
    assert "error: use of undeclared identifier" in command("run", size="x", status=2)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--chip", "ascend910b"], "RISC-V code"),
        (["--folder", "absent"], "absent is not a folder"),
        (["-o", "out.npy"], "--out is for library kernels"),
        (["--save", "my prog.c"], "not a .c file"),
    ],
)
def test_bad_calls(command, words, complaint):
    assert complaint in command("run", *words, status=2)


def test_more_sources_and_none_with_a_main(lanescope):
    Path("main.c").write_text("int f(void); int main(void) { return f(); }")
    Path("f.S").write_text(".globl f\nf: li a0, 0\nret\n")
    assert "no findings" in lanescope("run", "main.c", "--cflag", "f.S")
    assert "write --cflag=f.S" in lanescope("run", "main.c", "f.S", status=2)
    assert "write --cflag=-ffast-math" in lanescope("run", "main.c", "--cflag", "f.S", "-ffast-math")
    assert "no `main` or `_start`, only f" in lanescope("run", "f.S", status=2)
    assert "-O3 is for C" in lanescope("run", "saxpy", "-O3", status=2)


def test_the_trace_has_c_beside_assembly_and_survives_saving(command, lanescope):
    for listing in (command("trace", "--name", "vse*", "--save", "run.trace"), lanescope("trace", "run.trace")):
        [line] = [line for line in listing.splitlines() if "vse32.v" in line]
        assert "my prog.c:6" in line
        assert ", (" in line
        assert "__riscv_vse32_v_i32m1(y, v, n);" in line


def test_debug_and_view(command):
    Path("input").write_text("4")
    words = ["debug", "my prog.c", "-DSIZE=8", "-O0", "--stdin", "input"]
    done = CliRunner().invoke(app, words, input="break 6\ncontinue\nprint v\nprint source\n")
    assert "v = 1 2 3 4" in done.output
    assert "source = 1 2 3 4 5 6 7 8" in done.output
    command("view", "-o", "run.html")
    assert Path("run.html").stat().st_size


def test_variables_are_recorded_as_they_were_before_each_event(program):
    run = Machine("rvv", record="values").run(program.main(stdin="3"))
    replay = Replay(run)
    frames = {frame.function: frame.locals for frame in replay.frames(next(e.number for e in run.trace if e.line == 6))}
    assert (frames["copy"]["n"], frames["copy"]["x"].name, frames["copy"]["y"].dtype) == (3, "source", "int32")
    assert frames["main"]["pair"] == Record("struct", {"low": -3, "high": 0.5})
    assert replay.frames(0)[0].locals["n"] == Text("<optimised out>")
    store = max(e.number for e in run.trace if e.line == 12 and e.name == "sw")
    assert [replay.frames(at)[0].locals["n"] == 3 for at in (store, store + 1)] == [False, True]


def test_check_compares_what_a_program_prints(command):
    assert "passes on 12 machines" in command("check", "--vlens", "128,256", "--jobs", "1")
    report = command("check", "--vlens", "128,256", "--jobs", "1", n=8, status=1)
    assert "last 0" in report
    assert "last 8" in report


def test_check_of_a_function_in_worker_processes(program):
    x = np.arange(1, 9, dtype=np.int32)
    report = check(Machine("rvv", vlen=256), program["copy"], 8, x, np.zeros_like(x), vlens=[128, 256], jobs=2)
    assert not report
    assert "`y[4]` is 0" in str(report)
    assert "asks for 8 elements and is granted 4" in str(report)
    assert "my prog.c:6" in str(report)


def test_check_of_an_endless_function_ends(program):
    report = check(Machine("rvv", step_limit=1000), program["forever"], jobs=1)
    assert [finding.code for finding in report.findings] == ["step-limit"]


@pytest.mark.lanescope(vlens=[128])
def test_the_fixture_takes_a_compiled_kernel(lanescope_machine, tmp_path_factory):
    source = tmp_path_factory.getbasetemp() / "sum.c"
    source.write_text("int sum(int n, const int *x) { int s = 0; while (n--) s += x[n]; return s; }")
    assert lanescope_machine.run(build(source)["sum"], 50, np.arange(50, dtype=np.int32)).result == 1225


def test_the_guide_to_testing_a_c_kernel_passes(tmp_path):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/testing-c.md").read_text("utf-8"))
    (tmp_path / "test_dot.py").write_text("\n\n".join(blocks))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    command = [sys.executable, "-m", "pytest", "-q", "--lanescope-jobs=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "76 passed" in done.stdout, done.stdout
