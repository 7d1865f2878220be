"""What the commands that only look print: `info`, `list`, `backtrace`, `disassemble`, and the place after a move."""

from collections.abc import Callable

import numpy as np
from rich.text import Text

from ...emulator import Finding
from ...emulator.text import counted
from ..places import with_short_paths
from ..settings import settings_text
from .cursor import Stop
from .debugger import Debugger, cursor_of
from .display import brief, show
from .formats import Format
from .instructions import instruction_text, operands_of
from .lines import brief_place, line, paragraph

LINES_LISTED = 10
_MOST_EVENTS_NAMED = 5
_MOST_LABELS = 200


def stop_lines(stop: Stop) -> list[Text]:
    """Why a move ended, and the findings there."""
    headline, *rest = stop.message.split("\n")
    lines = [line((headline, "bold")), *map(line, rest)] if headline else []
    return lines + [each for finding in stop.findings for each in finding_lines(finding)]


def finding_lines(finding: Finding) -> list[Text]:
    headline, *rest = str(with_short_paths(finding)).split("\n")
    return [line((headline, "bold red" if finding.severity == "error" else "bold yellow")), *map(line, rest)]


def place_lines(debugger: Debugger) -> list[Text]:
    """The line of the chosen frame, and the instruction about to run."""
    lines = [_frame_line(debugger, debugger.frame)] if debugger.frames else []
    return lines + ([_event_line(debugger, debugger.position)] if debugger.event else [])


def backtrace(debugger: Debugger) -> list[Text]:
    count = len(debugger.frames)
    numbered = [line((f"#{each}{'*' if each == debugger.frame else ' '} ", "bold")) for each in range(count)]
    return [head + _frame_line(debugger, each) for each, head in enumerate(numbered)] or [
        line("No function is running.")
    ]


def source_lines(debugger: Debugger, file: str, first: int) -> list[Text]:
    """`=>` marks the line that is running, and `B` a breakpoint."""
    text = cursor_of(debugger).replay.files.get(file)
    if text is None:
        raise ValueError(f"the source of {file or 'this run'} was not recorded")
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    if first > len(lines):
        raise ValueError(f"{file} has only {counted(len(lines), 'line')}")
    running = [(frame.file, frame.line) for frame in debugger.frames[debugger.frame :][:1]]
    marked = {each for breakpoint in debugger.breakpoints for each in breakpoint.lines}
    return [
        line(
            ("B" if (file, number) in marked else " ", "red"),
            ("=>" if (file, number) in running else "  ", "bold"),
            (f"{number:>4}  ", "dim"),
            source.expandtabs(4).rstrip(),
        )
        for number, source in enumerate(lines[first - 1 : first - 1 + LINES_LISTED], first)
    ]


def disassembly(debugger: Debugger, around: int) -> list[Text]:
    """Events of the core in view, each source line above its first."""
    index, trace = cursor_of(debugger).index, debugger.run.trace
    core = trace[around].core if around < len(trace) else cursor_of(debugger).core
    events = index.of_core(core)
    first = max(int(events.searchsorted(around)) - LINES_LISTED // 2, 0)
    lines, last_place = [], ""
    for number in events[first : first + LINES_LISTED].tolist():
        event = trace[number]
        if (place := brief_place(event.file, event.line)) != last_place:
            lines.append(line((f"{place}  {event.source}".rstrip(), "dim")))
        lines.append(_event_line(debugger, number))
        last_place = place
    return lines


def _frame_line(debugger: Debugger, number: int) -> Text:
    function, file, at, source = debugger.frames[number]
    return line(f"{function} at ", (brief_place(file, at), "bold blue"), f"  {source}".rstrip())


def _event_line(debugger: Debugger, number: int) -> Text:
    event = debugger.run.trace[number]
    core = f", core {event.core}" if debugger.run.options.get("blocks", 1) != 1 else ""
    core += f", block {event.block}" if event.block != event.core else ""
    inside = f"  in {event.scope}" if event.scope and "assembly" not in event.config else ""
    head = f"{'=>' if number == debugger.position else '  '} event {number}{core}: "
    return line(head, (instruction_text(event), "bold cyan"), (f"  {settings_text(event)}".rstrip() + inside, "dim"))


def _named(values: dict[str, str], otherwise: str) -> list[Text]:
    return [line((name, "bold"), f" = {text}") for name, text in values.items()] or [line(otherwise)]


def _breakpoints(debugger: Debugger, _: int) -> list[Text]:
    listed = [line(str(each), " (disabled)" * (not each.enabled)) for each in debugger.breakpoints]
    return listed or [line("No breakpoints or watchpoints.")]


def _locals(debugger: Debugger, _: int) -> list[Text]:
    is_compiled = cursor_of(debugger).index.is_compiled
    return _named(
        debugger.locals(), "Compiled code has no locals by name; see `info registers`." if is_compiled else "No locals."
    )


def _state(debugger: Debugger, _: int) -> list[Text]:
    return _named({name: str(value) for name, value in debugger.state().items()}, "No state has been set yet.")


def _registers(debugger: Debugger, width: int) -> list[Text]:
    scope = cursor_of(debugger).scope()
    labels = sorted(scope.labels.values(), key=lambda label: (label.space, label.start))
    held = [label for label in labels if scope.is_register(label.space)]
    registers = {label.name: scope.stored_as(label) for label in held}
    defined = {name: brief(scope, each) for name, each in registers.items() if not scope.read(each).undefined.all()}
    return _state(debugger, width) + (_named(defined, "No register is defined.") if registers else [])


def _memory(debugger: Debugger, _: int) -> list[Text]:
    scope, lines = cursor_of(debugger).scope(), []
    labels = [label for label in scope.labels.values() if not scope.is_register(label.space)]
    for label in labels[:_MOST_LABELS]:
        memory, space = scope.stored_as(label), scope.replay.spaces[label.space]
        where = "global memory" if space.block is None else f"{space.name} from byte {label.start}"
        lines.append(line((label.name, "bold"), f": {' x '.join(map(str, memory.shape))} x {memory.dtype}, in {where}"))
    more = [line(f"and {len(labels) - _MOST_LABELS:,} more")] if len(labels) > _MOST_LABELS else []
    return lines + more or [line("No arrays or buffers.")]


def _event(debugger: Debugger, width: int) -> list[Text]:
    if (event := debugger.event) is None:
        return [line("No instruction is left to run.")]
    scope = cursor_of(debugger).scope()
    lines = [_event_line(debugger, event.number), line(f"on pipe {event.pipe}, cycles {event.start}-{event.end}")]
    for role, elements in operands_of(scope.replay, event.number):
        lines += show(scope, role, elements, Format(), width)
    return lines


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
    "cores": _cores,
    "threads": _cores,
    "findings": _findings,
}
