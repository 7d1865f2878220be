"""Which events of a trace to show."""

import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice

from attrs import frozen

from ..emulator import Event, Trace


@frozen
class Selection:
    """An event is chosen if it passes every filter. An empty filter passes all."""

    names: tuple[str, ...] = ()
    lines: tuple[tuple[str, range], ...] = ()
    cores: tuple[range, ...] = ()
    pipes: tuple[str, ...] = ()
    numbers: tuple[range, ...] = ()
    limit: int | None = None

    @classmethod
    def parse(
        cls, name: str | None, line: str | None, core: str | None, pipe: str | None, span: str | None, limit: int | None
    ) -> "Selection":
        places = [item.rpartition(":") for item in _items(line)]
        return cls(
            tuple(item.lower() for item in _items(name)),
            tuple((_slashed(file), _span("--line", numbers)) for file, _, numbers in places),
            tuple(_span("--core", item) for item in _items(core)),
            tuple(_pipe_name(item) for item in _items(pipe)),
            tuple(_span("--range", item) for item in _items(span)),
            limit,
        )

    def of(self, trace: Trace) -> Iterator[Event]:
        first = min((span.start for span in self.numbers), default=0)
        stop = max((span.stop for span in self.numbers), default=len(trace))
        candidates = (trace[number] for number in range(first, min(stop, len(trace))))
        return islice(filter(self._passes, candidates), None if self.limit is None else min(self.limit, len(trace)))

    def _passes(self, event: Event) -> bool:
        return (
            (not self.names or any(_is_called(event.name, pattern) for pattern in self.names))
            and (not self.lines or any(event.line in span and _is_file(event.file, file) for file, span in self.lines))
            and (not self.cores or any(event.core in span for span in self.cores))
            and (not self.pipes or _pipe_name(event.pipe) in self.pipes)
            and (not self.numbers or any(event.number in span for span in self.numbers))
        )


def _items(text: str | None) -> list[str]:
    return [] if text is None else [item.strip() for item in text.split(",")]


def _span(option: str, text: str) -> range:
    """`7`, `7-9` or `7-`, both ends included."""
    match = re.fullmatch(r"([0-9]{1,18})(?:(-)([0-9]{1,18})?)?", text)
    if match is None:
        raise ValueError(f"{option} takes numbers and spans, such as 7, 7-9 or 7-, not {text!r}")
    first, dash, last = match.groups()
    span = range(int(first), int(last or first) + 1 if last or not dash else sys.maxsize)
    if not span:
        raise ValueError(f"{option} {text} runs backwards")
    return span


@cache
def _is_called(name: str, pattern: str) -> bool:
    """`vfadd` stands for `vfadd.vv` and `vfadd.vf`, and `vfadd_vv` is the same as `vfadd.vv`."""
    name, pattern = name.lower().replace("_", "."), pattern.replace("_", ".")
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*")


@cache
def _is_file(file: str, ending: str) -> bool:
    return not ending or f"/{_slashed(file)}".endswith(f"/{ending.removeprefix('./').lstrip('/')}")


def _slashed(file: str) -> str:
    return file.replace("\\", "/")


def _pipe_name(pipe: str) -> str:
    return pipe.lower().removeprefix("pipe_")
