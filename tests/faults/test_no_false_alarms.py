"""Correct kernels draw nothing: the library at awkward sizes on every chip, and the examples."""

import runpy

import pytest
from faults.mutation import FAULTY_EXAMPLES, ROOT
from faults.workloads import RVV_CHIPS, WORKLOADS, TwoCores
from lanescope.emulator import Machine
from lanescope.emulator.capture import capture_runs
from lanescope.kernels.catalogue import CATALOGUE

MACHINES = {
    **{chip: Machine(chip, record="none") for chip in (*RVV_CHIPS, "ascend910b", "ascend310p")},
    "balanced vl": Machine("rvv", vl_rule="balanced", agnostic="random", record="none"),
    **{
        f"{chip} without auto_sync": TwoCores(chip, auto_sync=False, record="none")
        for chip in ("ascend910b3", "ascend310p")
    },
}


def test_every_operator_has_workloads_on_each_of_its_chips():
    covered = {(each.name, chip) for each in WORKLOADS for chip in each.chips}
    assert covered >= {(name, chip) for name, entry in CATALOGUE.items() for chip in entry.chips.values()}


@pytest.mark.parametrize("machine", MACHINES.values(), ids=MACHINES)
def test_the_library_draws_nothing(machine):
    runs = [each.run(machine) for each in WORKLOADS if machine.chip in each.chips]
    assert runs and [str(finding) for run in runs for finding in run.findings] == []


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name)
def test_an_example_draws_only_what_it_is_about(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with capture_runs() as runs:
        runpy.run_path(str(example), run_name="__main__")
    codes = [finding.code for run in runs for finding in run.findings]
    assert codes == FAULTY_EXAMPLES.get(f"examples/{example.name}", [])
