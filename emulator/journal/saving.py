"""The journal as the lines of a trace file. docs/trace-format.md describes them."""

import base64
import heapq
from collections.abc import Iterator
from itertools import count, repeat
from typing import Any

from .spaces import SpaceLog
from .store import Store

Line = tuple[Any, ...]


def lines_of(store: Store) -> Iterator[Line]:
    """Each comes after those that it refers to."""
    for name, text in store.files.items():
        yield "file", name, text
    for width, data in store.patterns.all:
        yield "pattern", width, _text(data)
    for replayer, arguments in store.recipes:
        yield "recipe", replayer, arguments
    for stack in store.stacks[1:]:
        yield "stack", stack
    for log in store.spaces:
        yield "space", *log.space[1:], log.fill, log.undefined
        for positions, labels in log.labels.values():
            yield from (("label", position, *label) for position, label in zip(positions, labels, strict=True))
    for time, space, number in heapq.merge(
        *[zip(log.times, repeat(log.space.number), count()) for log in store.spaces]
    ):
        yield _write(store.spaces[space], time, number)
    for stack, (changes, facts) in zip(store.stack_of_each, store.entries(), strict=True):
        yield "entry", stack, changes, facts
    for block, (stack, changes) in store.ends.items():
        yield "end", block, store.core_of_block[block], stack, changes
    for positions in store.finding_positions:
        yield "finding", list(positions)
    yield "stop", *store.stop


def _write(log: SpaceLog, time: int, number: int) -> Line:
    kind, site, starts, size, content, undefined = log[number]
    return "write", log.space.number, time, kind, site, starts, size, _text(content), undefined


def _text(data: Any) -> Any:
    return base64.b64encode(data).decode() if isinstance(data, bytes) else data
