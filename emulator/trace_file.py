"""Trace files: gzip-compressed JSON lines, as docs/trace-format.md describes them."""

import base64
import gzip
import json
import math
import os
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from attrs import field, frozen

from .dtypes import LANE_TYPES, dtype_named
from .events import ACTIVE, CLAMPED, MASKED, ORDINARY, TAIL, UNDEFINED, FieldKind, Lanes, Operation
from .files import replacing
from .findings import Finding
from .gaps import Gap
from .journal.loading import MOST_BLOCKS, Loader, below, require
from .journal.saving import lines_of
from .run import Run
from .schema import structure, unstructure
from .sites import Site
from .timing.accounts import CAUSES, NO_ACCOUNT, Account, Peaks
from .trace import Recording, Row, Trace

FORMAT = "lanescope-trace"
VERSION = 1
LONGEST_LINE = 64 << 20
MOST_EVENTS = 50_000_000
MOST_MEMORY = 2 << 30
_BATCH = 4096
_LARGEST_NUMBER = 1 << 62


@frozen
class _Header:
    format: str
    version: int
    kernel: str
    chip: str
    options: dict[str, int | str]
    cycles: int
    instructions: int
    events: int
    findings: list[Finding]
    operations: list[Operation]
    sites: list[Site]
    journal: bool = False
    accounts: list[Account] = field(factory=lambda: [NO_ACCOUNT])
    peaks: Peaks | None = None
    cores: int = 1
    gaps: list[Gap] | None = None

    def __attrs_post_init__(self) -> None:
        _check_figures("cycles", self.cycles)
        _check_figures("cores", self.cores - 1)
        for number, (busy, stalls, *counts, _) in enumerate(self.accounts):
            _check_figures(f"accounts[{number}]", busy, *counts, *(cycles for _, cycles in stalls))
            for cause in dict(stalls).keys() - CAUSES.keys():
                raise ValueError(f"accounts[{number}]: {cause!r} is no cause of a stall")
        if self.peaks is not None:
            _check_figures("peaks", *self.peaks[:2], *(rate for _, rate in self.peaks.bandwidths))


def _check_figures(key: str, *figures: float) -> None:
    if not all(0 <= figure < _LARGEST_NUMBER for figure in figures):
        raise ValueError(f"{key}: a figure is out of range")


def save(run: Run, path: str | os.PathLike[str]) -> None:
    recording = run.trace._recording
    summary = (run.kernel, run.chip, run.options, run.cycles, run.instructions, recording.length, run.findings)
    costs = recording.accounts, recording.peaks, recording.cores, recording.gaps
    header = _Header(FORMAT, VERSION, *summary, recording.operations, recording.sites, bool(recording.journal), *costs)
    _check_length(recording.length)
    with replacing(path) as file, gzip.GzipFile("", "wb", 4, file, mtime=0) as lines:
        _write(lines, [unstructure(header)])
        for batch in range(len(recording.batches)):
            who, rows = recording.batches[batch][:2], enumerate(recording.rows(batch), recording.firsts[batch])
            events = (
                [*who, *row[:5], row[6], _encode_lanes(recording.kept_lanes(number)), row[5]] for number, row in rows
            )
            _write(lines, events)
        if recording.journal is not None:
            _write(lines, lines_of(recording.journal))


def _write(file: gzip.GzipFile, lines: Iterable[Any]) -> None:
    texts = map(json.JSONEncoder(separators=(",", ":"), check_circular=False).encode, lines)
    while batch := list(islice(texts, _BATCH)):
        if max(map(len, batch)) >= LONGEST_LINE:
            raise ValueError(f"the run cannot be saved: a line would pass the limit of {LONGEST_LINE >> 20} MiB")
        file.write(("\n".join(batch) + "\n").encode())


def _check_length(events: int) -> None:
    if not 0 <= events <= MOST_EVENTS:
        raise ValueError(f"the trace has {events} events, and a file may hold from 0 to {MOST_EVENTS}")


def _encode_lanes(lanes: Lanes | None) -> list[Any] | None:
    return lanes and [lanes.dtype, lanes.shape, base64.b64encode(lanes.data).decode(), lanes.states, lanes.notes]


def load(path: str | os.PathLike[str]) -> Run:
    try:
        with gzip.open(path, "rb") as file:
            return _read(_lines(file))
    except gzip.BadGzipFile as error:
        is_plain = "Not a gzipped" in str(error)
        problem = "not a Lanescope trace, which is gzip-compressed" if is_plain else f"the trace is damaged ({error})"
    except EOFError:
        problem = "the trace is cut short"
    except (zlib.error, RecursionError):
        problem = "the trace is damaged"
    except ValueError as error:
        problem = str(error)
    raise ValueError(f"{os.fspath(path)}: {problem}")


def _lines(file: gzip.GzipFile) -> Iterator[bytes]:
    while line := file.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise ValueError(f"a line is longer than the limit of {LONGEST_LINE >> 20} MiB")
        if not line.isspace():
            yield line


def _read(lines: Iterator[bytes]) -> Run:
    header = _read_header(next(lines, b""))
    _check_length(header.events)
    recording = Recording()
    recording.operations, recording.sites = header.operations, header.sites
    recording.accounts, recording.peaks = header.accounts, header.peaks
    recording.cores, recording.gaps = header.cores, header.gaps
    events = (_read_event(number, line, header) for number, line in enumerate(islice(lines, header.events)))
    for (core, block), group in groupby(events, key=lambda event: event[:2]):
        while batch := list(islice(group, _BATCH)):
            recording.append(core, block, [event[2] for event in batch], [event[3] for event in batch], len(batch))
            _check_memory(recording.nbytes)
    if recording.length != header.events:
        raise ValueError(f"the trace should hold {header.events} events, but holds {recording.length}")
    if header.journal:
        _read_journal(lines, recording, len(header.findings))
    elif next(lines, None) is not None:
        raise ValueError(f"the trace should hold {header.events} events, but holds more")
    summary = (header.kernel, header.chip, header.instructions, header.options)
    return Run(None, header.cycles, header.findings, Trace(recording), *summary)


def _read_journal(lines: Iterator[bytes], recording: Recording, findings: int) -> None:
    loader = Loader(recording, findings)
    store = loader.store
    for number, line in enumerate(lines, recording.length + 2):
        try:
            loader.take(json.loads(line))
        except (ValueError, TypeError, LookupError):
            raise ValueError(f"line {number} of the trace is damaged") from None
        _check_memory(recording.nbytes + store.nbytes + store.patterns.nbytes)
    if not loader.is_complete:
        raise ValueError("the trace is cut short")
    recording.journal = store


def _check_memory(nbytes: int) -> None:
    if nbytes > MOST_MEMORY:
        raise ValueError(f"the trace would take more memory than the limit of {MOST_MEMORY >> 20} MiB")


def _read_header(line: bytes) -> _Header:
    try:
        header = json.loads(line)
    except ValueError:
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError("not a Lanescope trace")
    if header.get("version") != VERSION:
        raise ValueError(
            f"the trace has format version {header.get('version')!r}, and this Lanescope reads version {VERSION}; "
            "a newer trace needs a newer Lanescope"
        )
    try:
        return structure(header, _Header)
    except ValueError as error:
        raise ValueError(f"the trace's header is damaged: {error}") from None


def _read_event(number: int, line: bytes, header: _Header) -> tuple[int, int, Row, Lanes | None]:
    try:
        core, block, operation, site, scope, start, end, details, lanes, *rest = json.loads(line)
        [account] = rest or [0]
        require(below(core, MOST_BLOCKS) and below(block, MOST_BLOCKS))
        require(below(end, _LARGEST_NUMBER) and below(start, _LARGEST_NUMBER))
        require(below(account, len(header.accounts)) and header.accounts[account].signal <= number)
        require(below(operation, len(header.operations)) and below(site, len(header.sites)) and type(scope) is str)
        fields = header.operations[operation].fields
        details = tuple(_read_detail(each.kind, detail) for each, detail in zip(fields, details, strict=True))
        row = (operation, site, scope, start, end, account, details)
        return core, block, row, None if lanes is None else _read_lanes(lanes)
    except (ValueError, TypeError, IndexError):
        raise ValueError(f"event {number} of the trace is damaged") from None


def _read_detail(kind: FieldKind, detail: Any) -> Any:
    match kind, detail:
        case ("bits" | "value", int()) | ("setting" | "scalar", int() | float() | str()):
            return detail
        case "setting", list() if all(isinstance(item, int) for item in detail):
            return tuple(detail)
        case "place", [str(), int(), int(itemsize)] if itemsize > 0:
            return tuple(detail)
    raise ValueError


def _read_lanes(encoded: Any) -> Lanes:
    dtype, shape, data, states, notes = encoded
    require(dtype in LANE_TYPES and type(states) is str and set(states) <= {ACTIVE, MASKED, TAIL})
    require(type(notes) is str and set(notes) <= {ORDINARY, UNDEFINED, CLAMPED})
    require(len(shape) <= 8 and all(type(extent) is int and 0 <= extent <= LONGEST_LINE for extent in shape))
    lanes = Lanes(dtype, tuple(shape), base64.b64decode(data, validate=True), states, notes)
    require(len(lanes.data) == math.prod(shape) * dtype_named(dtype).itemsize)
    return lanes
