import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = """\
def double(n, x):
    vl = rvv.vsetvl_e32m1(n)
    vx = rvv.vle32_v_i32m1(x, vl)
    big = rvv.vmsgt_vx_i32m1_b32(vx, 1, vl)
    vx = rvv.vadd_vv_i32m1_mu(big, vx, vx, vx, vl)  # [red] \x1b[2J
    rvv.vse32_v_i32m1(x, vx, vl)
x = np.array([1, 2, 3], np.int32)
"""
ONE_RUN = KERNEL + 'Machine("rvv", record="none").run(double, 3, x)\n'
MAIN = [sys.executable, "-c", "from lanescope.tools.cli import main; main()"]


def test_a_script_runs_as_python_would_run_it(lanescope, script):
    os.mkdir("my folder")
    Path("my folder/neighbour_module.py").write_text("WORD = 'found'")
    name = script("import neighbour_module as m; print(__name__, m.WORD, sys.argv[1:])", "my folder/MAIN.PY")
    output = lanescope("run", name, "one", "--size", "3", "--", "--vlen", "-o")
    assert "__main__ found ['one', '--size', '3', '--vlen', '-o']" in output
    assert "ran no kernel" in output


def test_every_run_is_captured_and_json_stays_clean(lanescope, script):
    body = ONE_RUN + "import threading\nthreading.Timer(0.05, Machine('rvv', vlen=256).run, (double, 3, x)).start()\n"
    facts = lanescope("run", script(body + "print('chatter')"), "--json")
    assert [(run["kernel"], run["options"]["vlen"]) for run in facts["runs"]] == [("double", 128), ("double", 256)]


@pytest.mark.parametrize("strict", [True, False])
def test_a_finding_names_the_line_and_gives_status_1(lanescope, script, strict):
    output = lanescope("trace", script(KERNEL + f"Machine('rvv', strict={strict}).run(double, 4, x)"), status=1)
    assert output.count("error[out-of-bounds]") == 1
    assert "  script.py:6  vx = rvv.vle32_v_i32m1(x, vl)" in output


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("Machine('rvv').run(lambda: 1 / 0)", 1, ["raised ZeroDivisionError", "script.py:4"]),
        ("rvv.vsetvl_e8m1(1)", 1, ["outside a run", "script.py:4"]),
        ("sys.exit(3)", 1, ["exited with status 3"]),
        ("sys.exit()", 0, []),
        ("def broken(:", 2, ["not valid Python", "script.py:4"]),
        ("\0", 2, ["not valid Python"]),
        ("raise KeyboardInterrupt", 130, ["interrupted"]),
    ],
)
def test_a_script_that_ends_badly(lanescope, script, body, status, words):
    output = lanescope("run", script(body), status=status)
    assert all(word in output for word in words)
    assert "Traceback" not in output and "machine.py" not in output


def test_machine_options_are_not_silently_dropped(lanescope, script):
    assert "put it after --" in lanescope("run", script(ONE_RUN), "--vlen", "256", status=2)


def test_a_trace_line_has_everything_and_marks_lanes(lanescope, script):
    lines = [" ".join(line.split()) for line in lanescope("trace", script(ONE_RUN), "--lanes").splitlines()]
    (add,) = [index for index, line in enumerate(lines) if line.startswith("%3")]
    assert "script.py:8 vadd.vv vm=%2 vd=%1 vs2=%1 vs1=%1 vl=3 e32 m1 ta,mu vx = rvv.vadd" in lines[add]
    assert lines[add].endswith(r"# [red] \x1b[2J")
    assert lines[add + 1] == "[1] 4 6 | -1"


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("--name vadd", [3]),
        ("--name VADD_vv,v?e32*", [1, 3, 4]),
        ("--name vs", []),
        ("--line 6-7", [1, 2]),
        ("--line script.py:5,other.py:6", [0]),
        ("--pipe memory --range 2-", [4]),
        ("--core 0 --range 0,3-99 --limit 2", [0, 3]),
        ("--core 1-", []),
    ],
)
def test_filters(lanescope, script, options, numbers):
    (run,) = lanescope("trace", script(ONE_RUN), *options.split(), "--json")["runs"]
    assert [event["number"] for event in run["events"]] == numbers
    assert f"({len(numbers)} of 5 instructions shown)" in lanescope("trace", "script.py", *options.split())


def test_a_saved_trace_is_a_target(lanescope, script):
    live = lanescope("trace", script(ONE_RUN), "--lanes", "--save", "kept.trace", "--json")
    os.remove("script.py")
    assert lanescope("trace", "kept.trace", "--lanes", "--json")["runs"] == live["runs"]
    assert "5 instructions" in lanescope("run", "kept.trace")


def test_save_keeps_a_long_trace_out_of_memory(lanescope, script, monkeypatch):
    monkeypatch.setattr("lanescope.emulator.recorder.BATCHES_IN_MEMORY", 0)
    name = script(
        "run = Machine('rvv').run(lambda: [rvv.vsetvl_e8m1(n) for n in range(8192)])\n"
        "assert run.trace._recording.nbytes < 1000"
    )
    live = lanescope("trace", name, "--range", "8190-", "--save", "run.trace", "--json")
    assert [event["operands"] for event in live["runs"][0]["events"]] == [{"avl": "8190"}, {"avl": "8191"}]
    assert lanescope("trace", "run.trace", "--range", "8190-", "--json")["runs"] == live["runs"]


def test_several_runs_are_saved_under_numbered_names(lanescope, script):
    name = script(ONE_RUN + "import os; os.chdir('..'); Machine('rvv').run(double, 4, x)")
    assert lanescope("run", name, "--save", "r.trace", "--json", status=1)["written"] == ["r-1.trace", "r-2.trace"]
    assert "out-of-bounds" in lanescope("run", "r-2.trace", status=1)
    assert "holds no lane values" in lanescope("trace", "r-1.trace", "--lanes", status=2)


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_a_trace_fits_the_terminal(columns):
    terminal = {"COLUMNS": str(columns), "TTY_COMPATIBLE": "1", "TERM": "xterm", "NO_COLOR": "1"}
    output = subprocess.check_output([*MAIN, "trace", "softmax", "--lanes"], env=os.environ | terminal, text=True)
    _, *lines = output.splitlines()
    assert max(map(len, lines)) <= columns
    assert "vfredmax.vs" in output


@pytest.mark.parametrize("command", ["trace softmax --lanes", "list"])
def test_a_closed_pipe_ends_quietly(command):
    with subprocess.Popen([*MAIN, *command.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_an_ascend_trace_is_filtered_by_core_and_pipe(lanescope):
    example = str(Path(__file__).parents[2] / "examples" / "ascend_add.py")
    options = ["--core", "1", "--pipe", "PIPE_MTE3", "--name", "datacopy"]
    for run in lanescope("trace", example, *options, "--json")["runs"]:
        assert [event["operands"]["dst"] for event in run["events"]] == [f"z[{4096 * tile}]" for tile in range(4, 8)]
    assert "(2 blocks)" in lanescope("trace", example, *options, "--lanes")
