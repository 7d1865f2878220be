"""The user's call stack and locals at an event."""

import sys
import traceback
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

from ..sites import Site, is_machinery
from .keeper import Keeper
from .values import Encoder

if TYPE_CHECKING:
    from ..core import Core
    from .producer import Journal

# Only the innermost frames are kept, and of those only the innermost have their locals kept.
MOST_FRAMES = 256
FRAMES_WITH_LOCALS = 16
_LIBRARIES = {"numpy", "attr", *sys.stdlib_module_names}

Found = tuple[int, list[dict[str, Any]]]  # The number of a stack, and the locals of each frame, outermost first.


class Frames:
    def __init__(self, journal: "Journal", core: "Core", keeper: Keeper, boundary: CodeType) -> None:
        self._journal = journal
        self._core = core
        self._keeper = keeper
        self._boundary = boundary
        self._encoder = Encoder(journal, keeper)

    def at(self, frame: FrameType | None) -> Found:
        if self._core.guest is not None:
            return self._of_guest()
        frames = []
        while frame is not None and frame.f_code is not self._boundary and len(frames) < MOST_FRAMES:
            if not is_machinery(frame.f_code.co_filename):
                frames.append(frame)
            frame = frame.f_back
        frames.reverse()
        return self._of_python(frames, [self._core.launch.site_number(frame) for frame in frames])

    def where_raised(self, error: BaseException | None) -> Found:
        if error is None:
            return 0, []
        if self._core.guest is not None:
            return self._of_guest()
        reached = []
        for frame, line in traceback.walk_tb(error.__traceback__):
            if not is_machinery(frame.f_code.co_filename):
                reached.append((frame, line))
        # The error may have come from something that the machine had called, such as NumPy.
        while len(reached) > 1 and reached[-1][0].f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
            reached.pop()
        del reached[:-MOST_FRAMES]
        sites = [self._core.launch.number_of_site(Site.of(frame, line)) for frame, line in reached]
        return self._of_python([frame for frame, _ in reached], sites)

    def _of_python(self, frames: list[FrameType], sites: list[int]) -> Found:
        stack = tuple([(frame.f_code.co_name, site) for frame, site in zip(frames, sites, strict=True)])
        found = self._encoder.locals_of([frame.f_locals for frame in frames[-FRAMES_WITH_LOCALS:]])
        return self._keeper.stack_number(stack), [{}] * (len(frames) - len(found)) + found

    def _of_guest(self) -> Found:
        assert self._core.guest is not None
        number_of_site, calls = self._core.launch.number_of_site, self._core.guest.call_stack()[:MOST_FRAMES]
        stack = self._keeper.stack_number(tuple([(name, number_of_site(site)) for name, site in reversed(calls)]))
        if self._journal.guest_locals is None:
            return stack, []
        found = self._encoder.locals_of(self._journal.guest_locals()[: min(len(calls), FRAMES_WITH_LOCALS)])
        return stack, [{}] * (len(calls) - len(found)) + found[::-1]
