"""A linked program: its bytes, its symbols, and the source line of each instruction."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ...emulator.sites import Site

if TYPE_CHECKING:
    from .elf.debug_info import DebugInfo

MISSING_SECTION = ".missing"  # Holds a stand-in for each name that nothing defines.
RED_ZONE = 256  # A symbol this much larger than its variable ends in bytes that belong to nothing.


class Segment(NamedTuple):
    """`size` bytes at `address`. Those past `data` start as zeros."""

    address: int
    data: bytes
    size: int
    writable: bool
    executable: bool


class Symbol(NamedTuple):
    name: str
    address: int
    size: int
    is_global: bool


class Image:
    """A static RV64 ELF file. It never changes, so runs may share it. Raises `ValueError` for any other file.

    `symbols` gives the address of every name. `functions` and `objects` (variables) are sorted by address.
    """

    def __init__(self, elf: bytes, name: str) -> None:
        from .elf.layout import read_layout  # Needs the `compile` extra.

        self.elf = elf
        self.name = name
        self.layout = layout = read_layout(elf, name)
        self.entry: int = layout.entry
        self.segments: tuple[Segment, ...] = layout.segments
        self.symbols: Mapping[str, int] = layout.symbols
        self.functions: tuple[Symbol, ...] = layout.functions
        self.objects: tuple[Symbol, ...] = layout.objects
        self._starts = [function.address for function in self.functions]
        self._frames: dict[int, tuple[tuple[str, Site], ...]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return image_of, (self.elf, self.name)

    def __deepcopy__(self, memo: Any) -> "Image":
        return self

    @cached_property
    def debug(self) -> "DebugInfo":
        from .elf.debug_info import DebugInfo

        return DebugInfo(self.elf, self.name)

    def code_at(self, pc: int, size: int) -> bytes:
        """Up to `size` bytes of code from `pc`, as linked. Empty if no code lies there."""
        for segment in self.segments:
            if segment.executable and 0 <= pc - segment.address < len(segment.data):
                return segment.data[pc - segment.address : pc - segment.address + size]
        return b""

    def function_at(self, pc: int) -> str:
        """The function whose code holds `pc`, by its name in the source if that is known, or else by `pc`."""
        index = bisect_right(self._starts, pc) - 1
        if index < 0 or not self.code_at(pc, 1):
            return hex(pc)
        symbol = self.functions[index]
        return self.debug.name_at(symbol.address) or symbol.name

    def frames_at(self, pc: int) -> tuple[tuple[str, Site], ...]:
        """The user's functions that `pc` lies in, and the line that each has reached.

        Inlined ones come first, and those of system headers are left out. Empty in library code.
        """
        if pc not in self._frames:
            self._frames[pc] = tuple((name or self.function_at(pc), site) for name, site in self.debug.frames_at(pc))
        return self._frames[pc]

    def is_user_code(self, pc: int) -> bool:
        """Whether `pc` has a line of the user's. If not, a finding belongs to the nearest caller that has one."""
        return bool(self.frames_at(pc))

    def site_at(self, pc: int) -> Site:
        """The user's line. Code that has none gets line 0 of a file named after its function, such as "<memcpy>"."""
        frames = self.frames_at(pc)
        return frames[0][1] if frames else Site(f"<{self.function_at(pc) if self.functions else self.name}>", 0, "")


@lru_cache(maxsize=16)
def image_of(elf: bytes, name: str) -> Image:
    """Reading debug information takes longer than a small run, so a program built or sent twice is read once."""
    return Image(elf, name)
