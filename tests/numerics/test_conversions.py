"""The conversions that both instruction sets share, against exact fractions."""

from random import Random

import numpy as np
import pytest
from lanescope.isa.numerics import Rounding, round_to_whole, saturate, to_float
from rvv_model import samples
from rvv_model.elements import BF16, ELEMENTS, F64, FLOATS, INTEGERS, two_to
from rvv_model.fpu import Fpu, round_to_integer

each_float = pytest.mark.parametrize("element", [*FLOATS, BF16], ids=str)
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # A machine turns these off while a kernel runs.


def numbers(element):
    rng = Random(str(element))
    values = [samples.edgy(rng, element) for _ in range(150 * samples.EFFORT)]
    return [value for value in values if not (element.is_float and value.is_nan)]


def beside_a_tie(source, element):
    """Values that a first rounding, to some format in between, would move onto the tie."""
    tie = (1 + two_to(-element.fraction_bits - 1)) * two_to(0 if source.is_float else source.width - 2)
    bits = Fpu(source).round(tie).bits if source.is_float else int(tie)
    return [source.value(bits + step) for step in (-1, 0, 1)]


@each_float
@pytest.mark.parametrize("source", ELEMENTS.values(), ids=str)
def test_to_float_rounds_once(source, element):
    values = numbers(source) + beside_a_tie(source, element)
    for rounding in Rounding:
        got = element.values(to_float(source.array(values), element.dtype, rounding))
        for value, lane in zip(values, got, strict=True):
            assert lane == Fpu(element, rounding).to_float(value), f"{value} under {rounding.name}"


@each_float
@pytest.mark.parametrize("rounding", Rounding, ids=lambda rounding: rounding.name)
def test_round_to_whole_keeps_infinities_and_the_sign_of_zero(element, rounding):
    values, fpu = numbers(element), Fpu(F64)
    wanted = [
        fpu.to_float(value if value.is_infinite else round_to_integer(value.exact, rounding)).with_sign(value.negative)
        for value in values
    ]
    assert F64.values(round_to_whole(element.array(values), rounding)) == wanted


@pytest.mark.parametrize("integer", INTEGERS, ids=str)
def test_saturate_clamps_and_turns_nan_to_zero(integer):
    ends = np.array([integer.lowest, integer.highest], np.float64)
    whole = np.trunc([*F64.array(numbers(F64)), *ends, *np.nextafter(ends, 0), *(ends - 1), *(ends + 1)])
    wanted = [Fpu(integer).to_integer(value) for value in F64.values(whole)]
    assert integer.values(saturate(np.append(whole, np.nan), integer.dtype)) == [*wanted, 0]
