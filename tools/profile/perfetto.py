"""A run as a Perfetto trace: a track for each core and pipe, and an arrow from each signal to its wait.

The format is a stream of protobuf messages, and so few of their fields are needed that no library is.
Field numbers are those of perfetto_trace.proto.
"""

import heapq
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ...emulator import Event, Run
from ...emulator.files import replacing
from ...emulator.timing.accounts import Account
from ...emulator.timing.pipes import PIPES
from ...emulator.trace import Recording
from ..summary import machine_of
from .analysis import require_events

MOST_EVENTS = 5_000_000
_TRACE_PACKET = 1
_TIMESTAMP, _SEQUENCE, _TRACK_EVENT, _TRACK_DESCRIPTOR = 8, 10, 11, 60  # TracePacket
_UUID, _TRACK_NAME, _PARENT, _CHILD_ORDERING, _RANK = 1, 2, 5, 11, 12  # TrackDescriptor
_ANNOTATION, _TYPE, _TRACK, _NAME, _CATEGORY, _FLOW, _LAST_FLOW = 4, 9, 11, 23, 22, 47, 48  # TrackEvent
_KEY, _TEXT = 10, 6  # DebugAnnotation
_BEGIN, _END, _INSTANT = 1, 2, 3
_BY_RANK = 3
_PIPE_ORDER = (*PIPES, "scalar", "vector", "memory")


def write_perfetto(run: Run, path: str | os.PathLike[str]) -> None:
    """Write a run for Perfetto's viewer, in which a nanosecond stands for a cycle."""
    require_events(run)
    if len(run.trace) > MOST_EVENTS:
        raise ValueError(f"the run has {len(run.trace):,} instructions, and an export may hold {MOST_EVENTS:,}")
    with replacing(path) as file:
        file.writelines(_packets(run))


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


_small_varint = lru_cache(4096)(_varint)


def _number(field: int, number: int) -> bytes:
    return _small_varint(field << 3) + _small_varint(number)


def _message(field: int, content: bytes) -> bytes:
    return _small_varint(field << 3 | 2) + _small_varint(len(content)) + content


def _text(field: int, text: str) -> bytes:
    return _message(field, text.encode(errors="backslashreplace"))


def _flow(field: int, wait: int) -> bytes:
    return _small_varint(field << 3 | 1) + wait.to_bytes(8, "little")


_IN_SEQUENCE = _number(_SEQUENCE, 1)
_AT = _varint(_TIMESTAMP << 3)


def _event(cycle: int, kind: int, track: int, fields: bytes = b"") -> bytes:
    event = _message(_TRACK_EVENT, _number(_TYPE, kind) + _number(_TRACK, track) + fields)
    return _message(_TRACE_PACKET, _AT + _varint(cycle) + _IN_SEQUENCE + event)


class _Tracks:
    """Slices of one track must nest, and a pipe's instructions overlap. So a pipe has as many tracks of one name as
    it needs, which Perfetto draws as one."""

    def __init__(self, title: str) -> None:
        self.unwritten: list[bytes] = []
        self._count = 0
        self._run = self._add(title, 0, 0)
        self._cores: dict[int, int] = {}
        self._free_from = defaultdict[tuple[int, str], list[tuple[int, int]]](list)

    def take(self, core: int, pipe: str, start: int, end: int) -> int:
        rows = self._free_from[core, pipe]
        if rows and rows[0][0] <= start:
            track = rows[0][1]
            heapq.heapreplace(rows, (end, track))
            return track
        if core not in self._cores:
            self._cores[core] = self._add(f"core {core}", self._run, core)
        track = self._add(pipe, self._cores[core], (*_PIPE_ORDER, pipe).index(pipe))
        heapq.heappush(rows, (end, track))
        return track

    def _add(self, name: str, parent: int, rank: int) -> int:
        self._count += 1
        fields = _number(_UUID, self._count) + _text(_TRACK_NAME, name) + _number(_CHILD_ORDERING, _BY_RANK)
        fields += _number(_PARENT, parent) + _number(_RANK, rank) if parent else b""
        self.unwritten.append(_message(_TRACE_PACKET, _IN_SEQUENCE + _message(_TRACK_DESCRIPTOR, fields)))
        return self._count


def _packets(run: Run) -> Iterator[bytes]:
    recording = run.trace._recording
    title = f"{run.kernel} on {machine_of(run.chip, run.options)}; 1 ns is a cycle"
    tracks, waits_of = _Tracks("; ".join(filter(None, (title, run.caveat)))), _waits_by_signal(recording)
    waits = {wait for each in waits_of.values() for wait in each}
    described: dict[tuple[int, int, int], bytes] = {}
    for number, (core, _, operation, site, _, start, end, account, details) in enumerate(recording.all_rows()):
        what, key, end = recording.operations[operation], (operation, site, account), max(start, end)
        if key not in described:
            described[key] = _describe(run.trace[number], recording.accounts[account])
        operands = " ".join([f"{each.name}={each.show(it)}" for each, it in zip(what.fields, details, strict=True)])
        fields = described[key] + _note("operands", operands) + _note("event", str(number))
        track = tracks.take(core, what.pipe, start, end)
        yield from tracks.unwritten
        tracks.unwritten.clear()
        if start < end:
            yield _event(start, _BEGIN, track, fields) + _event(end, _END, track)
        # A wait begins before its signal comes, so the arrow goes to a mark at its end.
        flows = b"".join([_flow(_FLOW, each) for each in waits_of.get(number, ())])
        flows += _flow(_LAST_FLOW, number) if number in waits else b""
        if flows or start == end:
            yield _event(end, _INSTANT, track, fields + flows)
    yield from tracks.unwritten


def _waits_by_signal(recording: Recording) -> dict[int, list[int]]:
    waits_of, of_block = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    signals = [each.signal for each in recording.accounts]
    for number, (_, block, *_, account, _) in enumerate(recording.all_rows() if any(signals) else ()):
        earlier = of_block[block]
        if 0 < signals[account] <= len(earlier):
            waits_of[earlier[-signals[account]]].append(number)
        earlier.append(number)
    return waits_of


def _note(key: str, text: str) -> bytes:
    return _message(_ANNOTATION, _key(key) + _text(_TEXT, text))


@lru_cache(64)
def _key(key: str) -> bytes:
    return _text(_KEY, key)


def _describe(event: Event, account: Account) -> bytes:
    """What all events of one instruction, line and account share."""
    notes = {
        "line": f"{event.file}:{event.line}" if event.line else "",
        "source": event.source,
        "settings": " ".join(f"{name}={value}" for name, value in event._operation.settings.items()),
        "busy": f"{account.busy:g}",
        "stalls": ", ".join(f"{cause} {cycles:g}" for cause, cycles in account.stalls),
        "lanes": f"{account.lanes} of {account.lane_slots}" if account.lane_slots else "",
    }
    is_wait = not account.busy and (account.signal or account.stalls)
    heading = _text(_NAME, event.name) + _text(_CATEGORY, "wait" if is_wait else "work")
    return heading + b"".join(_note(key, text) for key, text in notes.items() if text)
