"""Random values that crowd round the places where arithmetic goes wrong."""

import os

from .elements import BIT, Float

EFFORT = int(os.environ.get("LANESCOPE_EFFORT", "1"))

# Powers of two at which an integer type, or the range or precision of a float type, ends.
_LIMITS = (7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64, 127, 128, -14, -24, -25, -126, -133, -149, -150)


def pattern(rng, width):
    """Bits that often end in a run of zeros or ones, so that dropping the end is exact, a tie, or nearly one."""
    ones = (1 << width) - 1
    if rng.random() < 0.25:
        return rng.getrandbits(width)
    head = rng.choice((0, ones, rng.getrandbits(width), rng.getrandbits(width)))
    end = rng.randrange(width)
    return ((head >> end << end) ^ (rng.getrandbits(1) << end)) + rng.choice((-1, 0, 0, 1)) & ones


def edgy(rng, element):
    return _edgy_float(rng, element) if element.is_float else _edgy_integer(rng, element)


def _edgy_integer(rng, element):
    if rng.random() < 0.3:
        bits = rng.choice((0, element.sign_bit)) + rng.choice((-2, -1, -1, 0, 0, 1, 2))
    else:
        bits = pattern(rng, rng.choice((element.width, rng.randint(1, element.width)))) * rng.choice((1, 1, -1))
    return element.value(bits & element.ones)


def _edgy_float(rng, element):
    bias, top, width = element.bias, element.top_exponent, element.fraction_bits
    if rng.random() < 0.15:
        infinity, quiet = element.infinity, element.canonical_nan
        nans = (quiet, quiet + 1, quiet - 1, infinity + 1)
        bits = rng.choice((0, 0, 0, 1, 1 << width, bias << width, infinity - 1, infinity, infinity, *nans))
    else:
        centres = (0, top - 1, bias, bias, bias // 2, bias * 3 // 2, bias + rng.choice(_LIMITS), rng.randrange(top))
        exponent = rng.choice(centres) + rng.choice((-1, 0, 0, 1, rng.randint(-width - 2, width + 2)))
        bits = min(max(exponent, 0), top - 1) << width | pattern(rng, width)
    return Float(element, bits).with_sign(rng.getrandbits(1))


def tame(rng, element):
    """Values of everyday size, which leave most flags clear and take an emulator's quick paths."""
    if not element.is_float:
        return rng.randint(max(element.lowest, -11), 11)
    exponent = element.bias + rng.randint(-3, 3)
    bits = exponent << element.fraction_bits | pattern(rng, element.fraction_bits)
    return Float(element, bits).with_sign(rng.random() < 0.3)


def near(rng, element, value):
    """The value or a neighbour, of either sign: these compare equal, and cancel."""
    value = element.value(element.bits(value) + rng.choice((-1, 0, 0, 1)) & element.ones)
    return element.value(element.bits(rng.choice((value, -value))))


def lanes(rng, element, count):
    if element is BIT:
        density = rng.choice((0, 0.1, 0.5, 0.5, 0.5, 0.9, 1))
        return [int(rng.random() < density) for _ in range(count)]
    edginess = rng.choice((0, 0.1, 1, 1))
    return [(edgy if rng.random() < edginess else tame)(rng, element) for _ in range(count)]
