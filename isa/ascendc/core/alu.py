"""Lane arithmetic under the core's saturation modes."""

from typing import Any

import numpy as np

from ...numerics import Rounding, round_to_whole, saturate, to_float
from ...numerics.formats import format_of
from ...numerics.integers import unbounded

_WRAP_AROUND = 2.0**64


def is_integer(dtype: np.dtype) -> bool:
    return dtype.kind in "iu"


class Alu:
    """Every method is one step of the hardware: its result is rounded to the lanes' type, and saturated if asked."""

    def __init__(self) -> None:
        self.saturates = {"FLOAT": False, "INT": False, "CAST": True}

    def add(self, a: Any, b: Any) -> np.ndarray:
        return self._arithmetic(np.add, a, b)

    def subtract(self, a: Any, b: Any) -> np.ndarray:
        return self._arithmetic(np.subtract, a, b)

    def multiply(self, a: Any, b: Any) -> np.ndarray:
        return self._arithmetic(np.multiply, a, b)

    def maximum(self, a: Any, b: Any) -> np.ndarray:
        """NaN wins, and +0 is above -0."""
        return self._extreme(np.maximum, np.bitwise_and, a, b)

    def minimum(self, a: Any, b: Any) -> np.ndarray:
        """NaN wins, and -0 is below +0."""
        return self._extreme(np.minimum, np.bitwise_or, a, b)

    def relu(self, values: np.ndarray) -> np.ndarray:
        return self.maximum(values, values.dtype.type(0))

    def function(self, exact: Any, values: np.ndarray) -> np.ndarray:
        """`exact` of each lane, worked out in doubles and rounded once."""
        return self.to_float(exact(values.astype(np.float64)), values.dtype)

    def to_float(self, values: np.ndarray, dtype: np.dtype, rounding: Rounding = Rounding.NEAREST_EVEN) -> np.ndarray:
        return self.result(to_float(values, dtype, rounding))

    def to_integer(self, values: np.ndarray, dtype: np.dtype, rounding: Rounding = Rounding.NEAREST_EVEN) -> np.ndarray:
        """Clamped, with 0 for NaN; or, with CAST saturation off, the low bits."""
        if is_integer(values.dtype):
            return _clamp(values, dtype) if self.saturates["CAST"] else values.astype(dtype)
        whole = round_to_whole(values, rounding)
        if self.saturates["CAST"]:
            return saturate(whole, dtype)
        # Inferred: infinities and NaN, which have no low bits, give 0.
        magnitude = saturate(np.fmod(np.abs(whole), _WRAP_AROUND), np.uint64)
        return np.where(whole < 0, -magnitude, magnitude).astype(dtype)

    def result(self, values: np.ndarray) -> np.ndarray:
        """In saturating mode a 16-bit float result is never infinite, and NaN becomes 0. float32 never saturates."""
        if not self.saturates["FLOAT"] or values.dtype.itemsize != 2 or is_integer(values.dtype):
            return values
        largest = format_of(values.dtype).largest
        return np.nan_to_num(values.astype(np.float32), nan=0, posinf=largest, neginf=-largest).astype(values.dtype)

    def _arithmetic(self, operation: np.ufunc, a: Any, b: Any) -> np.ndarray:
        if self.saturates["INT"] and is_integer(a.dtype):
            return _clamp(operation(unbounded(a), unbounded(b)), a.dtype)
        return self.result(operation(a, b))

    def _extreme(self, pick: np.ufunc, join_signs: np.ufunc, a: Any, b: Any) -> np.ndarray:
        picked = pick(a, b)
        if is_integer(a.dtype):
            return picked
        bits = format_of(a.dtype).bits
        return self.result(np.where(a == b, join_signs(bits(a), bits(b)), bits(picked)).view(a.dtype))


def _clamp(integers: np.ndarray, dtype: np.dtype) -> np.ndarray:
    limits = np.iinfo(dtype)
    return np.clip(integers.astype(np.int64), limits.min, limits.max).astype(dtype)
