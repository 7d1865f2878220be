import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from lanescope.kernels.catalogue import CATALOGUE

EIGHT = """
def copy(x, y):
    rvv.vse32_v_i32m1(y, rvv.vle32_v_i32m1(x, 8), 8)
x, y = np.arange(8, dtype=np.int32), np.zeros(8, np.int32)
Machine("rvv", vlen=256).run(copy, x, y)
print(y)
"""


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_library_kernel_passes(lanescope, name):
    facts = lanescope("check", name, "--json")
    assert len(facts["checks"]) == len(CATALOGUE[name].chips)
    for report in facts["checks"]:
        assert len(report["cells"]) > 1 and not any(cell["findings"] for cell in report["cells"])


def test_library_operators_in_a_script_are_no_alarm(lanescope, script):
    body = """
from lanescope.kernels.catalogue import CATALOGUE
for entry in CATALOGUE.values():
    for chip in entry.chips.values():
        entry.operator(Machine(chip), **entry.sample())
"""
    assert len(lanescope("check", script(body), "--vlens", "128,1024", "--json")["checks"]) >= len(CATALOGUE)


def test_a_script_runs_once_and_each_of_its_runs_is_checked(lanescope, script):
    text = lanescope("check", script(EIGHT), status=1)
    assert text.count("[0 1 2 3 4 5 6 7]") == 1
    assert "`y[4]` is 0 on VLEN 128 (max, ones), but 4 on VLEN 256 (max, ones)" in text and "script.py:6" in text
    [report] = lanescope("check", "script.py", "--json", status=1)["checks"]
    assert report["diagnosis"]["parting"][0]["requested"] == 8 and len(report["cells"]) == 36
    assert "passes on 12 machines" in lanescope("check", "script.py", "--vlens", "256,512")
    lanescope("check", "script.py", "--skip", "y")
    np.save("y.npy", np.arange(8) * 2)
    assert "2 in the reference" in lanescope("check", "script.py", "--expect", "y=y.npy", status=1)


def test_a_script_that_fails_is_still_checked(lanescope, script):
    text = lanescope("check", script(EIGHT + "assert not y.any()"), "--vlens", "256", status=1)
    assert "passes on 6 machines" in text and "raised AssertionError" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dot", "--vlens", "big"], "whole numbers"),
        (["dot", "--vlens", "96"], "power of two"),
        (["dot", "--block-counts", "2"], "for Ascend"),
        (["dot", "--lmul", "3"], "`lmul`"),
        (["dot", "--expect", "missing.npy"], "missing.npy"),
        (["script.py", "--skip", "z"], "no array argument"),
        (["script.py", "--chip", "rvv"], "for library kernels"),
        (["script.py", "--ignore", "out-of-bounds"], "a code to ignore"),
        (["run.trace"], "saved trace"),
    ],
)
def test_bad_calls(lanescope, script, words, message):
    script(EIGHT)
    Path("run.trace").touch()
    assert message in lanescope("check", *words, status=2)


@pytest.mark.parametrize("command", ["run", "check"])
def test_options_reach_the_machines_of_a_script(lanescope, script, command):
    script("Machine('rvv').run(lambda x: rvv.vle32_v_i32m1((x + 2).cast(np.int32), 1), np.zeros(8, np.uint8))")
    assert "misaligned-element" in lanescope(command, "script.py")
    assert "misaligned-element" not in lanescope(command, "script.py", "--ignore", "misaligned-element")
    script("def spin():\n    while rvv.vsetvl_e8m1(1): pass\nMachine('rvv').run(spin)")
    assert "after 50 instructions" in lanescope(command, "script.py", "--step-limit", "50", status=1)


def test_no_auto_sync_reaches_a_script(lanescope, script):
    script(
        "from lanescope.emulator.core import running_core\n"
        "print('sync', Machine('ascend910b').run(lambda: running_core().launch.options.auto_sync).result)"
    )
    assert "sync True" in lanescope("run", "script.py")
    assert "sync False" in lanescope("run", "script.py", "--no-auto-sync")


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group, as a terminal does")
@pytest.mark.parametrize(("command", "vlen"), [("run", 128), ("check", 256)])
def test_ctrl_c_shows_where_the_kernel_was(script, tmp_path, command, vlen):
    body = f"""
import time
def stuck():
    rvv.vsetvl_e8m1(1)
    while rvv.vlenb() == {vlen // 8}: open("stuck", "w").close(); time.sleep(60)
Machine("rvv").run(stuck)
"""
    words = [sys.executable, "-c", "from lanescope.tools.cli import main; main()", command, script(body)]
    process = subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True)
    while not (tmp_path / "stuck").exists() and process.poll() is None:
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate(timeout=50)[1]
    assert process.returncode == 130 and "Traceback" not in said
    assert f"stuck on rvv (VLEN {vlen}) was interrupted after 1 instruction" in said and "script.py:8  while" in said
