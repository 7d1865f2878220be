"""Rounding an exact result to a format, once, as IEEE 754 defines it."""

from enum import IntEnum
from typing import Any

import numpy as np

from .exact import Exact
from .formats import FloatFormat

# The exceptions, at their places in RISC-V's fflags.
INEXACT, UNDERFLOW, OVERFLOW, DIVIDE_BY_ZERO, INVALID = 1, 2, 4, 8, 16


class Rounding(IntEnum):
    """The first five have their values in RISC-V's frm."""

    NEAREST_EVEN = 0
    TOWARD_ZERO = 1
    DOWN = 2
    UP = 3
    NEAREST_AWAY = 4
    ODD = 5


def round_exact(exact: Exact, target: FloatFormat, rounding: Rounding) -> tuple[np.ndarray, int]:
    """The rounded lanes, and the inexact, underflow and overflow flags that any of them raises."""
    negative = np.signbit(exact.high)
    finite = np.isfinite(exact.high)
    fraction, exponent = np.frexp(np.abs(exact.high))
    excess = np.ldexp(np.where(negative, -exact.low, exact.low), -exponent)
    exponent = exponent + exact.scale

    def in_steps_of(power: Any) -> tuple[Any, Any]:
        shift = np.maximum(exponent - power, -8)  # Any smaller would round the same way, or vanish.
        return _round_magnitude(np.ldexp(fraction, shift), np.ldexp(excess, shift), negative, rounding)

    just_under_a_power_of_two = (fraction == 0.5) & (excess < 0)
    ideal_step = exponent - just_under_a_power_of_two - target.precision
    step = np.maximum(ideal_step, 1 - target.bias - target.fraction_bits)
    steps, inexact = in_steps_of(step)
    inexact &= finite
    magnitude = np.ldexp(steps, step)
    flags = INEXACT if inexact.any() else 0

    subnormal = inexact & (step > ideal_step)
    if subnormal.any():
        # Tininess is judged after rounding, as if the exponent had no lower limit.
        unlimited = np.ldexp(in_steps_of(ideal_step)[0], ideal_step + target.bias - 1)
        flags |= UNDERFLOW if (subnormal & (unlimited < 1)).any() else 0

    overflowed = finite & (magnitude > target.largest)
    if overflowed.any():
        flags |= OVERFLOW | INEXACT
        magnitude = np.where(overflowed, overflow_magnitude(negative, target, rounding), magnitude)
    return np.where(negative, -magnitude, magnitude).astype(target.dtype), flags


def overflow_magnitude(negative: Any, target: FloatFormat, rounding: Rounding) -> Any:
    """Infinity, unless the rounding direction points back towards zero."""
    outwards = {Rounding.TOWARD_ZERO: False, Rounding.ODD: False, Rounding.DOWN: negative, Rounding.UP: ~negative}
    return np.where(outwards.get(rounding, True), np.inf, target.largest)


def _round_magnitude(steps: Any, excess: Any, negative: Any, rounding: Rounding) -> tuple[Any, Any]:
    """Round steps + excess to a whole number, and say where that changed it."""
    whole = np.floor(steps) - ((steps == np.floor(steps)) & (excess < 0))
    rest = steps - whole
    inexact = (rest != 0) | (excess != 0)
    past_half = (rest - 0.5) + excess
    match rounding:
        case Rounding.NEAREST_EVEN:
            increment = (past_half > 0) | ((past_half == 0) & _is_odd(whole))
        case Rounding.NEAREST_AWAY:
            increment = past_half >= 0
        case Rounding.TOWARD_ZERO:
            increment = False
        case Rounding.DOWN:
            increment = inexact & negative
        case Rounding.UP:
            increment = inexact & ~negative
        case Rounding.ODD:
            increment = inexact & ~_is_odd(whole)
    return whole + increment, inexact


def _is_odd(whole: Any) -> Any:
    return np.floor(whole * 0.5) * 2 != whole
