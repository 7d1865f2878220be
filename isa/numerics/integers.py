"""Integer arithmetic where NumPy's meaning is not the hardware's."""

from typing import Any

import numpy as np


def width(values: Any) -> int:
    return 8 * values.dtype.itemsize


def widen(values: Any) -> Any:
    """To twice the width, extending by sign or by zeros as the type says."""
    return values.astype(f"{values.dtype.kind}{2 * values.dtype.itemsize}")


def as_unsigned(values: Any) -> Any:
    return values.view(f"u{values.dtype.itemsize}")


def unbounded(values: Any) -> Any:
    """The same numbers in a type where their sums and products cannot overflow."""
    fits_a_machine_word = values.dtype.itemsize < 4 or values.dtype == np.int32
    return np.asarray(values).astype(np.int64 if fits_a_machine_word else object)


def low_bits(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Integers of any size cut down to `dtype`."""
    if values.dtype == object:
        values = (values & (1 << 64) - 1).astype(np.uint64)
    return values.astype(dtype)


def shift_amount(amount: Any, shifted: Any) -> Any:
    """Only the low log2(width) bits of a shift amount count."""
    return (amount & width(shifted) - 1).astype(shifted.dtype)


def trunc_rem(dividend: Any, divisor: Any) -> Any:
    """The remainder with the dividend's sign. Gives 0 for a zero divisor."""
    return np.fmod(dividend, divisor)


def trunc_div(dividend: Any, divisor: Any) -> Any:
    """The quotient rounded towards zero. Gives 0 for a zero divisor, and wraps on overflow."""
    return (dividend - trunc_rem(dividend, divisor)) // divisor
