"""Enums and constants."""

from collections.abc import Iterator
from enum import Enum

from ..values import numbers_of
from .spelling import PUBLIC

_PIPES, _EVENT = "pipe_t", "EVENT_ID"


def constants() -> Iterator[str]:
    """The pipes and event ids are the compiler's own on the chip, so they lie in no namespace."""
    enums = {name: each for name, each in PUBLIC.items() if isinstance(each, type) and issubclass(each, Enum)}
    numbers = {name: each for name, each in PUBLIC.items() if type(each) is int}
    yield f"enum {_PIPES} {_body(numbers_of(enums.pop(_PIPES)))};"
    yield f"enum event_t : int {_body({name: each for name, each in numbers.items() if name.startswith(_EVENT)})};"
    yield f'LANESCOPE_WORD({_PIPES}, "{_PIPES}", AsInteger<{_PIPES}>);'
    yield 'LANESCOPE_WORD(event_t, "int32", AsInteger<event_t>);'
    yield from (f"#define {name} constexpr({int(each)})" for name, each in PUBLIC.items() if type(each) is bool)

    yield "namespace AscendC {"
    yield f"using ::{_PIPES};\nusing ::event_t;\nusing TEventID = int8_t;"
    yield from (f"constexpr int32_t {name} = {each};" for name, each in numbers.items() if not name.startswith(_EVENT))
    own = {name: each for name, each in enums.items() if each.__name__ == name}
    yield from (f"enum class {name} : int32_t {_body(numbers_of(each))};" for name, each in own.items())
    yield from (f"using {name} = {each.__name__};" for name, each in enums.items() if name not in own)
    yield "}"
    yield from (f'LANESCOPE_WORD(AscendC::{name}, "{name}", AsInteger<AscendC::{name}>);' for name in own)


def _body(numbers: dict[str, int]) -> str:
    return f"{{{', '.join(f'{name} = {number}' for name, number in numbers.items())}}}"
