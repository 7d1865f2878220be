"""Element types by name."""

from functools import lru_cache

import numpy as np

LANE_TYPES = frozenset(
    ["bool", "bfloat16", "float16", "float32", "float64"]
    + [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
)
# What the bytes of memory or a register may be seen as. "bit" is a mask's lanes, eight to a byte, and "" is unknown.
SPACE_TYPES = LANE_TYPES | {"int4", "bit", ""}


@lru_cache(maxsize=256)
def name_of(dtype: np.dtype | str) -> str:
    """A type as a trace names it. One that no lane can have, such as a struct, is seen as bytes."""
    name = dtype if isinstance(dtype, str) else dtype.name
    return name if name in SPACE_TYPES else "uint8"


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
