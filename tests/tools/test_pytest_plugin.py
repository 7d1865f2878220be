import subprocess
import sys

import lanescope.tools.checking.fixture  # noqa: F401 - pytester forgets what its runs import, and NumPy loads once.
import pytest

pytest_plugins = ["pytester"]

KERNEL = """
import numpy as np, pytest
from lanescope.isa import rvv

def copy(x, y):
    rvv.vse32_v_i32m1(y, rvv.vle32_v_i32m1(x, 8), 8)

x = np.arange(8, dtype=np.int32)
"""


@pytest.fixture
def run_tests(pytester):
    def run(body, *words):
        pytester.makepyfile(KERNEL + body)
        return pytester.runpytest("--lanescope-jobs=1", "--tb=short", *words)

    return run


def test_a_test_runs_on_each_machine_and_a_failure_comes_with_the_report(run_tests):
    body = """
def test_copy(lanescope_machine):
    y = np.zeros_like(x)
    lanescope_machine.run(copy, x, y)
    assert (y == x).all()
"""
    result = run_tests(body, "--lanescope-vlens=128,256")
    result.assert_outcomes(failed=6, passed=6)
    result.stdout.fnmatch_lines(
        ["*test_copy[[]vlen128-max-ones[]]*", "*lanescope check*", "*VLEN 128*DIFFERS*", "*asks for 8*granted 4"]
    )


def test_the_marker_chooses_the_machines(run_tests):
    body = """
@pytest.mark.lanescope(vlens=[512], step_limit=10)
def test_wide(lanescope_machine):
    assert lanescope_machine.vlen == 512

@pytest.mark.lanescope("ascend910b", block_counts=[1, 3])
def test_ascend(lanescope_machine):
    assert lanescope_machine.run(lambda: 0, blocks=lanescope_machine.cores).options["blocks"] in (1, 3)
"""
    run_tests(body).assert_outcomes(passed=8)
    result = run_tests("@pytest.mark.lanescope(vlens=[100])\ndef test_bad(lanescope_machine): pass")
    result.stdout.fnmatch_lines(["*test_bad: vlen must be a power of two*"])


def test_the_check_fixture_fails_with_the_report(run_tests):
    body = """
def test_anywhere(lanescope_check):
    lanescope_check("rvv", copy, x, np.zeros_like(x), expect={"y": x})

def test_wide(lanescope_check):
    assert lanescope_check("rvv", copy, x, np.zeros_like(x), vlens=[256]).gaps == ()
"""
    result = run_tests(body)
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(["copy on rvv: fails on 6 of 36 machines", "error[[]differs[]]: `y[[]4[]]` is 0*"])


def test_the_marker_narrows_the_check_fixture_and_cannot_hide_errors(run_tests):
    body = """
@pytest.mark.lanescope(vlens=[256])
def test_wide(lanescope_check):
    lanescope_check("rvv", copy, x, np.zeros_like(x), expect={"y": x})
"""
    run_tests(body).assert_outcomes(passed=1)
    lenient = "@pytest.mark.lanescope(strict=False)\ndef test_lenient(lanescope_machine): pass"
    run_tests(lenient).stdout.fnmatch_lines(["*strict=False would let a test pass*"])


def test_importing_the_plugin_leaves_the_emulator_alone():
    code = (
        "import sys, lanescope.tools.pytest_plugin; print(sorted({'numpy', 'lanescope.emulator'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
