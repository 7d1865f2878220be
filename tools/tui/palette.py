"""The colours. No meaning rests on colour alone: each of these goes with a mark or a word."""

from rich.color import Color
from rich.terminal_theme import TerminalTheme
from textual.theme import Theme

PAPER, RAISED, RULE = "#11151c", "#1d2430", "#3a4557"
INK, QUIET, FAINT = "#dde3ec", "#93a0b4", "#66738a"
BLUE, GREEN, AMBER, RED, VIOLET, TEAL = "#7cb7ff", "#8fdc9a", "#ffcb6b", "#ff8585", "#cfa6ff", "#6fd9d2"

NAME = f"bold {BLUE}"
CURRENT = "on #3b3520"
CHOSEN = "on #2a3850"
CURSOR = f"bold {PAPER} on {INK}"

OPERAND = f"{INK} on #1f3a5c"
RESULT = "bold #eaffee on #23583a"
PLAIN = f"{INK} on {RAISED}"
MASKED = f"{QUIET} on {RAISED}"
TAIL = FAINT
UNUSED = QUIET
SOURCE = f"bold underline {PAPER} on {AMBER}"
CHANGED = f"bold {AMBER} on #3b3520"
UNDEFINED = "#ffd9d9 on #6b2a33"
CLAMPED = "#fff1cf on #6b5217"

SEVERITIES = {"error": f"bold {RED}", "warning": f"bold {AMBER}"}
SERIES = (BLUE, GREEN, VIOLET, TEAL, "#f5a97f", "#f2a7d8")

THEME = Theme("lanescope", primary=BLUE, accent=AMBER, foreground=INK, background=PAPER, surface=PAPER, panel=RAISED)

# What the commands' own styles, such as "red", come to.
_PAPER, _INK, *_NAMED = (
    Color.parse(each).get_truecolor() for each in (PAPER, INK, PAPER, RED, GREEN, AMBER, BLUE, VIOLET, TEAL, INK)
)
NAMED_COLOURS = TerminalTheme(_PAPER, _INK, list(_NAMED))
