"""Element types by name."""

import numpy as np


def dtype_named(name: str) -> np.dtype:
    """The NumPy dtype called `name`, bfloat16 and int4 included."""
    if name in ("bfloat16", "int4"):
        import ml_dtypes  # Slow to import, so only runs that use these pay for it.

        return np.dtype(getattr(ml_dtypes, name))
    return np.dtype(name)


def wrap_integer(value: int, dtype: np.dtype) -> int:
    """What C makes of `value` on conversion to an integer type: the low bits."""
    modulus = 1 << 8 * dtype.itemsize
    value %= modulus
    return value - modulus if dtype.kind == "i" and 2 * value >= modulus else value
