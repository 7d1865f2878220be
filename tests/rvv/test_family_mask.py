"""Operations on masks."""

import operator

import pytest
from rvv_model.elements import BIT, ELEMENTS, WIDTHS
from rvv_model.lanewise import check_lanewise, each_row
from rvv_model.trial import EVERY_POLICY, MASK_RESULT, NO_POLICY, trials

LOGIC = [
    ("vmand_mm", "b = b b", lambda _, a, b: a & b),
    ("vmnand_mm", "b = b b", lambda _, a, b: ~(a & b)),
    ("vmandn_mm", "b = b b", lambda _, a, b: a & ~b),
    ("vmor_mm", "b = b b", lambda _, a, b: a | b),
    ("vmnor_mm", "b = b b", lambda _, a, b: ~(a | b)),
    ("vmorn_mm", "b = b b", lambda _, a, b: a | ~b),
    ("vmxor_mm", "b = b b", lambda _, a, b: a ^ b),
    ("vmxnor_mm", "b = b b", lambda _, a, b: ~(a ^ b)),
    ("vmmv_m", "b = b", lambda _, a: a),
    ("vmnot_m", "b = b", lambda _, a: ~a),
    ("vmclr_m", "b =", lambda _: 0),
    ("vmset_m", "b =", lambda _: 1),
]


def source_mask(trial, element=BIT):
    """A mask, and the active lanes in which it is set."""
    trial.configure(element)
    vs2 = trial.vector(BIT)
    return vs2, [i for i in trial.active if vs2.lanes[i]]


def unsigned(trial):
    return ELEMENTS[f"u{trial.rng.choice(WIDTHS)}"]


@each_row(LOGIC)
def test_logic(name, signature, operation):
    check_lanewise(name, signature, operation, policies=NO_POLICY)


@pytest.mark.parametrize("name, answer", [("vcpop", len), ("vfirst", lambda found: min(found, default=-1))])
def test_scalar_results(name, answer):
    for trial in trials(name, ("", "_m"), count=40):
        vs2, found = source_mask(trial)
        outcome = trial.call(f"{name}_m_{vs2}", vs2)
        outcome.require(type(outcome.result) is int and outcome.result == answer(found), f"gave {outcome.result!r}")


@pytest.mark.parametrize("name, relation", [("vmsbf", operator.lt), ("vmsif", operator.le), ("vmsof", operator.eq)])
def test_set_by_first(name, relation):
    for trial in trials(name, MASK_RESULT, count=40):
        vs2, found = source_mask(trial)
        vd, first = trial.vector(BIT), min(found, default=trial.vl)
        wanted = trial.expected(vd, {i: relation(i, first) for i in trial.active})
        trial.call(f"{name}_m_{vs2}", vs2, vd=vd).check(BIT, wanted)


def test_viota():
    for trial in trials("viota", EVERY_POLICY, count=40):
        element = unsigned(trial)
        vs2, _ = source_mask(trial, element)
        vd, written, count = trial.vector(element), {}, 0
        for i in trial.active:
            written[i] = count
            count += vs2.lanes[i]
        trial.call(f"viota_m_{vd}", vs2, vd=vd).check(element, trial.expected(vd, written))


def test_vid():
    for trial in trials("vid", EVERY_POLICY, count=40):
        element = unsigned(trial)
        trial.configure(element)
        vd = trial.vector(element)
        trial.call(f"vid_v_{vd}", vd=vd).check(element, trial.expected(vd, {i: i for i in trial.active}))
