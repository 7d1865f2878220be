"""The enums and parameter structs of the Python API, as words."""

from collections.abc import Sequence
from enum import Enum
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from ... import ascendc
from ...ascendc.core.refusals import refusal, refused_names
from .generator.spelling import fields_of
from .wire import Code, Codec

if TYPE_CHECKING:
    from .dispatch import Bridge

_FIRST_REFUSED = 64


def numbers_of(kind: type[Enum]) -> dict[str, int]:
    """Members whose values are no numbers are counted instead, and so are those that are not modelled."""
    members = kind.__members__.items()
    numbers = {name: each.value if isinstance(each.value, int) else i for i, (name, each) in enumerate(members)}
    refused = [name.partition(".")[2] for name in refused_names(()) if name.startswith(f"{kind.__name__}.")]
    return numbers | {name: i for i, name in enumerate(refused, _FIRST_REFUSED) if name not in numbers}


def value_codec(bridge: "Bridge", code: Code) -> Codec:
    kind = getattr(ascendc, code.name)
    return _enum(bridge, kind) if issubclass(kind, Enum) else _struct(bridge, kind, code.members)


def _enum(bridge: "Bridge", kind: type[Enum]) -> Codec:
    numbers = numbers_of(kind)
    members = {numbers[name]: member for name, member in kind.__members__.items()}

    def decode(words: Sequence[int], at: int) -> Enum:
        if words[at] not in members:
            for name in (name for name, number in numbers.items() if number == words[at]):
                bridge.hart.core.fail("unsupported", str(refusal(f"{kind.__name__}.{name}", ())))
            bridge.hart.core.fail("bad-argument", f"no {kind.__name__} has the number {words[at]}")
        return members[words[at]]

    return Codec(decode, lambda member: (numbers[member.name],))


def _struct(bridge: "Bridge", kind: type, codes: Sequence[Code]) -> Codec:
    starts = accumulate((code.words for code in codes), initial=0)
    members = list(zip((field.name for field in fields_of(kind)), map(bridge.codec_of, codes), starts, strict=False))

    def decode(words: Sequence[int], at: int) -> Any:
        struct = object.__new__(kind)
        for name, codec, start in members:
            setattr(struct, name, codec.decode(words, at + start))
        return struct

    def encode(struct: Any) -> Sequence[int]:
        return [word for name, codec, _ in members if codec.encode for word in codec.encode(getattr(struct, name))]

    return Codec(decode, encode)
