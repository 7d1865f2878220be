"""Element types and their values: an `int` for integers and mask bits, a `Float` for floats."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np


def two_to(power):
    return Fraction(1 << power) if power >= 0 else Fraction(1, 1 << -power)


class Element:
    def __init__(self, kind, width, fraction_bits=0):
        self.kind, self.width, self.size, self.fraction_bits = kind, width, width // 8, fraction_bits
        self.is_float = fraction_bits > 0
        self.ones = (1 << width) - 1
        self.sign_bit = 1 << width - 1
        self.lowest = -self.sign_bit if kind == "i" else 0
        self.highest = self.lowest + self.ones
        self.top_exponent = self.ones >> fraction_bits + 1
        self.bias = self.top_exponent // 2
        self.infinity = self.top_exponent << fraction_bits
        self.canonical_nan = self.infinity | (1 << fraction_bits) // 2

    def __repr__(self):
        return f"{self.kind}{self.width}"

    @property
    def dtype(self):
        if self.kind == "bf":
            import ml_dtypes

            return np.dtype(ml_dtypes.bfloat16)
        return np.dtype(bool if self.kind == "b" else f"{self.kind}{self.size}")

    def bits(self, value):
        """The bit pattern of a value. An integer of any size is cut down to fit."""
        return value.bits if self.is_float else value & self.ones

    def value(self, bits):
        if self.is_float:
            return Float(self, bits)
        return bits - (1 << self.width) if bits > self.highest else bits

    def array(self, values):
        return np.array([self.bits(value) for value in values], f"u{self.dtype.itemsize}").view(self.dtype)

    def values(self, array):
        assert array.dtype == self.dtype
        return [self.value(bits) for bits in array.view(f"u{array.itemsize}").ravel().tolist()]


class Float(NamedTuple):
    element: Element
    bits: int

    def __repr__(self):
        return f"{self.element}({self.bits:#x})"

    def __neg__(self):
        return self.with_sign(not self.negative)

    def with_sign(self, negative):
        return Float(self.element, self.unsigned | negative * self.element.sign_bit)

    @property
    def negative(self):
        return self.bits >= self.element.sign_bit

    @property
    def unsigned(self):
        return self.bits % self.element.sign_bit

    @property
    def exponent(self):
        return self.unsigned >> self.element.fraction_bits

    @property
    def fraction(self):
        return self.bits % (1 << self.element.fraction_bits)

    @property
    def is_zero(self):
        return self.unsigned == 0

    @property
    def is_infinite(self):
        return self.unsigned == self.element.infinity

    @property
    def is_nan(self):
        return self.unsigned > self.element.infinity

    @property
    def is_signalling(self):
        return self.element.infinity < self.unsigned < self.element.canonical_nan

    @property
    def exact(self):
        """The rational number that a finite float stands for."""
        element = self.element
        significand = self.fraction + ((self.exponent > 0) << element.fraction_bits)
        step = two_to(max(self.exponent, 1) - element.bias - element.fraction_bits)
        return step * (-significand if self.negative else significand)

    @property
    def rank(self):
        """An integer that orders floats as their values do, infinities included."""
        return -self.unsigned if self.negative else self.unsigned


WIDTHS = (8, 16, 32, 64)
BIT = Element("b", 1)
F16, F32, F64, BF16 = Element("f", 16, 10), Element("f", 32, 23), Element("f", 64, 52), Element("bf", 16, 7)
FLOATS = [F16, F32, F64]
INTEGERS = [Element(kind, width) for kind in "iu" for width in WIDTHS]
ELEMENTS = {str(element): element for element in [*INTEGERS, *FLOATS, BF16]}
