"""Float arithmetic on whole arrays against exact fractions. Flags are compared for each lane alone, too."""

import operator
from functools import reduce
from random import Random

import numpy as np
import pytest
from lanescope.isa.numerics import Rounding, estimates
from lanescope.isa.numerics.accrued_flags import AccruedFlags
from lanescope.isa.numerics.float_unit import FloatUnit
from rvv_model import estimates as model_estimates
from rvv_model import samples
from rvv_model.elements import BF16, BIT, F16, F32, F64, FLOATS, INTEGERS, Float, two_to
from rvv_model.fpu import DZ, FRM, NV, NX, OF, RDN, RNE, ROD, RTZ, RUP, UF, Fpu

COUNT = 80 * samples.EFFORT
ARITY = {"add": 2, "subtract": 2, "multiply": 2, "divide": 2, "square_root": 1, "multiply_add": 3}
each_float = pytest.mark.parametrize("element", FLOATS, ids=str)


def run(operation, result, rounding, operands, flags_before=0):
    flags = AccruedFlags()
    flags.write(flags_before)
    with np.errstate(all="ignore"):
        lanes = operation(FloatUnit(flags, Rounding(rounding)), *operands)
        return result.values(np.atleast_1d(lanes)), flags.read()


def check(operation, model, sources, result, rows, roundings=FRM):
    columns = [source.array(column) for source, column in zip(sources, zip(*rows, strict=True), strict=True)]
    for rounding in roundings:
        wanted, all_flags = [], 0
        for lane, row in enumerate(rows):
            fpu = Fpu(result, rounding)
            wanted.append(model(fpu, *row))
            all_flags |= fpu.flags
            operands = [column[lane : lane + 1] for column in columns]
            # The default rounding takes a short cut once the inexact flag is up.
            for before in (0, NX) if rounding == RNE else (0,):
                got = run(operation, result, rounding, operands, before)
                assert got == (wanted[-1:], fpu.flags | before), f"{row} under {Rounding(rounding).name}"
        assert run(operation, result, rounding, columns) == (wanted, all_flags)


def random_rows(seed, element, arity):
    rng, rows = Random(f"{seed} {element}"), []
    for _ in range(COUNT):
        draw = rng.choice((samples.edgy, samples.edgy, samples.tame))
        row = [draw(rng, element) for _ in range(arity)]
        if arity > 1 and rng.random() < 0.3:
            cancelled = row[0] if arity == 2 else Fpu(element).multiply(row[0], row[1])
            row[-1] = samples.near(rng, element, cancelled)
        rows.append(row)
    return rows


def specials(element):
    magnitudes = (0, 1, element.bias << element.fraction_bits, element.infinity, element.infinity + 1, element.ones)
    return [Float(element, bits).with_sign(negative) for bits in magnitudes for negative in (False, True)]


@each_float
@pytest.mark.parametrize("name", ARITY)
def test_arithmetic(name, element):
    arity = ARITY[name]
    check(getattr(FloatUnit, name), getattr(Fpu, name), [element] * arity, element, random_rows(name, element, arity))


@each_float
@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide", "minimum", "maximum"])
def test_every_pair_of_special_values(name, element):
    rows = [(a, b) for a in specials(element) for b in specials(element)]
    check(getattr(FloatUnit, name), getattr(Fpu, name), [element] * 2, element, rows, [RNE, RDN])


@each_float
def test_multiply_add_of_special_values(element):
    values = specials(element)
    rows = [(a, b, c) for a in values[::2] for b in values[1::2] for c in values]
    check(FloatUnit.multiply_add, Fpu.multiply_add, [element] * 3, element, rows, [RNE, RDN])


@each_float
@pytest.mark.parametrize("name, inverse", [("multiply", Fpu.divide), ("divide", Fpu.multiply)])
def test_results_at_the_ends_of_the_range(name, inverse, element):
    rng, rows = Random(f"{name} {element}"), []
    for _ in range(COUNT // 2):
        aim = Float(element, rng.choice((1, 1 << element.fraction_bits, element.infinity - 1)))
        b = samples.tame(rng, element)
        rows.append((samples.near(rng, element, inverse(Fpu(element), aim, b)), b))
    check(getattr(FloatUnit, name), getattr(Fpu, name), [element] * 2, element, rows)


@each_float
def test_multiply_add_rounds_once(element):
    """The product is a hair from half the addend's last place, so any earlier rounding would make a false tie."""
    rng, rows, width = Random(str(element)), [], element.fraction_bits
    for _ in range(COUNT // 2):
        c = Float(element, rng.choice((0, 1, 2, element.bias, element.top_exponent - 1)) << width)
        c = Float(element, c.bits | samples.pattern(rng, width)).with_sign(rng.getrandbits(1))
        half_place, hair = max(c.exponent, 1) - element.bias - width - 1, rng.randrange(3) * two_to(-width)
        a = Fpu(element).round((1 + hair) * two_to(half_place // 2))
        b = Fpu(element).round((1 - hair) * two_to(half_place - half_place // 2))
        rows.append((a, b, c))
    check(FloatUnit.multiply_add, Fpu.multiply_add, [element] * 3, element, rows)


@each_float
@pytest.mark.parametrize(
    "operation, model",
    [
        (FloatUnit.equal, Fpu.equal),
        (lambda unit, a, b: unit.ordered(operator.lt, a, b), Fpu.less),
        (lambda unit, a, b: unit.ordered(operator.le, a, b), Fpu.less_or_equal),
    ],
)
def test_comparisons(operation, model, element):
    rows = random_rows("compare", element, 2) + [(a, b) for a in specials(element) for b in specials(element)]
    check(operation, model, [element] * 2, BIT, rows, [RNE])


@each_float
@pytest.mark.parametrize("name", ["minimum", "maximum"])
def test_extremes(name, element):
    check(getattr(FloatUnit, name), getattr(Fpu, name), [element] * 2, element, random_rows(name, element, 2), [RNE])


def converts(source, result, roundings=FRM):
    name = "to_float" if result.is_float else "to_integer"

    def convert(unit, values):
        return getattr(unit, name)(values, result.dtype)

    check(convert, getattr(Fpu, name), [source], result, random_rows(result, source, 1), roundings)


@pytest.mark.parametrize("source, result", [(F32, F16), (F64, F32), (F32, BF16)], ids=str)
def test_narrowing(source, result):
    converts(source, result, [*FRM, ROD])


@pytest.mark.parametrize("source, result", [(F16, F32), (F32, F64), (BF16, F32)], ids=str)
def test_widening(source, result):
    rows = random_rows("widen", source, 1) + [(value,) for value in specials(source)]
    check(FloatUnit.widen, Fpu.to_float, [source], result, rows, [RNE])


@pytest.mark.parametrize(
    "integer, element", [(i, f) for i in INTEGERS for f in FLOATS if f.width // 2 <= i.width <= f.width * 2], ids=str
)
def test_integer_conversions(integer, element):
    converts(integer, element)
    converts(element, integer)


@each_float
def test_sum_in_order(element):
    rng = Random(str(element))
    for _ in range(COUNT):
        values, rounding = samples.lanes(rng, element, rng.randint(1, 9)), rng.choice((RNE, *FRM))
        fpu, array = Fpu(element, rounding), element.array(values)
        wanted = reduce(fpu.add, values)
        assert run(FloatUnit.sum_in_order, element, rounding, [array[0], array[1:]]) == ([wanted], fpu.flags), values


def test_flags_gather_over_operations_of_mixed_types_and_shapes():
    rng = Random(0)
    for _ in range(COUNT):
        flags, wanted = AccruedFlags(), 0
        for _ in range(rng.randint(2, 6)):
            element, name, count = rng.choice((F32, *FLOATS)), rng.choice(("multiply", *ARITY)), rng.randint(1, 3)
            columns = [samples.lanes(rng, element, count) for _ in range(ARITY[name])]
            operands = [element.array(column) for column in columns]
            if len(columns) > 1 and rng.getrandbits(1):
                which = rng.randrange(2)
                columns[which], operands[which] = columns[which][:1] * count, operands[which][0]
            fpu = Fpu(element)
            with np.errstate(all="ignore"):
                got = getattr(FloatUnit(flags, Rounding.NEAREST_EVEN), name)(*operands)
            assert element.values(got) == list(map(getattr(fpu, name), *columns))
            wanted |= fpu.flags
        with np.errstate(all="ignore"):
            assert flags.read() == wanted


ESTIMATES = [
    (estimates.reciprocal_estimate, model_estimates.reciprocal),
    (estimates.reciprocal_root_estimate, model_estimates.reciprocal_root),
]


@each_float
@pytest.mark.parametrize("operation, model", ESTIMATES)
def test_estimates(operation, model, element):
    rows = random_rows("estimate", element, 1) + [(value,) for value in specials(element)]
    check(operation, model, [element], element, rows)


@pytest.mark.parametrize("operation, model", ESTIMATES)
def test_estimates_use_every_table_entry_at_every_exponent(operation, model):
    values, fpu = [Float(F16, bits) for bits in [*range(1024), *range(1024, 1 << 15, 7)]], Fpu(F16)
    assert run(operation, F16, RNE, [F16.array(values)]) == ([model(fpu, value) for value in values], fpu.flags)


@pytest.mark.parametrize(
    "operation, wanted",
    [
        (estimates.reciprocal_estimate, [0x7E900000, 0x00214000]),
        (estimates.reciprocal_root_estimate, [0x5F080000, 0x1F820000]),
    ],
)
def test_estimates_give_the_worked_values_of_the_specification(operation, wanted):
    values = F32.array([Float(F32, 0x00718ABC), Float(F32, 0x7F765432)])
    assert run(operation, F32, RNE, [values]) == ([Float(F32, bits) for bits in wanted], 0)


def test_estimates_are_good_to_seven_bits():
    values = np.linspace(1, 4, 10_000)
    unit = FloatUnit(AccruedFlags(), Rounding.NEAREST_EVEN)
    assert np.abs(estimates.reciprocal_estimate(unit, values) * values - 1).max() < 2**-7
    assert np.abs(estimates.reciprocal_root_estimate(unit, values) * np.sqrt(values) - 1).max() < 2**-7


@pytest.mark.parametrize(
    "name, operands, rounding, bits, flags",
    [
        ("divide", (0x3F800000, 0x40400000), RNE, 0x3EAAAAAB, NX),
        ("divide", (0x3F800000, 0x40400000), RTZ, 0x3EAAAAAA, NX),
        ("divide", (0x3F800000, 0x80000000), RNE, 0xFF800000, DZ),
        ("subtract", (0x3F800000, 0x3F800000), RDN, 0x80000000, 0),
        ("add", (0xFF7FFFFF, 0xFF7FFFFF), RUP, 0xFF7FFFFF, OF | NX),
        ("multiply", (0x007FFFFF, 0x3F800001), RNE, 0x00800000, NX),  # Tiny only before rounding.
        ("multiply", (0x00800000, 0x3F7FFFFF), RNE, 0x00800000, UF | NX),  # Tiny, though the result is normal.
        ("multiply_add", (0x7F800000, 0x00000000, 0x7FC00000), RNE, 0x7FC00000, NV),
    ],
)
def test_cases_worked_by_hand_hold_for_the_model_too(name, operands, rounding, bits, flags):
    row, fpu = [Float(F32, operand) for operand in operands], Fpu(F32, rounding)
    assert (getattr(fpu, name)(*row).bits, fpu.flags) == (bits, flags)
    check(getattr(FloatUnit, name), getattr(Fpu, name), [F32] * len(row), F32, [row], [rounding])
