"""Moves, merges, slides, gathers and compression. They carry bits, NaN payloads included, and raise no flag."""

import pytest
from rvv_model import samples
from rvv_model.elements import BF16, BIT, ELEMENTS, FLOATS, INTEGERS
from rvv_model.lanewise import check_lanewise, each_row
from rvv_model.trial import ANYTHING, EVERY_POLICY, NO_POLICY, UNMASKED, Vector, trials

MOVES = [
    ("vmv_v_v", "a = a", lambda _, a: a),
    ("vmv_v_x", "n = n", lambda _, a: a),
    ("vfmv_v_f", "f = f", lambda _, a: a),
    ("vfmv_v_f", "bf = bf", lambda _, a: a),
    ("vmerge_vvm", "a = a a b", lambda _, a, b, chosen: b if chosen else a),
    ("vmerge_vxm", "n = n n b", lambda _, a, b, chosen: b if chosen else a),
    ("vfmerge_vfm", "f = f f b", lambda _, a, b, chosen: b if chosen else a),
    ("vfmerge_vfm", "bf = bf bf b", lambda _, a, b, chosen: b if chosen else a),
]


def cases(name, policies=EVERY_POLICY, elements=(*INTEGERS, *FLOATS, BF16), beside=BIT):
    """Trials, each with a destination and a source."""
    for trial in trials(name, policies, count=48):
        element = trial.rng.choice(elements)
        trial.configure(element, beside)
        yield trial, trial.vector(element), trial.vector(element)


def position(trial):
    """Mostly a lane. The large ones would pass for a lane if they were cut down to SEW bits, or taken as signed."""
    rng, lane = trial.rng, trial.rng.randrange(trial.vlmax)
    if rng.random() < 0.6:
        return rng.choice((lane, rng.randint(0, trial.vl)))
    return rng.choice(
        (0, 1, trial.vl, trial.vlmax - 1, trial.vlmax, 2**64 - 1, lane + 2 ** rng.choice((8, 16, 32, 63)))
    )


def lane_or_zero(vector, index):
    return vector.lanes[index] if index < len(vector.lanes) else vector.element.value(0)


@each_row(MOVES)
def test_move(name, signature, operation):
    check_lanewise(name, signature, operation, policies=UNMASKED)


@pytest.mark.parametrize("name, elements", [("vmv_x_s", INTEGERS), ("vfmv_f_s", FLOATS)])
def test_move_from_element_zero(name, elements):
    for trial, _, source in cases(name, NO_POLICY, elements):
        element, first = source.element, source.lanes[0]
        outcome = trial.call_plain(f"{name}_{source}_{element}", source)
        if element.is_float:
            outcome.check(element, [first.bits])
        else:
            outcome.require(type(outcome.result) is int and outcome.result == first, f"gave {outcome.result!r}")


@pytest.mark.parametrize("name, elements", [("vmv_s_x", INTEGERS), ("vfmv_s_f", FLOATS)])
def test_move_to_element_zero(name, elements):
    for trial, vd, _ in cases(name, UNMASKED, elements):
        scalar = samples.edgy(trial.rng, vd.element)
        wanted = trial.expected(vd, {0: scalar} if trial.vl else {}, length=0)
        trial.call(f"{name}_{vd}", trial.scalar_argument(vd.element, scalar), vd=vd).check(vd.element, wanted)


def test_vslideup():
    for trial, vd, vs2 in cases("vslideup"):
        offset = position(trial)
        # Lanes below the offset stay, but implementations differ on whether a mask-agnostic one must.
        written = {} if trial.keeps_inactive else dict.fromkeys(range(min(offset, trial.vl)), ANYTHING)
        written |= {i: vs2.lanes[i - offset] if i >= offset else vd.lanes[i] for i in trial.active}
        outcome = trial.call(f"vslideup_vx_{vd}", vs2, offset, vd=vd, reads_vd=True)
        outcome.check(vd.element, trial.expected(vd, written))


def test_vslidedown():
    for trial, vd, vs2 in cases("vslidedown"):
        offset = position(trial)
        wanted = trial.expected(vd, {i: lane_or_zero(vs2, i + offset) for i in trial.active})
        trial.call(f"vslidedown_vx_{vd}", vs2, offset, vd=vd).check(vd.element, wanted)


@pytest.mark.parametrize("name", ["vslide1up_vx", "vslide1down_vx", "vfslide1up_vf", "vfslide1down_vf"])
def test_slide_by_one(name):
    for trial, vd, vs2 in cases(name, elements=FLOATS if name.startswith("vf") else INTEGERS):
        scalar = samples.edgy(trial.rng, vd.element)
        slid = [scalar, *vs2.lanes] if "up" in name else [*vs2.lanes[1 : trial.vl], scalar]
        outcome = trial.call(f"{name}_{vd}", vs2, trial.scalar_argument(vd.element, scalar), vd=vd)
        outcome.check(vd.element, trial.expected(vd, {i: slid[i] for i in trial.active}))


@pytest.mark.parametrize("name, index_width", [("vrgather_vv", None), ("vrgatherei16_vv", 16)])
def test_gather(name, index_width):
    for trial, vd, vs2 in cases(name, beside=ELEMENTS[f"u{index_width or 8}"]):
        index = ELEMENTS[f"u{index_width or vd.element.width}"]
        vs1 = Vector(index, trial.ratio, [index.bits(position(trial)) for _ in range(trial.vlmax)])
        wanted = trial.expected(vd, {i: lane_or_zero(vs2, vs1.lanes[i]) for i in trial.active})
        trial.call(f"{name}_{vd}", vs2, vs1, vd=vd).check(vd.element, wanted)


def test_gather_one_lane():
    for trial, vd, vs2 in cases("vrgather_vx"):
        index = position(trial)
        wanted = trial.expected(vd, dict.fromkeys(trial.active, lane_or_zero(vs2, index)))
        trial.call(f"vrgather_vx_{vd}", vs2, index, vd=vd).check(vd.element, wanted)


def test_vcompress():
    for trial, vd, vs2 in cases("vcompress", UNMASKED):
        packed = [vs2.lanes[i] for i in range(trial.vl) if trial.mask.lanes[i]]
        wanted = trial.expected(vd, dict(enumerate(packed)), length=len(packed))
        trial.call(f"vcompress_vm_{vd}", vs2, trial.mask, vd=vd).check(vd.element, wanted)
