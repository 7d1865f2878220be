"""Instructions whose every result lane depends only on the same lane of the operands.

A table's row is (names, signature, operation). The operation takes an `Alu` or `Fpu`, then one lane of each operand.
A signature such as "2i = i u" lists the result, then the operands; with "+=" the destination is an operand too.
A type is a multiple of SEW and a kind: i, u, n (either), f, bf, a (any) or b (a mask bit).
"""

import re

import pytest

from . import samples
from .alu import Alu
from .elements import BIT, ELEMENTS, WIDTHS
from .fpu import Fpu
from .trial import EVERY_POLICY, MASK_RESULT, trials

_SCALAR_FORM = re.compile(r"_([vw][xf]m?|v_[xf])$")


def each_row(table):
    rows = [pytest.param(name, *rest, id=name) for names, *rest in table for name in names.split()]
    return pytest.mark.parametrize("name, signature, operation", rows)


def typings(signature):
    """Every SEW and list of elements that fit a signature."""
    types = re.findall(r"(\d?)([a-z]+)", signature)
    found = []
    for sew in WIDTHS:
        for choice in ("i", "u", "f", "bf"):
            kinds = {"a": choice, "n": choice if choice in "iu" else None}
            names = [f"{kinds.get(kind, kind)}{sew * int(times or 1)}" for times, kind in types]
            elements = [BIT if kind == "b" else ELEMENTS.get(n) for n, (_, kind) in zip(names, types, strict=True)]
            if all(elements) and (sew, elements) not in found:
                found.append((sew, elements))
    return found


def check_lanewise(name, signature, operation, rounding=None, policies=None):
    choices = typings(signature)
    policies = policies or (MASK_RESULT if signature.startswith("b ") else EVERY_POLICY)
    for trial in trials(name, policies):
        sew, (result, *sources) = trial.rng.choice(choices)
        trial.configure(result, *sources)
        mode = trial.draw_rounding(rounding)
        model = Fpu(result, *mode) if "f" in signature else Alu(result, *mode, sew=sew)
        vd, operands = trial.vector(result), [trial.vector(source) for source in sources]
        if len(sources) > 1 and sources[0] is sources[1] is not BIT:
            _bring_some_lanes_together(trial.rng, *operands[:2])

        reads_vd = "+=" in signature
        columns = [operand.lanes for operand in operands]
        stem = f"{name}_{operands[0]}_{vd}" if result is BIT and sources and sources[0] is not BIT else f"{name}_{vd}"
        if _SCALAR_FORM.search(name):
            place = 0 if reads_vd or len(sources) == 1 else 1
            columns[place] = columns[place][:1] * trial.vlmax
            operands[place] = trial.scalar_argument(sources[place], columns[place][0])
        columns = [vd.lanes] * reads_vd + columns

        written = {i: operation(model, *(column[i] for column in columns)) for i in trial.active}
        outcome = trial.call(stem, *operands, vd=vd, reads_vd=reads_vd)
        outcome.check(result, trial.expected(vd, written), **{model.csr: model.flags})


def _bring_some_lanes_together(rng, first, second):
    for i, value in enumerate(first.lanes):
        if rng.random() < 0.2:
            second.lanes[i] = samples.near(rng, first.element, value)
