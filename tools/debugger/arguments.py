"""Reads what follows the name of a command."""

import re

from .syntax import Expression

_FORMATTED = re.compile(r"(?:/([\w/]*))?\s*(.*)", re.DOTALL)


def whole_number(text: str) -> int:
    if not re.fullmatch(r"[0-9][0-9_,]{0,24}", text):
        raise ValueError(f"`{text}` is not a whole number")
    return int(re.sub("[_,]", "", text))


def among(numbers: str, known: list[int], noun: str) -> list[int]:
    """The numbers given, or all that are known."""
    chosen = list(dict.fromkeys(map(whole_number, numbers.replace(",", " ").split()))) or known
    for number in chosen:
        if number not in known:
            raise ValueError(f"there is no {noun} {number}")
    return chosen


def formatted(arguments: str) -> tuple[str, Expression]:
    """What follows a slash, and the expression after it."""
    match = _FORMATTED.fullmatch(arguments)
    assert match is not None
    return match[1] or "", Expression.parse(match[2])
