"""Elements as cells of one width. Each state has a mark of its own as well as a colour."""

import numpy as np

from ...emulator.events import CLAMPED, MASKED, TAIL, UNDEFINED
from ..debugger.formats import format_values
from . import palette
from .rows import Piece

# Further states of an operand's lane: no active lane of the result comes from it; it was not read at all.
UNUSED, ABSENT = "-", " "
FORMATS = {"": "short", "f": "exact", "x": "hexadecimal", "d": "signed", "u": "unsigned", "t": "binary"}
LEGEND: list[Piece] = [
    (" x ", palette.RESULT),
    (" active  ", palette.QUIET),
    ("[x]", palette.MASKED),
    (" masked  ", palette.QUIET),
    ("░░x", palette.TAIL),
    (" tail  ", palette.QUIET),
    (" ? ", palette.UNDEFINED),
    (" undefined", palette.QUIET),
]
WORDS = {MASKED: "masked off", TAIL: "tail", UNUSED: "not used", UNDEFINED: "undefined", CLAMPED: "did not fit"}
ADDRESS_REGISTERS = ("ra", "sp", "gp", "tp")  # Shown in hexadecimal.
_MARKS = {UNDEFINED: "?", CLAMPED: "!"}
_STYLES = {UNDEFINED: palette.UNDEFINED, CLAMPED: palette.CLAMPED}
_SHORT, _ROOMY = 6, 7


def texts_of(values: np.ndarray, letter: str) -> list[str]:
    """Only the short format rounds, and only floats."""
    is_float = "float" in values.dtype.name
    texts = format_values(values, "" if letter == "f" else letter)
    if letter or not is_float:
        return texts
    return [text if len(text) <= _SHORT else _rounded(float(text)) for text in texts]


def lane_texts(values: np.ndarray, notes: np.ndarray, letter: str) -> list[str]:
    """The short format leaves out what an undefined lane holds: its digits would widen every cell."""
    texts = texts_of(values, letter)
    return texts if letter else ["" if note == UNDEFINED else text for text, note in zip(texts, notes, strict=True)]


def _rounded(number: float) -> str:
    if 1e-2 <= abs(number) < 1e6:
        return f"{number:.{max(4 - len(str(int(abs(number)))), 0)}f}"
    return f"{number:.1e}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def marked(text: str, state: str, note: str) -> str:
    if state == ABSENT:
        return "·"
    text += _MARKS.get(note, "")
    return f"[{text}]" if state == MASKED else f"░{text}" if state == TAIL else text


def widest(values: np.ndarray, states: np.ndarray, notes: np.ndarray, letter: str) -> int:
    return max(map(len, map(marked, lane_texts(values, notes, letter), states, notes)), default=1)


def per_row(width: int, cell_width: int) -> int:
    """A power of two, so that rows start where registers and blocks do."""
    return 1 << max(width // (cell_width + 1), 1).bit_length() - 1


def roomy(width: int, count: int, cell_width: int) -> int:
    """Cells grow into spare room, which also keeps them from changing width at every step."""
    return max(cell_width, min(width // count - 1, _ROOMY))


def cell(text: str, state: str, note: str, width: int, style: str) -> tuple[str, str]:
    """`style` is that of an active lane with nothing to note."""
    text = marked(text, state, note)
    if state == MASKED:
        return f"[{text[1:].rjust(width - 1)}", palette.MASKED
    if state == TAIL:
        return text.rjust(width, "░"), palette.TAIL
    if state in (UNUSED, ABSENT):
        return text.rjust(width), palette.UNUSED
    return text.rjust(width), _STYLES.get(note, style)


def in_full(value: np.ndarray, state: str, note: str) -> str:
    """One element with all its digits and bits, whatever the format."""
    if state == ABSENT:
        return "not read"
    bits = [] if value.dtype == np.bool_ else format_values(value, "x")
    words = [WORDS[each] for each in (state, note) if each in WORDS]
    return "  ".join([*format_values(value), *bits, ", ".join(words)]).rstrip()
