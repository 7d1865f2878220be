"""Breakpoints and watchpoints: each can find the positions in a stretch of the run at which it stops."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from attrs import define, field

from ...emulator.journal import Area
from ...emulator.text import spans
from .display import brief
from .evaluator import Absent, Evaluator
from .index import Index
from .instructions import writer_text
from .scope import Scope
from .syntax import Expression
from .values import Described, Elements, Made, Stored

_EVERY_EVENT = {"$event", "$line", "$cycle", "$pc"}
_MOST_CHANGES_SHOWN = 8


class Window(NamedTuple):
    """The positions from `first` up to `stop`, searched in one direction, on one core or all."""

    first: int
    stop: int
    backwards: bool
    core: int | None


class Hit(NamedTuple):
    position: int
    report: tuple[str, ...] = ()


class Trigger(Protocol):
    def nearest(self, window: Window) -> Hit | None: ...


@define(eq=False)
class Breakpoint:
    """A breakpoint or a watchpoint. `lines` are the files and lines that it is set on."""

    number: int
    description: str
    lines: frozenset[tuple[str, int]]
    _trigger: Trigger = field(repr=False)
    enabled: bool = True

    @property
    def kind(self) -> Literal["breakpoint", "watchpoint"]:
        return "breakpoint" if isinstance(self._trigger, AtEvents | WhenTrue) else "watchpoint"

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.number}: {self.description}"


def trigger_of(breakpoint: Breakpoint) -> Trigger:
    return breakpoint._trigger


class Probe:
    """Something worked out from an expression, and the stretch of positions over which it must stay the same."""

    def __init__(self, index: Index, expression: Expression, measure: Callable[[Scope], Any]) -> None:
        self.index = index
        self.expression = expression
        self._measure = measure

    def at(self, position: int) -> tuple[Any, range]:
        """The value is None where the expression means nothing."""
        scope = Scope(self.index, position)
        try:
            value = self._measure(scope)
        except Absent:
            value = None
        except ValueError as error:
            raise ValueError(f"at event {position}, {error}") from None
        if scope.names_used & _EVERY_EVENT:
            return value, range(position, position + 1)
        first, stop = 0, self.index.length + 1
        changes = [*map(self.index.changes, scope.names_used), *map(self.index.writes, scope.areas_read)]
        for positions in (self.index.switches, *changes):
            after = positions.searchsorted(positions.dtype.type(position), "right")
            first = max(first, positions[after - 1]) if after else first
            stop = min(stop, positions[after]) if after < positions.size else stop
        return value, range(first, stop)

    def before(self, position: int) -> Any:
        """The value at the same block's event before."""
        previous = int(self.index.previous[position]) if position < self.index.length else position - 1
        return None if previous < 0 else self.at(previous)[0]


def _stretches(probe: Probe, candidates: np.ndarray | None, window: Window) -> Iterator[tuple[int, Any, range]]:
    """One candidate from each stretch of the window, with the probe's value. Without candidates, any event is one."""
    first, stop = window.first, min(window.stop, probe.index.length + (candidates is not None))
    if candidates is None and window.core is not None:
        candidates = probe.index.of_core(window.core)
    elif candidates is not None:
        candidates = _inside(probe.index, candidates, window)
    while first < stop:
        position = stop - 1 if window.backwards else first
        if candidates is not None:
            at = candidates.searchsorted(stop if window.backwards else first) - window.backwards
            if not (0 <= at < candidates.size and first <= (position := int(candidates[at])) < stop):
                return
        value, same = probe.at(position)
        yield position, value, same
        first, stop = (first, same.start) if window.backwards else (same.stop, stop)


def _inside(index: Index, positions: np.ndarray, window: Window) -> np.ndarray:
    positions = positions[positions.searchsorted(window.first) : positions.searchsorted(window.stop)]
    if window.core is None or not positions.size or not index.length:
        return positions
    cores = index.replay.columns.core.take(positions, mode="clip")
    return positions[(cores == window.core) | (positions == index.length)]


def condition(index: Index, expression: Expression) -> Probe:
    return Probe(index, expression, lambda scope: Evaluator(scope).holds(expression))


class AtEvents:
    """Stops before each of some events, if the condition holds there."""

    def __init__(self, index: Index, events: np.ndarray, condition: Probe | None) -> None:
        self._index = index
        self._events = events
        self._condition = condition

    def nearest(self, window: Window) -> Hit | None:
        if self._condition is not None:
            stretches = _stretches(self._condition, self._events, window)
            return next((Hit(position) for position, holds, _ in stretches if holds), None)
        events = _inside(self._index, self._events, window)
        return Hit(int(events[-1 if window.backwards else 0])) if events.size else None


class WhenTrue:
    """Stops where a condition holds that did not at the block's event before. It can hold only at `candidates`."""

    def __init__(self, condition: Probe, candidates: np.ndarray | None) -> None:
        self._condition = condition
        self._candidates = candidates

    def nearest(self, window: Window) -> Hit | None:
        for _, holds, same in _stretches(self._condition, self._candidates, window):
            if holds and same.start >= window.first and not self._condition.before(same.start):
                return Hit(int(same.start))
        return None


class Reading(NamedTuple):
    """A value in a form that compares by its contents."""

    contents: Any
    text: str


class WhenChanged:
    """Stops where an expression has another value than at the block's event before."""

    def __init__(self, index: Index, expression: Expression) -> None:
        self._probe = Probe(index, expression, self._read)

    def nearest(self, window: Window) -> Hit | None:
        # Going backwards it stops one event earlier, where the old value is back.
        shifted = window._replace(first=window.first + window.backwards, stop=window.stop + window.backwards)
        for _, new, same in _stretches(self._probe, None, shifted):
            if new is not None and same.start >= max(shifted.first, 1):
                old = self._probe.before(same.start)
                if old is None or old.contents != new.contents:
                    texts = old.text if old else "none yet", new.text
                    return Hit(int(same.start) - window.backwards, _old_and_new(*texts, window.backwards))
        return None

    def _read(self, scope: Scope) -> Reading:
        value = scope.evaluate(self._probe.expression)
        return Reading(_contents(scope, value), brief(scope, value))


def _contents(scope: Scope, value: Any) -> Any:
    if isinstance(value, Made | Stored):
        value = scope.read(value)
    match value:
        case Elements():
            data = value.values.tolist() if value.values.dtype.hasobject else value.values.tobytes()
            return data, value.undefined.tobytes()
        case Described():
            return value.text, {name: _contents(scope, each) for name, each in value.attributes.items()}
        case list():
            return [_contents(scope, each) for each in value]
    return repr(value)  # NaN is not equal to itself.


class WhenWritten:
    """Stops where some bytes change, whichever core writes them."""

    def __init__(self, scope: Scope, memory: Stored) -> None:
        self._index = scope.index
        self._block = scope.block
        self._memory = memory
        self._positions = scope.replay.write_positions(memory.area())

    def nearest(self, window: Window) -> Hit | None:
        first, stop = max(window.first + window.backwards, 1), window.stop + window.backwards
        positions = self._positions[self._positions.searchsorted(first) : self._positions.searchsorted(stop)]
        for position in positions[:: -1 if window.backwards else 1].tolist():
            before, after = (Scope(self._index, each, self._block) for each in (position - 1, position))
            old, new = (scope.read(self._memory).flattened() for scope in (before, after))
            differs = old.values.view(f"V{old.values.itemsize}") != new.values.view(f"V{old.values.itemsize}")
            if (changed := np.flatnonzero(differs | (old.undefined != new.undefined))).size:
                report = self._report(after, old, new, changed, window.backwards)
                return Hit(position - window.backwards, report)
        return None

    def _report(
        self, scope: Scope, old: Elements, new: Elements, changed: np.ndarray, backwards: bool
    ) -> tuple[str, ...]:
        memory, shown = self._memory, changed[: _MOST_CHANGES_SHOWN + 1]
        first = memory.offset_of(int(changed[0]))
        lines = _old_and_new(brief(scope, old.pick(shown)), brief(scope, new.pick(shown)), backwards)
        if memory.shape:
            lines = (f"Changed: {spans('element', changed)} of the {memory.size:,} watched", *lines)
        writer = scope.replay.last_writer(Area(memory.space, first, memory.dtype.itemsize), scope.position)
        if writer is None or writer.position != scope.position:
            return lines
        return (*lines, f"{'Undid' if backwards else 'Written by'} {writer_text(scope.replay, writer)}")


class OnlyIf:
    """Stops where a watchpoint does, if a condition holds once the change has been made."""

    def __init__(self, watchpoint: Trigger, condition: Probe) -> None:
        self._watchpoint = watchpoint
        self._condition = condition

    def nearest(self, window: Window) -> Hit | None:
        while (hit := self._watchpoint.nearest(window)) and not self._condition.at(hit.position + window.backwards)[0]:
            window = window._replace(stop=hit.position) if window.backwards else window._replace(first=hit.position + 1)
        return hit


def _old_and_new(old: str, new: str, backwards: bool) -> tuple[str, ...]:
    """As in gdb, the new value is the one that shows where it stops, whichever way it was going."""
    return (f"Old value = {new}", f"New value = {old}") if backwards else (f"Old value = {old}", f"New value = {new}")
