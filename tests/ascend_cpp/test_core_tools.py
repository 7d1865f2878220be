"""The tools on a C++ kernel speak of the user's lines and variables."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

OPERATOR = Path(__file__).parents[2] / "examples" / "ascendc" / "leaky_relu"
SCRIPT = f"""
import sys
import numpy as np
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

source, header = {str(OPERATOR / "op_kernel/leaky_relu.cpp")!r}, {str(OPERATOR / "op_host/leaky_relu_tiling.h")!r}
kernel = build(source, flags=sys.argv[1], tiling=header, tiling_key=2, dtypes={{"x": np.float32}})["leaky_relu"]
x = np.arange(100, dtype=np.float32) - 5
Machine("ascend910b").run(kernel, x, np.zeros_like(x), None, dict(length=100, tileLength=64, slope=0.5), blocks=2)
"""


def lanescope(folder, command, *words, level="-O2", typed=""):
    (folder / "launch.py").write_text(SCRIPT)
    line = [Path(sys.executable).with_name("lanescope"), command, "launch.py", *words, "--", level]
    done = subprocess.run(line, cwd=folder, input=typed, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert ".h:" not in done.stdout
    return done.stdout


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_debugger(tmp_path, level):
    typed = (
        "break LeakyRelu\ncontinue\nbt\nprint count\nprint this->tiling->slope\nprint xGm[0:2]\nstep\nwhy results[2]\n"
    )
    said = lanescope(tmp_path, "debug", level=level, typed=typed)
    for expected in ("::Process at leaky_relu.cpp:22", "count = 64", "slope = 0.5", "= -5.0 -4.0", "x[2] = -3.0"):
        assert expected in said


def test_the_profile_and_the_check(tmp_path):
    assert "DataCopyPad(values, xGm[start]" in lanescope(tmp_path, "profile")
    assert "passes" in lanescope(tmp_path, "check")
