"""RISC-V floating-point arithmetic: IEEE 754 results, canonical NaNs, and accrued flags."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import exact
from .accrued_flags import AccruedFlags, ExactOperation, evaluate
from .conversions import all_fit, fits, round_to_whole, saturate
from .formats import format_of
from .rounding import INEXACT, INVALID, Rounding, round_exact

_DOUBLE = np.dtype(np.float64)
_DOUBLE_WIDTH = {2: np.dtype(np.float32), 4: _DOUBLE}


class FloatUnit:
    """Arithmetic under one rounding mode. Operands are arrays or NumPy scalars of one type, at least one an array."""

    def __init__(self, flags: AccruedFlags, rounding: Rounding) -> None:
        self.flags = flags
        self.rounding = rounding
        self._to_nearest = rounding is Rounding.NEAREST_EVEN

    def rounding_by(self, rounding: Rounding) -> "FloatUnit":
        return FloatUnit(self.flags, rounding)

    def add(self, a: Any, b: Any) -> np.ndarray:
        return self._apply(np.add, exact.add, (a, b))

    def subtract(self, a: Any, b: Any) -> np.ndarray:
        return self._apply(np.subtract, exact.subtract, (a, b))

    def multiply(self, a: Any, b: Any) -> np.ndarray:
        return self._apply(np.multiply, exact.multiply, (a, b))

    def divide(self, a: Any, b: Any) -> np.ndarray:
        return self._apply(np.divide, exact.divide, (a, b))

    def square_root(self, a: Any) -> np.ndarray:
        return self._apply(np.sqrt, exact.square_root, (a,))

    def multiply_add(self, a: Any, b: Any, c: Any) -> np.ndarray:
        """a * b + c, rounded once."""
        return self._apply(_nearest_multiply_add, exact.multiply_add, (a, b, c))

    def sum_in_order(self, first: Any, values: np.ndarray) -> Any:
        """((first + values[0]) + values[1]) + ..., rounded at each step."""
        if not values.size:
            return first
        if self._to_nearest:
            partial_sums = np.add.accumulate(np.concatenate((first[None], values[:-1])))
            return self.add(partial_sums, values)[-1]  # Repeating the steps side by side raises their flags.
        for value in values:
            first = self.add(first[None], value)[0]
        return first

    def widen(self, values: Any) -> Any:
        """To twice the width, which is exact."""
        wide = values.astype(_DOUBLE_WIDTH[values.dtype.itemsize])
        return format_of(wide.dtype).with_canonical_nans(wide)[()] if self._screen(values) else wide

    def to_float(self, values: np.ndarray, dtype: np.dtype) -> np.ndarray:
        """Integers, or floats of another width, as `dtype`."""
        return self._apply(lambda lanes: lanes.astype(dtype), exact.number, (values,), dtype)

    def to_integer(self, values: np.ndarray, dtype: np.dtype) -> np.ndarray:
        """Out-of-range values saturate, NaN becomes the maximum, and both are invalid rather than inexact."""
        whole = round_to_whole(values, self.rounding)
        if self.flags.known & INEXACT and all_fit(whole, dtype):
            return whole.astype(dtype)
        valid = fits(whole, dtype)
        if not self.flags.known & INEXACT and (valid & (whole != values)).any():
            self.flags.known |= INEXACT
        if valid.all():
            return whole.astype(dtype)
        self.flags.known |= INVALID
        return saturate(np.where(np.isnan(whole), np.inf, whole), dtype)

    def minimum(self, a: Any, b: Any) -> np.ndarray:
        """IEEE 754 minimumNumber: a NaN loses to any number, and -0 is below +0."""
        return self._extreme(a, b, np.minimum, np.less, np.bitwise_or)

    def maximum(self, a: Any, b: Any) -> np.ndarray:
        """IEEE 754 maximumNumber: a NaN loses to any number, and +0 is above -0."""
        return self._extreme(a, b, np.maximum, np.greater, np.bitwise_and)

    def extreme_of(self, values: np.ndarray, first: Any, is_largest: bool) -> Any:
        """The `maximum` or `minimum` of `first` and all of `values`."""
        best = values[values.argmax() if is_largest else values.argmin()]  # NumPy picks a NaN if there is one.
        if best == best and first == first and (winner := max(best, first) if is_largest else min(best, first)):
            return winner  # With no NaN, and no zero whose sign could matter.
        values, winners = np.append(values, first), self.maximum if is_largest else self.minimum
        while values.size > 1:
            half = (values.size + 1) // 2  # A lane in the middle plays itself.
            values = winners(values[:half], values[-half:])
        return values[0]

    def equal(self, a: Any, b: Any) -> np.ndarray:
        """A quiet comparison: only a signalling NaN is invalid."""
        self._screen(a)
        self._screen(b)
        return a == b

    def ordered(self, compare: Callable[[Any, Any], Any], a: Any, b: Any) -> np.ndarray:
        """A signalling comparison: any NaN is invalid."""
        if self._screen(a) or self._screen(b):
            self.flags.known |= INVALID
        return compare(a, b)

    def _apply(
        self, nearest: Any, unrounded: ExactOperation, operands: tuple[Any, ...], dtype: Any = None
    ) -> np.ndarray:
        if not self._to_nearest:
            result, flags = evaluate(unrounded, operands, dtype or operands[0].dtype, self.rounding)
            self.flags.known |= flags
            return result
        result = nearest(*operands)
        target = format_of(result.dtype)
        if target.surely_ordinary(result):
            if self.flags.known & INEXACT:  # The only flag that ordinary results can raise.
                return result
        elif not target.surely_finite(result):
            result = target.with_canonical_nans(result)
        self.flags.put_aside(unrounded, result, operands)
        return result

    def _extreme(self, a: Any, b: Any, quick: np.ufunc, beats: np.ufunc, join_signs: np.ufunc) -> np.ndarray:
        source = format_of(a.dtype)
        result = quick(a, b)
        if source.surely_ordinary(result):  # NumPy passes NaN on, so there was none, and no zero decided anything.
            return result
        a_bits, b_bits = source.bits(a), source.bits(b)
        bits = np.where(a == b, join_signs(a_bits, b_bits), np.where(beats(a, b) | (b != b), a_bits, b_bits))
        result = bits.view(source.dtype)
        return source.with_canonical_nans(result) if self._screen(a) | self._screen(b) else result

    def _screen(self, values: Any) -> bool:
        """Whether there is a NaN among `values`. A signalling one raises the invalid flag."""
        source = format_of(values.dtype)
        if source.surely_finite(values) or not source.is_nan(values).any():
            return False
        if source.is_signalling(values).any():
            self.flags.known |= INVALID
        return True


def _nearest_multiply_add(a: Any, b: Any, c: Any) -> np.ndarray:
    """NumPy has no fused multiply-add."""
    if c.dtype.itemsize == 8:
        unrounded = exact.multiply_add(a, b, c, rounding_down=False)
        result = np.ldexp(unrounded.high, unrounded.scale)
        target = format_of(result.dtype)
        # Scaling a result down among the subnormals would round it a second time.
        if target.surely_ordinary(result) or not ((abs(result) <= target.smallest_normal) & (unrounded.low != 0)).any():
            return result
        return round_exact(unrounded, target, Rounding.NEAREST_EVEN)[0]
    # Casting first is quicker than letting NumPy mix types, and a Python float quicker than its own scalar.
    product = (a.astype(_DOUBLE) if a.ndim else float(a)) * (b.astype(_DOUBLE) if b.ndim else float(b))
    total = product + (addend := c.astype(_DOUBLE))
    # Rounding twice can differ from rounding once only if the double lands on a tie, and a tie ends in zero bytes.
    if b"\0\0\0" in total.tobytes():
        total = exact.sum_to_odd(product, addend)
    return total.astype(c.dtype)
