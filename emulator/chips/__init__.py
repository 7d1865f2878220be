"""Chips are data: one TOML file each, described in docs/chips.md."""

from .base import Chip
from .loader import builtin_chips, load_chip

__all__ = ["Chip", "builtin_chips", "load_chip"]
