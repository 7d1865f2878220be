"""The events of one run, packed small."""

import marshal
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from .batches import Stored, table_of
from .events import Event, Lanes, Operation
from .gaps import Gap
from .sites import Site
from .timing.accounts import NO_ACCOUNT, Account, Peaks

if TYPE_CHECKING:
    from .journal.store import Store

# Core, block, operation index, site index, scope, start, end, account index, details.
Row = tuple[int, int, int, int, str, int, int, int, tuple[Any, ...]]


class Step(NamedTuple):
    """An event of a stretch. Its times count from the stretch's start."""

    operation: int
    site: int
    start: int
    end: int
    account: int
    details: tuple[Any, ...]


class Recording:
    """The writer's side of a trace: tables of operations, sites and accounts, and batches of events that refer to them.

    `cores` is how many the chip has. `gaps` is None unless the run followed its arrays.
    """

    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.sites: list[Site] = []
        self.accounts: list[Account] = [NO_ACCOUNT]
        self.peaks: Peaks | None = None
        self.cores = 1
        self.gaps: list[Gap] | None = None
        self.stretches: list[tuple[Step, ...]] = []
        self.batches: list[Stored] = []
        self.firsts: list[int] = []
        self.length = 0
        self.nbytes = 0
        self.journal: Store | None = None
        self._lanes: list[tuple[bytes | None, ...]] = []  # The garbage collector passes over a tuple of bytes.
        self._columns: list[np.ndarray] | None = None
        self._stretch_numbers: dict[int, np.ndarray] = {}

    def append(self, batch: Stored, length: int, lanes: Sequence[Lanes | None] = ()) -> None:
        packed = tuple([each and marshal.dumps(tuple(each)) for each in lanes])
        self.nbytes += batch.nbytes + sum(len(each) + 56 if each else 8 for each in packed)
        self._lanes.append(packed)
        self.batches.append(batch)
        self.firsts.append(self.length)
        self.length += length

    @property
    def has_lanes(self) -> bool:
        return any(self._lanes)

    def span(self, index: int) -> range:
        """The numbers of the events in one batch."""
        return range(self.firsts[index], self.firsts[index + 1] if index + 1 < len(self.firsts) else self.length)

    def all_rows(self) -> Iterator[Row]:
        return chain.from_iterable(_Rows(self, index) for index in range(len(self.batches)))

    def numbers(self, index: int) -> np.ndarray:
        """The operation, site, start, end, account, core and block of each event in one batch, as seven arrays."""
        batch = self.batches[index].open(self, index, False)
        turns = np.array(batch.turns, np.int64).T
        return np.concatenate([self.unfolded(batch.numbers), turns[:2].repeat(turns[2], axis=1)])

    def unfolded(self, rows: np.ndarray) -> np.ndarray:
        """A batch's `numbers`, with each stretch as its events."""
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
            self._stretch_numbers[number] = table_of(*list(zip(*self.stretches[number], strict=True))[:5])
        return self._stretch_numbers[number]

    def kept_lanes(self, number: int) -> Lanes | None:
        """Those that were given with the event itself."""
        index = bisect_right(self.firsts, number) - 1
        lanes = self._lanes[index]
        packed = lanes[number - self.firsts[index]] if lanes else None
        return Lanes._make(marshal.loads(packed)) if packed else None

    def lanes(self, number: int) -> Lanes | None:
        return self.kept_lanes(number) or (self.journal and self.journal.lanes_of(number))

    def columns(self) -> list[np.ndarray]:
        """The operation, site, core, block, start and end of each event."""
        if self._columns is None:
            columns = [np.empty(self.length, np.int32 if each < 4 else np.int64) for each in range(6)]
            for index, first in enumerate(self.firsts):
                operations, sites, starts, ends, _, cores, blocks = self.numbers(index)
                for column, part in zip(columns, (operations, sites, cores, blocks, starts, ends), strict=True):
                    column[first : first + len(starts)] = part
            self._columns = columns
        return self._columns


class _Rows:
    """That of each event in one batch. A stretch is unfolded only as far as it is asked for."""

    def __init__(self, recording: Recording, index: int) -> None:
        self._turns, numbers, scopes, details = recording.batches[index].open(recording, index, True)
        self._stretches = recording.stretches
        self._folded = list(zip(*numbers.tolist(), scopes, details, strict=True))
        lengths = [1 if each >= 0 else len(self._stretches[~each]) for each in numbers[0].tolist()]
        self._firsts = list(accumulate(lengths, initial=0))
        self._turn_ends = list(accumulate(count for _, _, count in self._turns))

    def __getitem__(self, offset: int) -> Row:
        core, block, _ = self._turns[bisect_right(self._turn_ends, offset)]
        row = bisect_right(self._firsts, offset) - 1
        operation, site, start, end, account, scope, details = self._folded[row]
        if operation < 0:
            operation, site, begins, ends, account, details = self._stretches[~operation][offset - self._firsts[row]]
            start, end = start + begins, start + ends
        return core, block, operation, site, scope, start, end, account, details

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(self._firsts[-1]))


class Trace(Sequence[Event]):
    """Every event of a run, in the order of execution."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._rows_of = lru_cache(16)(partial(_Rows, recording))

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
        return self._event(number, self._rows_of(batch)[number - self._recording.firsts[batch]])

    def __iter__(self) -> Iterator[Event]:
        return map(self._event, range(len(self)), self._recording.all_rows())

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} events>"

    def _event(self, number: int, row: Row) -> Event:
        recording = self._recording
        core, block, operation, site, scope, start, end, _, details = row
        what, where = recording.operations[operation], recording.sites[site]
        return Event(number, core, block, *where, scope, start, end, what, details, recording.lanes)
