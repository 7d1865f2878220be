"""The table of scalar instructions, a file for each part of the specification."""

from ..definition import Definition
from . import atomic, base, bit_manipulation, floating_point, multiply, system
from .compressed import COMPRESSED

DEFINITIONS: dict[str, Definition] = {
    row.name: row for part in (base, multiply, atomic, floating_point, bit_manipulation, system) for row in part.ROWS
}

__all__ = ["COMPRESSED", "DEFINITIONS"]
