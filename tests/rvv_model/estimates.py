"""vfrec7 and vfrsqrt7, by the steps and the tables of the specification."""

from .elements import Float
from .fpu import DZ

RECIPROCALS = bytes.fromhex("""
    7f 7d 7b 79 77 75 74 72 70 6e 6d 6b 69 68 66 64 63 61 60 5e 5d 5b 5a 58 57 55 54 53 51 50 4f 4d
    4c 4b 4a 48 47 46 45 44 42 41 40 3f 3e 3d 3c 3b 3a 39 38 37 36 35 34 33 32 31 30 2f 2e 2d 2c 2b
    2a 29 28 28 27 26 25 24 23 23 22 21 20 1f 1f 1e 1d 1c 1c 1b 1a 19 19 18 17 17 16 15 15 14 13 13
    12 11 11 10 0f 0f 0e 0e 0d 0c 0c 0b 0b 0a 09 09 08 08 07 07 06 05 05 04 04 03 03 02 02 01 01 00
""")
RECIPROCAL_ROOTS = bytes.fromhex("""
    34 33 32 30 2f 2e 2c 2b 2a 29 28 27 26 24 23 22 21 20 1f 1e 1e 1d 1c 1b 1a 19 18 17 17 16 15 14
    13 13 12 11 10 10 0f 0e 0e 0d 0c 0c 0b 0a 0a 09 09 08 07 07 06 06 05 04 04 03 03 02 02 01 01 00
    7f 7d 7b 79 77 76 74 72 71 6f 6d 6c 6a 69 67 66 64 63 61 60 5f 5d 5c 5b 5a 58 57 56 55 54 53 52
    50 4f 4e 4d 4c 4b 4a 49 48 47 46 46 45 44 43 42 41 40 3f 3f 3e 3d 3c 3b 3b 3a 39 38 38 37 36 35
""")


def _normalised(a):
    """The exponent, below 1 for a subnormal, and the seven bits after the leading one."""
    width = a.element.fraction_bits
    if a.exponent:
        return a.exponent, a.fraction >> width - 7
    exponent = a.fraction.bit_length() - width
    return exponent, (a.fraction << 1 - exponent >> width - 7) % 128


def reciprocal(fpu, a):
    if fpu.any_nan(a):
        return fpu.nan()
    if a.is_zero:
        return fpu.infinity(a.negative, DZ)
    if a.is_infinite:
        return fpu.zero(a.negative)
    bias, width = a.element.bias, a.element.fraction_bits
    exponent, index = _normalised(a)
    exponent, fraction = 2 * bias - 1 - exponent, RECIPROCALS[index] << width - 7
    if exponent > 2 * bias:
        return fpu.overflow(a.negative)
    bits = exponent << width | fraction if exponent > 0 else (1 << width | fraction) >> 1 - exponent
    return Float(a.element, bits).with_sign(a.negative)


def reciprocal_root(fpu, a):
    if fpu.any_nan(a):
        return fpu.nan()
    if a.is_zero:
        return fpu.infinity(a.negative, DZ)
    if a.negative:
        return fpu.nan(invalid=True)
    if a.is_infinite:
        return fpu.zero(False)
    bias, width = a.element.bias, a.element.fraction_bits
    exponent, index = _normalised(a)
    fraction = RECIPROCAL_ROOTS[exponent % 2 * 64 + index // 2] << width - 7
    return Float(a.element, (3 * bias - 1 - exponent) // 2 << width | fraction)
