"""An event's entry, as it is kept: changes to locals and machine state, and facts about the instruction.

A change is (depth of the frame or STATE, name, value or None for none). A fact is a tuple that starts with its kind.
"""

from typing import Any, NamedTuple

Change = tuple[int, str, Any]
Entry = tuple[list[Change], list[Any]]

STATE = -1

READ, WROTE, RESULT, REPEATS = "read", "wrote", "result", "repeats"
SOURCES, KEPT, STEERS, TOOK, ROUGH, DERIVED = "sources", "kept", "steers", "took", "rough", "derived"


class Context(NamedTuple):
    """Where a block is. `locals` has a dictionary for each frame of the stack, outermost first."""

    stack: int
    locals: list[dict[str, Any]]
    state: dict[str, int | str]


def changes_between(old: list[dict[str, Any]], new: list[dict[str, Any]]) -> list[Change]:
    changes: list[Change] = []
    for depth in range(max(len(old), len(new))):
        before = old[depth] if depth < len(old) else {}
        after = new[depth] if depth < len(new) else {}
        if before != after:
            changes += [(depth, name, value) for name, value in after.items() if before.get(name) != value]
            changes += [(depth, name, None) for name in before if name not in after]
    return changes


def context_after(entries: list[Entry], stack: int, frames: int) -> Context:
    levels: dict[int, dict[str, Any]] = {}
    for changes, _ in entries:
        for depth, name, value in changes:
            if value is None:
                levels.get(depth, {}).pop(name, None)
            else:
                levels.setdefault(depth, {})[name] = value
    return Context(stack, [levels.get(depth, {}) for depth in range(frames)], levels.get(STATE, {}))
