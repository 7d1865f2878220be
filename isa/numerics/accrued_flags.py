"""RISC-V's accrued floating-point exceptions, worked out as late as possible.

Finding the flags costs far more than finding the result, and few kernels read them. So an operation that may have
raised a new flag is put aside, and those put aside are examined together, in bulk or when fflags is read.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import exact
from .formats import format_of
from .rounding import DIVIDE_BY_ZERO, INEXACT, INVALID, Rounding, round_exact

ExactOperation = Callable[..., exact.Exact]

_MOST_LANES_ASIDE = 8192


class AccruedFlags:
    def __init__(self) -> None:
        self.known = 0
        self._aside: dict[tuple[Any, ...], list[tuple[Any, ...]]] = {}
        self._lanes_aside = 0

    def read(self) -> int:
        for (operation, *_), calls in self._aside.items():
            self._examine(operation, calls)
        self._aside, self._lanes_aside = {}, 0
        return self.known

    def write(self, flags: int) -> None:
        self.known, self._aside, self._lanes_aside = flags, {}, 0

    def put_aside(self, operation: ExactOperation, result: np.ndarray, operands: tuple[Any, ...]) -> None:
        """Remember an operation that was rounded to nearest. The arrays must not change afterwards."""
        key = (operation, result.dtype, operands[0].dtype, *map(type, operands))
        self._aside.setdefault(key, []).append((result, *operands))
        self._lanes_aside += result.size + 1
        if self._lanes_aside > _MOST_LANES_ASIDE:
            self.read()

    def _examine(self, operation: ExactOperation, calls: list[tuple[Any, ...]]) -> None:
        lengths = [call[0].size for call in calls]
        result, *operands = (
            np.concatenate(column) if column[0].ndim else np.repeat(np.array(column), lengths)
            for column in zip(*calls, strict=True)
        )
        target = format_of(result.dtype)
        doubles = result.astype(np.float64)
        if self.known & INEXACT:
            suspect = ~(np.isfinite(doubles) & (np.abs(doubles) > target.smallest_normal))
        else:
            high, low, scale = operation(*operands, False)
            suspect = ~(np.isfinite(doubles) & (low == 0) & (np.ldexp(doubles, -scale) == high))
        if suspect.any():
            operands = [operand[suspect] for operand in operands]
            self.known |= evaluate(operation, operands, result.dtype, Rounding.NEAREST_EVEN)[1]


def evaluate(operation: ExactOperation, operands: Any, dtype: np.dtype, rounding: Rounding) -> tuple[np.ndarray, int]:
    """The general path: any operands under any rounding, with canonical NaNs and every flag."""
    target = format_of(dtype)
    unrounded = operation(*operands, rounding is Rounding.DOWN)
    result, flags = round_exact(unrounded, target, rounding)
    if np.isfinite(unrounded.high).all():
        return result, flags
    return target.with_canonical_nans(result), flags | _special_flags(operation, operands, unrounded.high)


def _special_flags(operation: ExactOperation, operands: Any, high: np.ndarray) -> int:
    """The flags of lanes whose exact result is infinite or NaN (IEEE 754, 7.2 and 7.3)."""
    source = format_of(operands[0].dtype)
    invalid, from_finite = np.isnan(high), np.isinf(high)
    for operand in operands:
        invalid &= ~source.is_nan(operand)
        from_finite &= np.isfinite(operand)
    for operand in operands:
        invalid |= source.is_signalling(operand)
    if operation is exact.multiply_add:
        # RISC-V raises this even when the addend is a quiet NaN, which IEEE 754 leaves open.
        a, b, _ = operands
        invalid |= (np.isinf(a) & (b == 0)) | (np.isinf(b) & (a == 0))
    return (INVALID if invalid.any() else 0) | (DIVIDE_BY_ZERO if from_finite.any() else 0)
