"""The accesses to each byte of global memory that a later one could still race with.

Most bytes have one read or one write to remember, and such a lone access is packed into a row. Nothing is lost by that.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import lru_cache
from struct import Struct
from typing import NamedTuple

import numpy as np
from attrs import define

from ....emulator.launch import Launch
from ....emulator.timing.pipes import PIPES
from ..core.global_writes import Footprint
from ..core.rows import Row
from .clocks import Clock, Progress
from .reports import Act
from .spans import Found, Run, Spans, runs_of


class Access(NamedTuple):
    """`array` is the emulated address of the array that a buffer is a view of.

    Only a write has `heard` and `own`, the two parts of what was complete when it started.
    """

    act: Act
    kind: Hashable
    array: int
    length: int
    clears: bool
    heard: bytes
    block: int
    core: int
    stamp: int
    first: int
    own: Clock

    @property
    def extent(self) -> tuple[int, int]:
        return self.first, self.first + self.length

    def before(self) -> Progress:
        return Progress(self.core, self.own, np.frombuffer(self.heard, np.int64).reshape(-1, len(PIPES)))


Accesses = tuple[Access, ...]
# The earlier accesses that one meets, each with the first and the end of the bytes that they share.
Met = dict[Access, tuple[int, int]]

# The fields before `block` are common to like accesses. The others are packed, where they fit into 32 bits.
_COMMON_FIELDS = Access._fields.index("block")
_PACKED_LIMIT = 1 << 32
_FEWEST_POLLS_TO_PRUNE = 64


@define(eq=False)
class _Record:
    """The common part of a row. Rows are told apart by its identity, which is quicker than by its fields."""

    fields: tuple = ()
    unpacked: Accesses = ()


@lru_cache(maxsize=64)
def _common(fields: tuple) -> _Record:
    return _Record(fields)


class _Layer:
    """The reads of one array, or its writes. A row is one packed access, or any number that are not packed."""

    def __init__(self, clock_length: int) -> None:
        self._numbers = Struct(f"<IHII{clock_length}I")
        self._no_numbers = bytes(self._numbers.size)
        self._spans = Spans(self._pack(()))

    def find(self, runs: list[Run]) -> Found:
        return self._spans.find(runs)

    def update(self, runs: list[Run], updated: Callable[[Accesses], Accesses]) -> Found:
        """Gives what was there before."""
        return self._spans.change(runs, lambda row: self._pack(updated(self._unpack(row))))

    def met(self, found: Found) -> Met:
        met: Met = {}
        for row, first, end in found:
            for other in self._unpack(row):
                known = met.setdefault(other, (first, end))
                if known[1] < end:
                    met[other] = known[0], end
        return met

    def _pack(self, accesses: Accesses) -> Row:
        if len(accesses) != 1 or max(accesses[0].stamp, accesses[0].first) >= _PACKED_LIMIT:
            return _Record(unpacked=accesses), self._no_numbers
        (lone,) = accesses
        return _common(lone[:_COMMON_FIELDS]), self._numbers.pack(*lone[_COMMON_FIELDS:-1], *lone.own)

    def _unpack(self, row: Row) -> Accesses:
        common, numbers = row
        if not common.fields:
            return common.unpacked
        block, core, stamp, first, *own = self._numbers.unpack(numbers)
        return (Access._make((*common.fields, block, core, stamp, first, tuple(own))),)


class History:
    """One for a run, with the reads and the writes of each array."""

    def __init__(self, launch: Launch) -> None:
        self._reads: dict[int, _Layer] = defaultdict(lambda: _Layer(0))
        self._writes: dict[int, _Layer] = defaultdict(lambda: _Layer(len(PIPES)))
        self._polled_by: dict[Access, int] = {}  # A bit for each core.
        self._prune_at = _FEWEST_POLLS_TO_PRUNE

    def enter_read(self, read: Access, footprint: Footprint, updated: Callable[[Accesses], Accesses]) -> Met:
        """Update the reads of some bytes, and give the writes there."""
        runs, writes = runs_of(footprint), self._writes[read.array]
        self._reads[read.array].update(runs, updated)
        return writes.met(writes.find(runs))

    def enter_write(self, write: Access, footprint: Footprint, updated: Callable[[Accesses], Accesses]) -> Met:
        """Update the writes of some bytes, and give all that was there, in order of address."""
        runs, writes, reads = runs_of(footprint), self._writes[write.array], self._reads[write.array]
        met = writes.met(writes.update(runs, updated)) | reads.met(reads.find(runs))
        return dict(sorted(met.items(), key=lambda item: item[1][0]))

    def was_polled(self, write: Access, core: int) -> bool:
        return bool(self._polled_by.get(write, 0) >> core & 1)

    def note_poll(self, write: Access, core: int) -> None:
        if len(self._polled_by) >= self._prune_at:
            self._polled_by = {each: cores for each, cores in self._polled_by.items() if self._holds(each)}
            self._prune_at = max(2 * len(self._polled_by), _FEWEST_POLLS_TO_PRUNE)
        self._polled_by[write] = self._polled_by.get(write, 0) | 1 << core

    def _holds(self, write: Access) -> bool:
        writes = self._writes[write.array]
        return write in writes.met(writes.find(runs_of(Footprint(*write.extent))))
