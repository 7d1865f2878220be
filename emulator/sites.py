"""Where in the user's source an instruction was issued."""

import contextlib
import linecache
import os
import sys
from functools import cache
from types import CodeType, FrameType
from typing import NamedTuple

_EMULATOR = os.path.dirname(__file__)
# Frames of these files are the machine's own. Library kernels are not among them: they count as user code.
_MACHINERY = (
    _EMULATOR + os.sep,
    os.path.join(os.path.dirname(_EMULATOR), "isa") + os.sep,
    contextlib.__file__,
    "<attrs generated",
)


class Site(NamedTuple):
    file: str
    line: int
    source: str

    @classmethod
    def of(cls, frame: FrameType, line: int = 0) -> "Site":
        file, line = frame.f_code.co_filename, line or frame.f_lineno or 0
        return cls(file, line, linecache.getline(file, line, frame.f_globals).strip())


UNKNOWN_SITE = Site("<unknown>", 0, "")


@cache
def is_machinery(file: str) -> bool:
    return file.startswith(_MACHINERY)


def is_at_debugger_prompt(boundary: CodeType) -> bool:
    """Whether pdb, stopped somewhere inside `boundary`, is evaluating an expression of the user's."""
    frame = sys._getframe()
    while frame is not None and frame.f_code is not boundary:
        if frame.f_code.co_name.startswith("dispatch_") and frame.f_globals.get("__name__") == "bdb":
            return True
        frame = frame.f_back
    return False


def user_frame(boundary: CodeType | None = None, start: FrameType | None = None) -> FrameType | None:
    """The innermost frame of user code, looking no further out than a frame that runs `boundary`."""
    frame = start or sys._getframe(2)
    while frame is not None and frame.f_code.co_filename.startswith(_MACHINERY):
        if frame.f_code is boundary:
            return None
        frame = frame.f_back
    return frame
