"""The tree that `why` gives."""

from collections.abc import Iterator
from typing import Any

from attrs import define, field
from rich.text import Text

from .lines import line

_DEEPEST_INDENT = 48


@define(eq=False, repr=False)
class Cause:
    """One value, and the `causes` that it was made from. `str` draws the tree, and `walk` visits it.

    `event` made the value; None for an input, a scalar store, or a line that sums up what was folded.
    `element` is such as ("x", 3), if the value lay in an array or a buffer. `source` is the line that made it.
    """

    text: str
    event: int | None = None
    value: Any = None
    element: tuple[str, int] | None = None
    source: str = ""
    causes: list["Cause"] = field(factory=list)

    def walk(self) -> Iterator["Cause"]:
        """This cause and all below it, in the order in which they are drawn."""
        return (cause for _, cause in _outline(self))

    def __repr__(self) -> str:
        return "\n".join(each.plain for each in tree_lines(self))


def tree_lines(root: Cause) -> list[Text]:
    return [
        line((branches, "dim"), (cause.text, "yellow" * (cause.value is None)), (f"  {cause.source}".rstrip(), "dim"))
        for branches, cause in _outline(root)
    ]


def _outline(root: Cause) -> Iterator[tuple[str, Cause]]:
    waiting = [("", "", root)]
    while waiting:
        branches, indent, cause = waiting.pop()
        yield branches, cause
        if len(indent) > _DEEPEST_INDENT:
            indent = "… " + indent[4:]
        for number, each in enumerate(reversed(cause.causes)):
            waiting.append((indent + ("├ " if number else "└ "), indent + ("│ " if number else "  "), each))
