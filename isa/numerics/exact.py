"""Results before rounding, held in pairs of doubles.

The steps are the classic error-free transformations: Knuth's sum, Dekker's product, and Boldo and Melquiond's
rounding to odd, which lets a double stand for a longer number through one further rounding.
"""

from typing import Any, NamedTuple

import numpy as np

# A term this many binary places below another can only tip its rounding, so moving it no lower loses nothing.
_NEGLIGIBLE_SHIFT = -200
_HAIR = 2.0**-70


class Exact(NamedTuple):
    """(high + low) * 2**scale, which rounds as the true result does. `high` alone is the nearest double."""

    high: Any
    low: Any = 0.0
    scale: Any = 0


def _doubles(values: Any) -> Any:
    return np.asarray(values).astype(np.float64)


def two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """The rounded sum, and what rounding lost."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _two_product(a: Any, b: Any) -> tuple[Any, Any]:
    """The rounded product, and what rounding lost. The operands must be near 1."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(values: Any) -> tuple[Any, Any]:
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def sum_to_odd(a: Any, b: Any) -> Any:
    """a + b, taking whichever neighbouring double is odd if the sum is not one."""
    total, lost = two_sum(a, b)
    move = (np.abs(lost) > 0) & (total.view(np.int64) & 1 == 0)
    return np.where(move, np.nextafter(total, np.copysign(np.inf, lost)), total)


def multiply_add(a: Any, b: Any, c: Any, rounding_down: bool) -> Exact:
    """a * b + c. Only the sign of a zero result depends on the rounding direction (IEEE 754, 6.3)."""
    if a.dtype.itemsize < 8:
        product, addend, scale = _doubles(a) * _doubles(b), _doubles(c), 0  # A double holds this product whole.
        rough, low = two_sum(product, addend)
        high = rough
    else:
        product, product_low, addend, scale = _aligned_terms(a, b, c)
        rough, rough_low = two_sum(product, addend)
        high, low = two_sum(rough, sum_to_odd(rough_low, product_low))
    if not high.all():
        negative = (np.logical_or if rounding_down else np.logical_and)(np.signbit(product), np.signbit(addend))
        high = np.where(high == 0, np.where(negative, -0.0, 0.0), high)
    return _where_finite(rough, Exact(high, low, scale))


def _aligned_terms(a: Any, b: Any, c: Any) -> tuple[Any, Any, Any, Any]:
    """The two halves of a * b, and c, on a common scale at which nothing overflows or underflows."""
    (a, a_scale), (b, b_scale), (c, c_scale) = np.frexp(a), np.frexp(b), np.frexp(c)
    product, product_low = _two_product(a, b)
    product_scale = a_scale + b_scale
    scale = np.where(c == 0, product_scale, np.where(product == 0, c_scale, np.maximum(product_scale, c_scale)))
    product_shift = np.maximum(product_scale - scale, _NEGLIGIBLE_SHIFT)
    addend = np.ldexp(c, np.maximum(c_scale - scale, _NEGLIGIBLE_SHIFT))
    return np.ldexp(product, product_shift), np.ldexp(product_low, product_shift), addend, scale


def add(a: Any, b: Any, rounding_down: bool) -> Exact:
    return multiply_add(a, a.dtype.type(1), b, rounding_down)


def subtract(a: Any, b: Any, rounding_down: bool) -> Exact:
    return multiply_add(b, b.dtype.type(-1), a, rounding_down)


def multiply(a: Any, b: Any, rounding_down: bool) -> Exact:
    harmless_zero = 0.0 if rounding_down else -0.0
    return multiply_add(a, b, a.dtype.type(harmless_zero), rounding_down)


def divide(a: Any, b: Any, rounding_down: bool) -> Exact:
    (a, a_scale), (b, b_scale) = np.frexp(_doubles(a)), np.frexp(_doubles(b))
    quotient = a / b
    return _where_finite(quotient, Exact(quotient, _hair(a, quotient, b) * np.sign(b), a_scale - b_scale))


def square_root(a: Any, rounding_down: bool) -> Exact:
    a, scale = np.frexp(_doubles(a))
    a = np.ldexp(a, scale & 1)
    root = np.sqrt(a)
    return _where_finite(root, Exact(root, _hair(a, root, root), scale >> 1))


def _hair(target: Any, a: Any, b: Any) -> Any:
    """A tiny amount with the sign of target - a * b. A quotient or root is never a tie, so the sign is enough."""
    product, product_low = _two_product(a, b)
    residue = (target - product) - product_low
    return np.where(np.isfinite(residue), np.sign(residue) * _HAIR, 0.0)


def number(values: Any, rounding_down: bool = False) -> Exact:
    """Integers or floats of any width, as they are."""
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8:
        return Exact(*two_sum(_doubles(values >> 32) * 2.0**32, _doubles(values & 0xFFFF_FFFF)))
    return Exact(_doubles(values))


def _where_finite(rough: Any, exact: Exact) -> Exact:
    """Infinities and NaNs are exact as they stand, and make nonsense of the error terms."""
    finite = np.isfinite(rough)
    if finite.all():
        return exact
    return Exact(np.where(finite, exact.high, rough), np.where(finite, exact.low, 0.0), exact.scale)
