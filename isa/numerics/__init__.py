"""Exact arithmetic on whole arrays, shared by the instruction sets. Not part of the public API."""

from .conversions import round_to_whole, saturate, to_float
from .rounding import Rounding

__all__ = ["Rounding", "round_to_whole", "saturate", "to_float"]
