"""Several intrinsics in a row: flags gather, a rounding mode lasts for one call, and values never change."""

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv
from rvv_model import samples
from rvv_model.elements import FLOATS, INTEGERS
from rvv_model.fpu import FRM, RNE, Fpu
from rvv_model.trial import NO_POLICY, trials, type_name

STEPS = {
    "vfadd": Fpu.add,
    "vfmul": Fpu.multiply,
    "vfdiv": Fpu.divide,
    "vfmacc": lambda fpu, a, b: fpu.multiply_add(b, b, a),
}


def update_in_place(steps, element, suffix, x, y, vl):
    load, store = (getattr(rvv, f"{access}{element.width}_v_{suffix}") for access in ("vle", "vse"))
    for name, frm in steps:
        a, b = load(x, vl), load(y, vl)
        operands = [a, b, b] if name == "vfmacc" else [a, b]
        rounding = [] if frm is None else [frm]
        store(x, getattr(rvv, f"{name}_vv_{suffix}" + "_rm" * len(rounding))(*operands, *rounding, vl), vl)
    return rvv.csrr("fflags"), rvv.csrr("frm")


def test_flags_gather_while_the_operands_are_overwritten():
    for trial in trials("in place", NO_POLICY, count=200):
        rng, element = trial.rng, trial.rng.choice(FLOATS)
        trial.configure(element)
        steps = [(rng.choice(list(STEPS)), rng.choice((None, rng.choice(FRM)))) for _ in range(rng.randint(2, 4))]
        vl, fpu = min(trial.vl, 4), Fpu(element)
        x, y = (samples.lanes(rng, element, vl) for _ in range(2))
        arrays = element.array(x), element.array(y)
        for name, frm in steps:
            fpu.rounding = RNE if frm is None else frm
            x = [STEPS[name](fpu, a, b) for a, b in zip(x, y, strict=True)]
        suffix = type_name(element, trial.ratio)
        run = Machine("rvv", vlen=trial.vlen).run(update_in_place, steps, element, suffix, *arrays, vl)
        assert (element.values(arrays[0]), run.result) == (x, (fpu.flags, RNE)), steps


def test_vxsat_stays_set():
    def kernel():
        top = rvv.vmv_v_x_u8m1(255, 4)
        seen = []
        for addend in (0, 1, 0):
            rvv.vsaddu_vx_u8m1(top, addend, 4)
            seen.append(rvv.csrr("vxsat"))
        return seen

    assert Machine("rvv").run(kernel).result == [0, 1, 1]


def lanes_after_reuse(element, suffix, x, vlmax, vl):
    value = getattr(rvv, f"vle{element.width}_v_{suffix}")(x, vlmax)
    flipped = getattr(rvv, f"vnot_v_{suffix}_tu")(value, value, vl)
    getattr(rvv, f"vslideup_vx_{suffix}_tu")(value, flipped, 0, vl)
    getattr(rvv, f"vmv_s_x_{suffix}_tu")(value, 77, vl)
    getattr(rvv, f"vse{element.width}_v_{suffix}")(x, flipped, vlmax)
    return np.asarray(value).tolist()


def test_a_value_survives_use_as_vd_and_a_store_over_its_source():
    for trial in trials("reuse", NO_POLICY):
        element = trial.rng.choice(INTEGERS)
        trial.configure(element)
        vector = trial.vector(element)
        arguments = element, str(vector), element.array(vector.lanes), trial.vlmax, trial.vl
        assert Machine("rvv", vlen=trial.vlen).run(lanes_after_reuse, *arguments).result == vector.lanes
