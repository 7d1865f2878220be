"""How variables and machine state changed through a whole run, gathered from the journal when first asked for."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...emulator.journal import Replay
from ...emulator.journal.entries import STATE
from ...emulator.journal.store import GONE, NO_INTEGER
from ...emulator.journal.values import FLOAT, NUMBER, PLACE, VALUE
from .syntax import as_name

_ASSIGNED_KINDS = (FLOAT, NUMBER, PLACE, VALUE)  # An object or a list can change without an assignment.
_NO_LEVEL = 2**15 - 1
_UNKNOWN = -1


class Integers(NamedTuple):
    """From each of `positions` on, a name stands for that one of `values`, if `is_integer`."""

    positions: np.ndarray
    values: np.ndarray
    is_integer: np.ndarray


class History:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._store = replay._store
        self._length = len(replay)
        self._blocks = replay.columns.block
        self._firsts = np.array([*self._store._chunk_firsts, self._length], np.int64)
        self._assigned = np.full(self._length, _UNKNOWN, np.int16)

    def names(self) -> set[str]:
        """Of every variable, piece of state and label."""
        return {*self._replay.names(), *(name for log in self._store.spaces for name in log.labels)}

    def spellings(self, name: str) -> list[str]:
        """The names of the run that differ from this one at most in letter case and punctuation."""
        return self._by_spelling.get(name.lower(), [])

    def relabelled(self, name: str) -> np.ndarray:
        """The positions at which a label of this name is set or ended."""
        found = [np.array(log.labels[name][0], np.int64) for log in self._store.spaces if name in log.labels]
        return np.concatenate([np.empty(0, np.int64), *found])

    def integers(self, name: str) -> Integers:
        """Where several frames have the name, the innermost one's counts."""
        positions, levels, numbers = (each.astype(np.int64) for each in self._replay.integers_of(name))
        starts = np.concatenate([[0], positions, [self._length]])
        starts = starts[np.diff(starts, prepend=-1) > 0]
        values = np.full(starts.size, GONE)
        for level in np.flatnonzero(np.bincount(levels - STATE)) + STATE:
            at_level = levels == level
            latest = np.append(GONE, numbers[at_level])[positions[at_level].searchsorted(starts, "right")]
            values = np.where(latest == GONE, values, latest)
        values[-1] = GONE  # No event says how things were left at the end.
        return Integers(starts, values, values > NO_INTEGER)

    def assigned(self, events: np.ndarray, previous: np.ndarray) -> np.ndarray:
        """For each event, the outermost level at which a variable got a new value since its block's `previous`."""
        unknown = events[self._assigned[events] == _UNKNOWN]
        for chunk in np.unique(self._firsts.searchsorted(unknown, "right") - 1).tolist():
            first = int(self._firsts[chunk])
            changes = [each for each, _ in self._store._entries_of(chunk)]
            if previous[first] >= 0:  # A chunk's first entry holds everything, changed or not.
                block = int(self._blocks[first])
                before = dict(enumerate(self._store.context(int(previous[first]), block).locals))
                changes[0] = [
                    (level, name, new) for level, name, new in changes[0] if before.get(level, {}).get(name) != new
                ]
            self._assigned[first : first + len(changes)] = [
                _outermost_assigned(each) if each else _NO_LEVEL for each in changes
            ]
        return self._assigned[events]

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in sorted(self.names()):
            found.setdefault(as_name(name).lower(), []).append(name)
        return found


def _outermost_assigned(changes: list[tuple[int, str, Any]]) -> int:
    assigned = (
        level
        for level, _, new in changes
        if level != STATE and (type(new) is int or (new and new[0] in _ASSIGNED_KINDS))
    )
    return min(assigned, default=_NO_LEVEL)
