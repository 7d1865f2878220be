"""The tree that `why` gives."""

from collections.abc import Iterator
from typing import Any

from attrs import define, field
from rich.text import Text

from .lines import line

_DEEPEST_INDENT = 48
_WIDEST_COLUMN = 44
_LEAST_SOURCE = 16


@define(eq=False, repr=False)
class Cause:
    """One value, and the `causes` that it was made from. `str` draws the tree, and `walk` visits it.

    `text` names the value, and `how` what made it: `event`, at `place`, by the line `source`. An input and a scalar
    store have no event. `element` is such as ("x", 3), if the value lay in an array, a buffer or a register.
    A remark, such as one that sums up what was folded, has no `value`.
    """

    text: str
    event: int | None = None
    value: Any = None
    element: tuple[str, int] | None = None
    how: str = ""
    place: str = ""
    source: str = ""
    causes: list["Cause"] = field(factory=list)

    def walk(self) -> Iterator["Cause"]:
        """This cause and all below it, in the order in which they are drawn."""
        return (cause for _, cause in _outline(self))

    def __repr__(self) -> str:
        return "\n".join(each.plain for each in tree_lines(self))


def tree_lines(root: Cause, width: int | None = None) -> list[Text]:
    """In columns. Only source text is cut to keep a line within `width`."""
    rows = list(_outline(root))
    left = _room([len(branches + cause.text) for branches, cause in rows if cause.how])
    middle = _room([len(cause.how) for _, cause in rows if cause.place])
    lines, last_place = [], ""
    for branches, cause in rows:
        text = line((branches, "dim"), (cause.text, "yellow" if cause.value is None else "bold"))
        if cause.how:
            text += line(" " * (left - len(text)) + "  ", (cause.how, "green" if cause.event is None else "cyan"))
        if cause.place:
            text += line(" " * (left + 2 + middle - len(text)) + "  ", (cause.place, "blue"))
        source = line((f"  {cause.source}", "dim"))
        room = len(source) if width is None else width - len(text)
        if cause.source and cause.place != last_place and room >= min(len(source), _LEAST_SOURCE):
            source.truncate(room, overflow="ellipsis")
            text += source
        lines.append(text)
        last_place = cause.place or last_place
    return lines


def _room(lengths: list[int]) -> int:
    """One long entry does not push all the others to the right."""
    return max((each for each in lengths if each <= _WIDEST_COLUMN), default=0)


def _outline(root: Cause) -> Iterator[tuple[str, Cause]]:
    waiting = [("", "", root)]
    while waiting:
        branches, indent, cause = waiting.pop()
        yield branches, cause
        if len(indent) > _DEEPEST_INDENT:
            indent = "… " + indent[4:]
        for number, each in enumerate(reversed(cause.causes)):
            waiting.append((indent + ("├ " if number else "└ "), indent + ("│ " if number else "  "), each))
