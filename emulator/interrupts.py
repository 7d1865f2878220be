"""Says where a kernel was when Ctrl-C was pressed."""

import linecache
import sysconfig
import traceback
from pathlib import Path

import numpy as np

from .core import Core
from .launch import Launch
from .text import counted, printable

_PACKAGE = Path(__file__).parents[1]
_NOT_THE_KERNEL = (*(_PACKAGE / folder for folder in ("emulator", "isa", "tools")), Path(np.__file__).parent)


def note_where(interrupt: KeyboardInterrupt, launch: Launch, kernel: str) -> None:
    """Add a note, which Python prints under the traceback and the command line prints in its place."""
    core, where = None, ""
    for frame, line in traceback.walk_tb(interrupt.__traceback__):
        file = frame.f_code.co_filename
        if frame.f_code is Core.execute.__code__:
            core = frame.f_locals["self"]
        elif core is not None and _is_kernel_code(file):
            where = f"  {file}:{line}  {linecache.getline(file, line, frame.f_globals).strip()}"
    if core is not None and core.guest is not None:
        function, site = core.guest.call_stack()[0]
        where = f"  {site.file}:{site.line}  {site.source}" if site.line else f"  in `{function}`"
    machine = launch.chip.name + (f" (VLEN {launch.options.vlen})" if launch.options.vlen else "")
    block = f", in block {core.block} of {launch.blocks}" if core is not None and launch.blocks > 1 else ""
    headline = f"{kernel} on {machine} was interrupted after {counted(launch.instructions, 'instruction')}{block}"
    interrupt.add_note("\n".join(printable(line) for line in (headline, where) if line))


def _is_kernel_code(file: str) -> bool:
    """The interrupt may land in the emulator, or in whatever that was calling: NumPy or Python's own library."""
    path = Path(file)
    if file.startswith(("<frozen", "<attrs")) or any(path.is_relative_to(folder) for folder in _NOT_THE_KERNEL):
        return False
    return not path.is_relative_to(sysconfig.get_path("stdlib")) or "site-packages" in path.parts
