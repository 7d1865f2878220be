"""Python's values and kinds, as C++ spells them."""

from enum import Enum
from functools import cache
from typing import Any, NamedTuple

import attrs

from ....ascendc.core.exports import public_names
from ....ascendc.core.kinds import kind_of

PUBLIC = dict(sorted(public_names().items()))
NARROW = ("int8_t", "uint8_t", "int16_t", "uint16_t")
TENSORS = ("LocalTensor", "GlobalTensor")


class Member(NamedTuple):
    """`length` is 0 unless it is an array of `cpp`."""

    name: str
    cpp: str
    length: int
    default: Any

    @property
    def is_narrow(self) -> bool:
        return self.cpp in NARROW and not self.length


@cache
def structs() -> list[type]:
    return [each for each in PUBLIC.values() if isinstance(each, type) and attrs.has(each)]


def fields_of(struct: type) -> list[Any]:
    """In the order that the constructor takes them."""
    return sorted(attrs.fields(struct), key=lambda field: field.kw_only)


@cache
def members_of(struct: type) -> list[Member]:
    members = []
    for field in fields_of(struct):
        cpp = kind_of(field.type).cpp
        if cpp in TENSORS:
            members.append(Member(field.name, f"{cpp}<T>", 0, []))
        elif cpp.endswith("[]"):
            default = field.default.factory()
            members.append(Member(field.name, cpp.removesuffix("[]"), len(default), default))
        else:
            members.append(Member(field.name, cpp, 0, field.default))
    return members


@cache
def is_generic(cpp: str) -> bool:
    """Whether a class takes an element type."""
    kind = PUBLIC.get(cpp)
    return cpp in TENSORS or (kind in structs() and any(each.cpp.endswith(("T", "<T>")) for each in members_of(kind)))


def literal(value: Any) -> str:
    if isinstance(value, Enum):
        return f"{type(value).__name__}::{value.name}"
    if attrs.has(type(value)):
        return literal([getattr(value, field.name) for field in fields_of(type(value))])
    if isinstance(value, list):
        return f"{{{', '.join(map(literal, value))}}}"
    return str(value).lower()
