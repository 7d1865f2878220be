"""Lines of styled text. Every piece passes through here, so that users' text stays text."""

import os

from rich.text import Text

from ...emulator.text import printable

Piece = str | tuple[str, str]


def line(*pieces: Piece) -> Text:
    """Each piece is some text, or text and its style."""
    styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    return Text.assemble(*((printable(text), style) for text, style in styled))


def paragraph(text: str, style: str = "") -> list[Text]:
    return [line((each, style)) for each in text.split("\n")]


def brief_place(file: str, number: int) -> str:
    return f"{os.path.basename(file)}:{number}"
