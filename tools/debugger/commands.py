"""Carries out the commands of language.py on a `Debugger`."""

import re
from collections.abc import Callable

from attrs import evolve
from rich.text import Text

from . import reports
from .arguments import among, formatted, whole_number
from .breakpoints import Breakpoint
from .causes import tree_lines
from .conditions import checked
from .cursor import Stop
from .debugger import Debugger, cursor_of
from .display import show
from .examine import examine
from .formats import Format
from .info import INFO
from .language import COMMANDS, TOPICS, command_named, completed, help_on
from .lines import line
from .locations import file_named, first_line_of, locate
from .syntax import Expression

COMMAND_NAMES = tuple(COMMANDS)
_COMMAND = re.compile(r"(\?|[A-Za-z][A-Za-z-]*)\s*(.*)", re.DOTALL)


class Commands:
    """`shows_place=False` leaves out the source line and the instruction after a move."""

    def __init__(self, debugger: Debugger, width: int = 100, shows_place: bool = True) -> None:
        self.debugger = debugger
        self.width = width
        self.has_quit = False
        self._cursor = cursor_of(debugger)
        self._shows_place = shows_place
        self._temporary: set[Breakpoint] = set()
        self._displays: dict[int, tuple[Expression, Format]] = {}
        self._listed: tuple[str, int] | None = None

    def opening(self) -> list[Text]:
        hint = "`back` and `reverse-continue` go back from here, and `run` starts again."
        return self._arrived(self.debugger.stop) + [line((hint, "dim"))] * bool(self.debugger.position)

    def execute(self, text: str) -> list[Text]:
        """What one line of commands prints. A bad one raises `ValueError`."""
        text = text.strip()
        if not text or text.startswith("#"):
            return []
        if (match := _COMMAND.fullmatch(text)) is None:
            raise ValueError(f"`{text}` is no command; `print {text}` shows a value, and `help` lists the commands")
        name, arguments = command_named(match[1]), match[2]
        if arguments and not COMMANDS[name].arguments:
            raise ValueError(f"{name} takes no arguments")
        if not arguments and not COMMANDS[name].arguments.endswith("]") and COMMANDS[name].arguments:
            raise ValueError(f"{name} needs more: {name} {COMMANDS[name].arguments}")
        return getattr(self, f"_{name.replace('-', '_')}")(arguments)

    def _step(self, count: str) -> list[Text]:
        return self._arrived(self.debugger.step(whole_number(count or "1")))

    def _back(self, count: str) -> list[Text]:
        return self._arrived(self.debugger.back(whole_number(count or "1")))

    def _next(self, count: str) -> list[Text]:
        return self._arrived(self.debugger.next(whole_number(count or "1")))

    def _nexti(self, count: str) -> list[Text]:
        return self._arrived(self.debugger.step(whole_number(count or "1"), over_calls=True))

    def _reverse_next(self, count: str) -> list[Text]:
        return self._arrived(self.debugger.reverse_next(whole_number(count or "1")))

    def _finish(self, _: str) -> list[Text]:
        return self._arrived(self.debugger.finish())

    def _reverse_finish(self, _: str) -> list[Text]:
        return self._arrived(self.debugger.reverse_finish())

    def _advance(self, where: str) -> list[Text]:
        goal = self.debugger.break_at(where)
        try:
            stop = self._to_breakpoint(self.debugger.resume)
        finally:
            self.debugger.delete(goal.number)
        return self._arrived(evolve(stop, message="") if stop.breakpoint is goal else stop)

    def _start(self, _: str) -> list[Text]:
        self.debugger.goto(0)
        self._cursor.rewind()
        return self._place()

    def _continue(self, count: str) -> list[Text]:
        return self._repeat(self.debugger.resume, count)

    def _reverse_continue(self, count: str) -> list[Text]:
        return self._repeat(self.debugger.reverse, count)

    def _run(self, _: str) -> list[Text]:
        self._start("")
        return self._continue("")

    def _goto(self, where: str) -> list[Text]:
        where = where.lower()
        named = {"start": 0, "begin": 0, "end": len(self.debugger.run.trace)}
        return self._arrived(
            self.debugger.goto(named[where] if where in named else whole_number(where.removeprefix("%")))
        )

    def _core(self, which: str) -> list[Text]:
        before = self.debugger.position
        if which:
            self.debugger.core = None if which.lower() == "all" else whole_number(which)
        core = self.debugger.core
        following = "Following all cores" if core is None else f"Following core {core}"
        went_back = " It has nothing more to run, so this is back at its last event." * (
            self.debugger.position < before
        )
        return [line(f"{following}.{went_back}"), *self._place()]

    def _break(self, where: str) -> list[Text]:
        return _announced(self.debugger.break_at(where))

    def _tbreak(self, where: str) -> list[Text]:
        self._temporary.add(added := self.debugger.break_at(where))
        return _announced(added, ", to stop once")

    def _watch(self, expression: str) -> list[Text]:
        return _announced(self.debugger.watch(expression))

    def _delete(self, numbers: str) -> list[Text]:
        for each in self._chosen(numbers):
            self.debugger.delete(each.number)
        return []

    def _clear(self, where: str) -> list[Text]:
        place = locate(self._cursor.index, where or self._cursor.line_in_view(), self._cursor.file_in_view())
        there = [
            each for each in self.debugger.breakpoints if _place_of(each.description) == _place_of(place.description)
        ]
        if not there:
            raise ValueError(f"there is no breakpoint at {place.description}")
        for each in there:
            self.debugger.delete(each.number)
        return [line(f"Deleted breakpoint {each.number}.") for each in there]

    def _disable(self, numbers: str) -> list[Text]:
        for each in self._chosen(numbers):
            each.enabled = False
        return []

    def _enable(self, numbers: str) -> list[Text]:
        for each in self._chosen(numbers):
            each.enabled = True
        return []

    def _print(self, arguments: str) -> list[Text]:
        form, expression = formatted(arguments)
        return self._shown(expression, Format.parse(form))

    def _x(self, arguments: str) -> list[Text]:
        form, expression = formatted(arguments)
        if re.fullmatch(r"[0-9]*i", form.lower()):
            if expression.text.lower() != "$pc":
                raise ValueError("only instructions that ran can be shown: `x/i $pc`, or `disassemble N` for event N")
            return self._disassemble("")
        return examine(self._cursor.scope(), form, expression, self.width)

    def _display(self, arguments: str) -> list[Text]:
        form, expression = formatted(arguments)
        number = max(self._displays, default=0) + 1
        self._displays[number] = checked(self._cursor.scope(), expression), Format.parse(form)
        return self._displayed(number)

    def _undisplay(self, numbers: str) -> list[Text]:
        for number in among(numbers, list(self._displays), "display"):
            del self._displays[number]
        return []

    def _why(self, arguments: str) -> list[Text]:
        limit, expression = formatted(arguments)
        return tree_lines(self.debugger.why(expression.text, whole_number(limit) if limit else None), self.width)

    def _info(self, arguments: str) -> list[Text]:
        word, *names = arguments.lower().split()
        if not any(name.startswith(word) for name in INFO):
            raise ValueError(f"there is no `info {word}`; there are {', '.join(TOPICS)}")
        topic = completed(word, INFO, "topic")
        if names and topic != "registers":
            raise ValueError(f"info {topic} takes no arguments")
        if names:
            return [each for name in names for each in self._print(f"${name.lstrip('$')}")]
        return INFO[topic](self.debugger, self.width)

    def _list(self, where: str) -> list[Text]:
        """Without a line it goes on from the last listing, as in gdb."""
        file, first = self._listed or (self._cursor.file_in_view(), 0)
        if where and not where.rpartition(":")[2].isdecimal():
            file, first = first_line_of(self._cursor.index, where)
            first = max(first - reports.LINES_LISTED // 2, 1)
        elif where or not first:
            name, _, number = where.rpartition(":")
            frames = self.debugger.frames
            middle = (
                whole_number(number) if where else frames[self.debugger.frame].line if frames else self._last_line(file)
            )
            file = file_named(self._cursor.index, name) if name else file
            first = max(middle - reports.LINES_LISTED // 2, 1)
        lines = reports.source_lines(self.debugger, file, first)
        self._listed = file, first + len(lines)
        return lines

    def _disassemble(self, around: str) -> list[Text]:
        return reports.disassembly(self.debugger, whole_number(around) if around else self.debugger.position)

    def _backtrace(self, _: str) -> list[Text]:
        return reports.backtrace(self.debugger)

    def _up(self, count: str) -> list[Text]:
        return self._choose_frame(self.debugger.frame + whole_number(count or "1"))

    def _down(self, count: str) -> list[Text]:
        if not self.debugger.frame:
            raise ValueError("this is the innermost frame")
        return self._choose_frame(max(self.debugger.frame - whole_number(count or "1"), 0))

    def _frame(self, number: str) -> list[Text]:
        return (
            self._choose_frame(whole_number(number))
            if number
            else reports.place_lines(self.debugger) or self._backtrace("")
        )

    def _echo(self, text: str) -> list[Text]:
        return [line(each) for each in text.removesuffix("\\n").split("\\n")]

    def _help(self, word: str) -> list[Text]:
        return help_on(word)

    def _quit(self, _: str) -> list[Text]:
        self.has_quit = True
        return []

    def _repeat(self, move: Callable[[], Stop], count: str) -> list[Text]:
        stop = self.debugger.stop
        for _ in range(whole_number(count or "1")):
            if (stop := self._to_breakpoint(move)).breakpoint is None:
                break
        return self._arrived(stop)

    def _to_breakpoint(self, move: Callable[[], Stop]) -> Stop:
        stop = move()
        if stop.breakpoint is not None and stop.breakpoint in self._temporary:
            self.debugger.delete(stop.breakpoint.number)
        return stop

    def _arrived(self, stop: Stop) -> list[Text]:
        return reports.stop_lines(stop) + self._place()

    def _place(self) -> list[Text]:
        self._listed = None
        place = reports.place_lines(self.debugger) if self._shows_place else []
        return place + [each for number in self._displays for each in self._displayed(number)]

    def _choose_frame(self, number: int) -> list[Text]:
        self.debugger.frame, self._listed = number, None
        return [reports.backtrace(self.debugger)[number]]

    def _last_line(self, file: str) -> int:
        return next((site.line for site in reversed(self._cursor.replay.sites) if site.file == file), 1)

    def _chosen(self, numbers: str) -> list[Breakpoint]:
        known = {each.number: each for each in self.debugger.breakpoints}
        return [known[number] for number in among(numbers, list(known), "breakpoint")]

    def _shown(self, expression: Expression, form: Format) -> list[Text]:
        scope = self._cursor.scope()
        lines = show(scope, expression.text, scope.evaluate(expression), form, self.width)
        callers = {
            name: frame for name in sorted(expression.names()) if (frame := scope.frame_with(name) or 0) > scope.frame
        }
        return lines + [
            line((f"  ({name} is a variable of {scope.frames[at].function})", "dim")) for name, at in callers.items()
        ]

    def _displayed(self, number: int) -> list[Text]:
        expression, form = self._displays[number]
        try:
            first, *rest = self._shown(expression, form)
        except ValueError as error:
            first, rest = line((f"{expression.text}: {error}", "dim")), []
        return [line(f"{number}: ") + first, *rest]


def _announced(added: Breakpoint, remark: str = "") -> list[Text]:
    return [line(f"{added.kind.capitalize()} {added.number} set{remark}: {added.description}")]


def _place_of(description: str) -> str:
    """A breakpoint's description without its remark and its condition."""
    return re.split(r" \(| if ", description)[0]
