"""What the chip cannot do in a type is done in 32-bit lanes: int32 for integers, float32 for floats and truth."""

from collections.abc import Callable, Sequence

import numpy as np

from ...ascendc import CMPMODE, RoundMode
from .lanes import BYTE, FLOAT16, FLOAT32, INT16, INT32, REPEAT_LANES, Lanes, Operand, select
from .layout import copy_rows

BOOL = np.dtype(bool)

# No formula holds more 32-bit values than this at one time.
_MOST_VALUES = 12


def wide_type(dtype: np.dtype) -> np.dtype:
    return INT32 if dtype.kind == "i" else FLOAT32


def widen(lanes: Lanes) -> Lanes:
    """Exact. Any true byte becomes 1."""
    if lanes.dtype == BOOL:
        return lanes.bits_as(BYTE).cast(FLOAT16).cast(FLOAT32).minimum(1)
    if lanes.dtype == INT16:
        return lanes.cast(FLOAT32).cast(INT32, RoundMode.CAST_RINT)
    return lanes if lanes.dtype.itemsize == 4 else lanes.cast(FLOAT32)


def narrow(wide: Lanes, dtype: np.dtype) -> Lanes:
    """The way back: floats round to nearest even, and integers saturate."""
    if dtype == BOOL:
        return wide.cast(FLOAT16).cast(BYTE).bits_as(BOOL)
    if dtype.itemsize == 4:
        return wide
    return wide.cast(dtype, RoundMode.CAST_NONE if dtype == INT16 else RoundMode.CAST_RINT)


def truth(bits: Lanes, count: int, negated: bool = False) -> Lanes:
    """The bits of a comparison as lanes of 1 and 0."""
    return select(bits, Lanes.full(bits.unit, FLOAT32, count, int(not negated)), int(negated))


def convert(wide: Lanes, dtype: np.dtype) -> Lanes:
    """The wide form of the same values as `dtype`. As in C, a float loses its fraction."""
    if dtype == BOOL:
        return truth(wide.compare(CMPMODE.EQ, 0), wide.count, negated=True)
    if wide.dtype == wide_type(dtype):
        return wide
    return wide.cast(INT32, RoundMode.CAST_TRUNC) if wide.dtype == FLOAT32 else wide.cast(FLOAT32)


def in_wide_lanes(formula: Callable[..., Lanes], operands: Sequence[Operand], dtype: np.dtype) -> Lanes:
    """`formula` of the widened operands, narrowed to `dtype`.

    A large tile goes strip by strip, so that the intermediate values fit in what is left of the buffer.
    """
    first = next(each for each in operands if isinstance(each, Lanes))

    def strip(start: int, count: int) -> Lanes:
        wide = [widen(each.part(start, count)) if isinstance(each, Lanes) else each for each in operands]
        return narrow(formula(*wide), dtype)

    def longest_strip() -> int:
        return max(1, first.unit.largest_hole() // (_MOST_VALUES * 4 * REPEAT_LANES)) * REPEAT_LANES

    if first.count <= longest_strip():
        return strip(0, first.count)
    result = Lanes.empty(first.unit, dtype, first.count)
    step = longest_strip()
    for start in range(0, first.count, step):
        count = min(step, first.count - start)
        copy_rows(result.part(start, count), strip(start, count), count)
    return result
