"""Reductions: element 0 of vs1, folded with the active lanes in order."""

from functools import partial, reduce

from rvv_model.alu import Alu
from rvv_model.fpu import Fpu
from rvv_model.lanewise import each_row, typings
from rvv_model.trial import trials

UNROUNDED = [
    ("vredsum_vs", "n = n", lambda _, a, b: a + b),
    ("vredand_vs", "n = n", lambda _, a, b: a & b),
    ("vredor_vs", "n = n", lambda _, a, b: a | b),
    ("vredxor_vs", "n = n", lambda _, a, b: a ^ b),
    ("vredmin_vs", "i = i", lambda _, a, b: min(a, b)),
    ("vredminu_vs", "u = u", lambda _, a, b: min(a, b)),
    ("vredmax_vs", "i = i", lambda _, a, b: max(a, b)),
    ("vredmaxu_vs", "u = u", lambda _, a, b: max(a, b)),
    ("vwredsum_vs", "2i = i", lambda _, a, b: a + b),
    ("vwredsumu_vs", "2u = u", lambda _, a, b: a + b),
    ("vfredmin_vs", "f = f", Fpu.minimum),
    ("vfredmax_vs", "f = f", Fpu.maximum),
]

# The unordered sums may take any order. Lanescope takes the elements' own.
FLOAT_SUMS = [
    ("vfredosum_vs vfredusum_vs", "f = f", Fpu.add),
    ("vfwredosum_vs vfwredusum_vs", "2f = f", Fpu.add),
]


def check_reduction(name, signature, operation, rounding=None):
    for trial in trials(name, ("", "_m", "_tu", "_tum"), count=40):
        _, (result, source) = trial.rng.choice(typings(signature))
        trial.configure(source)
        model = (Fpu if result.is_float else Alu)(result, *trial.draw_rounding(rounding))
        vs2, vs1, vd = trial.vector(source), trial.vector(result, result.width), trial.vector(result, result.width)
        total = reduce(partial(operation, model), (vs2.lanes[i] for i in trial.active), vs1.lanes[0])
        wanted = trial.expected(vd, {0: total} if trial.vl else {}, length=0)
        trial.call(f"{name}_{vs2}_{vd}", vs2, vs1, vd=vd).check(result, wanted, **{model.csr: model.flags})


@each_row(UNROUNDED)
def test_reduction(name, signature, operation):
    check_reduction(name, signature, operation)


@each_row(FLOAT_SUMS)
def test_float_sum(name, signature, operation):
    check_reduction(name, signature, operation, rounding="frm")
