"""Every finding code has a lesson, whose faulty kernel draws it at the right line and whose twin is right."""

import ast
import inspect
from pathlib import Path

import numpy as np
import pytest
from lanescope.emulator.findings import WARNING_CODES
from lanescope.tools import check
from lanescope.tools.cli import app
from lanescope.tools.faults import CODES, fault_named
from typer.testing import CliRunner

ROOT = Path(__file__).parents[2]
SORTED_RECORDS = np.stack([np.arange(96, dtype=np.float32), np.arange(96, dtype=np.int32).view(np.float32)], 1)[::-1]

# A part of the line to blame, a part of the other line that the report must show, and the twin's last argument at exit.
EXPECTED = {
    "agnostic-mask": ("vse32", "vneg_v_i32m1_m", [3, 1, 4, 2]),
    "agnostic-tail": ("vse32", "sums = rvv.vadd(", [10]),
    "bad-argument": ("vsetvl", None, [1] * 6),
    "colliding-lanes": ("vsuxei32", "vluxei32", [1, 1, 2]),
    "copy-rounding": ("DataCopy(", None, [1] * 12),
    "core-overlap": ("DataCopy(", "DataCopy(", [1] * 11 + [2] * 11 + [0] * 10),
    "flags": ("WaitFlag(asc.HardEvent.MTE3_V", None, [0] * 64 + [1] * 64),
    "illegal-instruction": ("csrw", None, [0, 2, 2, -3]),
    "misaligned-element": ("vle32", None, np.arange(2, 18, dtype=np.uint8).view("<u4")),
    "operand-overlap": ("asc.Cast", None, np.arange(256)),
    "out-of-bounds": ("vle32", None, np.arange(10) * 2),
    "pipe-race": ("Duplicate", "DataCopy", [0] * 64 + [1] * 64),
    "queue-misuse": ("AllocTensor", None, [1] * 192),
    "repeat-range": ("Duplicate", None, [1] * 16384),
    "scalar-cache": ("SetValue", "SetValue", [1, 2, 3, 4]),
    "sort-misuse": ("asc.MrgSort(", None, SORTED_RECORDS.ravel()),
    "step-limit": ("vse32", None, [1] * 6),
    "sticky-state": ("SetAtomicAdd", "DataCopy", [2] * 8),
    "tensor-overrun": ("Duplicate", None, [1] * 64),
    "trap": ("ascendc_assert", None, [1] * 12),
    "ub-alignment": ("Muls", None, np.arange(1, 9) * 2),
    "ub-capacity": ("InitBuffer", None, [1] * 32768),
    "unset-size": ("GetSize", None, np.arange(8)),
    "unsupported": ("DataCopyPad", None, [1] * 8),
    "unwritten-data": ("DataCopy", "counts = ", [0] * 8),
}


def explain(name):
    return CliRunner().invoke(app, ["explain", name])


def codes_in(path):
    """Every word given as the code of a report: directly, or by way of a constant named CODE."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).lstrip("_") == "CODE":
            yield ast.literal_eval(node.value)
        elif isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            if called.split(".")[-1] in ("fail", "report", "Origin") or called in ("Finding.at", "UsageError.here"):
                words = [each.value for each in node.args[:2] if isinstance(each, ast.Constant)]
                yield from (word for word in words[:1] if str(word).replace("-", "").isalpha())


def test_every_code_that_the_product_can_give_has_a_lesson():
    paths = [path for layer in ("emulator", "isa") for path in (ROOT / layer).rglob("*.py")]
    assert {code for path in paths for code in codes_in(path)} == set(CODES) == set(EXPECTED)


def test_the_manual_lists_every_code_with_its_severity():
    rows = [line.split("|") for line in (ROOT / "docs/findings.md").read_text("utf-8").splitlines()]
    listed = {row[1].strip(" `"): row[2].strip() for row in rows if len(row) > 3 and row[1].strip(" `") in CODES}
    assert set(listed) == set(CODES)
    assert {code for code, severity in listed.items() if severity == "warning"} == WARNING_CODES


@pytest.mark.parametrize("code", CODES)
def test_the_faulty_kernel_draws_its_code_at_the_right_line(code):
    fault, (blamed, other, _) = fault_named(code), EXPECTED[code]
    findings = fault.EXAMPLE.run(fault.faulty, fault.EXAMPLE.arguments()).findings
    assert {finding.code for finding in findings} == {code}
    lines, first = inspect.getsourcelines(fault.faulty)
    assert findings[0].file == fault.__file__
    assert findings[0].line == next(number for number, line in enumerate(lines, first) if blamed in line)
    assert other is None or other in findings[0].related[0].source


@pytest.mark.parametrize("code", CODES)
def test_the_twin_draws_nothing_and_is_right(code):
    fault = fault_named(code)
    arguments = fault.EXAMPLE.arguments()
    assert fault.EXAMPLE.run(fault.repaired, arguments).findings == []
    np.testing.assert_array_equal(arguments[-1], EXPECTED[code][2])


@pytest.mark.parametrize("code", [code for code in CODES if fault_named(code).EXAMPLE.chip == "rvv"])
def test_an_rvv_twin_is_portable(code):
    fault = fault_named(code)
    report = check("rvv", fault.repaired, *fault.EXAMPLE.arguments(), vlens=(128, 1024), jobs=1)
    assert report.passed and not report.findings, report


@pytest.mark.parametrize("code", CODES)
def test_explain_shows_both_kernels_and_the_report(code):
    fault, done = fault_named(code), explain(code)
    assert done.exit_code == 0
    finding = fault.EXAMPLE.run(fault.faulty, fault.EXAMPLE.arguments()).findings[0]
    assert f"{finding.severity}[{code}]: {finding.message.splitlines()[0]}" in done.output
    assert f"> {finding.line:2}  " in done.output and str(ROOT) not in done.output
    for kernel in (fault.faulty, fault.repaired):
        assert all(line in done.output for line in inspect.getsource(kernel).splitlines())
    assert ("ignore=" in done.output) == (code in WARNING_CODES)


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("pipe-rase", "did you mean pipe-race"),
        ("PIPE-RACES", "did you mean pipe-race"),
        ("agnostic_tail", "did you mean agnostic-tail"),
        ("flag", "did you mean flags"),
        ("error[out-of-bounds]", "did you mean out-of-bounds"),
        ("xx-yy", "the codes are agnostic-mask, "),
    ],
)
def test_a_misspelt_code_gets_a_hint(typed, hint):
    done = explain(typed)
    assert done.exit_code == 2 and hint in done.output


def test_letter_case_tells_the_code_trap_from_the_call():
    assert "def faulty" in explain("trap").output and "def faulty" not in explain("Trap").output
