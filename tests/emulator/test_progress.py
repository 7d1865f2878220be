"""The progress line, on a real terminal. The waits are cut to nothing, so that no test depends on time."""

import os
import re
import select
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty", reason="this system has no pseudo-terminals")

PREAMBLE = """import logging, sys
from lanescope.emulator import Machine, core, progress
from lanescope.isa import rvv

progress.PATIENCE = progress.INTERVAL = {wait}
core.BATCH = 100
logging.basicConfig(format="%(message)s")

def work():
    for _ in range(300):
        rvv.vsetvl_e8m1(1)
"""
PRINTING = """
def kernel():
    work()
    print("one")
    work()
    print("tw", end="", flush=True)
    work()
    sys.stdout.buffer.write(b"o\\n")
    sys.stdout.buffer.flush()
    work()
    logging.error("three")
    work()

print("zero, ", end="", flush=True)
Machine("rvv").run(kernel)
print("four")
"""


def on_a_terminal(folder, script, *command, wait=0, answers=(), term="xterm", **streams):
    """What the terminal received. Each answer is typed when its prompt has come."""
    (folder / "script.py").write_text(PREAMBLE.format(wait=wait) + script)
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs) | streams
    received, answers, asked = b"", list(answers), 0
    environment = os.environ | {"TERM": term}
    with subprocess.Popen([sys.executable, *command, "script.py"], cwd=folder, env=environment, **streams) as process:
        try:
            while (is_running := process.poll() is None) or select.select([ours], [], [], 0.1)[0]:
                if select.select([ours], [], [], 0.05 * is_running)[0]:
                    received += os.read(ours, 65536)
                if answers and answers[0][0] in received[asked:]:
                    asked = len(received)
                    os.write(ours, answers.pop(0)[1])
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    return received.decode()


def screen_after(received):
    lines, column, saved = [""], 0, 0
    for piece in re.findall(r"\x1b\[[?\d;]*[a-zA-Z]|\x1b[78]|.", received, re.DOTALL):
        if piece == "\n":
            lines.append("")
        elif piece in ("\r", "\x1b8"):
            column = 0 if piece == "\r" else saved
        elif piece == "\x1b7":
            saved = column
        elif piece == "\x1b[K":
            lines[-1] = lines[-1][:column]
        elif len(piece) == 1:
            lines[-1] = lines[-1][:column].ljust(column) + piece + lines[-1][column + 1 :]
            column += 1
    return lines


@pytest.mark.parametrize("flags", [[], ["-u"]])
def test_the_line_shows_and_leaves_only_what_was_printed(tmp_path, flags):
    received = on_a_terminal(tmp_path, PRINTING, *flags)
    assert all(f" kernel: {count:,} instructions (" in received for count in range(100, 1501, 100))
    assert screen_after(received) == ["zero, one", "two", "three", "four", ""]


@pytest.mark.parametrize("why", [{"wait": 600}, {"term": "dumb"}, {"stderr": subprocess.STDOUT, "stdout": "log"}])
def test_no_line_for_a_short_run_a_dumb_terminal_or_a_file(tmp_path, why):
    with open(tmp_path / "log", "w") as log:
        received = on_a_terminal(tmp_path, PRINTING, **why | ({"stdout": log} if "stdout" in why else {}))
    assert (received + (tmp_path / "log").read_text()).split() == ["zero,", "one", "two", "three", "four"]


def test_pdb_and_input_have_the_line_to_themselves(tmp_path):
    script = """
def kernel():
    work()
    breakpoint()
    work()
    input("? ")
    work()
Machine("rvv").run(kernel)
"""
    answers = [(b"(Pdb) ", b"6 * 7\n"), (b"(Pdb) ", b"c\n"), (b"? ", b"a\n")]
    received = on_a_terminal(tmp_path, script, answers=answers)
    assert "kernel: 900 instructions" in received
    assert screen_after(received)[1:] == ["-> work()", "(Pdb) 6 * 7", "42", "(Pdb) c", "? a", ""]


def test_blocks_and_the_step_limit_are_counted_and_a_fault_clears_the_line(tmp_path):
    script = """
from lanescope.isa import ascendc
def kernel():
    while ascendc.GetBlockIdx() == 2:
        ascendc.PipeBarrier(ascendc.PIPE_V)
print(Machine("ascend910b", step_limit=1000, strict=False).run(kernel, blocks=3).findings[0].code)
"""
    received = on_a_terminal(tmp_path, script)
    assert "kernel: 500 instructions, 2 of 3 blocks done, 50% of the step limit" in received
    assert screen_after(received) == ["step-limit", ""]


@pytest.mark.parametrize("capture", ["fd", "no"])
def test_pytest_shows_the_line_only_when_it_does_not_capture(tmp_path, capture):
    script = "def test_a(): pass\ndef test_b(): Machine('rvv').run(work)"
    received = on_a_terminal(tmp_path, script, "-m", "pytest", "-q", f"--capture={capture}")
    assert ("work: 300 instructions" in received) == (capture == "no")
    assert re.fullmatch(r"\.\.( +\[100%\])?", screen_after(received)[0])
