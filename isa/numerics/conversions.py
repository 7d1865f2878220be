"""Conversions between number formats, under any rounding."""

from functools import cache
from typing import Any

import numpy as np

from . import exact
from .formats import format_of
from .rounding import Rounding, round_exact


def to_float(values: Any, dtype: Any, rounding: Rounding = Rounding.NEAREST_EVEN) -> np.ndarray:
    """Integers or floats as `dtype`, rounded once."""
    target = format_of(np.dtype(dtype))
    # ml_dtypes goes to bfloat16 by way of float32, which would round a wider source twice.
    rounds_twice = target.dtype.kind != "f" and values.dtype.itemsize >= 4 and values.dtype != np.float32
    if rounding is Rounding.NEAREST_EVEN and not rounds_twice:
        return values.astype(target.dtype)
    return round_exact(exact.number(values), target, rounding)[0]


def round_to_whole(values: Any, rounding: Rounding) -> np.ndarray:
    """Floats rounded to whole numbers, as doubles. Infinities, NaNs and the sign of zero stay."""
    values = values.astype(np.float64)
    match rounding:
        case Rounding.NEAREST_EVEN:
            return np.rint(values)
        case Rounding.TOWARD_ZERO:
            return np.trunc(values)
        case Rounding.DOWN:
            return np.floor(values)
        case Rounding.UP:
            return np.ceil(values)
    inner = np.trunc(values)
    lost = np.abs(values - inner)
    outwards = lost >= 0.5 if rounding is Rounding.NEAREST_AWAY else (lost > 0) & (inner % 2 == 0)
    return inner + np.copysign(outwards, values)


def fits(whole: np.ndarray, dtype: Any) -> np.ndarray:
    """Which whole-numbered doubles an integer type can hold."""
    lowest, past_highest = _range_of(dtype)
    return (whole >= lowest) & (whole < past_highest)


def all_fit(whole: np.ndarray, dtype: Any) -> bool:
    """`fits(...).all()` for at least one lane, only quicker. NumPy takes a NaN for both extremes."""
    lowest, past_highest = _range_of(dtype)
    return lowest <= whole.item(whole.argmin()) and whole.item(whole.argmax()) < past_highest


@cache
def _range_of(dtype: Any) -> tuple[float, float]:
    limits = np.iinfo(dtype)
    return float(limits.min), float(limits.max + 1)  # A double cannot hold the maximum itself.


def saturate(whole: np.ndarray, dtype: Any) -> np.ndarray:
    """Whole-numbered doubles as integers, clamped to the type's range. NaN becomes 0."""
    inside = fits(whole, dtype)
    if inside.all():
        return whole.astype(dtype)
    integers = np.where(inside, whole, 0).astype(dtype)
    integers[~inside & (whole > 0)] = np.iinfo(dtype).max
    integers[~inside & (whole < 0)] = np.iinfo(dtype).min
    return integers
