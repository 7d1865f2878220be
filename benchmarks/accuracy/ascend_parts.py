"""What the Ascend rows share."""

import csv

from lanescope.isa import ascendc as ac

CHIPS = {"910B3": "ascend910b3"}


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def chip_of(row):
    """Rows that say only "Atlas A2" have the 910B1's clock and cores."""
    return CHIPS.get(row["chip"], "ascend910b")


def local(dtype, address, count):
    return ac.LocalTensor(dtype, ac.TPosition.VECCALC, address, count)


def in_memory(pointer, bypasses_l2=False):
    tensor = ac.GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    if bypasses_l2:
        tensor.SetL2CacheHint(ac.CacheMode.CACHE_MODE_DISABLE)
    return tensor


def check_races_only(run):
    """Several benchmarks leave instructions unordered on purpose. Any other fault would spoil the figure."""
    for finding in run.findings:
        if finding.code != "pipe-race":
            raise RuntimeError(f"{finding.code}: {finding.message}")


def hand_over(event, number=0):
    ac.SetFlag(event, number)
    ac.WaitFlag(event, number)
