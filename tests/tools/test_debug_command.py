"""`lanescope debug` with its commands on standard input."""

import gzip

import pytest
from lanescope.tools.cli import app
from typer.testing import CliRunner

ADD = """
def add(x, y):
    total = rvv.vfadd(rvv.vle32_v_f32m1(x, 4), 1.0, 4)  # [red] </script> \x1b[2J
    rvv.vse32(y, total, 4)
    {}
Machine("rvv").run(add, np.arange(4, dtype=np.float32), np.zeros(4, np.float32))
"""
SESSION = "break vfadd\ncontinue\nstep\nprint total\nback\nwatch y[2]\ncontinue\nwhy y[2]\nquit\nprint never\n"


@pytest.fixture
def debug(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(commands, *words, status=0):
        result = CliRunner().invoke(app, ["debug", *words], input=commands, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke


def answers(output):
    return [line.lower() for line in output.splitlines() if not line.startswith("(lanescope)")]


def test_a_session(debug, script):
    output = debug(SESSION, script(ADD.format("")))
    for printed in ("Breakpoint 1: vfadd.vf", "total = 1.0 2.0 3.0 4.0", "New value = 3.0", "x[2] = 2.0"):
        assert printed in output
    assert "never" not in output
    assert r"# [red] </script> \x1b[2J" in output
    assert "\x1b" not in output


def test_line_ends_case_and_comments_make_no_difference(debug, script):
    name = script(ADD.format(""), "my kernel.py")
    untidy = "\ufeff# A comment\r\n\r\n" + SESSION.upper().replace("\n", " \r\n")
    assert answers(debug(untidy.encode(), name)) == answers(debug(SESSION, name))


def test_a_bad_command_is_named_and_the_script_goes_on(debug):
    output = debug(b"step\nprnt n\n\xff\nprint n\n", "saxpy", status=2)
    assert "error: line 2: there is no command `prnt`; did you mean print?" in output
    assert "error: line 3" in output
    assert "n = 21" in output


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("rvv.vle32_v_f32m1(x + 1, 4)", "error[out-of-bounds]"),
        ("1 / 0", "the kernel raised ZeroDivisionError"),
        ("while True: rvv.vsetvl_e8m1(1)", "at the step limit"),
        ("raise KeyboardInterrupt", "interrupted here"),
    ],
)
def test_a_failed_kernel_opens_where_it_stopped(debug, script, ending, message):
    commands = "print total[3]\nbreak vse32\nreverse-continue\nprint y\n"
    output = debug(commands, script(ADD.format(ending)), "--step-limit", "500", status=1)
    assert message in output
    assert f"add at script.py:8  {ending}" in output
    assert "total[3] = 4.0" in output
    assert "y = 0.0 0.0 0.0 0.0" in output


def test_a_call_of_breakpoint_is_passed_over(debug, script):
    output = debug("continue\nprint y\n", script(ADD.format("breakpoint(); breakpoint()")))
    assert output.count("Passing over breakpoint()") == 1
    assert "y = 1.0 2.0 3.0 4.0" in output


def test_a_trace_with_other_line_ends_and_spaces_in_its_name_opens(debug, tmp_path):
    commands = "continue\nwhy out[1]\n"
    live = debug(commands, "saxpy", "--save", "run.trace")
    lines = gzip.decompress((tmp_path / "run.trace").read_bytes())
    (tmp_path / "My Run.TRACE").write_bytes(gzip.compress(b"\xef\xbb\xbf" + (lines + b"\n").replace(b"\n", b"\r\n")))
    assert debug(commands, "My Run.TRACE") == live.removeprefix("wrote run.trace\n")
    (tmp_path / "unpacked.trace").write_bytes(lines)
    assert "gzip-compressed" in debug(commands, "unpacked.trace", status=2)


def test_choosing_among_the_runs_of_a_script(debug, script):
    name = script(
        "sys.stdin.read()\n"
        "for n in (1, 9, 2):\n"
        "    Machine('rvv', strict=False).run(lambda x, n: rvv.vle8_v_u8m1(x, n), np.zeros(4, np.uint8), n)\n"
    )
    output = debug("print n\n", name, status=1)
    assert "Opening run 2 of 3" in output
    assert "n = 9" in output
    assert "n = 2" in debug("print n\n", name, "--run", "3", status=1)
    assert "the target made 3 runs" in debug("", name, "--run", "4", status=2)


def test_a_script_without_runs(debug, script):
    assert "ran no kernel" in debug("step\n", script(""), status=2)
    assert "raised NameError" in debug("step\n", script("oops"), status=1)


@pytest.mark.parametrize("kernel", ["saxpy", "add"])
def test_a_saved_trace_answers_as_the_run_did(debug, kernel):
    commands = "step 3\ninfo locals\nlist\ncontinue\nwhy out[1]\n"
    live = debug(commands, kernel, "--save", "run.trace")
    assert "input" in live
    assert debug(commands, "run.trace") == live.removeprefix("wrote run.trace\n")


def test_a_trace_without_values_says_how_to_get_them(debug, lanescope):
    lanescope("run", "saxpy", "--save", "run.trace")
    assert "save it again" in debug("step\n", "run.trace", status=2)
