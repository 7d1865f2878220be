"""`FloatUnit`'s operations on single Python floats, for translated code.

They take only cases where Python's doubles provably give RISC-V's bits and flags: rounding to nearest, and a result
far from overflow and underflow, where the one flag at stake is inexact. Anything else raises `Unusual`.

A narrower result is returned as a double, and rounded again when it is stored. For a sum, product, quotient
or root that is harmless, since a double has more than twice the precision plus two bits (Figueroa, 1995).
"""

import math
from collections.abc import Callable
from functools import cache
from struct import Struct

import numpy as np

from ...numerics.accrued_flags import AccruedFlags
from ...numerics.rounding import INEXACT, Rounding
from .definition import Unusual

_SINGLE, HALF = Struct("f"), Struct("<e")
_LOWEST_FACTOR, _HIGHEST_FACTOR = 2.0**-400, 2.0**400
_SPLITS_OFF_25_BITS, _SPLITS_IN_HALF = 2.0**28 + 1, 2.0**27 + 1


class QuickDoubles:
    _range = 2.0**-1000, 2.0**1000

    def __init__(self, flags: AccruedFlags, rounding: Rounding) -> None:
        """Only conversions heed `rounding`."""
        self._flags = flags
        self._lowest, self._highest = self._range  # Python reads an instance's attributes faster than a class's.
        self._to_nearest = rounding is Rounding.NEAREST_EVEN
        self._to_whole = _TO_WHOLE[rounding]

    def add(self, a: float, b: float) -> float:
        total = a + b
        if self._lowest < abs(total) < self._highest and self._flags.known & INEXACT:
            return total
        return self._settle(total, math.fsum((a, b, -self._rounded(total))))

    def subtract(self, a: float, b: float) -> float:
        return self.add(a, -b)

    def multiply(self, a: float, b: float) -> float:
        product = a * b
        if self._lowest < abs(product) < self._highest and self._flags.known & INEXACT:
            return product
        return self._settle(product, _exact_product(a, b) != (self._rounded(product), 0))

    def divide(self, a: float, b: float) -> float:
        if not b:
            raise Unusual
        quotient = a / b
        if self._lowest < abs(quotient) < self._highest and self._flags.known & INEXACT:
            return quotient
        return self._settle(quotient, _exact_product(self._rounded(quotient), b) != (a, 0))

    def square_root(self, a: float) -> float:
        if a < 0:
            raise Unusual
        root = self._rounded(math.sqrt(a))
        return self._settle(root, _exact_product(root, root) != (a, 0))

    def multiply_add(self, a: float, b: float, c: float) -> float:
        product, lost = _exact_product(a, b)
        total = math.fsum((product, lost, c)) or product + c  # fsum rounds once, but forgets the sign of a zero.
        if self._lowest < abs(total) < self._highest and self._flags.known & INEXACT:
            return total
        return self._settle(total, math.fsum((-self._rounded(total), c, product, lost)))

    def minimum(self, a: float, b: float) -> float:
        return a if self.ordered(_is_below, a, b) else b

    def maximum(self, a: float, b: float) -> float:
        return b if self.ordered(_is_below, a, b) else a

    def equal(self, a: float, b: float) -> bool:
        return self.ordered(float.__eq__, a, b)

    def ordered(self, compare: Callable[[float, float], bool], a: float, b: float) -> bool:
        if a != a or b != b:
            raise Unusual
        return compare(a, b)

    def to_float(self, value: float, dtype: np.dtype) -> float:
        double = float(value)
        if double != value:  # A NaN, or an integer that would be rounded twice.
            raise Unusual
        if self._to_nearest and self._lowest < abs(double) < self._highest and self._flags.known & INEXACT:
            return double
        inexact = self._rounded(double) != double
        if inexact and not self._to_nearest:
            raise Unusual
        return self._settle(double, inexact)

    def to_integer(self, value: float, dtype: np.dtype) -> int:
        if not math.isfinite(value):
            raise Unusual
        whole, bits = self._to_whole(value), 8 * dtype.itemsize
        if (whole + (1 << bits - 1) if dtype.kind == "i" else whole) >> bits:
            raise Unusual
        if whole != value:
            self._flags.known |= INEXACT
        return whole

    def _rounded(self, result: float) -> float:
        if result and not self._lowest < abs(result) < self._highest:
            raise Unusual
        return result

    def _settle(self, result: float, inexact: float) -> float:
        if inexact:
            if not result:
                raise Unusual
            self._flags.known |= INEXACT
        return result


class QuickSingles(QuickDoubles):
    _range = 2.0**-126, 2.0**127

    def multiply_add(self, a: float, b: float, c: float) -> float:
        product = a * b  # A double holds it whole.
        total = product + c
        # A second rounding goes wrong only if the first lands on a tie, and a tie has at most 25 bits.
        spread = total * _SPLITS_OFF_25_BITS
        if spread - (spread - total) == total and (total - product != c or total - c != product):
            raise Unusual
        if self._lowest < abs(total) < self._highest and self._flags.known & INEXACT:
            return total
        return self.add(product, c)

    def _rounded(self, result: float) -> float:
        return _SINGLE.unpack(_SINGLE.pack(super()._rounded(result)))[0]


class QuickHalves(QuickSingles):
    _range = 2.0**-14, 65504.0

    def _rounded(self, result: float) -> float:
        return HALF.unpack(HALF.pack(QuickDoubles._rounded(self, result)))[0]


@cache
def every_half() -> list[float]:
    """By its bits."""
    return np.arange(1 << 16, dtype=np.uint16).view(np.float16).tolist()


def _exact_product(a: float, b: float) -> tuple[float, float]:
    """The rounded product, and what rounding lost (Dekker)."""
    if (not _LOWEST_FACTOR < abs(a) < _HIGHEST_FACTOR and a) or (not _LOWEST_FACTOR < abs(b) < _HIGHEST_FACTOR and b):
        raise Unusual
    spread_a, spread_b, product = a * _SPLITS_IN_HALF, b * _SPLITS_IN_HALF, a * b
    a_high, b_high = spread_a - (spread_a - a), spread_b - (spread_b - b)
    a_low, b_low = a - a_high, b - b_high
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _is_below(a: float, b: float) -> bool:
    """-0 counts as below +0."""
    return a < b or (a == b and math.copysign(1, a) < 0)


def _nearest_away(value: float) -> int:
    inner = math.trunc(value)
    return inner + (value - inner >= 0.5) - (value - inner <= -0.5)


_TO_WHOLE: dict[Rounding, Callable[[float], int]] = {
    Rounding.NEAREST_EVEN: round,
    Rounding.TOWARD_ZERO: math.trunc,
    Rounding.DOWN: math.floor,
    Rounding.UP: math.ceil,
    Rounding.NEAREST_AWAY: _nearest_away,
}
