"""The installed command, on a real terminal."""

import os
import re
import select
import subprocess
import sysconfig
from pathlib import Path

import pytest

pty = pytest.importorskip("pty", reason="this system has no pseudo-terminals")
termios = pytest.importorskip("termios")

LANESCOPE = Path(sysconfig.get_path("scripts"), "lanescope")
SCRIPT = """import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv

def kernel(x):
    vx = rvv.vle32_v_i32m1(x, 3)  # \x1b]0;title\x07
    rvv.vadd(vx, 1000, 3)
    raise KeyError("lost")

Machine("rvv").run(kernel, np.array([11, 22, 33], np.int32))
"""


def test_a_kernel_that_raises_is_stepped_back_through_and_the_terminal_is_restored(tmp_path):
    (tmp_path / "my script.py").write_text(SCRIPT)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    modes, received = termios.tcgetattr(theirs), bytearray()
    environment = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}

    def answer(keys, expected):
        start = len(received)
        os.write(ours, keys)
        while expected not in re.sub(rb"\x1b\[[0-9;]*m", b"", received[start:]):
            assert select.select([ours], [], [], 60)[0], received[start:].decode(errors="replace")
            received.extend(os.read(ours, 65536))

    command = [LANESCOPE, "debug", "my script.py"]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(command, cwd=tmp_path, env=environment | {"TERM": "xterm-256color"}, **streams) as process:
        try:
            answer(b"", b"the kernel raised KeyError")
            answer(b"b\x1b[Cw", b"x[1] = 22")
            answer(b":print vx[2] * 3\r", b"= 99")
            answer(b"quit\r", b"\x1b[?1049l")
            assert process.wait(60) == 1
        finally:
            process.kill()
    assert b"\x1b]0;title" not in received
    assert termios.tcgetattr(theirs) == modes
    os.close(ours)
    os.close(theirs)
