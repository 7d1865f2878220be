"""A trace boiled down: each core's events, gathered by instruction, source line and account."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple, TypeVar

import numpy as np

from ...emulator import Event, Run
from ...emulator.events import Operation
from ...emulator.sites import Site
from ...emulator.timing.accounts import Account
from ...emulator.trace import Recording
from .shares import Shares, held, in_order, on_critical_path

Key = TypeVar("Key")

_CHUNK = 1 << 17  # Events taken at once, so that memory stays flat on a long scalar program.
_SAMPLE = 2048


class Group(NamedTuple):
    """`times` events alike, of which `critical` held the run up. `last` is the number of the last.

    `cycles` is their share of the core's time, and `delay` the part of it that passed before they started.
    """

    operation: Operation
    site: Site
    account: Account
    times: int
    cycles: int
    delay: int
    work: int  # The part of `cycles` for which they held their pipe. The rest is latency.
    critical: int
    last: int

    @property
    def name(self) -> str:
        return self.operation.name

    @property
    def pipe(self) -> str:
        return self.operation.pipe

    @property
    def latency(self) -> int:
        return self.cycles - self.delay - self.work

    @property
    def busy(self) -> float:
        return self.times * held(self.account)

    def stalled(self, cause: str) -> float:
        return self.times * sum(cycles for each, cycles in self.account.stalls if each == cause)


def totals(groups: Iterable[Group], key: Callable[[Group], Key], amount: Callable[[Group], float]) -> dict[Key, float]:
    """The sum of `amount` for each key, the greatest first."""
    sums = defaultdict[Key, float](float)
    for group in groups:
        sums[key(group)] += amount(group)
    return dict(sorted(sums.items(), key=lambda item: -item[1]))


def lane_use(groups: list[Group]) -> float | None:
    """The part of the lanes paid for that were asked for."""
    slots = sum(each.times * each.account.lane_slots for each in groups)
    return sum(each.times * each.account.lanes for each in groups) / slots if slots else None


def places_in(event: Event) -> dict[str, tuple[str, int, int]]:
    """Each operand in memory, as its buffer's name, a byte offset and the size of an element."""
    pairs = zip(event._operation.fields, event._details, strict=True)
    return {field.name: detail for field, detail in pairs if field.kind == "place"}


def place_of(file: str, line: int) -> str:
    """Code with no source has its function's name in place of a file."""
    return PurePath(file).name + f":{line}" * bool(line)


class Timeline:
    """The groups of every core, and the slowest core's in particular."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.recording = recording = run.trace._recording
        self.has_queues = "vlen" not in run.options
        self.total = max(run.cycles, 1)
        self._batches = defaultdict[int, list[int]](list)
        for index, batch in enumerate(recording.batches):
            self._batches[batch.core].append(index)
        self.by_core = {core: self._in_order(self._batches[core]) for core in sorted(self._batches)}
        self.finishes = {core: sum(each.cycles for each in groups) for core, groups in self.by_core.items()}
        self.slowest = max(self.finishes, key=self.finishes.__getitem__, default=0)
        self.groups = self.by_core.get(self.slowest, [])
        if self.has_queues and self.groups:
            [(positions, numbers)] = self._chunks(self._batches[self.slowest], len(run.trace) + 1)
            self.groups = _gathered(recording, [(positions, numbers, on_critical_path(recording, numbers))])
        if self.groups:
            # A model may keep a core busy after its last instruction has ended, as with stores still in flight.
            at = max(range(len(self.groups)), key=lambda index: self.groups[index].last)
            rest = run.cycles - self.finishes[self.slowest]
            self.groups[at] = self.groups[at]._replace(cycles=self.groups[at].cycles + rest)

    @cached_property
    def busy(self) -> dict[str, float]:
        """The cycles of each pipe of the slowest core, the busiest first."""
        return totals(self.groups, lambda each: each.pipe, lambda each: each.busy)

    @cached_property
    def working(self) -> dict[int, int]:
        """Each core's cycles, less those that it spent waiting for other cores."""
        waits = {core: totals(groups, lambda each: each.pipe, _for_others) for core, groups in self.by_core.items()}
        return {core: max(0, end - int(max(waits[core].values()))) for core, end in self.finishes.items()}

    def share(self, amount: Callable[[Group], float], groups: Iterable[Group] | None = None) -> float:
        return sum(map(amount, self.groups if groups is None else groups)) / self.total

    def stalled(self, cause: str) -> float:
        return self.share(lambda each: each.stalled(cause))

    def worst(self, amount: Callable[[Group], float], groups: Iterable[Group] | None = None) -> Group:
        """The group with the most of `amount`, on the source line that has the most."""
        groups = self.groups if groups is None else list(groups)
        site = next(iter(totals(groups, lambda each: each.site, amount)))
        return max((each for each in groups if each.site == site), key=amount)

    def example(self, group: Group) -> Event:
        return self.run.trace[group.last]

    def leading_to(self, group: Group, count: int = _SAMPLE) -> list[Event]:
        """The last event of a group and those of its block before it, the latest first."""
        block = self.example(group).block
        return list(islice((self.run.trace[each] for each in self._numbers_back(group.last, block)), count))

    def signal_of(self, group: Group) -> Event | None:
        """The event that ended the last of these waits."""
        earlier = self._numbers_back(group.last, self.example(group).block)
        number = next(islice(earlier, group.account.signal, None), None) if group.account.signal else None
        return None if number is None else self.run.trace[number]

    def _numbers_back(self, last: int, block: int) -> Iterator[int]:
        for index in reversed(self._batches[self.slowest]):
            if self.recording.batches[index].block == block:
                first, after = self.recording.firsts[index], self.recording.firsts[index + 1 : index + 2]
                yield from reversed(range(first, min([last + 1, *after])))

    def _in_order(self, batches: list[int]) -> list[Group]:
        def with_shares() -> Iterator[tuple[np.ndarray, np.ndarray, Shares]]:
            now = 0
            for positions, numbers in self._chunks(batches, _CHUNK):
                yield positions, numbers, in_order(numbers[2], numbers[3], now)
                now = max(now, int(numbers[3].max()))

        return _gathered(self.recording, with_shares())

    def _chunks(self, batches: list[int], size: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The events' positions in the trace, and their `Recording.numbers`."""
        positions, parts, held = [], [], 0
        for index in batches:
            parts.append(self.recording.numbers(index))
            positions.append(self.recording.firsts[index] + np.arange(parts[-1].shape[1]))
            held += len(positions[-1])
            if held >= size or index == batches[-1]:
                numbers = np.concatenate(parts, axis=1)
                numbers[2:4] = np.minimum(numbers[2:4], self.run.cycles)
                yield np.concatenate(positions), numbers
                positions, parts, held = [], [], 0


def _for_others(group: Group) -> float:
    return group.stalled("other-core")


def _gathered(recording: Recording, chunks: Iterable[tuple[np.ndarray, np.ndarray, Shares]]) -> list[Group]:
    shape = len(recording.operations), len(recording.sites), len(recording.accounts)
    held_for = np.ceil([held(each) for each in recording.accounts]).astype(np.int64)
    sums, lasts = [Counter[int]() for _ in range(5)], dict[int, int]()
    for positions, (operations, sites, _, _, accounts), (cycles, delay, is_critical) in chunks:
        keys, which = np.unique(np.ravel_multi_index((operations, sites, accounts), shape), return_inverse=True)
        amounts = None, cycles, delay, np.minimum(cycles - delay, held_for[accounts]), is_critical
        for counter, amount in zip(sums, amounts, strict=True):
            counter.update(dict(zip(keys.tolist(), np.bincount(which, amount).astype(np.int64).tolist(), strict=True)))
        last = np.zeros(len(keys), np.int64)
        np.maximum.at(last, which, positions)
        lasts.update(zip(keys.tolist(), last.tolist(), strict=True))
    groups = []
    for key, last in sorted(lasts.items(), key=lambda item: item[1]):
        (operation, site), account = divmod(key // shape[2], shape[1]), key % shape[2]
        what = recording.operations[operation], recording.sites[site], recording.accounts[account]
        groups.append(Group._make((*what, *(counter[key] for counter in sums), last)))
    return groups
