"""Trace files: gzip-compressed JSON lines, as docs/trace-format.md describes them."""

import base64
import gzip
import json
import math
import os
import zlib
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from attrs import frozen

from .dtypes import dtype_named
from .events import ACTIVE, CLAMPED, MASKED, ORDINARY, TAIL, UNDEFINED, FieldKind, Lanes, Operation
from .files import replacing
from .findings import Finding
from .run import Run
from .schema import structure, unstructure
from .sites import Site
from .trace import Recording, Row, Trace

FORMAT = "lanescope-trace"
VERSION = 1
LONGEST_LINE = 64 << 20
_BATCH = 4096
_LANE_TYPES = {"bool", "bfloat16", "float16", "float32", "float64"} | {
    f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)
}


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


def save(run: Run, path: str | os.PathLike[str]) -> None:
    recording = run.trace._recording
    summary = (run.kernel, run.chip, run.options, run.cycles, run.instructions, recording.length, run.findings)
    header = _Header(FORMAT, VERSION, *summary, recording.operations, recording.sites)
    encode = json.JSONEncoder(separators=(",", ":")).encode
    with replacing(path) as file, gzip.GzipFile("", "wb", 4, file, mtime=0) as lines:
        lines.write(f"{encode(unstructure(header))}\n".encode())
        for batch in range(len(recording.batches)):
            who, rows = recording.batches[batch][:2], enumerate(recording.rows(batch), recording.firsts[batch])
            events = ([*who, *row, _encode_lanes(recording.kept_lanes(number))] for number, row in rows)
            lines.write("".join(f"{encode(event)}\n" for event in events).encode())


def _encode_lanes(lanes: Lanes | None) -> list[Any] | None:
    return lanes and [lanes.dtype, lanes.shape, base64.b64encode(lanes.data).decode(), lanes.states, lanes.notes]


def load(path: str | os.PathLike[str]) -> Run:
    try:
        with gzip.open(path, "rb") as file:
            return _read(_lines(file))
    except gzip.BadGzipFile as error:
        problem = "not a Lanescope trace" if "Not a gzipped" in str(error) else f"the trace is damaged ({error})"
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
        yield line


def _read(lines: Iterator[bytes]) -> Run:
    header = _read_header(next(lines, b""))
    recording = Recording()
    recording.operations, recording.sites = header.operations, header.sites
    events = (_read_event(number, line, header) for number, line in enumerate(lines))
    for (core, block), group in groupby(events, key=lambda event: event[:2]):
        while batch := list(islice(group, _BATCH)):
            recording.append(core, block, [event[2] for event in batch], [event[3] for event in batch], len(batch))
    if recording.length != header.events:
        raise ValueError(f"the trace should hold {header.events} events, but holds {recording.length}")
    summary = (header.kernel, header.chip, header.instructions, header.options)
    return Run(None, header.cycles, header.findings, Trace(recording), *summary)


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
        core, block, operation, site, scope, start, end, details, lanes = json.loads(line)
        counts = (core, block, operation, site, start, end)
        _require(all(type(count) is int and count >= 0 for count in counts))
        _require(site < len(header.sites) and type(scope) is str)
        fields = header.operations[operation].fields
        details = tuple(_read_detail(each.kind, detail) for each, detail in zip(fields, details, strict=True))
        return core, block, (operation, site, scope, start, end, details), None if lanes is None else _read_lanes(lanes)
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
    _require(dtype in _LANE_TYPES and type(states) is str and set(states) <= {ACTIVE, MASKED, TAIL})
    _require(type(notes) is str and set(notes) <= {ORDINARY, UNDEFINED, CLAMPED})
    _require(len(shape) <= 8 and all(type(extent) is int and 0 <= extent <= LONGEST_LINE for extent in shape))
    lanes = Lanes(dtype, tuple(shape), base64.b64decode(data, validate=True), states, notes)
    _require(len(lanes.data) == math.prod(shape) * dtype_named(dtype).itemsize)
    return lanes


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
