"""The stepping API, on which the command language and the terminal application sit."""

import operator
import re
from typing import Any

import numpy as np

from ...emulator import Event, Run
from ...emulator.text import spans
from .breakpoints import (
    AtEvents,
    Breakpoint,
    Hit,
    OnlyIf,
    Trigger,
    WhenChanged,
    WhenTrue,
    WhenWritten,
    Window,
    condition,
    trigger_of,
)
from .causes import Cause
from .conditions import candidates_for, checked
from .cursor import Cursor, Frame, Stop
from .display import brief, what_is
from .evaluator import Absent
from .locations import locate
from .syntax import Expression
from .values import Made, Stored
from .why import Explainer

_FIRST_WINDOW, _WIDEST_WINDOW = 256, 16384
_STATE_FIRST = ("vl", "vlmax", "sew", "lmul", "policy")
_CONDITION = re.compile(r"(?:^|\s)if\b", re.IGNORECASE)


class Debugger:
    """Steps forwards and backwards through a run that was recorded with `record="values"`.

    At `position` n, n events have run and event n is about to. A clean run opens at 0, and any other where it stopped
    or at its first error. Each move gives a `Stop`. A request that makes no sense raises `ValueError`.
    """

    def __init__(self, run: Run) -> None:
        if not isinstance(run, Run):
            raise TypeError(f"Debugger takes a Run, such as Machine.run gives, not {type(run).__name__}")
        self._cursor = cursor = Cursor(run)
        self._breakpoints: dict[int, Breakpoint] = {}
        self._numbers_given = 0
        drawn = zip(run.findings, cursor.replay.finding_positions(), strict=True)
        errors = [int(at[0]) for finding, at in drawn if finding.severity == "error" and at.size]
        if cursor.replay.stop.kind != "finished" or errors:
            cursor.move(min(errors) if cursor.replay.stop.kind == "finished" else len(run.trace))
            self._stop = cursor.stop_here("finding")
        else:
            self._stop = cursor.stop_here("start" if run.trace else "moved")

    @property
    def run(self) -> Run:
        return self._cursor.replay.run

    @property
    def position(self) -> int:
        return self._cursor.position

    @property
    def event(self) -> Event | None:
        """The one about to run, or None at the end."""
        return None if self._cursor.is_at_end else self.run.trace[self.position]

    @property
    def stop(self) -> Stop:
        """What the last move gave."""
        return self._stop

    @property
    def cores(self) -> list[int]:
        return self._cursor.cores

    @property
    def core(self) -> int | None:
        """The core that steps and breakpoints keep to, or None for all. Setting it moves to that core's next event."""
        return self._cursor.followed

    @core.setter
    def core(self, core: int | None) -> None:
        cursor = self._cursor
        if core is not None and core not in cursor.cores:
            raise ValueError(f"core {core} ran nothing; this run has {spans('core', cursor.cores)}")
        cursor.followed, cursor.frame = core, 0
        if core is not None and not cursor.is_at_end and (events := cursor.index.of_core(core)).size:
            self._arrive(int(events[min(events.searchsorted(self.position), events.size - 1)]))

    @property
    def frames(self) -> list[Frame]:
        """The `function`, `file`, `line` and `source` of each active call, innermost first."""
        return [Frame(each.function, each.file, each.line, each.source) for each in self._cursor.scope().frames]

    @property
    def frame(self) -> int:
        """Which of `frames` names are looked up in. Every move sets it back to 0."""
        return self._cursor.frame

    @frame.setter
    def frame(self, number: int) -> None:
        if not 0 <= number < (count := len(self.frames)):
            raise ValueError(
                f"there is no frame {number}: "
                + (f"the outermost is {count - 1}" if count else "no function is running")
            )
        self._cursor.frame = number

    def goto(self, position: int) -> Stop:
        if not 0 <= operator.index(position) <= len(self.run.trace):
            raise ValueError(f"there is no position {position}: the run goes from 0 to {len(self.run.trace)}")
        return self._arrive(int(position))

    def step(self, count: int = 1, *, over_calls: bool = False) -> Stop:
        """Like every move but `resume` and `reverse`, it passes over breakpoints."""
        if over_calls and _checked_count(count) and self.event is not None:
            return self._arrive(self._cursor.index.over_calls(self.position, count))
        return self._step(_checked_count(count))

    def back(self, count: int = 1) -> Stop:
        return self._step(-_checked_count(count))

    def next(self, count: int = 1) -> Stop:
        """To the next line of the chosen frame, over any calls."""
        return self._by_line(_checked_count(count), backwards=False)

    def reverse_next(self, count: int = 1) -> Stop:
        """To the start of this line, or if that is here, of the line before."""
        return self._by_line(_checked_count(count), backwards=True)

    def finish(self) -> Stop:
        """To the first event after the chosen frame has returned."""
        return self._by_line(1, backwards=False, levels_out=1)

    def reverse_finish(self) -> Stop:
        """To the start of the line that called the chosen frame."""
        return self._by_line(1, backwards=True, levels_out=1)

    def resume(self) -> Stop:
        """To the next breakpoint or watchpoint, or the end. As the first move, it can stop at event 0."""
        return self._search(self.position + self._cursor.has_moved, backwards=False)

    def reverse(self) -> Stop:
        """To the last breakpoint or watchpoint before here, or the start."""
        return self._search(self.position, backwards=True)

    @property
    def breakpoints(self) -> list[Breakpoint]:
        return list(self._breakpoints.values())

    def break_at(self, where: str | int) -> Breakpoint:
        """Such as 14, "add.py:14", "vfadd", "vfadd if vl < 8", "if n == 3" or "finding"."""
        cursor = self._cursor
        place, *test = (part.strip() for part in _CONDITION.split(str(where), maxsplit=1))
        expression = checked(cursor.scope(), Expression.parse(test[0])) if test else None
        probe = expression and condition(cursor.index, expression)
        candidates = expression and candidates_for(cursor.index, expression)
        suffix = f" if {test[0]}" if test else ""
        if probe and not place:
            return self._add(suffix.strip(), WhenTrue(probe, candidates))
        location = locate(cursor.index, place or cursor.line_in_view(), cursor.file_in_view())
        events = (
            location.events
            if candidates is None
            else location.events[np.isin(location.events, candidates, kind="table")]
        )
        return self._add(location.description + suffix, AtEvents(cursor.index, events, probe), location.lines)

    def watch(self, expression: str) -> Breakpoint:
        """Memory and registers are watched as the bytes that the expression means now, and anything else by value."""
        scope = self._cursor.scope()
        watched, *test = (part.strip() for part in _CONDITION.split(expression, maxsplit=1))
        parsed = checked(scope, Expression.parse(watched))
        try:
            value = scope.evaluate(parsed)
        except Absent:
            value = None
        if isinstance(value, Made) and value.is_whole_register and scope.frame_with(watched) is None:
            value = value.register
        if isinstance(value, Stored) and not value.size:
            raise ValueError(f"`{parsed.text}` has no elements to watch")
        trigger = WhenWritten(scope, value) if isinstance(value, Stored) else WhenChanged(scope.index, parsed)
        if test:
            trigger = OnlyIf(trigger, condition(scope.index, checked(scope, Expression.parse(test[0]))))
        remark = what_is(scope, watched, value) if isinstance(value, Stored) else ""
        return self._add(" if ".join([watched + f" ({remark})" * bool(remark), *test]), trigger)

    def delete(self, number: int) -> None:
        if self._breakpoints.pop(number, None) is None:
            raise ValueError(f"there is no breakpoint {number}")

    def evaluate(self, expression: str) -> Any:
        """A number, a word or a NumPy array. Like `np.asarray` it gives all lanes: see `undefined` and `active`."""
        scope = self._cursor.scope()
        return scope.plain(scope.evaluate(Expression.parse(expression)))

    def locals(self) -> dict[str, str]:
        """Each variable of the chosen frame, in a few words."""
        scope = self._cursor.scope()
        return {name: brief(scope, value) for name, value in scope.variables().items()}

    def state(self) -> dict[str, int | str]:
        """vl, SEW, LMUL and policy; or the mask, queues and flags."""
        state = self._cursor.scope().state
        return {name: state[name] for name in _STATE_FIRST if name in state} | state

    def why(self, expression: str, limit: int | None = None) -> Cause:
        """How a lane or an element came to be. With a `limit` of lines, only what does not fit is folded."""
        return Explainer(self._cursor, limit).expression(Expression.parse(expression))

    def __repr__(self) -> str:
        return f"<Debugger of {self.run.kernel} at position {self.position} of {len(self.run.trace)}>"

    def _add(self, description: str, trigger: Trigger, lines: frozenset[tuple[str, int]] = frozenset()) -> Breakpoint:
        self._numbers_given += 1
        added = self._breakpoints[self._numbers_given] = Breakpoint(self._numbers_given, description, lines, trigger)
        return added

    def _arrive(self, position: int, *why: Any) -> Stop:
        self._cursor.move(position)
        self._stop = self._cursor.stop_here(*why)
        return self._stop

    def _to_start(self) -> Stop:
        if self.core is not None and (events := self._cursor.index.of_core(self.core)).size:
            return self._arrive(int(events[0]), "start", f"This is the start of core {self.core}.")
        return self._arrive(0, "start", "This is the start of the run.")

    def _step(self, distance: int) -> Stop:
        end = len(self.run.trace)
        if self.core is None:
            target = self.position + distance
            return self._to_start() if target < 0 else self._arrive(min(target, end))
        events = self._cursor.index.of_core(self.core)
        at = int(events.searchsorted(self.position)) + distance
        return self._to_start() if at < 0 else self._arrive(int(events[at]) if at < events.size else end)

    def _by_line(self, count: int, backwards: bool, levels_out: int = 0) -> Stop:
        cursor = self._cursor
        cursor.interrupted.clear()
        for _ in range(count):
            level = len(self.frames) - 1 - self.frame - levels_out
            target = cursor.index.next_visit(self.position, cursor.block, level, backwards, self.core)
            if target is None:
                return self._to_start() if backwards else self._arrive(len(self.run.trace))
            self._arrive(target)
            if cursor.interrupted.is_set():
                return self._arrive(target, "interrupted", "Interrupted.")
        return self._stop

    def _search(self, edge: int, backwards: bool) -> Stop:
        """In growing windows, so that a slow condition is not tried far past another breakpoint's stop."""
        end, size = len(self.run.trace), _FIRST_WINDOW
        active = [each for each in self.breakpoints if each.enabled]
        self._cursor.interrupted.clear()
        while active and (edge > 0 if backwards else edge <= end):
            first, stop = (max(edge - size, 0), edge) if backwards else (edge, min(edge + size, end + 1))
            found: list[tuple[Breakpoint, Hit]] = []
            for each in active:
                if hit := _nearest(each, Window(first, stop, backwards, self.core)):
                    found = [*(other for other in found if other[1].position == hit.position), (each, hit)]
                    first, stop = (hit.position, stop) if backwards else (first, hit.position + 1)
            if found:
                report = "\n".join(text for each, hit in found for text in (str(each), *hit.report))
                return self._arrive(found[0][1].position, found[0][0].kind, report, found[0][0])
            edge, size = first if backwards else stop, min(2 * size, _WIDEST_WINDOW)
            if self._cursor.interrupted.is_set():
                return self._arrive(edge if backwards else edge - 1, "interrupted", "Interrupted.")
        return self._to_start() if backwards else self._arrive(end)


def cursor_of(debugger: Debugger) -> Cursor:
    """What the other tools need in order to draw the debugger's place in the run."""
    return debugger._cursor


def _nearest(breakpoint: Breakpoint, window: Window) -> Hit | None:
    try:
        return trigger_of(breakpoint).nearest(window)
    except ValueError as error:
        raise ValueError(f"{breakpoint.kind} {breakpoint.number}: {error}") from None


def _checked_count(count: int) -> int:
    if operator.index(count) < 0:
        raise ValueError(f"a count cannot be negative, as {count} is")
    return int(count)
