"""All that the journal keeps of one run."""

import marshal
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..events import ORDINARY, UNDEFINED, Lanes
from .areas import Area
from .contents import Memory
from .entries import RESULT, WROTE, Change, Context, Entry, context_after
from .patterns import Patterns
from .records import Label, Space, Stop, Writer
from .spaces import CHECKPOINT, INSTRUCTION, Pages, SpaceLog

# Entries are compressed this many at a time. The first of each chunk holds all locals and state: it is a checkpoint.
CHUNK = 256
_CHUNKS_REMEMBERED = 16

# What stands among a name's integers where it has gone, and where it holds something else.
GONE, NO_INTEGER = -(2**63), 1 - 2**63

Stack = tuple[tuple[str, int], ...]  # The function and site of each frame, outermost first.


class Store:
    def __init__(self) -> None:
        self.length = 0
        self.nbytes = 0  # About how much memory all this takes, but for the patterns.
        self.patterns = Patterns()
        self.spaces: list[SpaceLog] = []
        self.recipes: list[tuple[str, Any]] = []
        self.memory = Memory(self.spaces, self.patterns, self.recipes)
        self.stacks: list[Stack] = [()]
        self.stack_of_each = array("i")
        self.files: dict[str, str] = {}
        self.ends: dict[int, tuple[int, list[Change]]] = {}  # The stack, locals and state with which each block ended.
        self.core_of_block: dict[int, int] = {}
        self.finding_positions: list[Any] = []
        self.stop = Stop("finished")
        self._chunks: list[bytes] = []  # marshal packs them quickest. These bytes never come from a file.
        self._chunk_firsts = array("i")
        self._chunks_of_block = defaultdict[int, list[int]](list)
        self._open: list[Entry] = []
        self._open_block = -1
        self._changed = defaultdict[str, tuple[array, array, array]](_no_changes)  # Positions, depths and integers.
        self._present: set[tuple[int, str]] = set()
        self._between = (array("i"), array("i"), array("i"))  # Position, space and number of writes by no instruction.
        self._labels: dict[Label, Label] = {}
        self._entries_of = lru_cache(_CHUNKS_REMEMBERED)(partial(_unpacked, self._chunks))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_entries_of"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._entries_of = lru_cache(_CHUNKS_REMEMBERED)(partial(_unpacked, self._chunks))

    def add_space(self, name: str, size: int, block: int | None, fill: int, undefined: bool) -> SpaceLog:
        log = SpaceLog(Space(len(self.spaces), name, size, block, None), fill, undefined, self.patterns)
        self.spaces.append(log)
        self.nbytes += 1500
        return log

    def add_stack(self, stack: Stack) -> None:
        self.stacks.append(stack)
        self.nbytes += 200 + sum(120 + len(function) for function, _ in stack)

    def add_recipe(self, replayer: str, arguments: Any) -> None:
        self.recipes.append((replayer, arguments))
        self.nbytes += 200 + 6 * len(marshal.dumps(arguments))

    def add_write(self, time: int, write: tuple[Any, ...], area: Area, pages: Pages) -> None:
        log = self.spaces[area.space]
        if log.times and time < log.times[-1]:  # An exception cut an instruction short after some of its writes.
            time = log.times[-1]
        if write[0] not in (INSTRUCTION, CHECKPOINT):
            for column, value in zip(self._between, (time // 2, area.space, len(log)), strict=True):
                column.append(value)
        self.nbytes += log.append(time, write, area, pages)

    def add_label(self, position: int, label: Label) -> None:
        log = self.spaces[label.space]
        if label.name not in log.labels or log.labels[label.name][1][-1] != label:
            self.nbytes += 12 if label in self._labels else 600
            log.add_label(position, self._labels.setdefault(label, label))

    def continues(self, block: int) -> bool:
        """Whether this block's next entry may hold only what has changed since its last."""
        return block == self._open_block and len(self._open) < CHUNK

    def add_entry(self, block: int, stack: int, changes: list[Change], facts: list[Any]) -> None:
        number = self.length
        if not self.continues(block):
            self.close_chunk()
            self._open_block = block
            self._chunks_of_block[block].append(len(self._chunk_firsts))
            self._chunk_firsts.append(number)
            gone = self._present.difference([change[:2] for change in changes])
            self._index(number, [(*each, None) for each in gone])
        if changes:
            self._index(number, changes)
        self._open.append((changes, facts))
        self.stack_of_each.append(stack)
        self.length = number + 1

    def _index(self, position: int, changes: list[Change]) -> None:
        for depth, name, value in changes:
            positions, depths, integers = self._changed[name]
            positions.append(position)
            depths.append(depth)
            if value is None:
                integers.append(GONE)
                self._present.discard((depth, name))
            else:
                integers.append(value if type(value) is int and NO_INTEGER < value < -GONE else NO_INTEGER)
                self._present.add((depth, name))
        self.nbytes += 14 * len(changes)

    def end_block(self, block: int, core: int, stack: int, changes: list[Change]) -> None:
        self.ends[block], self.core_of_block[block] = (stack, changes), core
        self.nbytes += 300 + 300 * len(changes)

    def close_chunk(self) -> None:
        if self._open:
            self._chunks.append(zlib.compress(marshal.dumps(self._open), 1))
            self.nbytes += len(self._chunks[-1]) + 100 + 4 * len(self._open)
        self._open, self._open_block = [], -1

    def entries(self) -> Iterator[Entry]:
        for chunk in range(len(self._chunks)):
            yield from _unpacked(self._chunks, chunk)

    def facts(self, event: int) -> list[Any]:
        if event >= self.length:
            return []
        chunk = bisect_right(self._chunk_firsts, event) - 1
        return self._entries_of(chunk)[event - self._chunk_firsts[chunk]][1]

    def context(self, position: int, block: int) -> Context:
        """At the block's first event from `position` on, or else at its end."""
        chunks, current = self._chunks_of_block.get(block, []), bisect_right(self._chunk_firsts, position) - 1
        index = bisect_left(chunks, current)
        if position < self.length and index < len(chunks):
            first = self._chunk_firsts[chunks[index]]
            event = max(position, first)
            stack, entries = self.stack_of_each[event], self._entries_of(chunks[index])[: event - first + 1]
        else:
            stack, changes = self.ends.get(block, (0, []))
            entries = [(changes, [])]
        return context_after(entries, stack, len(self.stacks[stack]))

    def changes_of(self, name: str) -> np.ndarray:
        changed = np.zeros(self.length + 1, bool)
        for positions in (self.integers_of(name)[0], self._chunk_firsts, [self.length]):
            changed[np.asarray(positions, np.int32)] = True
        return np.flatnonzero(changed)

    def integers_of(self, name: str) -> list[np.ndarray]:
        return [np.array(column, np.int64) for column in self._changed.get(name) or _no_changes()]

    def names(self) -> set[str]:
        return {*self._changed, *(name for _, changes in self.ends.values() for _, name, _ in changes)}

    def writes_before(self, position: int) -> list[Writer]:
        positions, spaces, numbers = self._between
        rows = range(bisect_left(positions, position), bisect_right(positions, position))
        return [self.spaces[spaces[row]].writer(numbers[row]) for row in rows]

    def lanes_of(self, event: int) -> Lanes | None:
        """The result of an event that left it in a space."""
        facts = self.facts(event)
        written = [(*fact[2:6], (), "") for fact in facts if fact[0] == WROTE]
        results = [fact[1:] for fact in facts if fact[0] == RESULT] or written
        if not results:
            return None
        space, starts, size, dtype, shape, states = results[-1]
        values, undefined = self.memory.at(self.patterns.area(space, starts, size), event + 1).lanes(dtype)
        if shape:  # A mask may have fewer lanes than its bytes have bits.
            values, undefined = np.resize(values, shape), np.resize(undefined, shape)
        notes = np.where(undefined, UNDEFINED.encode(), ORDINARY.encode()).tobytes().decode() if undefined.any() else ""
        return Lanes.of(values, states, notes)


def _no_changes() -> tuple[array, array, array]:
    return array("i"), array("h"), array("q")


def _unpacked(chunks: list[bytes], chunk: int) -> list[Entry]:
    return marshal.loads(zlib.decompress(chunks[chunk]))
