"""Every row of the published tables of single instructions, against the model running the same loop."""

import csv
from collections import defaultdict
from fractions import Fraction
from functools import cache
from statistics import median

import pytest
from attrs import astuple
from lanescope.emulator.chips import load_chip
from lanescope.emulator.events import Operation
from lanescope.emulator.timing.rvv.work import FIRST_V, Demand, VectorWork
from lanescope.isa.compiled.vector.rules import IllegalError, prototype_under
from lanescope.isa.compiled.vector.vtype import Vtype
from lanescope.isa.rvv.encodings import all_encodings
from lanescope.isa.rvv.recording import demand_of
from lanescope.isa.rvv.table import M

CHIPS = ["spacemit-x60", "xuantie-c908", "sifive-x280", "spacemit-x100"]
ENCODINGS = {each.name: each for each in all_encodings()}
OPERATION = Operation("any", "vector")
LMULS = {f"m{n}": Fraction(n) for n in (1, 2, 4, 8)} | {f"mf{n}": Fraction(1, n) for n in (2, 4, 8)}
TIMER = {"sifive-x280": 0.14}


@cache
def demands(name, sew, lmul):
    """Plain and masked. None for an extension that is not modelled, or a cell measured under an illegal vtype."""
    if name not in ENCODINGS:
        return None
    prototype = ENCODINGS[name].example
    if prototype.instruction.has_intrinsic:
        try:
            prototype = prototype_under(ENCODINGS[name], Vtype(int(sew), LMULS[lmul], False, False))
        except IllegalError:
            return None
    return [astuple(demand_of(each)) for each in (prototype, prototype._replace(policy=M))]


@cache
def cycles_each(chip, fields, vl, destinations):
    """The benchmark takes turns over the groups in eight registers, so at LMUL 8 each waits for the last."""
    clock, kind = load_chip(chip).compiled_timing_model(None), Demand(*fields)
    address = (4096 + kind.sew // 8, 4096 + kind.sew // 8 * (vl + 1)) if kind.cost == "load" else None
    works = [
        VectorWork(kind, vl, (), () if kind.cost.endswith("store") else (FIRST_V + turn % destinations,), address)
        for turn in range(24)
    ]
    times = clock.advance([(OPERATION, 0, "", work, (), None) for work in works])
    return (times[-1][0] - times[-9][0]) / 8


def comparisons(shared, chip):
    """Each usable cell's row, class, prediction and measurement."""
    vlen = load_chip(chip).vlen
    with (shared / "timing" / "rvv" / f"{chip.replace('-', '_')}.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if (both := demands(row["instruction"], row["sew"], row["lmul"])) is None:
                continue
            fields, lmul = both[int(row["masked"])], LMULS[row["lmul"]]
            vlmax, whole = vlen // fields[2], row["instruction"].endswith("r.v")
            for column, vl in (("cycles", vlmax), ("cycles_vl1", vlmax if whole else 1)):
                if row[column]:
                    groups = 8 if row["instruction"].endswith(".mm") else 8 // max(1, int(lmul))
                    predicted = cycles_each(chip, fields, vl, groups)
                    yield row, column, fields[0], predicted, float(row[column]) - TIMER.get(chip, 0)


@pytest.mark.slow
@pytest.mark.parametrize("chip", CHIPS)
def test_throughput_of_every_instruction(shared, chip):
    every, at_vlmax = [], defaultdict(list)
    for _, column, cost, predicted, measured in comparisons(shared, chip):
        every.append(abs(predicted / measured - 1))
        at_vlmax[cost] += every[-1:] if column == "cycles" else []
    assert len(every) > 5000
    assert median(every) < 0.03
    assert sum(error < 0.25 for error in every) / len(every) > 0.88
    # A divide's time depends on its operands, and the X280's were mostly zero.
    doubted = {"float_divide", "divide"} if chip == "sifive-x280" else {"float_divide"}
    assert {cost for cost, each in at_vlmax.items() if median(each) > 0.25} <= doubted
