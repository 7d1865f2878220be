"""`lanescope explain` for AscendC: a call's meaning, forms and types by chip; or a class, method or constant."""

import inspect
import re
import textwrap
from collections.abc import Iterable
from enum import Enum
from typing import Any

import attrs

from ...emulator.text import printable
from .core.classes import spelled
from .core.exports import LATE_TYPES, public_names, suggestion
from .core.refusals import refusal, refused_names
from .core.support import cast_modes, chip_families, offer
from .core.table import Call

__all__ = ["explain"]

_WIDTH = 100


def explain(name: str) -> str:
    """`name` is a public name, a method, or `Class.member`, in C++ or Python spelling. Else raises `LookupError`."""
    plain = re.sub(r"<.*>|\(\)$", "", name.strip()).replace("::", ".").removeprefix("AscendC.")
    public = public_names()
    members = _members(public)
    if plain in LATE_TYPES:
        return f"{plain}: the element type ml_dtypes.{LATE_TYPES[plain]}"
    sections = [_describe(plain, public[plain])] if plain in public else []
    owners: dict[Any, list[str]] = {}
    for qualified, member in members.items():
        if qualified == plain or (qualified.endswith(f".{plain}") and member is not public.get(plain)):
            owners.setdefault(member, []).append(qualified)
    sections += [_describe(" and ".join(names), member) for member, names in owners.items()]
    if not sections:
        as_member = (each for each in refused_names(public) if each.endswith(f".{plain}"))
        if sentence := refusal(plain, public) or refusal(next(as_member, ""), public):
            return _wrap(f"{sentence}. A kernel that uses it ends with an `unsupported` finding.")
        known = members if "." in plain else {*public, *(qualified.partition(".")[2] for qualified in members)}
        raise LookupError(f"AscendC has no {printable(name)}{suggestion(plain, sorted(known))}")
    return "\n\n".join(sections)


def _members(public: dict[str, Any]) -> dict[str, Any]:
    classes = {name: value for name, value in public.items() if isinstance(value, type) and value.__name__ == name}
    return {f"{name}.{each}": member for name, kind in classes.items() for each, member in _members_of(kind).items()}


def _members_of(kind: type) -> dict[str, Any]:
    if issubclass(kind, Enum):
        return dict(kind.__members__)
    return {name: method for name, method in inspect.getmembers(kind, inspect.isfunction) if name[0].isupper()}


def _describe(name: str, value: Any) -> str:
    if isinstance(value, Call):
        return _describe_call(value)
    if isinstance(value, Enum):
        return _wrap(f"{name}: a {type(value).__name__}. {_own_doc(type(value))}")
    if inspect.isfunction(value):
        return f"{_wrap(f'{name}: {_own_doc(value)}')}\n\n{_indented([_signature(value)])}"
    if not isinstance(value, type) or not value.__module__.startswith("lanescope."):
        return f"{name} = {value.__name__ if isinstance(value, type) else value}"
    parts = [_wrap(f"{name}: {_own_doc(value) or ('an enum' if issubclass(value, Enum) else 'a struct')}")]
    if issubclass(value, Enum):
        return "\n\n".join([*parts, _indented([", ".join(value.__members__)])])
    parts.append(_indented([_signature(value)]))
    if not attrs.has(value) and (methods := _members_of(value)):
        parts.append(f"Methods:\n{_indented(map(_signature, methods.values()))}")
    return "\n\n".join(parts)


def _describe_call(call: Call) -> str:
    chips = chip_families()
    by_chip = [f"{names}: {offer(call, chip)}" for names, chip in chips.items()]
    parts = [_wrap(f"{call.name}: {call.meaning}"), f"Forms:\n{_indented(call.spellings())}"]
    parts.append(f"Chips and types:\n{_indented(by_chip)}")
    if call.name == "Cast":
        for names, chip in chips.items():
            rows = [f"{pair}: {modes}" for pair, modes in cast_modes(chip).items()]
            parts.append(f"Rounding modes on {names}:\n{_indented(rows)}")
    return "\n\n".join([*parts, *map(_wrap, call.notes())])


def _signature(value: Any) -> str:
    return spelled(value.__name__, value)


def _own_doc(value: Any) -> str:
    return " ".join((value.__doc__ or "").split())


def _wrap(text: str) -> str:
    return textwrap.fill(text, _WIDTH)


def _indented(lines: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(line, _WIDTH, initial_indent="  ", subsequent_indent="      ") for line in lines)
