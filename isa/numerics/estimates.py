"""RVV's 7-bit estimates of 1/x and 1/sqrt(x) (specification, 13.9 and 13.10).

The specification gives them as tables. Each entry is the true value at the middle of its interval, rounded to 7 bits
after the leading one, so the tables are computed here. A test holds them to the printed ones.
"""

from typing import Any

import numpy as np

from .float_unit import FloatUnit
from .formats import format_of
from .rounding import INEXACT, OVERFLOW, overflow_magnitude


def reciprocal_estimate(unit: FloatUnit, values: np.ndarray) -> np.ndarray:
    target = format_of(values.dtype)
    doubles = values.astype(np.float64)
    fraction, exponent = np.frexp(np.abs(doubles))
    magnitude = np.ldexp(np.rint(128 / _middle(fraction, 7)) / 128, -exponent)
    special = ~np.isfinite(doubles) | (doubles == 0)
    overflowed = ~special & (magnitude > target.largest)
    if overflowed.any():
        unit.flags.known |= OVERFLOW | INEXACT
        magnitude = np.where(overflowed, overflow_magnitude(doubles < 0, target, unit.rounding), magnitude)
    result = np.copysign(magnitude, doubles).astype(values.dtype)
    if special.any():  # These lanes are exact, so they and their flags are those of a true division.
        result[special] = unit.divide(values.dtype.type(1), values[special])
    return result


def reciprocal_root_estimate(unit: FloatUnit, values: np.ndarray) -> np.ndarray:
    doubles = values.astype(np.float64)
    fraction, exponent = np.frexp(doubles)
    odd = exponent & 1
    quarter_to_one = np.ldexp(_middle(fraction, 6), -odd)
    result = np.ldexp(np.rint(128 / np.sqrt(quarter_to_one)) / 128, -(exponent + odd) // 2).astype(values.dtype)
    special = ~np.isfinite(doubles) | (doubles <= 0)
    if special.any():
        result[special] = unit.divide(values.dtype.type(1), unit.square_root(values[special]))
    return result


def _middle(fraction: Any, index_bits: int) -> Any:
    """The middle of the table interval in which a fraction between 1/2 and 1 lies."""
    intervals = 2 << index_bits
    return (np.floor(fraction * intervals) + 0.5) / intervals
