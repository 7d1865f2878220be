"""Turns the events that cores drain into the batches of a recording."""

from collections.abc import Sequence
from typing import Any, TypeVar

from .batch_lines import BATCHES_IN_MEMORY, Spool, compressed, line_of
from .batches import Batch, Packed, Turn, table_of
from .events import Pending, Schedule, Stretch, Timed
from .trace import Recording, Step

Key = TypeVar("Key")

_ROWS = 4096  # Shorter turns share a batch, so that a kernel which often waits costs no more than any other.
_MOST_SCHEDULES = 1 << 14


class _Numbering(dict[Key, int]):
    """The index of each item in a list, to which a new one is added when it is first looked up."""

    def __init__(self, items: list[Key]) -> None:
        super().__init__({item: number for number, item in enumerate(items)})
        self._items = items

    def __missing__(self, item: Key) -> int:
        self._items.append(item)
        return self.setdefault(item, len(self._items) - 1)


class Recorder:
    """With a `spool`, a long recording is kept there and not in memory. One with lanes never is."""

    def __init__(self, recording: Recording, keeps_lanes: bool, spool: Spool | None) -> None:
        self._recording = recording
        self._keeps_lanes = keeps_lanes
        self._spool = None if keeps_lanes else spool
        self._operations = _Numbering(recording.operations)
        self._accounts = _Numbering(recording.accounts)
        self._stretches = _Numbering(recording.stretches)
        self._schedules: dict[Schedule, int] = {}
        self._waiting: list[tuple[Turn, list[Pending], Sequence[Timed]]] = []
        self._rows = 0

    def add(self, turn: Turn, events: list[Pending], times: Sequence[Timed]) -> None:
        self._waiting.append((turn, events, times))
        self._rows += len(events)
        if self._rows >= _ROWS:
            self.flush(may_spool=True)

    def flush(self, may_spool: bool = False) -> None:
        """Afterwards the recording has every event, even if the disk turns out to be full."""
        waiting, self._waiting, self._rows = self._waiting, [], 0
        if not waiting:
            return
        turns, events, times = list[Turn](), list[Pending](), list[Timed]()
        for (core, block, count), their_events, their_times in waiting:
            before = turns.pop()[2] if turns and turns[-1][:2] == (core, block) else 0
            turns.append((core, block, before + count))
            events += their_events
            times += their_times
        recording, batch = self._recording, self._batch_of(turns, events, times)
        lanes = [event[5] for event in events] if self._keeps_lanes else []
        length, stored = sum(count for _, _, count in turns), None
        try:
            if may_spool and self._spool is not None and len(recording.batches) >= BATCHES_IN_MEMORY:
                stored = self._spool.keep(compressed(line_of(batch)))
        finally:
            recording.append(stored or Packed.of(batch), length, lanes)

    def _batch_of(self, turns: list[Turn], events: list[Pending], times: list[Timed]) -> Batch:
        """A column at a time, which takes half as long as a row at a time."""
        operations, accounts, schedules = self._operations, self._accounts, self._schedules
        starts, ends = [each[0] for each in times], list[Any]([each[1] for each in times])
        if Schedule in set(map(type, ends)):
            pairs: Any = zip(events, ends, strict=True)
            numbers = [
                (schedules.get(end) or self._add_schedule(event[0], end))
                if type(end) is Schedule
                else operations[event[0]]
                for event, end in pairs
            ]
            ends = [start if number < 0 else end for number, start, end in zip(numbers, starts, ends, strict=True)]
        else:
            plain: Any = events
            numbers = [operations[each[0]] for each in plain]
        sites, accounted = [each[1] for each in events], [accounts[each[2]] for each in times]
        table = table_of(numbers, sites, starts, ends, accounted)
        return Batch(turns, table, [each[2] for each in events], [each[4] for each in events])

    def _add_schedule(self, stretch: Stretch, schedule: Schedule) -> int:
        """Each block works out its schedules afresh, and those that come out alike share a number."""
        if len(self._schedules) >= _MOST_SCHEDULES:
            self._schedules.clear()
        steps = [
            Step(self._operations[what], site, start, end, self._accounts[account], details)
            for (what, site, details), (start, end, account) in zip(stretch.steps, schedule.times, strict=True)
        ]
        return self._schedules.setdefault(schedule, ~self._stretches[tuple(steps)])
