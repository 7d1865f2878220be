"""The binary floating-point formats, down to their bits."""

from functools import cache
from typing import Any

import numpy as np

_FRACTION_BITS = {"float16": 10, "bfloat16": 7, "float32": 23, "float64": 52}


class FloatFormat:
    def __init__(self, dtype: np.dtype) -> None:
        self.dtype = dtype
        self.size = dtype.itemsize
        self.unsigned = np.dtype(f"u{self.size}")
        self.fraction_bits = _FRACTION_BITS[dtype.name]
        self.precision = self.fraction_bits + 1
        exponent_bits = 8 * self.size - self.precision
        self.bias = (1 << exponent_bits - 1) - 1
        self.smallest_normal = 2.0 ** (1 - self.bias)
        self.largest = (2 - 2.0**-self.fraction_bits) * 2.0**self.bias
        self.sign_bit = 1 << 8 * self.size - 1
        self.infinity_bits = (1 << exponent_bits) - 1 << self.fraction_bits
        self.canonical_nan_bits = self.infinity_bits | 1 << self.fraction_bits - 1
        self._top_bytes = slice(self.size - 1, None, self.size)
        self._finite_tops = self._tops_with_exponent(0, 2 * self.bias)
        self._ordinary_tops = self._tops_with_exponent(2, 2 * self.bias)

    def _tops_with_exponent(self, lowest: int, highest: int) -> bytes:
        """For each top byte: 0 if it guarantees that the exponent field is in this range, and otherwise 128."""
        below_top = 8 * self.size - 8
        return bytes(
            0
            if (top & 0x7F) << below_top >> self.fraction_bits >= lowest
            and ((top & 0x7F) + 1 << below_top) - 1 >> self.fraction_bits <= highest
            else 128
            for top in range(256)
        )

    # These two screens look only at each lane's top byte, which for a short vector is several times quicker
    # than any NumPy reduction. They may say no when the answer is yes, never the reverse.

    def surely_finite(self, values: Any) -> bool:
        return values.tobytes()[self._top_bytes].translate(self._finite_tops).isascii()

    def surely_ordinary(self, values: Any) -> bool:
        """Finite, and clear of the range where underflow happens."""
        return values.tobytes()[self._top_bytes].translate(self._ordinary_tops).isascii()

    def bits(self, values: Any) -> Any:
        return values.view(self.unsigned)

    def magnitude_bits(self, values: Any) -> Any:
        return self.bits(values) & self.sign_bit - 1

    def is_nan(self, values: Any) -> Any:
        return self.magnitude_bits(values) > self.infinity_bits

    def is_signalling(self, values: Any) -> Any:
        magnitude = self.magnitude_bits(values)
        return (magnitude > self.infinity_bits) & (magnitude < self.canonical_nan_bits)

    def with_canonical_nans(self, values: Any) -> Any:
        canonical = self.unsigned.type(self.canonical_nan_bits)
        return np.where(self.is_nan(values), canonical, self.bits(values)).view(self.dtype)


@cache
def format_of(dtype: np.dtype) -> FloatFormat:
    return FloatFormat(dtype)
