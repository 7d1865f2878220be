"""What the commands that only look print: `list`, `backtrace`, `disassemble`, and the place after a move."""

from rich.text import Text

from ...emulator import Finding
from ...emulator.text import counted
from ..places import with_short_paths
from ..settings import settings_text
from .cursor import Stop
from .debugger import Debugger, cursor_of
from .instructions import instruction_text
from .lines import brief_place, line
from .scope import Scope

LINES_LISTED = 10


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
    return lines + ([event_line(debugger, debugger.position)] if debugger.event else [])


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
        lines.append(event_line(debugger, number))
        last_place = place
    return lines


def _frame_line(debugger: Debugger, number: int) -> Text:
    function, file, at, source = debugger.frames[number]
    return line(f"{function} at ", (brief_place(file, at), "bold blue"), f"  {source}".rstrip())


def event_line(debugger: Debugger, number: int) -> Text:
    event = debugger.run.trace[number]
    core = f", core {event.core}" if debugger.run.options.get("blocks", 1) != 1 else ""
    core += f", block {event.block}" if event.block != event.core else ""
    inside = f"  in {event.scope}" if event.scope and "assembly" not in event.config else ""
    head = f"{'=>' if number == debugger.position else '  '} event {number}{core}: "
    text = instruction_text(event, Scope(cursor_of(debugger).index, number).names_of_values())
    address = f"{event.config['pc']}  " if "pc" in event.config else ""
    settings = settings_text(event.config).removeprefix(f"pc={address.strip()}").strip()
    return line(head, (address, "dim"), (text, "bold cyan"), (f"  {settings}".rstrip() + inside, "dim"))
