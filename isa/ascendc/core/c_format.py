"""C's printf formats."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....emulator.dtypes import wrap_integer
from ....emulator.pointers import Pointer, resolve
from ....emulator.text import counted
from .instruction import Instruction

WIDEST_FIELD = 9999
_CONVERSION = re.compile(r"%([-+ #0]*)(\d*)(?:\.(\d*))?(?:hh|h|ll|l|j|z|t|L)?(.?)", re.DOTALL)
_INTEGERS = (int, np.integer, np.bool_)


def formatted(op: Instruction, template: Any, args: Sequence[Any]) -> str:
    """Integers are 64 bits wide whatever their length letters say, as on the chip."""
    if not isinstance(template, str):
        op.fail("bad-argument", f"the format must be a string, not {type(template).__name__}")
    wanted = sum(found[0] != "%%" for found in _CONVERSION.finditer(template))
    if wanted != len(args):
        message = f"the format has {counted(wanted, 'conversion')}, but {counted(len(args), 'value')} to print"
        op.fail("bad-argument", message, "write %% for a percent sign")
    values = iter(args)
    return _CONVERSION.sub(lambda found: "%" if found[0] == "%%" else _field(op, found, next(values)), template)


def _field(op: Instruction, found: re.Match[str], value: Any) -> str:
    flags, width, precision, letter = found.groups()
    if max(len(width), len(precision or "")) > len(str(WIDEST_FIELD)):
        op.fail("bad-argument", f"a width or precision may be at most {WIDEST_FIELD}")
    if letter == "p" and isinstance(value, Pointer):
        buffer, offset = resolve(value)
        value = op.state.core.launch.addresses.of(buffer) + offset
    is_float = isinstance(value, float | np.floating) or (
        isinstance(value, np.generic) and value.dtype.name == "bfloat16"
    )
    match letter:
        case "d" | "i" if isinstance(value, _INTEGERS):
            value = wrap_integer(int(value), np.dtype(np.int64))
        case "u" | "x" | "X" if isinstance(value, _INTEGERS):
            value = wrap_integer(int(value), np.dtype(np.uint64))
            flags = re.sub("[+ ]" if value else "[+ #]", "", flags)
        case "p" if value is None or isinstance(value, _INTEGERS):
            letter, value = "s", hex(int(value or 0))
        case "c" if isinstance(value, _INTEGERS):
            value = int(value) % 256
        case "f" | "F" | "e" | "E" | "g" | "G" if is_float:
            value = float(value)
            flags = flags if np.isfinite(value) else flags.replace("0", "")
        case "s" if isinstance(value, str):
            pass
        case _:
            help = "use %d, %u, %x or %c for an integer, %f, %e or %g for a float, %s for a string, %p for a pointer"
            op.fail("bad-argument", f"{found[0]!r} cannot print a value of type {type(value).__name__}", help)
    if precision is not None and letter in "diuxX":
        flags = flags.replace("0", "")
    return f"%{flags}{width}{'' if precision is None else '.' + precision}{letter}" % value
