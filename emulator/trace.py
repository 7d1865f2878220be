"""The events of one run, packed small."""

import marshal
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from .events import Event, Lanes, Operation
from .gaps import Gap
from .sites import Site
from .timing.accounts import NO_ACCOUNT, Account, Peaks

if TYPE_CHECKING:
    from .journal.store import Store

# Operation index, site index, scope, start, end, account index, details.
# A negative operation `~n` stands for all the rows of stretch n.
Row = tuple[int, int, str, int, int, int, tuple[Any, ...]]


class _Batch(NamedTuple):
    core: int
    block: int
    packed_rows: bytes  # marshal is the quickest packer of plain tuples. These bytes never come from a file.
    lanes: tuple[bytes | None, ...]  # Likewise packed. The garbage collector passes over a tuple of them.


class Recording:
    """The writer's side of a trace: tables of operations, sites and accounts, and batches of rows that refer to them.

    `cores` is how many the chip has. `gaps` is None unless the run followed its arrays.
    """

    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.sites: list[Site] = []
        self.accounts: list[Account] = [NO_ACCOUNT]
        self.peaks: Peaks | None = None
        self.cores = 1
        self.gaps: list[Gap] | None = None
        self.stretches: list[list[Row]] = []
        self.batches: list[_Batch] = []
        self.firsts: list[int] = []
        self.length = 0
        self.nbytes = 0
        self.journal: Store | None = None
        self._columns: list[np.ndarray] | None = None
        self._stretch_numbers: dict[int, np.ndarray] = {}

    def append(self, core: int, block: int, rows: list[Row], lanes: list[Lanes | None] | None, length: int) -> None:
        packed = tuple([each and marshal.dumps(tuple(each)) for each in lanes or ()])
        self.batches.append(batch := _Batch(core, block, marshal.dumps(rows), packed))
        self.nbytes += 300 + len(batch.packed_rows) + sum(len(each) + 56 if each else 8 for each in packed)
        self.firsts.append(self.length)
        self.length += length

    def rows(self, index: int) -> Iterator[Row]:
        """That of each event in one batch."""
        for row in marshal.loads(self.batches[index].packed_rows):
            if row[0] >= 0:
                yield row
                continue
            _, _, scope, base, _, _, _ = row
            for operation, site, _, start, end, account, details in self.stretches[~row[0]]:
                yield operation, site, scope, base + start, base + end, account, details

    def numbers(self, index: int) -> np.ndarray:
        """The operation, site, start, end and account of each event in one batch, as five arrays."""
        rows = _numbers_in(marshal.loads(self.batches[index].packed_rows))
        is_stretch = rows[0] < 0
        if not is_stretch.any():
            return rows
        used, which = np.unique(~rows[0, is_stretch], return_inverse=True)
        steps = [self._numbers_in_stretch(each) for each in used.tolist()]
        lengths = np.array([each.shape[1] for each in steps])
        # Each row stands for a run of columns of one table: its own, or those of its stretch.
        table = np.concatenate([rows, *steps], axis=1)
        firsts, counts = np.arange(rows.shape[1]), np.ones(rows.shape[1], np.int64)
        firsts[is_stretch] = (rows.shape[1] + lengths.cumsum() - lengths)[which]
        counts[is_stretch] = lengths[which]
        unfolded = table[:, np.repeat(firsts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())]
        unfolded[2:4] += np.repeat(rows[2] * is_stretch, counts)
        return unfolded

    def _numbers_in_stretch(self, number: int) -> np.ndarray:
        if number not in self._stretch_numbers:
            self._stretch_numbers[number] = _numbers_in(self.stretches[number])
        return self._stretch_numbers[number]

    def kept_lanes(self, number: int) -> Lanes | None:
        """Those that were given with the event itself."""
        index = bisect_right(self.firsts, number) - 1
        lanes = self.batches[index].lanes
        packed = lanes[number - self.firsts[index]] if lanes else None
        return Lanes._make(marshal.loads(packed)) if packed else None

    def lanes(self, number: int) -> Lanes | None:
        return self.kept_lanes(number) or (self.journal and self.journal.lanes_of(number))

    def columns(self) -> list[np.ndarray]:
        """The operation, site, core, block, start and end of each event."""
        if self._columns is None:
            columns = [np.empty(self.length, np.int32 if each < 4 else np.int64) for each in range(6)]
            for index, (first, batch) in enumerate(zip(self.firsts, self.batches, strict=True)):
                operations, sites, starts, ends, _ = self.numbers(index)
                for column, part in zip(columns, (operations, sites, *batch[:2], starts, ends), strict=True):
                    column[first : first + len(starts)] = part
            self._columns = columns
        return self._columns


def _numbers_in(rows: list[Row]) -> np.ndarray:
    operations, sites, _, starts, ends, accounts, _ = zip(*rows, strict=True)
    return np.array([operations, sites, starts, ends, accounts], np.int64)


class Trace(Sequence[Event]):
    """Every event of a run, in the order of execution."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._rows_of = lru_cache(16)(lambda batch: list(recording.rows(batch)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Trace, (self._recording,)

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
        return self._event(number, batch, self._rows_of(batch)[number - self._recording.firsts[batch]])

    def __iter__(self) -> Iterator[Event]:
        for batch, first in enumerate(self._recording.firsts):
            for number, row in enumerate(self._recording.rows(batch), first):
                yield self._event(number, batch, row)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} events>"

    def _event(self, number: int, batch: int, row: Row) -> Event:
        recording = self._recording
        operation, site, scope, start, end, _, details = row
        who, where = recording.batches[batch][:2], recording.sites[site]
        return Event(number, *who, *where, scope, start, end, recording.operations[operation], details, recording.lanes)
