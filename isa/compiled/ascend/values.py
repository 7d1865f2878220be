"""The enums and parameter structs of the Python API, as words."""

from enum import Enum
from typing import TYPE_CHECKING

from ... import ascendc
from .wire import Code, Codec

if TYPE_CHECKING:
    from .dispatch import Bridge


def numbers_of(kind: type[Enum]) -> dict[str, int]:
    """Members whose values are no numbers are counted instead."""
    members = kind.__members__.items()
    return {name: each.value if isinstance(each.value, int) else i for i, (name, each) in enumerate(members)}


def value_codec(bridge: "Bridge", code: Code) -> Codec:
    kind = getattr(ascendc, code.name)
    numbers = numbers_of(kind)
    members = {number: kind[name] for name, number in numbers.items()}
    return Codec(lambda words, at: members[words[at]], lambda member: (numbers[member.name],))
