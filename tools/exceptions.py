"""A Python exception in the user's code, told without a traceback."""

import os
import runpy
import traceback
from pathlib import Path

from .places import place

_OUR_FOLDERS = tuple(
    os.path.join(Path(__file__).parents[1], folder, "") for folder in ("emulator", "isa", "kernels", "tools")
)
_MOST_FRAMES = 6


def describe_exception(error: BaseException) -> str:
    """The exception and the user's own lines that led to it, innermost first."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith((*_OUR_FOLDERS, "<frozen", runpy.__file__))]
    lines = [f"  {place(frame.filename, frame.lineno or 0)}  {frame.line}" for frame in own[::-1][:_MOST_FRAMES]]
    return "\n".join([traceback.format_exception_only(error)[0].strip(), *lines])
