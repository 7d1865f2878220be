"""Source files in colour. A long file is coloured a stretch at a time, as it comes into view."""

import re
from bisect import bisect_right

from pygments.token import Token
from rich.style import Style
from rich.syntax import ANSISyntaxTheme, Syntax
from textual.strip import Strip

from ...emulator.text import printable
from . import palette
from .rows import row_of

_SHORTEST_STRETCH, _LONGEST_STRETCH = 40, 200
_LONGEST_LINE = 400
_DEFINITION = re.compile(r"\s{0,4}(def |class |@\w)")
_THEME = ANSISyntaxTheme(
    {
        Token.Comment: Style(color=palette.QUIET, italic=True),
        Token.Comment.Preproc: Style(color=palette.VIOLET),
        Token.Keyword: Style(color=palette.VIOLET),
        Token.Keyword.Type: Style(color=palette.TEAL),
        Token.Operator.Word: Style(color=palette.VIOLET),
        Token.Name.Builtin: Style(color=palette.TEAL),
        Token.Name.Class: Style(color=palette.BLUE, bold=True),
        Token.Name.Function: Style(color=palette.BLUE, bold=True),
        Token.Number: Style(color=palette.SERIES[4]),
        Token.String: Style(color=palette.GREEN),
    }
)
_CALLED = r"\b[A-Za-z_]\w*(?=\()"


class Highlighted:
    def __init__(self, file: str, text: str) -> None:
        self._lines = re.split(r"\r\n|\r|\n", text.removesuffix("\n"))
        # A kernel typed at a prompt or in a notebook has a name such as <stdin>.
        lexer = Syntax.guess_lexer(file.replace(".asc", ".cpp"))
        self._syntax = Syntax("", "python" if lexer == "default" else lexer, theme=_THEME)
        self._starts = [0]
        for number, line in enumerate(self._lines):
            length = number - self._starts[-1]
            if length >= _LONGEST_STRETCH or (length >= _SHORTEST_STRETCH and _DEFINITION.match(line)):
                self._starts.append(number)
        self._stretches: dict[int, list[Strip]] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: int) -> Strip:
        start = self._starts[bisect_right(self._starts, index) - 1]
        if start not in self._stretches:
            self._stretches[start] = self._colour(start)
        return self._stretches[start][index - start]

    def _colour(self, start: int) -> list[Strip]:
        end = next((each for each in self._starts if each > start), len(self))
        lines = [printable(line[:_LONGEST_LINE].expandtabs(4)) for line in self._lines[start:end]]
        code = "\n".join(lines)
        text = self._syntax.highlight(code + "\n")
        lexed, text.spans = text.spans, []
        text.highlight_regex(_CALLED, palette.BLUE)
        text.spans += lexed
        return [row_of(line) for line in text.split("\n", allow_blank=True)]
