"""Integer and fixed-point arithmetic on whole arrays, against Python's integers."""

from random import Random

import numpy as np
import pytest
from lanescope.isa.numerics.fixed_unit import FixedRounding, FixedUnit
from lanescope.isa.numerics.integers import low_bits, trunc_div, trunc_rem, unbounded
from rvv_model import samples
from rvv_model.alu import Alu
from rvv_model.elements import INTEGERS

pytestmark = pytest.mark.parametrize("element", INTEGERS, ids=str)


def operands(element):
    rng = Random(str(element))
    ends = [element.lowest, element.highest, element.value(element.ones), 0]
    pairs = [(samples.edgy(rng, element), samples.edgy(rng, element)) for _ in range(300 * samples.EFFORT)]
    return list(zip(*pairs, *((a, b) for a in ends for b in ends), strict=True))


def test_division_rounds_towards_zero(element):
    (a, b), alu = operands(element), Alu(element)
    with np.errstate(all="ignore"):
        quotients, remainders = (divide(element.array(a), element.array(b)) for divide in (trunc_div, trunc_rem))
    pairs = list(zip(a, b, strict=True))
    assert quotients.tolist() == element.array(y and alu.quotient(x, y) for x, y in pairs).tolist()
    assert remainders.tolist() == [y and alu.remainder(x, y) for x, y in pairs]


def test_unbounded_products_lose_nothing_until_cut_down(element):
    a, b = operands(element)
    products, wanted = unbounded(element.array(a)) * unbounded(element.array(b)), list(map(int.__mul__, a, b))
    assert products.tolist() == wanted
    assert low_bits(products, element.dtype).tolist() == element.array(wanted).tolist()


@pytest.mark.parametrize("rounding", FixedRounding, ids=lambda rounding: rounding.name)
def test_round_off(element, rounding):
    values, amounts = operands(element)
    places = [amount % element.width for amount in amounts]
    unit = FixedUnit()
    unit.rounding = rounding
    got = unit.round_off(unbounded(element.array(values)), unbounded(element.array(places)))
    assert got.tolist() == list(map(Alu(element, rounding).round_off, values, places))


def test_saturation_sets_the_flag_only_when_it_changes_a_lane(element):
    for a, b in zip(*operands(element), strict=True):
        unit, alu = FixedUnit(), Alu(element)
        got = unit.saturate(unbounded(element.array([a])) - unbounded(element.array([b])), element.dtype)
        assert (element.values(got), unit.saturated) == ([alu.clip(a - b)], alu.flags)
