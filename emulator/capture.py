"""Lets a tool see the runs that somebody else's script makes, and set some of their options."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, get_args

from attrs import define, evolve, field

from .batch_lines import Spool
from .chips import Chip
from .launch import Options, Record
from .run import Run


class Call(NamedTuple):
    """A run that is about to start."""

    chip: Chip
    options: Options
    kernel: Callable[..., Any]
    args: tuple[Any, ...]
    blocks: int


@define(eq=False)
class Capture:
    record: Record
    options: Mapping[str, Any]
    before: Callable[[Call], None] | None
    spool: Spool | None
    runs: list[Run] = field(factory=list)


# Not a context variable: a script's threads must be seen too.
_captures: list[Capture] = []


@contextmanager
def capture_runs(
    record: Record = "none",
    options: Mapping[str, Any] | None = None,
    before: Callable[[Call], None] | None = None,
    spool: Spool | None = None,
) -> Iterator[list[Run]]:
    """Collect every run made inside, failed ones included, recording at least as much as `record`.

    `options` replace each machine's own, except that codes to `ignore` add to them. `before` sees each call first.
    Long traces are kept in `spool`.
    """
    capture = Capture(record, options or {}, before, spool)
    _captures.append(capture)
    try:
        yield capture.runs
    finally:
        _captures.remove(capture)


def wanted_options(options: Options) -> Options:
    for capture in _captures:
        levels: list[Record] = [options.record, capture.record]
        merged = {
            "record": max(levels, key=get_args(Record).index),
            "ignore": options.ignore.union(capture.options.get("ignore", ())),
        }
        options = evolve(options, **{**capture.options, **merged})
    return options


def wanted_spool() -> Spool | None:
    """A forked process inherits the captures, and must not write to its parent's file."""
    return next((each.spool for each in _captures if each.spool and each.spool.process == os.getpid()), None)


def announce_call(call: Call) -> None:
    for capture in _captures:
        if capture.before is not None:
            capture.before(call)


def announce(run: Run) -> None:
    for capture in _captures:
        capture.runs += parts_of(run)


def parts_of(run: Run) -> list[Run]:
    """A program's launches, and then its host code if that has findings of its own."""
    if not run.launches:
        return [run]
    own = run.findings[sum(len(each.findings) for each in run.launches) :]
    return [*run.launches, *([evolve(run, findings=own, cycles=0, instructions=0, launches=())] if own else [])]
