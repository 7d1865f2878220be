"""Cuts a Python kernel's events into excerpts, and describes each so that the passes of a loop compare equal.

What has been worked out for one excerpt then serves for all that are like it. Where the cuts fall changes no answer.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from operator import sub
from typing import TYPE_CHECKING, Any, NamedTuple

from ...events import Pending

if TYPE_CHECKING:
    from .compilation import Call

_SHORTEST = 64

Span = tuple[int, int]


class Excerpt(NamedTuple):
    """Value `n` is the one that call `n` makes, and `~n` the nth of those that arrive from before the excerpt.

    sources: those of all calls, one after another.
    departures: the values that are needed afterwards, the soonest first.
    scalar_accesses: how many came just before each call.
    """

    calls: "tuple[Call, ...]"
    sites: tuple[int, ...]
    lengths: tuple[int, ...]
    sources: tuple[int, ...]
    departures: tuple[int, ...]
    scalar_accesses: tuple[int, ...]


class Occurrence(NamedTuple):
    """An excerpt where it stands: the numbers of its first event and of its arrivals, and each call's memory."""

    excerpt: Excerpt
    first: int
    arrivals: list[int]
    memory: Sequence[Span | None]


def occurrences(events: list[Pending], first: int, accesses_before: int) -> list[Occurrence]:
    """`first` is the number of the first event. A value that the rest of the batch never uses is taken to be dead."""
    sites = tuple([event[1] for event in events])
    columns: Any = zip(*[event[3] for event in events], strict=True)
    calls, lengths, sources, memory, totals = columns
    accesses = tuple(map(sub, totals, (accesses_before, *totals)))
    found: list[Occurrence] = []
    needed: list[int] = []
    for start, end in reversed(list(_cuts(sites))):
        used, base = list(chain.from_iterable(sources[start:end])), first + start
        arrivals = list(dict.fromkeys([value for value in chain(used, needed) if value < base]))
        earlier = dict(zip(arrivals, count(-1, -1)))
        local = tuple([value - base if value >= base else earlier[value] for value in chain(used, needed)])
        part, size = slice(start, end), len(used)
        excerpt = Excerpt(calls[part], sites[part], lengths[part], local[:size], local[size:], accesses[part])
        found.append(Occurrence(excerpt, base, arrivals, memory[part]))
        needed = arrivals
    return found[::-1]


def _cuts(sites: tuple[int, ...]) -> Iterator[tuple[int, int]]:
    """Sites are numbered as they first run, so the lowest within reach is the top of a loop, on every pass."""
    start = 0
    while start + 2 * _SHORTEST <= len(sites):
        reach = sites[start + _SHORTEST : start + 2 * _SHORTEST]
        end = start + _SHORTEST + reach.index(min(reach))
        yield start, end
        start = end
    yield start, len(sites)
