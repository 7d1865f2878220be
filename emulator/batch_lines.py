"""A batch of events as a line of a trace file, and the temporary file in which a long trace keeps such lines."""

import gzip
import json
import os
import tempfile
import threading
import weakref
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from .batches import Batch, as_differences, from_differences, table_of
from .events import FieldKind
from .files import errors_naming, is_special
from .journal.loading import MOST_BLOCKS, below, require

if TYPE_CHECKING:
    from .trace import Recording

LONGEST_LINE = 64 << 20
LARGEST_NUMBER = 1 << 62
BATCHES_IN_MEMORY = 16  # A trace of no more than these needs no temporary file.
_COLUMNS = ("operations", "sites", "starts", "durations", "accounts")

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def compressed(*lines: Any) -> bytes:
    """These may follow any other compressed lines: gzip reads one member after another."""
    texts = [_to_json(line) for line in lines]
    if max(map(len, texts)) >= LONGEST_LINE:
        raise ValueError(f"the run cannot be saved: a line would pass the limit of {LONGEST_LINE >> 20} MiB")
    return compressed_text("\n".join(texts).encode())


def compressed_text(text: bytes) -> bytes:
    return gzip.compress(text + b"\n", 3, mtime=0)


def line_of(batch: Batch) -> dict[str, Any]:
    columns = dict(zip(_COLUMNS, as_differences(batch.numbers).tolist(), strict=True))
    return {"turns": batch.turns, **columns, "scopes": batch.scopes, "details": batch.details}


def read_batch(line: bytes, recording: "Recording", first: int, length: int, is_whole: bool = True) -> Batch:
    """The line should hold `length` events, from number `first`. Nothing in it is trusted."""
    try:
        given = json.loads(line)
        turns = [(core, block, count) for core, block, count in given["turns"]]
        for core, block, count in turns:
            require(below(core, MOST_BLOCKS) and below(block, MOST_BLOCKS) and below(count, length + 1) and count > 0)
        require(sum(count for _, _, count in turns) == length)
        columns = [given[key] for key in _COLUMNS]
        for column in columns:
            require(set(map(type, column)) == {int} and len(column) == len(columns[0]))
            require(min(column) > -LARGEST_NUMBER and max(column) < LARGEST_NUMBER)
        numbers = from_differences(table_of(*columns))
        limits = (
            len(recording.operations),
            len(recording.sites),
            LARGEST_NUMBER,
            LARGEST_NUMBER,
            len(recording.accounts),
        )
        require(bool((numbers.max(axis=1) < limits).all()) and numbers[1:].min() >= 0)
        require(numbers[0].min() >= -len(recording.stretches))
        require(sum([len(recording.stretches[~each]) if each < 0 else 1 for each in columns[0]]) == length)
        waits = {number for number in set(columns[4]) if recording.accounts[number].signal > first}
        for number, account in enumerate(recording.unfolded(numbers)[4].tolist() if waits else (), first):
            require(recording.accounts[account].signal <= number)
        if not is_whole:
            return Batch(turns, numbers)
        scopes = given["scopes"]
        require(type(scopes) is list and set(map(type, scopes)) == {str} and len(scopes) == len(columns[0]))
        kinds = {each: kinds_of(recording, each) if each >= 0 else [] for each in set(columns[0])}
        details = [read_details(kinds[what], row) for what, row in zip(columns[0], given["details"], strict=True)]
        return Batch(turns, numbers, scopes, details)
    except (ValueError, TypeError, LookupError, RecursionError):
        raise ValueError(f"events {first} to {first + length - 1} of the trace are damaged") from None


def kinds_of(recording: "Recording", operation: int) -> list[FieldKind]:
    return [each.kind for each in recording.operations[operation].fields]


def read_details(kinds: list[FieldKind], details: Any) -> tuple[Any, ...]:
    require(type(details) is list and len(details) == len(kinds))
    return tuple(map(_read_detail, kinds, details))


def _read_detail(kind: FieldKind, detail: Any) -> Any:
    if kind == "place":
        name, offset, itemsize = detail
        require(type(name) is str and isinstance(offset, int) and isinstance(itemsize, int) and itemsize > 0)
        return name, offset, itemsize
    if isinstance(detail, int) or (type(detail) in (float, str) and kind in ("setting", "scalar")):
        return detail
    require(kind == "setting" and type(detail) is list and all(isinstance(item, int) for item in detail))
    return tuple(detail)


class Spool:
    """Holds compressed lines on the disk of `destination`, or else among the system's temporary files.

    The file has no name, so it is gone with the last trace that refers to it, however the process ends.
    """

    def __init__(self, destination: Path | None = None) -> None:
        self._folder = None if destination is None or is_special(destination) else destination.resolve().parent
        self._name = os.fspath(destination) if destination and self._folder else tempfile.gettempdir()
        self._lock = threading.Lock()
        self.process = os.getpid()

    def check(self) -> "Spool":
        """Before a run that may be long."""
        self._new_file().close()
        return self

    def _new_file(self) -> IO[bytes]:
        with errors_naming(self._name):
            return tempfile.TemporaryFile(buffering=0, dir=self._folder)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = self._new_file()
        weakref.finalize(self, file.close)
        return file

    def keep(self, data: bytes) -> "Spooled":
        with self._lock, errors_naming(self._name):
            offset, rest = self._file.seek(0, os.SEEK_END), memoryview(data)
            while rest:  # A disk that is filling takes a part, and refuses only the next.
                rest = rest[self._file.write(rest) :]
        return Spooled(self, offset, len(data))

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


class Spooled(NamedTuple):
    spool: Spool
    offset: int
    size: int

    @property
    def nbytes(self) -> int:
        return 200

    def data(self) -> bytes:
        return self.spool.read(self.offset, self.size)

    def open(self, recording: "Recording", index: int, is_whole: bool) -> Batch:
        return _Carried(self.data()).open(recording, index, is_whole)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Carried, (self.data(),)


class _Carried(NamedTuple):
    """A spooled line on its way to another process."""

    data: bytes

    @property
    def nbytes(self) -> int:
        return len(self.data)

    def open(self, recording: "Recording", index: int, is_whole: bool) -> Batch:
        span = recording.span(index)
        return read_batch(gzip.decompress(self.data), recording, span.start, len(span), is_whole)
