"""Telling a poll from a race.

Both read what another block writes with nothing in between, and where the writer happens to run first both read it
once. The difference is that a poll would have tried again, which only the kernel's code shows.
"""

import dis
from functools import lru_cache
from types import CodeType

from ....emulator.sites import user_frame

# Inferred: a poll is a small read in a `while` loop, after which the scalar unit looks at what has come.
LARGEST_POLL = 2048
MOST_POLLS_AT_ONCE = 64


def is_in_while_loop() -> bool:
    """Whether the running line is in one, or any line that led to it. A block's stack starts at its kernel."""
    frame = user_frame()
    while frame is not None:
        if frame.f_lineno in _while_lines(frame.f_code):
            return True
        frame = frame.f_back
    return False


@lru_cache(maxsize=1024)
def _while_lines(code: CodeType) -> frozenset[int | None]:
    """Every loop jumps back, and a `for` loop jumps to where it takes its next item."""
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    lines: set[int | None] = set()
    for jump in steps:
        if "JUMP_BACKWARD" in jump.opname and "NO_INTERRUPT" not in jump.opname:
            body = [each for each in steps if jump.argval <= each.offset <= jump.offset]
            if body[0].opname != "FOR_ITER":
                lines.update(each.positions.lineno for each in body if each.positions)
    return frozenset(lines)
