"""IEEE 754 as RISC-V has it: each result is found as a fraction and then rounded once."""

import math
from fractions import Fraction

from .elements import Float, two_to

NX, UF, OF, DZ, NV = 1, 2, 4, 8, 16
RNE, RTZ, RDN, RUP, RMM, ROD = range(6)
FRM = [RNE, RTZ, RDN, RUP, RMM]


def round_to_integer(number, rounding):
    below = math.floor(number)
    if below == number:
        return below
    above = below + 1
    inner, outer = (below, above) if number > 0 else (above, below)
    even, odd = (above, below) if below % 2 else (below, above)
    if rounding in (RNE, RMM) and 2 * number != below + above:
        return below if 2 * number < below + above else above
    return {RNE: even, RTZ: inner, RDN: below, RUP: above, RMM: outer, ROD: odd}[rounding]


def floor_log2(magnitude):
    guess = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    return guess - (magnitude < two_to(guess))


class Fpu:
    """Gives results of one element type, from operands of any, and gathers their `flags`."""

    csr = "fflags"

    def __init__(self, element, rounding=RNE):
        self.element, self.rounding, self.flags = element, rounding, 0

    def round(self, number, negative_zero=False):
        if number == 0:
            return self.zero(negative_zero)
        element, lowest = self.element, 1 - self.element.bias
        ideal = floor_log2(abs(number))
        exponent = max(ideal, lowest)
        steps, inexact = self._in_steps(number, exponent)
        bits = ((exponent - lowest) << element.fraction_bits) + steps  # A carry runs on into the exponent field.
        if bits >= element.infinity:
            return self.overflow(number < 0)
        if inexact:
            # Tininess is judged after rounding, with no lower limit on the exponent.
            tiny = self._in_steps(number, ideal)[0] * two_to(ideal - element.fraction_bits) < two_to(lowest)
            self.flags |= NX | UF * tiny
        return Float(element, bits).with_sign(number < 0)

    def _in_steps(self, number, exponent):
        scaled = number * two_to(self.element.fraction_bits - exponent)
        return abs(round_to_integer(scaled, self.rounding)), scaled.denominator != 1

    def zero(self, negative):
        return Float(self.element, 0).with_sign(negative)

    def infinity(self, negative, flags=0):
        self.flags |= flags
        return Float(self.element, self.element.infinity).with_sign(negative)

    def overflow(self, negative):
        self.flags |= OF | NX
        stays_finite = self.rounding in (RTZ, ROD, RUP if negative else RDN)
        return Float(self.element, self.element.infinity - stays_finite).with_sign(negative)

    def nan(self, invalid=False):
        self.flags |= NV * invalid
        return Float(self.element, self.element.canonical_nan)

    def any_nan(self, *operands):
        """Also raises the invalid flag for a signalling one."""
        self.flags |= NV * any(operand.is_signalling for operand in operands)
        return any(operand.is_nan for operand in operands)

    def _round_sum(self, total, first_negative, second_negative):
        return self.round(total, first_negative if first_negative == second_negative else self.rounding == RDN)

    def add(self, a, b):
        if self.any_nan(a, b):
            return self.nan()
        if a.is_infinite and b.is_infinite and a.negative != b.negative:
            return self.nan(invalid=True)
        if a.is_infinite or b.is_infinite:
            return self.infinity(a.negative if a.is_infinite else b.negative)
        return self._round_sum(a.exact + b.exact, a.negative, b.negative)

    def subtract(self, a, b):
        return self.add(a, -b)

    def multiply(self, a, b):
        negative = a.negative != b.negative
        if self.any_nan(a, b):
            return self.nan()
        if a.is_infinite or b.is_infinite:
            return self.nan(invalid=True) if a.is_zero or b.is_zero else self.infinity(negative)
        return self.round(a.exact * b.exact, negative)

    def multiply_add(self, a, b, c):
        negative, infinite = a.negative != b.negative, a.is_infinite or b.is_infinite
        if infinite and (a.is_zero or b.is_zero):  # Invalid even if c is a quiet NaN.
            return self.nan(invalid=True)
        if self.any_nan(a, b, c):
            return self.nan()
        if infinite:
            return self.add(self.infinity(negative), c)
        if c.is_infinite:
            return self.infinity(c.negative)
        return self._round_sum(a.exact * b.exact + c.exact, negative, c.negative)

    def divide(self, a, b):
        negative = a.negative != b.negative
        if self.any_nan(a, b):
            return self.nan()
        if (a.is_infinite and b.is_infinite) or (a.is_zero and b.is_zero):
            return self.nan(invalid=True)
        if a.is_infinite or b.is_zero:
            return self.infinity(negative, 0 if a.is_infinite else DZ)
        return self.round(0 if b.is_infinite else a.exact / b.exact, negative)

    def square_root(self, a):
        if self.any_nan(a):
            return self.nan()
        if a.rank < 0:
            return self.nan(invalid=True)
        if a.is_infinite:
            return a
        # 700 places leave the smallest double's root 160 bits, and half a place stands for all that follow.
        scaled = int(a.exact * two_to(1400))
        root = math.isqrt(scaled)
        return self.round((2 * root + (root * root != scaled)) * two_to(-701), a.negative)

    def to_float(self, a):
        if isinstance(a, int):
            return self.round(Fraction(a))
        if self.any_nan(a):
            return self.nan()
        return self.infinity(a.negative) if a.is_infinite else self.round(a.exact, a.negative)

    def to_integer(self, a):
        lowest, highest = self.element.lowest, self.element.highest
        if not (a.is_nan or a.is_infinite):
            whole = round_to_integer(a.exact, self.rounding)
            if lowest <= whole <= highest:
                self.flags |= NX * (whole != a.exact)
                return whole
        self.flags |= NV
        return lowest if a.negative and not a.is_nan else highest

    def minimum(self, a, b):
        return self._extreme(min, a, b)

    def maximum(self, a, b):
        return self._extreme(max, a, b)

    def _extreme(self, choose, a, b):
        self.any_nan(a, b)
        numbers = [operand for operand in (a, b) if not operand.is_nan]
        return choose(numbers, key=lambda number: (number.rank, not number.negative)) if numbers else self.nan()

    def equal(self, a, b):
        return not self.any_nan(a, b) and a.rank == b.rank

    def less(self, a, b):
        self.flags |= NV * (a.is_nan or b.is_nan)
        return not self.any_nan(a, b) and a.rank < b.rank

    def less_or_equal(self, a, b):
        return self.less(a, b) or self.equal(a, b)

    def classify(self, a):
        if a.is_nan:
            return 1 << (8 if a.is_signalling else 9)
        size = 0 if a.is_zero else 1 if a.exponent == 0 else 3 if a.is_infinite else 2
        return 1 << (3 - size if a.negative else 4 + size)
