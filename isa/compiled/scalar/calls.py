"""The calls in progress, followed as they are made, since compiled code need keep no frame pointers."""

import re

from ....emulator.sites import Site
from ..image import Image
from ..memory import GuestMemory

# The jump's address, its target, where the call returns to, sp, and whether it is a tail call.
_Frame = tuple[int, int, int, int, bool]


class Calls:
    """`last_tail_call` is the address of the tail call through which the outermost function returned, or 0."""

    def __init__(self, image: Image, memory: GuestMemory) -> None:
        self.last_tail_call = 0
        self._memory = memory
        self._image = image
        self._frames: list[_Frame] = []
        self._functions = {function.address for function in image.functions}

    @property
    def depth(self) -> int:
        return len(self._frames)

    def enter(self, pc: int, target: int, return_address: int, sp: int) -> None:
        self._frames.append((pc, target, return_address, sp, False))

    def is_library_function(self, address: int) -> bool:
        return address in self._functions and not self._image.is_user_code(address)

    def may_tail_call(self, pc: int, target: int, return_address: int, sp: int) -> None:
        """Note a jump of the user's. One into a library keeps a frame, or no line would be left to blame."""
        if self.is_library_function(target):
            self._frames.append((pc, target, return_address, sp, True))

    def jump(self, target: int, sp: int, through_ra: bool) -> None:
        """Note a jump through a register, which may be a return."""
        frames = self._frames
        if sp > self._memory.lowest_mark_on_stack:
            self._memory.forget_marks_below(sp)
        if frames and frames[-1][2] == target:
            while (left := frames.pop())[4]:
                if not frames:
                    self.last_tail_call = left[0]
                    break
        elif through_ra and self._image.code_at(target, 1):  # longjmp, or an exception, leaves several calls at once.
            while frames and frames[-1][3] <= sp:
                frames.pop()

    def take_back(self, pc: int) -> None:
        """Forget the latest call, if the instruction at `pc` made it."""
        if self._frames and self._frames[-1][0] == pc:
            self._frames.pop()

    def user_site(self, pc: int) -> Site:
        """The user's line at `pc`, or else the one that called the library code there."""
        frame = self._into_library(pc)
        return self._image.site_at(frame[0] if frame else pc)

    def library_function(self, pc: int) -> str | None:
        """If `pc` is in library code, the function that the user called to get there."""
        frame = self._into_library(pc)
        return frame and _without_template_arguments(self._image.function_at(frame[1]))

    def stack(self, pc: int, most: int) -> list[tuple[str, Site]]:
        """The user's functions in the innermost `most` calls, and the line that each has reached, innermost first."""
        image = self._image
        addresses = [pc, *(frame[0] for frame in reversed(self._frames[-most:]))]
        users = [frame for address in addresses for frame in image.frames_at(address)]
        return users or [(image.function_at(address), image.site_at(address)) for address in addresses]

    def _into_library(self, pc: int) -> _Frame | None:
        is_user_code = self._image.is_user_code
        if is_user_code(pc):
            return None
        return next((frame for frame in reversed(self._frames) if is_user_code(frame[0])), None)


def _without_template_arguments(name: str) -> str:
    shorter = re.sub(r"<[^<>]*>", "", name)
    return name if shorter == name else _without_template_arguments(shorter)
