"""The words that the meanings of scalar instructions are written in.

A register holds an unsigned number of 64 bits. A meaning may give any integer, of which the low 64 bits are kept.
"""

import operator
from typing import Any

ALL = (1 << 64) - 1
SIGN = 1 << 63
_FRACTION_BITS = {16: 10, 32: 23, 64: 52}


def signed(value: int, bits: int = 64) -> int:
    """The low `bits` of `value`, read as two's complement."""
    sign = 1 << bits - 1
    return (value & sign - 1) - (value & sign)


def word(value: int) -> int:
    """The low 32 bits, sign-extended. That is how RV64 keeps every 32-bit result, signed or not."""
    return (value & 0x7FFF_FFFF) - (value & 0x8000_0000)


def unsigned_word(value: int) -> int:
    return value & 0xFFFF_FFFF


def trunc_div(dividend: int, divisor: int) -> int:
    """Rounds towards zero. A zero divisor gives all ones, and never traps."""
    if not divisor:
        return -1
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


def trunc_rem(dividend: int, divisor: int) -> int:
    """Has the dividend's sign. A zero divisor gives the dividend."""
    return dividend - divisor * trunc_div(dividend, divisor)


def rotate_right(value: int, amount: int, bits: int) -> int:
    value, amount = value % (1 << bits), amount % bits
    return value >> amount | value << bits - amount


def trailing_zeros(value: int, bits: int) -> int:
    value |= 1 << bits
    return (value & -value).bit_length() - 1


def reverse_bytes(value: int) -> int:
    return int.from_bytes(value.to_bytes(8, "little"), "big")


def fill_nonzero_bytes(value: int) -> int:
    return int.from_bytes(bytes(0xFF if byte else 0 for byte in value.to_bytes(8, "little")), "little")


def box(value: int, bits: int) -> int:
    """A narrow float lies in its register with every higher bit set, so that it is a NaN to any wider reader."""
    return (value | -1 << bits) & ALL


def unbox(value: int, bits: int) -> int:
    """The float of this width in a register: the canonical NaN, unless it is properly boxed."""
    if value == box(value, bits):
        return value & (1 << bits) - 1
    return (1 << bits - 1) - (1 << _FRACTION_BITS[bits] - 1)


def with_sign(value: int, sign_source: int, bits: int) -> int:
    """A boxed float with the magnitude of `value` and the sign of `sign_source`."""
    sign = 1 << bits - 1
    return box(value & sign - 1 | sign_source & sign, bits)


def classify(value: int, bits: int) -> int:
    """Bits 0 to 7: -inf, -normal, -subnormal, -0, +0, +subnormal, +normal, +inf. 8: signalling NaN. 9: quiet NaN."""
    sign, smallest_normal = 1 << bits - 1, 1 << _FRACTION_BITS[bits]
    magnitude, infinity = value & sign - 1, sign - smallest_normal
    if magnitude > infinity:
        return 1 << 9 if magnitude & smallest_normal >> 1 else 1 << 8
    rank = (magnitude > 0) + (magnitude >= smallest_normal) + (magnitude == infinity)
    return 8 >> rank if value & sign else 16 << rank


_FUNCTIONS = (
    *(signed, word, unsigned_word, trunc_div, trunc_rem, rotate_right, trailing_zeros, reverse_bytes),
    *(fill_nonzero_bytes, box, unbox, with_sign, classify, min, max, operator.lt, operator.le),
)
VOCABULARY: dict[str, Any] = {"__builtins__": {}} | {function.__name__: function for function in _FUNCTIONS}
