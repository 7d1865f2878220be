"""A call's arguments as a trace holds them: numbers, words and tuples of integers."""

from enum import Enum
from functools import cache
from typing import Any

import attrs
import numpy as np

from ....emulator.events import Field, FieldKind
from .storage import Tensor, place, type_name

# Details, each under the arguments of the `Field` that describes it.
Details = dict[tuple[str, FieldKind, str], Any]


def details_of(settings: dict[str, Any], operands: dict[str, Any]) -> Details:
    """A struct appears as those of its fields that differ from their defaults."""
    shown: Details = {}
    for name, value in settings.items():
        shown[name, "bits" if name == "mask" else "setting", ""] = value if type(value) is int else _plain(value)
    for name, value in operands.items():
        if name in settings:
            continue
        if type(value) is int or type(value) is str:
            shown[name, "scalar", ""] = value
        elif isinstance(value, Tensor):
            shown[name, "place", ""] = place(value)
        elif _is_struct(type(value)):
            taken = {*settings, *operands, *(field for field, _, _ in shown)}
            for field, detail in _changed_fields(value):
                shown[f"{name}.{field}" if field in taken else field, "setting", ""] = detail
        else:
            detail, dtype = _plain(value), type_name(value.dtype) if isinstance(value, np.generic) else ""
            shown[name, "setting" if isinstance(detail, tuple) else "scalar", dtype] = detail
    return shown


_is_struct = cache(attrs.has)


def _changed_fields(struct: Any) -> list[tuple[str, Any]]:
    defaults = _defaults(type(struct))
    return [(name, detail) for name in defaults if (detail := _plain(getattr(struct, name))) != defaults[name]]


@cache
def _defaults(kind: type) -> dict[str, Any]:
    """None for a field that is always shown."""
    return {
        each.name: _plain(each.default) if isinstance(each.default, int | float | Enum) else None
        for each in attrs.fields(kind)
    }


def _plain(value: Any) -> Any:
    if type(value) in (int, float, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, Enum | np.dtype):
        return value.name
    if isinstance(value, Tensor):
        return Field("", "place").show(place(value))
    if isinstance(value, np.generic):
        return int(value) if isinstance(value, np.integer) else float(value.item())
    if _is_struct(type(value)):
        return "{" + ",".join(f"{name}={detail}" for name, detail in _changed_fields(value)) + "}"
    parts = tuple(map(_plain, value))
    return parts if all(type(part) is int for part in parts) else f"({', '.join(map(str, parts))})"
