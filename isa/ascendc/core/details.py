"""A call's arguments as a trace holds them: numbers, words and tuples of integers."""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import Any

import attrs
import numpy as np

from ....emulator.events import Field, FieldKind
from .storage import Tensor, place, type_name

# The arguments of a `Field`, and the detail that it describes.
Detail = tuple[tuple[str, FieldKind, str], Any]


def details_of(settings: dict[str, Any], operands: dict[str, Any]) -> Iterator[Detail]:
    """A struct appears as those of its fields that differ from their defaults."""
    for name, value in settings.items():
        yield (name, "bits" if name == "mask" else "setting", ""), _plain(value)
    taken = {*settings, *operands}
    for name, value in operands.items():
        if name in settings:
            continue
        if isinstance(value, Tensor):
            yield (name, "place", ""), place(value)
        elif _is_struct(type(value)):
            for field, detail in _changed_fields(value):
                yield (f"{name}.{field}" if field in taken else field, "setting", ""), detail
                taken.add(field)
        else:
            detail, dtype = _plain(value), type_name(value.dtype) if isinstance(value, np.generic) else ""
            yield (name, "setting" if isinstance(detail, tuple) else "scalar", dtype), detail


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
