"""Element types by name."""

import numpy as np


def dtype_named(name: str) -> np.dtype:
    """The NumPy dtype called `name`, bfloat16 included."""
    if name == "bfloat16":
        import ml_dtypes  # Slow to import, so only runs that use bfloat16 pay for it.

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype(name)


def wrap_integer(value: int, dtype: np.dtype) -> int:
    """What C makes of `value` on conversion to an integer type: the low bits."""
    modulus = 1 << 8 * dtype.itemsize
    value %= modulus
    return value - modulus if dtype.kind == "i" and 2 * value >= modulus else value
