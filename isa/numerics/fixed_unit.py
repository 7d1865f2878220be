"""RVV fixed-point rounding and saturation (specification, 3.8 and 3.9)."""

from enum import IntEnum
from typing import Any

import numpy as np


class FixedRounding(IntEnum):
    """The values of vxrm."""

    NEAREST_UP = 0
    NEAREST_EVEN = 1
    DOWN = 2
    ODD = 3


class FixedUnit:
    """Holds vxrm and vxsat. Its operands are `unbounded` integers."""

    def __init__(self) -> None:
        self.rounding = FixedRounding.NEAREST_UP
        self.saturated = False

    def round_off(self, values: Any, bits: Any) -> Any:
        """values / 2**bits, rounded as vxrm says."""
        kept = values >> bits
        lost, half = 2 * (values - (kept << bits)), 1 << bits  # Both doubled, so that a shift by 0 is no special case.
        match self.rounding:
            case FixedRounding.NEAREST_UP:
                return kept + (lost >= half)
            case FixedRounding.NEAREST_EVEN:
                return kept + (lost + (kept & 1) > half)
            case FixedRounding.DOWN:
                return kept
            case FixedRounding.ODD:
                return kept | (lost != 0)

    def saturate(self, values: Any, dtype: np.dtype) -> np.ndarray:
        """Clamp to the range of `dtype`, and set vxsat if that changed any lane."""
        limits = np.iinfo(dtype)
        clamped = np.minimum(np.maximum(values, limits.min), limits.max)
        self.saturated = self.saturated or bool((clamped != values).any())
        return clamped.astype(dtype)
