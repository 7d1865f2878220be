"""One file that holds a run and all that is needed to show it."""

import base64
import os
from importlib.resources import files
from string import Template

from ...emulator import Run
from ...emulator.files import replacing
from ...emulator.journal import Replay
from .capture import Capture, opening_of

MOST_INSTRUCTIONS = 20_000
MOST_BYTES = 9_500_000

_STYLES = ("page", "cells", "code", "stage", "memory")
# They are joined into one module, in which each may use what any other defines. `main` starts it all, so it is last.
_SCRIPTS = (
    *("dom", "numbers", "recorded", "contents", "rows", "view", "cells", "source", "listing", "timeline"),
    *("instruction", "lanes", "arrows", "memory", "buffer", "registers", "placement", "controls", "main"),
)


def write_page(run: Run, path: str | os.PathLike[str], window: range | None = None) -> range:
    """Write a run as one offline web page, and return the numbers of the instructions that it holds.

    Record the run with `record="values"` to see lanes, memory and locals. A page holds at most 20,000 instructions:
    those of `window`, or else those around the run's failure or first error, or else the first.
    """
    text, window = page_of(run, window)
    with replacing(path) as file:
        file.write(text.encode())
    return window


def page_of(
    run: Run, window: range | None = None, most_instructions: int = MOST_INSTRUCTIONS, most_bytes: int = MOST_BYTES
) -> tuple[str, range]:
    """The window narrows if the page would be too large even without most of its lane values."""
    if run.instructions and not run.trace:
        raise ValueError('this run was made with record="none", so there is nothing to show; use record="values"')
    if window is not None and (window.step != 1 or not 0 <= window.start < min(window.stop, len(run.trace))):
        raise ValueError(f"that range holds none of the run's instructions, or skips some; it has {len(run.trace):,}")
    replay = Replay(run)
    style = "\n".join(asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(asset(f"{name}.js") for name in _SCRIPTS)
    template = Template(asset("page.html"))
    budget = (most_bytes - len(f"{style}{script}{template.template}".encode())) * 3 // 4
    while most_instructions:
        chosen = _narrowed(replay, window, most_instructions)
        capture = Capture(replay, chosen)
        if packed := capture.blobs.packed_with(capture.facts(), budget):
            return template.substitute(style=style, script=script, run=base64.b64encode(packed).decode()), chosen
        most_instructions = len(chosen) // 2
    raise ValueError(f"the source and findings of this run do not fit in a page of {most_bytes:,} bytes")


def asset(name: str) -> str:
    return files("lanescope.tools.view").joinpath("static", name).read_text(encoding="utf-8")


def _narrowed(replay: Replay, window: range | None, most: int) -> range:
    if window is not None:
        return range(window.start, min(window.stop, window.start + most, len(replay)))
    opening = opening_of(replay)
    first = 0 if opening < most else min(opening - most * 3 // 4, len(replay) - most)
    return range(first, min(first + most, len(replay)))
