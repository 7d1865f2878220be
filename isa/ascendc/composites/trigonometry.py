"""The inverse and hyperbolic functions. Near 0, where the closed forms cancel, each uses its Taylor series."""

import math

from ..calls.arithmetic import Sqrt
from ..core.instruction import Instruction
from .formula import SIGN_BIT, Value, exp, ln, magnitude_below, polynomial, undefined_beyond, where
from .lanewise import lanewise

__all__ = ["Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cosh", "Sinh"]

_LARGEST = 65504
_OUTSIDE = f"beyond the manual's range of +-{_LARGEST}, the result is NaN."
# In x squared, and divided by x. The first term left out is below 1e-8 where each is used.
_ATAN_SERIES = [(-1) ** n / (2 * n + 1) for n in range(10)]
_ATANH_SERIES = [1 / (2 * n + 1) for n in range(12)]
_ASINH_SERIES = [(-1) ** n * math.comb(2 * n, n) / 4**n / (2 * n + 1) for n in range(11)]
_SINH_SERIES = [1 / math.factorial(2 * n + 1) for n in range(6)]


def _root(x: Value) -> Value:
    return x.then(Sqrt)


def _atan_to_one(x: Value) -> Value:
    half_angle = x / (_root(x * x + 1) + 1)
    return half_angle * 2 * polynomial(half_angle * half_angle, _ATAN_SERIES)


def _atan_of_size(size: Value) -> Value:
    is_small = magnitude_below(size, 1)
    angle = _atan_to_one(where(is_small, size, 1 / size))
    return where(is_small, angle, math.pi / 2 - angle)


def _half_exponentials(x: Value) -> tuple[Value, Value]:
    """exp(|x|) / 2 and exp(-|x|) / 2. The first is finite for a little longer than exp(|x|) is."""
    root = exp(abs(x) * 0.5)
    larger = root * 0.5 * root
    return larger, 0.25 / larger


@lanewise()
def Atan(op: Instruction, x: Value) -> Value:
    """dst = the arctangent of src"""
    return _atan_of_size(abs(x)) | x & SIGN_BIT


@lanewise()
def Asin(op: Instruction, x: Value) -> Value:
    """dst = the arcsine of src"""
    return _atan_to_one(x / (_root((1 - x) * (x + 1)) + 1)) * 2


@lanewise()
def Acos(op: Instruction, x: Value) -> Value:
    """dst = the arccosine of src"""
    return _atan_of_size(_root(1 - x) / _root(x + 1)) * 2


@lanewise()
def Sinh(op: Instruction, x: Value) -> Value:
    """dst = sinh(src)"""
    larger, smaller = _half_exponentials(x)
    far = larger - smaller | x & SIGN_BIT
    return where(magnitude_below(x, 1), x * polynomial(x * x, _SINH_SERIES), far)


@lanewise()
def Cosh(op: Instruction, x: Value) -> Value:
    """dst = cosh(src)"""
    larger, smaller = _half_exponentials(x)
    return larger + smaller


@lanewise(inferred=_OUTSIDE)
def Asinh(op: Instruction, x: Value) -> Value:
    """dst = the inverse of sinh at src"""
    far = ln(abs(x) + _root(x * x + 1)) | x & SIGN_BIT
    return undefined_beyond(_LARGEST, where(magnitude_below(x, 0.5), x * polynomial(x * x, _ASINH_SERIES), far))


@lanewise(inferred=_OUTSIDE)
def Acosh(op: Instruction, x: Value) -> Value:
    """dst = the inverse of cosh at src"""
    return undefined_beyond(_LARGEST, ln(x + _root(x - 1) * _root(x + 1)))


@lanewise()
def Atanh(op: Instruction, x: Value) -> Value:
    """dst = the inverse of tanh at src"""
    far = ln((x + 1) / (1 - x)) * 0.5
    return where(magnitude_below(x, 0.5), x * polynomial(x * x, _ATANH_SERIES), far)
