"""What `lanescope trace` prints: one line for each instruction."""

import os
import sys
import textwrap
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from ..emulator import Event, Run
from ..emulator.timing.pipes import PIPES
from .lanes import LEGEND, lane_lines
from .selection import Selection
from .settings import settings_text
from .summary import outcome_facts, run_facts, say_ending, say_findings, say_headline, tally
from .targets import Outcome
from .terminal import is_terminal, paint, say, say_wrapped, to_json, width

_MEASURED_EVENTS = 2000  # Columns are sized from this many, so that a long trace starts to print at once.
_WIDEST_COLUMN = 64
_WIDEST_LANES = 120
_NARROWEST_SOURCE = 24
_EVENT_PLACE = ("number", "name", "core", "block", "pipe", "file", "line", "source", "scope")
_EVENT_FACTS = (*_EVENT_PLACE, "start", "end", "config", "operands", "result")


class _Row(NamedTuple):
    number: str
    core: str
    pipe: str
    cycles: str
    place: str
    name: str
    operands: str
    config: str


_HEADINGS = _Row("#", "core", "pipe", "cycles", "line", "instruction", "operands", "configuration")


def show_listing(outcome: Outcome, selection: Selection, with_lanes: bool, as_json: bool) -> None:
    if as_json:
        _say_json(outcome, selection, with_lanes)
        return
    for index, run in enumerate(outcome.runs):
        if index:
            say()
        say_headline(run)
        if with_lanes:
            say_wrapped(LEGEND, "dim")
        say()
        shown = say_events(run, selection, with_lanes, width() if is_terminal() else None)
        if shown < run.instructions:
            say(f"({shown:,} of {tally(run.instructions, 'instruction')} shown)", "dim")
        if run.findings:
            say()
            say_findings(run)
    say_ending(outcome)


def say_events(run: Run, selection: Selection, with_lanes: bool, room: int | None) -> int:
    """Print the chosen events in lines of at most `room` characters, and give their number."""
    events = selection.of(run.trace)
    first = list(islice(events, _MEASURED_EVENTS))
    if not first:
        return 0
    printer = _Printer(first, run.options.get("blocks", 1) != 1, room)
    printer.say_headings()
    shown = 0
    for event in chain(first, events):
        printer.say_event(event, with_lanes)
        shown += 1
    return shown


class _Printer:
    """With room, each line names its file and ends in its source. Without, the source goes above its first event."""

    def __init__(self, events: list[Event], several_cores: bool, room: int | None) -> None:
        self._several_cores = several_cores
        self._shows_pipes = events[0].pipe in PIPES  # On Ascend, which pipe is the heart of the matter.
        self._room = room or sys.maxsize
        self._is_narrow = False
        self._widths = self._measure(events)
        if sum(self._widths) + 2 * len(self._widths) + _NARROWEST_SOURCE > self._room:
            self._is_narrow = True
            self._widths = self._measure(events)
        self._seen: set[tuple[str, int]] = set()
        self._file = ""
        self._scope = ""

    def say_headings(self) -> None:
        lead, name, details = self._lay_out(_HEADINGS)
        say(lead + name + details[0] + self._source_column("source", lead + name + details[0]), "bold")

    def say_event(self, event: Event, with_lanes: bool) -> None:
        if event.scope != self._scope:
            self._scope = event.scope
            say(f"in {event.scope or 'the kernel'}", "magenta")
        if self._is_narrow and ((event.file, event.line) not in self._seen or event.file != self._file):
            self._seen.add((event.file, event.line))
            self._file = event.file
            say(_clipped(f"{_place(event)}  {event.source}".rstrip(), self._room), "dim")
        lead, name, (first, *more) = self._lay_out(self._row(event))
        source = self._source_column(event.source, lead + name + first)
        print(f"{paint(lead)}{paint(name, 'bold cyan')}{paint(first)}{paint(source, 'dim')}".rstrip())
        for line in more:
            say(" " * len(lead + name) + line)
        if with_lanes and (lanes := event.lanes) is not None:
            states, notes = np.asarray(event.lane_states), np.asarray(event.lane_notes)
            for line in lane_lines(lanes, states, notes, min(self._room, _WIDEST_LANES) - len(lead)):
                print(" " * len(lead) + line)

    def _lay_out(self, row: _Row) -> tuple[str, str, list[str]]:
        """What comes before the instruction's name, the name, and the lines that come after it."""
        number, core, pipe, cycles, place, name, operands, config = self._widths
        cores = [row.core.rjust(core)] if self._several_cores else []
        pipes = [row.pipe.ljust(pipe)] if self._shows_pipes else []
        lead = "  ".join(
            [row.number.rjust(number), *cores, *pipes, row.cycles.rjust(cycles), row.place.rjust(place), ""]
        )
        named = f"{row.name.ljust(name)}  "
        details = f"{row.operands.ljust(operands)}  {row.config.ljust(0 if self._is_narrow else config)}"
        room = max(self._room - len(lead + named), _NARROWEST_SOURCE)
        return lead, named, [details] if len(details) <= room else _wrapped(row.operands, row.config, room)

    def _source_column(self, source: str, before: str) -> str:
        return "" if self._is_narrow else _clipped(f"  {source}", self._room - len(before))

    def _row(self, event: Event) -> _Row:
        place = str(event.line) if self._is_narrow else _place(event)
        settings = event.config
        if "assembly" in settings:  # Compiled code.
            place = f"{place}  {settings.pop('pc')}"
            name, _, operands = settings.pop("assembly").partition(" ")
        else:
            name, operands = event.name, " ".join(f"{role}={text}" for role, text in event.operands.items())
        config = settings_text(settings)
        number = event.result or str(event.number)
        return _Row(
            number, str(event.core), event.pipe, f"{event.start}-{event.end}", place, name, operands.strip(), config
        )

    def _measure(self, events: list[Event]) -> list[int]:
        columns = zip(_HEADINGS, *map(self._row, events), strict=True)
        return [min(max(map(len, column)), _WIDEST_COLUMN) for column in columns]


def _place(event: Event) -> str:
    return f"{os.path.basename(event.file)}:{event.line}"


def _clipped(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[: room - 3]}..." if room > 3 else ""


def _wrapped(operands: str, config: str, room: int) -> list[str]:
    if len(operands) + 1 + len(config) <= room:
        return [operands + config.rjust(room - len(operands))]
    return [line for text in (operands, config) for line in textwrap.wrap(text, room, break_on_hyphens=False)] or [""]


def _say_json(outcome: Outcome, selection: Selection, with_lanes: bool) -> None:
    """One document, written an event at a time: a trace may be larger than memory once it is unpacked."""
    print(f'{to_json(outcome_facts(outcome))[:-1]}, "runs": [', end="")
    for index, run in enumerate(outcome.runs):
        print(f'{"," if index else ""}\n{to_json(run_facts(run))[:-1]}, "events": [', end="")
        for position, event in enumerate(selection.of(run.trace)):
            print(f"{',' if position else ''}\n{to_json(_event_facts(event, with_lanes))}", end="")
        print("]}", end="")
    print("]}")


def _event_facts(event: Event, with_lanes: bool) -> dict[str, Any]:
    facts = {name: getattr(event, name) for name in _EVENT_FACTS}
    if with_lanes:
        lanes, states, notes = event.lanes, event.lane_states, event.lane_notes
        facts["lanes"] = None if lanes is None else lanes.tolist()
        facts["lane_states"] = None if states is None else "".join(states.flat)
        facts["lane_notes"] = None if notes is None else "".join(notes.flat)
    return facts
