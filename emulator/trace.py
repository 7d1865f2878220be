"""The events of one run, packed small."""

import marshal
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

from .events import Event, Lanes, Operation
from .sites import Site

# Operation index, site index, scope, start, end, details. A negative index `~n` stands for all the rows of stretch n.
Row = tuple[int, int, str, int, int, tuple[Any, ...]]


class _Batch(NamedTuple):
    core: int
    block: int
    packed_rows: bytes  # marshal is the quickest packer of plain tuples. These bytes never come from a file.
    lanes: list[Lanes | None] | None


class Recording:
    """The writer's side of a trace: tables of operations and sites, and batches of rows that refer to them."""

    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.sites: list[Site] = []
        self.stretches: list[list[Row]] = []
        self.batches: list[_Batch] = []
        self.firsts: list[int] = []
        self.length = 0

    def append(self, core: int, block: int, rows: list[Row], lanes: list[Lanes | None] | None, length: int) -> None:
        self.batches.append(_Batch(core, block, marshal.dumps(rows), lanes))
        self.firsts.append(self.length)
        self.length += length

    def unpack(self, index: int) -> Iterator[tuple[int, int, Row, Lanes | None]]:
        """Core, block, row and lanes of each event in one batch."""
        core, block, packed_rows, lanes = self.batches[index]
        for position, row in enumerate(marshal.loads(packed_rows)):
            if row[0] >= 0:
                yield core, block, row, lanes[position] if lanes else None
                continue
            _, _, scope, base, _, _ = row
            for operation, site, _, start, end, details in self.stretches[~row[0]]:
                yield core, block, (operation, site, scope, base + start, base + end, details), None


class Trace(Sequence[Event]):
    """Every event of a run, in the order of execution."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._open_batch: tuple[int, list[Event]] = (-1, [])

    def __len__(self) -> int:
        return self._recording.length

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"no event {index} in a trace of {len(self)}")
        number = index % len(self)
        batch = bisect_right(self._recording.firsts, number) - 1
        if self._open_batch[0] != batch:
            self._open_batch = (batch, list(self._events_of(batch)))
        return self._open_batch[1][number - self._recording.firsts[batch]]

    def __iter__(self) -> Iterator[Event]:
        for batch in range(len(self._recording.batches)):
            yield from self._events_of(batch)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} events>"

    def _events_of(self, batch: int) -> Iterator[Event]:
        recording = self._recording
        for number, (core, block, row, lanes) in enumerate(recording.unpack(batch), recording.firsts[batch]):
            operation, site, scope, start, end, details = row
            where = recording.sites[site]
            yield Event(number, core, block, *where, scope, start, end, recording.operations[operation], details, lanes)
