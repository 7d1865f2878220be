"""The exact remainder with the divisor's sign, from a vector unit that has no such instruction.

`a - b * floor(a / b)` is not it: the quotient and the product both round. Here every step is exact but the last.
"""

import math

from ...ascendc import CMPMODE, RoundMode
from .lanes import FLOAT32, INT32, Lanes, Operand, select
from .widths import truth

_SIGN, _EXPONENT, _FRACTION = 0x8000_0000, 0x7F80_0000, 0x007F_FFFF
_LEADING_12_BITS = 0xFFFF_F000
_ONE = 127 << 23
# A digit of 11 bits times half a significand, 12 bits, fits the 24 bits of a float32.
_DIGIT_BITS = 11


def floor_rem(dividend: Lanes, divisor: Operand) -> Lanes:
    return (_of_integers if dividend.dtype == INT32 else _of_floats)(dividend, dividend.like(divisor))


def _of_integers(dividend: Lanes, divisor: Lanes) -> Lanes:
    """A float32 quotient may be off by hundreds, but what it leaves is small enough for a second one to finish."""
    rough_divisor = divisor.cast(FLOAT32)
    rest = dividend
    for _ in range(2):
        rest = rest - (rest.cast(FLOAT32) / rough_divisor).cast(INT32, RoundMode.CAST_TRUNC) * divisor
    signs_differ = (rest.cast(FLOAT32) * rough_divisor).compare(CMPMODE.LT, 0)
    rest = select(signs_differ, rest + divisor, rest)
    # A zero divisor gives 0, as in NumPy.
    return select(rough_divisor.compare(CMPMODE.NE, 0), rest.bits_as(FLOAT32), 0).bits_as(INT32)


def _of_floats(dividend: Lanes, divisor: Lanes) -> Lanes:
    """Works with a positive divisor, and puts its sign back at the end, on zeros too."""
    sign = _add_to_bits(divisor.keep_bits(_SIGN), _ONE)
    size = abs(divisor)
    size = select(size.compare(CMPMODE.GT, 0), size, math.nan)
    dividend = dividend * sign
    rest = _long_division(dividend, size)
    # Division by infinity has left NaN where there was nothing to divide.
    rest = select(abs(dividend).compare(CMPMODE.LT, size), dividend, rest)
    return abs(select(rest.compare(CMPMODE.LT, 0), rest + size, rest)) * sign


def _long_division(rest: Lanes, size: Lanes) -> Lanes:
    """Take exact multiples of `size` from `rest`, one digit of the quotient at a time, until less than one is left.

    Infinities turn into NaN in the first pass, and a NaN lane counts as done.
    """
    normal = select(size.compare(CMPMODE.LT, 1), size * 2.0**24, size)
    significand = _add_to_bits(normal.keep_bits(_FRACTION), _ONE - ((_DIGIT_BITS - 1) << 23))
    del normal
    while True:
        # `size` times the power of two that brings it within one digit of `rest`.
        step = (significand * rest.keep_bits(_EXPONENT)).maximum(size)
        digit = (rest / step).cast(FLOAT32, RoundMode.CAST_TRUNC)
        high = step.keep_bits(_LEADING_12_BITS)
        rest = rest - digit * high - digit * (step - high)
        del step, digit, high
        if not truth(abs(rest).compare(CMPMODE.GE, size), rest.count).largest():
            return rest


def _add_to_bits(floats: Lanes, bits: int) -> Lanes:
    return (floats.bits_as(INT32) + bits).bits_as(FLOAT32)
