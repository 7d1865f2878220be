"""Trace files: gzip-compressed JSON lines, as docs/trace-format.md describes them."""

import base64
import gzip
import json
import math
import os
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from attrs import frozen

from .batch_lines import (
    BATCHES_IN_MEMORY,
    LARGEST_NUMBER,
    LONGEST_LINE,
    Spool,
    Spooled,
    compressed,
    compressed_text,
    kinds_of,
    line_of,
    read_batch,
    read_details,
)
from .batches import Packed
from .dtypes import LANE_TYPES, dtype_named
from .events import ACTIVE, CLAMPED, MASKED, ORDINARY, TAIL, UNDEFINED, Lanes, Operation
from .files import replacing
from .findings import Finding
from .gaps import Gap
from .journal.loading import Loader, below, require
from .journal.saving import lines_of
from .progress import Progress
from .run import Run
from .schema import structure, unstructure
from .sites import Site
from .timing.accounts import CAUSES, Account, Peaks
from .trace import Recording, Step, Trace

FORMAT = "lanescope-trace"
VERSION = 1
LARGEST_BATCH = 1 << 22
MOST_MEMORY = 2 << 30
_LINES_AT_ONCE = 4096
_STEP_BYTES = 400
_COLUMN_BYTES = 32  # What `Recording.columns` takes for an event.


@frozen
class _Header:
    format: str
    version: int
    kernel: str
    chip: str
    options: dict[str, int | str]
    cycles: int
    instructions: int
    findings: list[Finding]
    operations: list[Operation]
    sites: list[Site]
    stretches: int
    batches: list[int]
    lanes: bool
    journal: bool
    accounts: list[Account]
    peaks: Peaks | None
    cores: int
    gaps: list[Gap] | None

    def __attrs_post_init__(self) -> None:
        _check_figures("cycles", self.cycles)
        _check_figures("stretches", self.stretches)
        _check_figures("cores", self.cores - 1)
        if not all(0 < length <= LARGEST_BATCH for length in self.batches):
            raise ValueError(f"batches: each holds from 1 to {LARGEST_BATCH} events")
        for number, (busy, stalls, *counts, _) in enumerate(self.accounts):
            _check_figures(f"accounts[{number}]", busy, *counts, *(cycles for _, cycles in stalls))
            for cause in dict(stalls).keys() - CAUSES.keys():
                raise ValueError(f"accounts[{number}]: {cause!r} is no cause of a stall")
        if self.peaks is not None:
            _check_figures("peaks", *self.peaks[:2], *(rate for _, rate in self.peaks.bandwidths))


def _check_figures(key: str, *figures: float) -> None:
    if not all(0 <= figure < LARGEST_NUMBER for figure in figures):
        raise ValueError(f"{key}: a figure is out of range")


def save(run: Run, path: str | os.PathLike[str]) -> None:
    recording = run.trace._recording
    summary = (run.kernel, run.chip, run.options, run.cycles, run.instructions, run.findings)
    tables = recording.operations, recording.sites, len(recording.stretches)
    spans = [recording.span(index) for index in range(len(recording.batches))]
    contents = [len(each) for each in spans], recording.has_lanes, recording.journal is not None
    costs = recording.accounts, recording.peaks, recording.cores, recording.gaps
    header = _Header(FORMAT, VERSION, *summary, *tables, *contents, *costs)
    with replacing(path) as file, Progress(lambda: f"writing {os.fspath(path)}") as progress:
        _write(file, [unstructure(header), *recording.stretches], progress)
        for index, (batch, span) in enumerate(zip(recording.batches, spans, strict=True)):
            is_spooled = isinstance(batch, Spooled)
            file.write(batch.data() if is_spooled else compressed(line_of(batch.open(recording, index, True))))
            progress.tick()
            if header.lanes:
                _write(file, (_encode_lanes(recording.kept_lanes(number)) for number in span), progress)
        if recording.journal is not None:
            _write(file, lines_of(recording.journal), progress)


def _write(file: IO[bytes], lines: Iterable[Any], progress: Progress) -> None:
    remaining = iter(lines)
    while some := list(islice(remaining, _LINES_AT_ONCE)):
        file.write(compressed(*some))
        progress.tick()


def _encode_lanes(lanes: Lanes | None) -> list[Any] | None:
    return lanes and [lanes.dtype, lanes.shape, base64.b64encode(lanes.data).decode(), lanes.states, lanes.notes]


def load(path: str | os.PathLike[str]) -> Run:
    try:
        with gzip.open(path, "rb") as file, Progress(lambda: f"reading {os.fspath(path)}") as progress:
            return _read(_lines(file, progress))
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


def _lines(file: gzip.GzipFile, progress: Progress) -> Iterator[bytes]:
    while line := file.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise ValueError(f"a line is longer than the limit of {LONGEST_LINE >> 20} MiB")
        progress.tick()
        if not line.isspace():
            yield line


def _read(lines: Iterator[bytes]) -> Run:
    header = _read_header(next(lines, b""))
    recording = Recording()
    recording.operations, recording.sites = header.operations, header.sites
    recording.accounts, recording.peaks = header.accounts, header.peaks
    recording.cores, recording.gaps = header.cores, header.gaps
    for _ in range(header.stretches):
        recording.stretches.append(stretch := _read_stretch(line := _next(lines), recording))
        recording.nbytes += len(line) + _STEP_BYTES * len(stretch)
        _check_memory(recording.nbytes)
    spool = Spool()
    for index, length in enumerate(header.batches):
        if (line := next(lines, None)) is None:
            raise ValueError(f"the trace should hold {sum(header.batches)} events, but holds {recording.length}")
        if header.lanes or index < BATCHES_IN_MEMORY:
            batch = read_batch(line, recording, recording.length, length)
            numbers = range(recording.length, recording.length + length) if header.lanes else ()
            recording.append(Packed.of(batch), length, _read_all_lanes(numbers, lines, recording.nbytes))
        else:
            recording.append(spool.keep(compressed_text(line.strip())), length)
        _check_memory(recording.nbytes)
    if header.journal:
        _read_journal(lines, recording, header)
    elif next(lines, None) is not None:
        raise ValueError(f"the trace should hold {recording.length} events, but holds more")
    summary = (header.kernel, header.chip, header.instructions, header.options)
    return Run(None, header.cycles, header.findings, Trace(recording), *summary)


def _read_journal(lines: Iterator[bytes], recording: Recording, header: _Header) -> None:
    _check_memory(recording.nbytes + _COLUMN_BYTES * recording.length)
    loader = Loader(recording, len(header.findings))
    store = loader.store
    for number, line in enumerate(lines, 2 + header.stretches + len(header.batches) + header.lanes * recording.length):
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


def _next(lines: Iterator[bytes]) -> bytes:
    if (line := next(lines, None)) is None:
        raise EOFError
    return line


def _read_stretch(line: bytes, recording: Recording) -> tuple[Step, ...]:
    limits = len(recording.operations), len(recording.sites), LARGEST_NUMBER, LARGEST_NUMBER, len(recording.accounts)
    try:
        steps = json.loads(line)
        for *numbers, _ in steps:
            require(all(below(each, limit) for each, limit in zip(numbers, limits, strict=True)))
            require(not recording.accounts[numbers[4]].signal)
        require(bool(steps))
        return tuple(Step._make([*step[:5], read_details(kinds_of(recording, step[0]), step[5])]) for step in steps)
    except (ValueError, TypeError, LookupError):
        raise ValueError(f"stretch {len(recording.stretches)} of the trace is damaged") from None


def _read_all_lanes(numbers: Iterable[int], lines: Iterator[bytes], nbytes: int) -> list[Lanes | None]:
    lanes: list[Lanes | None] = []
    for number in numbers:
        _check_memory(nbytes := nbytes + len(line := _next(lines)))
        try:
            lanes.append(None if (encoded := json.loads(line)) is None else _read_lanes(encoded))
        except (ValueError, TypeError, LookupError):
            raise ValueError(f"the lanes of event {number} of the trace are damaged") from None
    return lanes


def _read_lanes(encoded: Any) -> Lanes:
    dtype, shape, data, states, notes = encoded
    require(dtype in LANE_TYPES and type(states) is str and set(states) <= {ACTIVE, MASKED, TAIL})
    require(type(notes) is str and set(notes) <= {ORDINARY, UNDEFINED, CLAMPED})
    require(len(shape) <= 8 and all(type(extent) is int and 0 <= extent <= LONGEST_LINE for extent in shape))
    lanes = Lanes(dtype, tuple(shape), base64.b64decode(data, validate=True), states, notes)
    require(len(lanes.data) == math.prod(shape) * dtype_named(dtype).itemsize)
    return lanes
