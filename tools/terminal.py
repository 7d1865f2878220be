"""Writing to the terminal. Text is never read as markup, and control characters are spelled out."""

import json
import math
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from rich.console import Console
from rich.style import Style
from rich.table import Table
from rich.text import Text

from ..emulator.text import printable

Cell = str | int | Text

_DIAGNOSTIC_STYLES = {
    "error": "bold red",
    "warning": "bold yellow",
    "note": "bold cyan",
    "help": "bold green",
    "place": "bold blue",
    "failed": "bold red",
}
_DIAGNOSTIC_PART = re.compile(
    r"^(?P<error>error(\[[\w-]+\])?:)|^(?P<warning>warning\[[\w-]+\]:)|^ *(?P<note>note:)|^ *(?P<help>help:)"
    r"|^ +(?P<place>\S.*?:\d+)(?=  |$)|(?<=  )(?P<failed>DIFFERS|ERROR|RAISED|DIED)(?=  |$)"
)


@cache
def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def width() -> int:
    return max(_console().width, 40)


@cache
def is_terminal() -> bool:
    return _console().is_terminal and not _console().is_dumb_terminal


def paint(text: str, style: str = "") -> str:
    """One line's worth of `text`, made safe, and styled if there is a terminal to show it."""
    if text and style and is_terminal() and not _console().no_color:
        return Style.parse(style).render(printable(text))
    return printable(text)


def say(text: str = "", style: str = "") -> None:
    for line in text.split("\n"):
        print(paint(line, style))


def say_diagnostic(text: str) -> None:
    """Print findings in a compiler's colours: the severity, the headline, each place, the notes and the help."""
    for line in text.split("\n"):
        pieces, end = [], 0
        for part in _DIAGNOSTIC_PART.finditer(line):
            kind = next(kind for kind in _DIAGNOSTIC_STYLES if part[kind])
            pieces += [paint(line[end : part.start(kind)]), paint(part[kind], _DIAGNOSTIC_STYLES[kind])]
            end = part.end(kind)
        print("".join(pieces) + paint(line[end:], "bold" if line.startswith(("error", "warning")) else ""))


def say_wrapped(paragraph: str, style: str = "", indent: str = "") -> None:
    say(textwrap.fill(paragraph, min(width(), 100), subsequent_indent=indent, break_on_hyphens=False), style)


def complain(text: str) -> None:
    print("\n".join(printable(line) for line in text.split("\n")), file=sys.stderr)


def say_table(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Only the last column wraps. Columns of integers are set to the right."""
    rows = list(rows)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, heading in enumerate(headings):
        numeric = all(isinstance(row[index], int) for row in rows)
        is_last = index == len(headings) - 1
        table.add_column(heading, justify="right" if numeric else "left", no_wrap=not is_last, overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else cell for cell in row))
    with _console().capture() as capture:
        _console().print(table)
    for line in capture.get().splitlines():
        print(line.rstrip())


def to_json(facts: Any, indent: int | None = None) -> str:
    return json.dumps(_finite(facts), indent=indent, default=str)


def say_json(facts: Any) -> None:
    print(to_json(facts, indent=2))


def _finite(facts: Any) -> Any:
    """JSON has no NaN or infinity, so they become the strings "nan", "inf" and "-inf"."""
    if isinstance(facts, dict):
        return {key: _finite(value) for key, value in facts.items()}
    if isinstance(facts, list | tuple):
        return [_finite(item) for item in facts]
    return str(facts) if isinstance(facts, float) and not math.isfinite(facts) else facts
