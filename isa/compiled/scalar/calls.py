"""The calls in progress, followed as they are made, since compiled code need keep no frame pointers."""

from ....emulator.sites import Site
from ..image import Image
from ..memory import GuestMemory


class Calls:
    def __init__(self, image: Image, memory: GuestMemory) -> None:
        self._memory = memory
        self._image = image
        self._frames: list[tuple[int, int, int]] = []

    @property
    def depth(self) -> int:
        return len(self._frames)

    def enter(self, pc: int, return_address: int, sp: int) -> None:
        self._frames.append((pc, return_address, sp))

    def jump(self, target: int, sp: int, through_ra: bool) -> None:
        """Note a jump through a register, which may be a return."""
        frames = self._frames
        if sp > self._memory.lowest_mark_on_stack:
            self._memory.forget_marks_below(sp)
        if frames and frames[-1][1] == target:
            frames.pop()
        elif through_ra and self._image.code_at(target, 1):  # longjmp, or an exception, leaves several calls at once.
            while frames and frames[-1][2] <= sp:
                frames.pop()

    def take_back(self, pc: int) -> None:
        """Forget the latest call, if the instruction at `pc` made it."""
        if self._frames and self._frames[-1][0] == pc:
            self._frames.pop()

    def user_site(self, pc: int) -> Site:
        """The user's line at `pc`, or else the one that called the library code there."""
        if not self._image.is_user_code(pc):
            pc = next((frame[0] for frame in reversed(self._frames) if self._image.is_user_code(frame[0])), pc)
        return self._image.site_at(pc)

    def stack(self, pc: int, most: int) -> list[tuple[str, Site]]:
        """The user's functions in the innermost `most` calls, and the line that each has reached, innermost first."""
        image = self._image
        addresses = [pc, *(frame[0] for frame in reversed(self._frames[-most:]))]
        users = [frame for address in addresses for frame in image.frames_at(address)]
        return users or [(image.function_at(address), image.site_at(address)) for address in addresses]
