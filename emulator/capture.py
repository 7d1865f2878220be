"""Lets a tool see the runs that somebody else's script makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from attrs import define, field

from .launch import Record
from .run import Run


@define(eq=False)
class Capture:
    record: Record
    runs: list[Run] = field(factory=list)


# Not a context variable: a script's threads must be seen too.
_captures: list[Capture] = []


@contextmanager
def capture_runs(record: Record = "none") -> Iterator[list[Run]]:
    """Collect every run made inside, failed ones included, recording at least as much as `record`."""
    capture = Capture(record)
    _captures.append(capture)
    try:
        yield capture.runs
    finally:
        _captures.remove(capture)


def wanted_record(own: Record) -> Record:
    levels: list[Record] = [own, *(capture.record for capture in _captures)]
    return max(levels, key=get_args(Record).index)


def announce(run: Run) -> None:
    for capture in _captures:
        capture.runs.append(run)
