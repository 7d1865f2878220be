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
from ...emulator.progress import Progress
from ...emulator.sites import Site
from ...emulator.timing.accounts import Account
from ...emulator.timing.pipes import SCALAR
from ...emulator.trace import Recording
from .shares import Shares, held, in_order, on_critical_path

Key = TypeVar("Key")

_CORE, _BLOCK, _POSITION = 5, 6, 7  # Rows of `Timeline._numbers`.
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
        self._batches_of_core, self._batches_of_block = (
            defaultdict[int, list[int]](list),
            defaultdict[int, list[int]](list),
        )
        self.by_core = self._in_order()
        self.finishes = {core: sum(each.cycles for each in groups) for core, groups in self.by_core.items()}
        self.slowest = max(self.finishes, key=self.finishes.__getitem__, default=0)
        self.groups = self.by_core.get(self.slowest, [])
        if self.has_queues and self.groups:
            parts = (self._numbers(index) for index in self._batches_of_core[self.slowest])
            numbers = np.concatenate([each[:, each[_CORE] == self.slowest] for each in parts], axis=1)
            sums = _Sums(recording)
            sums.add(numbers, on_critical_path(recording, numbers[:_CORE]))
            self.groups = sums.groups()
        if self.groups:
            # A model may keep a core busy after its last instruction has ended, as with stores still in flight.
            at = max(range(len(self.groups)), key=lambda index: self.groups[index].last)
            rest = run.cycles - self.finishes[self.slowest]
            self.groups[at] = self.groups[at]._replace(cycles=self.groups[at].cycles + rest)

    @cached_property
    def busy(self) -> dict[str, float]:
        """The cycles of each pipe of the slowest core, the busiest first."""
        busy = Counter(totals(self.groups, lambda each: each.pipe, lambda each: each.busy))
        if sending := sum(each.times * each.account.sending for each in self.groups):
            busy[SCALAR] += sending
        return dict(busy.most_common())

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
        for index in reversed(self._batches_of_block[block]):
            if self.recording.firsts[index] <= last:
                numbers = self._numbers(index)
                positions = numbers[_POSITION, numbers[_BLOCK] == block]
                yield from reversed(positions[positions <= last].tolist())

    def _in_order(self) -> dict[int, list[Group]]:
        sums, now = defaultdict[int, _Sums](lambda: _Sums(self.recording)), Counter[int]()
        done = 0
        with Progress(lambda: f"profiling: {done:,} of {self.recording.length:,} events") as progress:
            for chunk in self._chunks():
                for core in np.unique(chunk[_CORE]).tolist():
                    numbers = chunk[:, chunk[_CORE] == core]
                    sums[core].add(numbers, in_order(numbers[2], numbers[3], now[core]))
                    now[core] = max(now[core], int(numbers[3].max()))
                done += chunk.shape[1]
                progress.tick()
        return {core: sums[core].groups() for core in sorted(sums)}

    def _chunks(self) -> Iterator[np.ndarray]:
        """`_numbers` of the whole trace, some batches at a time. It notes where each core and block appears."""
        parts, held, count = [], 0, len(self.recording.batches)
        for index in range(count):
            parts.append(numbers := self._numbers(index))
            for row, batches in ((_CORE, self._batches_of_core), (_BLOCK, self._batches_of_block)):
                for each in np.unique(numbers[row]).tolist():
                    batches[each].append(index)
            held += numbers.shape[1]
            if held >= _CHUNK or index == count - 1:
                yield np.concatenate(parts, axis=1)
                parts, held = [], 0

    def _numbers(self, index: int) -> np.ndarray:
        """A batch's `Recording.numbers`, and then its events' positions in the trace."""
        numbers = self.recording.numbers(index)
        numbers[2:4] = np.minimum(numbers[2:4], self.run.cycles)
        return np.vstack([numbers, self.recording.firsts[index] + np.arange(numbers.shape[1])])


def _for_others(group: Group) -> float:
    return group.stalled("other-core")


class _Sums:
    """Gathers events into groups."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._shape = len(recording.operations), len(recording.sites), len(recording.accounts)
        self._held_for = np.ceil([held(each) for each in recording.accounts]).astype(np.int64)
        self._sums, self._lasts = [Counter[int]() for _ in range(5)], dict[int, int]()

    def add(self, numbers: np.ndarray, shares: Shares) -> None:
        (operations, sites, _, _, accounts, _, _, positions), (cycles, delay, is_critical) = numbers, shares
        keys, which = np.unique(np.ravel_multi_index((operations, sites, accounts), self._shape), return_inverse=True)
        amounts = None, cycles, delay, np.minimum(cycles - delay, self._held_for[accounts]), is_critical
        for counter, amount in zip(self._sums, amounts, strict=True):
            counter.update(dict(zip(keys.tolist(), np.bincount(which, amount).astype(np.int64).tolist(), strict=True)))
        last = np.zeros(len(keys), np.int64)
        np.maximum.at(last, which, positions)
        self._lasts.update(zip(keys.tolist(), last.tolist(), strict=True))

    def groups(self) -> list[Group]:
        recording, shape, groups = self._recording, self._shape, []
        for key, last in sorted(self._lasts.items(), key=lambda item: item[1]):
            (operation, site), account = divmod(key // shape[2], shape[1]), key % shape[2]
            what = recording.operations[operation], recording.sites[site], recording.accounts[account]
            groups.append(Group._make((*what, *(counter[key] for counter in self._sums), last)))
        return groups
