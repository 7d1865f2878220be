"""What `info` prints for each topic."""

import re
from collections.abc import Callable

import numpy as np
from rich.text import Text

from ...emulator.journal import Label
from .debugger import Debugger, cursor_of
from .display import brief, show
from .formats import Format
from .instructions import operands_of
from .lines import brief_place, line, paragraph
from .reports import event_line, finding_lines, place_lines
from .scope import Scope
from .values import Made

_MOST_EVENTS_NAMED = 5
_MOST_LABELS = 200
_MOST_LANES = 32
_GIVEN = re.compile(r"f?a\d|v\d+|sp|ra|gp|tp")


def _named(values: dict[str, str], otherwise: str) -> list[Text]:
    return [line((name, "bold"), f" = {text}") for name, text in values.items()] or [line(otherwise)]


def _breakpoints(debugger: Debugger, _: int) -> list[Text]:
    listed = [line(str(each), " (disabled)" * (not each.enabled)) for each in debugger.breakpoints]
    return listed or [line("No breakpoints or watchpoints.")]


def _locals(debugger: Debugger, _: int) -> list[Text]:
    return _named(debugger.locals(), "No locals.")


def _state(debugger: Debugger, _: int) -> list[Text]:
    return _named({name: str(value) for name, value in debugger.state().items()}, "No state has been set yet.")


def _registers(debugger: Debugger, width: int) -> list[Text]:
    scope = cursor_of(debugger).scope()
    labels = sorted(scope.labels.values(), key=lambda label: (label.space, label.start))
    shown, covered = {}, range(0)
    for label in (each for each in labels if scope.is_register(each.space)):
        in_group = scope.is_vector_register(label.space) and label.start in covered
        if in_group or not _is_in_use(scope, label):
            continue
        shown[label.name] = brief(scope, value := scope.value_of(label))
        if isinstance(value, Made) and value.register:
            covered = range(*value.register.area().extent())
    others = [line(("The other registers have not been written.", "dim"))] if scope.index.is_compiled else []
    return _state(debugger, width) + (_named(shown, "") if shown else []) + others


def _is_in_use(scope: Scope, register: Label) -> bool:
    """Whether the kernel has written it, or was given it. The rest hold what any caller might have left there."""
    memory = scope.stored_as(register)
    if (writer := scope.replay.last_writer(memory.area(), scope.position)) is None:
        return False
    return writer.position > 0 or bool(_GIVEN.fullmatch(register.name) and not scope.read(memory).undefined.all())


def _memory(debugger: Debugger, _: int) -> list[Text]:
    scope, lines = cursor_of(debugger).scope(), []
    labels = [label for label in scope.labels.values() if not scope.is_register(label.space)]
    for label in sorted(labels, key=lambda label: (label.space, label.start))[:_MOST_LABELS]:
        memory, space = scope.stored_as(label), scope.replay.spaces[label.space]
        where = "global memory" if space.block is None else f"{space.name} from byte {label.start}"
        where = "a register" if label.kind == "register" else where
        lines.append(line((label.name, "bold"), f": {' x '.join(map(str, memory.shape))} x {memory.dtype}, in {where}"))
    more = [line(f"and {len(labels) - _MOST_LABELS:,} more")] if len(labels) > _MOST_LABELS else []
    return lines + more or [line("No arrays or buffers.")]


def _event(debugger: Debugger, width: int) -> list[Text]:
    if (event := debugger.event) is None:
        return [line("No instruction is left to run.")]
    scope = cursor_of(debugger).scope()
    lines = [event_line(debugger, event.number), line(f"on pipe {event.pipe}, cycles {event.start}-{event.end}")]
    for role, elements in operands_of(scope.replay, event.number):
        lines += show(scope, role, elements, Format(), width, _MOST_LANES)
    return lines


def _frame(debugger: Debugger, _: int) -> list[Text]:
    return place_lines(debugger) or [line("No function is running.")]


def _cores(debugger: Debugger, _: int) -> list[Text]:
    cursor, lines = cursor_of(debugger), []
    for core in cursor.cores:
        events = cursor.index.of_core(core)
        frames = cursor.replay.frames(cursor.position, cursor.replay.block_at(cursor.position, core))
        where = f"at {brief_place(frames[0].file, frames[0].line)}  {frames[0].source}" if frames else "returned"
        done = f"{events.searchsorted(cursor.position):,} of {events.size:,} run"
        lines.append(line((f"{'*' if core == cursor.core else ' '} core {core}", "bold"), f": {done}, {where}"))
    return lines


def _findings(debugger: Debugger, _: int) -> list[Text]:
    lines = []
    for finding, positions in zip(debugger.run.findings, cursor_of(debugger).replay.finding_positions(), strict=True):
        events = np.unique(positions).tolist()
        named = [
            "the end" if each == len(debugger.run.trace) else f"event {each}" for each in events[:_MOST_EVENTS_NAMED]
        ]
        more = f" and {len(events) - len(named):,} more" * (len(events) > len(named))
        lines += finding_lines(finding) + paragraph(f"  at {', '.join(named)}{more}", "dim")
    return lines or [line("No findings.")]


INFO: dict[str, Callable[[Debugger, int], list[Text]]] = {
    "breakpoints": _breakpoints,
    "watchpoints": _breakpoints,
    "locals": _locals,
    "args": _locals,
    "state": _state,
    "registers": _registers,
    "memory": _memory,
    "event": _event,
    "frame": _frame,
    "cores": _cores,
    "threads": _cores,
    "findings": _findings,
}
