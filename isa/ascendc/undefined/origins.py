"""The origins that marks stand for, numbered once for all cores of a run."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from ....emulator.findings import Related
from ....emulator.launch import Launch
from ....emulator.sites import Site
from ....emulator.text import spans
from ....emulator.undefined import Origin
from ..core.storage import Allocation, Tensor, home_of
from .data import ALL_BITS, FILLER

if TYPE_CHECKING:
    from ..core.instruction import Instruction

CODE = "unwritten-data"
_NUMBER_AT = 8
# A mark is FRESH until the first read of its byte, which adds the buffer and the elements to its origin.
FRESH = np.uint32(1 << 31)
NEVER_WRITTEN = FRESH | ALL_BITS


class Origins:
    """The table grows with the kernel's lines and the ranges that they read, not with the instructions run."""

    def __init__(self, launch: Launch) -> None:
        self._origins = [Origin(CODE, (), "")]  # Number 0 is NEVER_WRITTEN's, which no read lets through.
        self._numbers: dict[Origin, int] = {}
        self._located: dict[Hashable, np.uint32] = {}
        self._left: dict[Hashable, np.uint32] = {}

    def mark_of(self, origin: Origin) -> np.uint32:
        """A mark with none of its undefined bits set yet."""
        if origin not in self._numbers:
            self._numbers[origin] = len(self._origins)
            self._origins.append(origin)
        return np.uint32(self._numbers[origin] << _NUMBER_AT)

    def left_by(self, call: str, site: Site, what: str, help: str) -> np.uint32:
        """The fresh mark for `what`, which a call leaves undefined."""
        if (key := (call, site, what, help)) not in self._left:
            history = (Related.at(site, f"{call} leaves {what} undefined"),)
            self._left[key] = self.mark_of(Origin(CODE, history, help, f"which {call} left undefined")) | NEVER_WRITTEN
        return self._left[key]

    def origin_of(self, mark: np.uint32, site: Site) -> Origin:
        """As told in a finding at `site`, where a note that this same line read it would add nothing."""
        origin = self._origins[_number(mark)]
        if mark & FRESH:  # It comes straight from a register, so there are no elements for the note to describe.
            return origin._replace(note="")
        reads = [each for each in origin.history[1:] if (each.file, each.line) != (site.file, site.line)]
        return origin._replace(history=(*origin.history[:1], *reads))

    def located(self, op: "Instruction", mark: np.uint32, tensor: Tensor, addresses: np.ndarray) -> np.uint32:
        """What a fresh mark becomes when `op` reads it at these addresses of the unified buffer."""
        home: Allocation = home_of(tensor)
        site = op.site
        key = (int(mark), op.name, site, home.name, home.site, tensor.dtype, hash((addresses - home.start).tobytes()))
        if key not in self._located:
            cause = _never_written(home) if mark == NEVER_WRITTEN else self._origins[_number(mark)]
            elements = spans("element", (addresses - home.start) // tensor.dtype.itemsize)
            origin = cause._replace(
                history=(*cause.history, Related.at(site, f"{op.name} was the first to read it")),
                note=f"it comes from {elements} of `{home.name}` (as {tensor.dtype}), {cause.note}",
            )
            self._located[key] = self.mark_of(origin) | mark & (FILLER | ALL_BITS)
        return self._located[key]


def _number(mark: np.uint32) -> int:
    return int(mark & ~(FRESH | FILLER)) >> _NUMBER_AT


def _never_written(home: Allocation) -> Origin:
    history = (Related.at(home.site, f"`{home.name}` is allocated here, and holds whatever an earlier kernel left"),)
    help = (
        "fill those elements first, with Duplicate, or leave them out with a smaller count, a mask or DataCopyPad; "
        "in a copy of several rows, each takes whole 32-byte blocks of the buffer"
    )
    return Origin(CODE, history, help, "which nothing had written")


def distinct(marks: np.ndarray) -> np.ndarray:
    """The different marks but 0. They come in long runs, so only the first of each run is sorted."""
    flat = marks.reshape(-1)
    found = np.unique(np.append(flat[:1], flat[1:][flat[1:] != flat[:-1]]))
    return found[found != 0]
