"""Tanh, Erf, logarithms, Sin, Cos and Tan. Every coefficient is derived here, from a series or by interpolation."""

import math
from functools import cache

import numpy as np

from ..core.instruction import Instruction
from .formula import SIGN_BIT, Value, at_most, exp, ln, magnitude_below, polynomial, undefined_beyond, where
from .lanewise import lanewise

__all__ = ["Cos", "Erf", "Log", "Log2", "Log10", "Sin", "Tan", "Tanh"]

_LARGEST_ANGLE = 65504
_OUTSIDE = f"beyond the manual's range of +-{_LARGEST_ANGLE}, the result is NaN."
# Taylor series in x squared, of erf(x) / x and of sin(x) / x. The first term left out is below 2e-9 where each is used.
_ERF_SERIES = [2 / math.sqrt(math.pi) * (-1) ** n / (math.factorial(n) * (2 * n + 1)) for n in range(11)]
_SINE_SERIES = [(-1) ** n / math.factorial(2 * n + 1) for n in range(7)]
# Beyond this range, erf is 1 as a float.
_ERF_TAIL_START, _ERF_TAIL_END = 1, 4


@lanewise()
def Tanh(op: Instruction, x: Value) -> Value:
    """dst = tanh(src)"""
    # The exponential form cancels near 0. There, use Lambert's fraction x / (1 + x² / (3 + x² / (5 + ...))), up to 9.
    square = x * x
    near = x * (polynomial(square, [945, 105, 1]) / polynomial(square, [945, 420, 15]))
    far = 1 - 2 / (exp(x * 2) + 1)
    return where(magnitude_below(x, 0.75), near, far)


@lanewise()
def Erf(op: Instruction, x: Value) -> Value:
    """dst = erf(src)"""
    near = x * polynomial(x * x, _ERF_SERIES)
    far = 1 - exp(polynomial(at_most(abs(x), _ERF_TAIL_END) - _ERF_TAIL_START, _ln_erfc()))
    return where(magnitude_below(x, _ERF_TAIL_START), near, far | x & SIGN_BIT)


@cache
def _ln_erfc() -> list[float]:
    """ln(1 - erf) over the tail, in powers of the distance from its start: interpolated at 10 Chebyshev points."""
    exact = np.vectorize(lambda distance: math.log(math.erfc(_ERF_TAIL_START + distance)))
    fit = np.polynomial.Chebyshev.interpolate(exact, 9, domain=[0, _ERF_TAIL_END - _ERF_TAIL_START])
    return fit.convert(kind=np.polynomial.Polynomial).coef.tolist()


@lanewise("dstTensor srcTensor [calCount]", widens=False)
def Log(op: Instruction, x: Value) -> Value:
    """dst = the natural logarithm of src"""
    return ln(x)


@lanewise()
def Log2(op: Instruction, x: Value) -> Value:
    """dst = the logarithm of src to base 2"""
    return ln(x) * math.log2(math.e)


@lanewise("dstTensor srcTensor [calCount]", widens=False)
def Log10(op: Instruction, x: Value) -> Value:
    """dst = the logarithm of src to base 10"""
    return ln(x) * math.log10(math.e)


@lanewise(inferred=_OUTSIDE)
def Sin(op: Instruction, x: Value) -> Value:
    """dst = sin(src)"""
    return _sin(x)


@lanewise(inferred=_OUTSIDE)
def Cos(op: Instruction, x: Value) -> Value:
    """dst = cos(src)"""
    return _cos(x)


@lanewise(inferred=_OUTSIDE)
def Tan(op: Instruction, x: Value) -> Value:
    """dst = tan(src)"""
    return _sin(x) / _cos(x)


def _sin(x: Value) -> Value:
    half_turns = _nearest_whole(x * (1 / math.pi))
    return _sine(x, half_turns, half_turns)


def _cos(x: Value) -> Value:
    half_turns = _nearest_whole(x * (1 / math.pi) + 0.5)
    return _sine(x, half_turns - 0.5, half_turns)


def _sine(x: Value, multiple: Value, flips: Value) -> Value:
    """(-1) ** flips * sin(x - multiple * pi), where the difference is within about pi / 2 of 0."""
    sign = 1 - 2 * abs(flips - 2 * _nearest_whole(flips * 0.5))
    # pi is taken off 8 bits at a time. `multiple` has at most 16 bits, so these products are exact.
    angle, rest = x, math.pi
    for scale in (2**6, 2**14, 2**22):
        piece = math.floor(rest * scale) / scale
        angle, rest = angle - multiple * piece, rest - piece
    angle = angle - multiple * rest
    return undefined_beyond(_LARGEST_ANGLE, sign * angle * polynomial(angle * angle, _SINE_SERIES))


def _nearest_whole(x: Value) -> Value:
    """For x up to 2 ** 22 in size: the sum has no bits left for a fraction."""
    shift = 1.5 * 2**23
    return x + shift - shift
