"""Rows of the screen. All text passes through here, so that none is read as markup or drives the terminal."""

from collections.abc import Iterable
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from ...emulator.text import printable

Piece = str | tuple[str, str]

_console = cache(Console)


def row(*pieces: Piece) -> Strip:
    """Each piece is some text, or text and its style."""
    styled = ((piece, "") if isinstance(piece, str) else piece for piece in pieces)
    return Strip(Segment(printable(text), Style.parse(style)) for text, style in styled)


def row_of(text: Text) -> Strip:
    segments = text.render(_console())
    base = _console().get_style(text.style)
    return Strip(Segment(printable(each.text), base + each.style) for each in segments)


def wrapped(lines: Iterable[Text], width: int) -> list[Strip]:
    """A line that is too long goes on below, a little further in than it began."""
    rows = []
    for line in lines:
        if line.cell_len <= width:
            rows.append(row_of(line))
            continue
        indent = len(line.plain) - len(line.plain.lstrip())
        margin = min(indent, width // 2)
        first, *rest = line[indent:].wrap(_console(), max(width - margin - 2, 1))
        rows.append(row(" " * margin) + row_of(first))
        rows += [row(" " * (margin + 2)) + row_of(each) for each in rest]
    return rows


def fitted(strip: Strip, width: int, style: str = "") -> Strip:
    """Exactly `width` cells, on a ground of `style`. A cut is marked, so that half a number is not read as a whole."""
    if strip.cell_length > width > 0 and strip.crop(width).text.strip():
        strip = strip.crop(0, width - 1) + row("…")
    return strip.crop_extend(0, max(width, 0), Style.null()).apply_style(Style.parse(style))


def spread(left: Strip, right: Strip, width: int) -> Strip:
    """`right` goes at the right edge, if there is room for both."""
    gap = width - left.cell_length - right.cell_length
    return left + row(" " * gap) + right if gap > 0 else left


def padded(text: str, width: int) -> str:
    text = printable(text)
    return (text if cell_len(text) <= width else f"{text[: width - 1]}…") + " " * (width - cell_len(text))


def flowed(items: Iterable[Strip], width: int, gap: int = 2) -> list[Strip]:
    """As many items to a row as fit."""
    rows: list[Strip] = []
    for item in items:
        if rows and rows[-1].cell_length + gap + item.cell_length <= width:
            rows[-1] += row(" " * gap) + item
        else:
            rows.append(item)
    return rows
