"""A program's address space: regions with exact bounds, and nothing in between."""

from bisect import bisect_left, bisect_right
from collections import deque
from struct import calcsize
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ...emulator import access
from ...emulator.core import Core, fail, running_core
from ...emulator.findings import Related
from ...emulator.launch import Launch
from ...emulator.memory import Buffer
from ...emulator.sites import Site
from ...emulator.text import counted
from ...emulator.undefined import Origin
from .marks import Undefined, WordMarks, as_integers, padding_of

NULL_PAGE = 4096
STATIC_DATA = "static_data"  # Names what is writable and none of the user's variables, such as stdout's buffer.
SHADOW_BYTES = 4  # In `Region.suspects`, for each byte of data.
_NO_ADDRESS = 1 << 64
_NO_SHADOW = np.zeros(0, np.uint32)
_NEAR = 1 << 16  # An address further than this from every region is not blamed on any of them.
_NEAR_THE_STACK = 1 << 28  # One frame can be large.
_MOST_FREED = 1 << 16


class Region:
    """A mapped buffer, laid out for the scalar core's quick loads and stores.

    Those may touch the first `readable` or `writable` bytes. `suspects` is the buffer's shadow in `launch.marks`,
    once it has one: a number for each byte, which is 0 if that is defined.
    """

    __slots__ = ("address", "buffer", "cells", "data", "readable", "suspects", "writable")

    def __init__(self, buffer: Buffer, address: int, logged: bool) -> None:
        self.buffer = buffer
        self.address = address
        self.data = buffer.bytes.data
        self.readable = 0 if logged else buffer.bytes.size
        self.writable = 0 if self.data.readonly else self.readable
        self.suspects: memoryview | None = None
        self.cells: dict[str, memoryview] = {}

    @property
    def end(self) -> int:
        return self.address + self.buffer.bytes.size

    def divide(self, code: Any) -> memoryview:
        """The aligned integers of a `struct` type, kept in `cells`. One at an offset has the index `offset // size`."""
        size = calcsize(code)
        aligned = self.data[-self.address % size :]
        self.cells[code] = aligned[: len(aligned) - len(aligned) % size].cast(code)
        return self.cells[code]

    def shadow(self, offset: int, size: int) -> bytes:
        assert self.suspects is not None
        return self.suspects[offset : offset + size].tobytes()

    def set_shadow(self, offset: int, shadow: bytes) -> None:
        assert self.suspects is not None
        self.suspects[offset : offset + len(shadow) // SHADOW_BYTES].cast("B")[:] = shadow

    def release(self) -> None:
        """An instruction may still remember the region, but can no longer reach its bytes."""
        self.readable = self.writable = 0
        self.suspects = None

    def distance_to(self, address: int) -> int:
        return max(self.address - address, address + 1 - self.end, 0)


NOWHERE = Region(Buffer.of(np.zeros(0, np.uint8), "nothing"), 0, logged=False)


class _Freed(NamedTuple):
    address: int
    end: int
    described: str
    site: Site


class GuestMemory:
    """Regions overlap only where they are views of one array."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._starts: list[int] = []
        self._regions: list[Region] = []
        self._by_allocation: dict[int, set[Region]] = {}
        self._shadowed: set[int] = set()
        self._words = WordMarks(launch.marks)
        self._freed = deque[_Freed](maxlen=_MOST_FREED)
        self._stack: Region | None = None
        self.lowest_mark_on_stack = _NO_ADDRESS
        self._marked_structs: dict[int, Buffer] = {}
        self._printed_at: dict[Origin, Site] = {}
        launch.marks.on_mark = self._will_mark

    def map(
        self,
        buffer: Buffer,
        address: int,
        is_stack: bool = False,
        unwritten: Origin | None = None,
        is_watched: bool = False,
    ) -> None:
        """Put `buffer` at `address`. It is read-only if its array is. An access below the stack is an overflow.

        With `unwritten`, its bytes start as undefined. If it `is_watched`, no access takes the quick way.
        """
        core = _core()
        if core.journal is not None:
            core.journal.space_of(buffer, unwritten is not None, address)
        log = self._launch.access_log
        region = Region(buffer, address, logged=is_watched or (log is not None and log.follows(buffer)))
        index = bisect_right(self._starts, address)
        self._starts.insert(index, address)
        self._regions.insert(index, region)
        self._by_allocation.setdefault(id(buffer.allocation), set()).add(region)
        if id(buffer.allocation) in self._shadowed:
            region.suspects = self._launch.marks.shadow_of(buffer)[0].data
        if is_stack:
            self._stack = region
        if is_stack or unwritten is not None:
            self._words.scratch.add(id(buffer.allocation))
        if unwritten is not None and buffer.bytes.size:
            self._will_mark(buffer, 0)
            self._words.mark(core, buffer, slice(0, buffer.bytes.size), "the allocation", unwritten, 0xFF)

    def unmap(self, address: int) -> None:
        """Take away the region that starts at `address`, and its marks. A later access is a use after free."""
        index = bisect_left(self._starts, address)
        assert self._starts[index] == address
        del self._starts[index]
        region = self._regions.pop(index)
        region.release()
        key = id(region.buffer.allocation)
        self._by_allocation[key].remove(region)
        if not self._by_allocation[key]:
            del self._by_allocation[key]
            self._shadowed.discard(key)
            self._words.scratch.discard(key)
            self._launch.marks.forget(region.buffer)
        self._freed.append(_Freed(address, region.end, region.buffer.describe(), _core().site()))

    def region_at(self, address: int, size: int = 1, writing: bool = False) -> Region | None:
        """The region that holds `address`. Among views of one array, one that allows the whole access."""
        index = bisect_right(self._starts, address) - 1
        if index < 0:
            return None
        last = self._regions[index]
        if address + size - last.address <= (last.writable if writing else last.readable):
            return last
        views = self._by_allocation[id(last.buffer.allocation)]

        def merit(view: Region) -> tuple[bool, int, int, str]:
            allowed = not (writing and view.data.readonly)
            return allowed, view.end + (0 if writing else view.buffer.slack), view.address, view.buffer.name

        holders = [view for view in views if view.address <= address < view.end + view.buffer.slack]
        return max(holders, key=merit, default=None)

    def closest_to(self, address: int) -> Region | None:
        index = bisect_right(self._starts, address)
        candidates = self._regions[index : index + 1]
        if index:
            views = self._by_allocation[id(self._regions[index - 1].buffer.allocation)]
            candidates = sorted(views, key=lambda view: (view.address, view.buffer.name)) + candidates
        return min(candidates, key=lambda region: region.distance_to(address), default=None)

    def locate(self, address: int, size: int = 1, what: str = "the code", writing: bool = False) -> tuple[Buffer, int]:
        """The buffer that holds `address`, or else the nearest, and the offset in it. The caller checks the bounds.

        A null, freed or wild address, or a stack overflow, ends the run here. So do not ask on behalf of an
        instruction that touches nothing. `what` names the instruction in the finding.
        """
        region = self.region_at(address, size, writing) or self._nearest(address, what, writing)
        return region.buffer, address - region.address

    def read(self, address: int, size: int, what: str) -> bytes:
        """Bytes that leave the program, as through the system call `what`. That is a use of any that are undefined."""
        if not size:
            return b""
        buffer, offset = self.locate(address, size, what)
        data, undefined = self.load(buffer, offset, size, what)
        for origin in undefined:
            if buffer.name == STATIC_DATA and (site := self._printed_at.get(origin)):
                use = f"undefined data is printed here, and reaches {what} when the stream is flushed"
                _core().report(origin.code, origin.finding(site, use).message, origin.help, site, origin.history)
            else:
                origin.report(_core(), f"{what} is given undefined data from {buffer.describe()}")
        return data

    def write(self, address: int, data: bytes, what: str) -> None:
        """Store defined bytes."""
        if data:
            self.store(*self.locate(address, len(data), what, writing=True), data, what)

    def load(self, buffer: Buffer, offset: int, size: int, what: str) -> tuple[bytes, Undefined]:
        """Bytes and their undefined bits, for a reader that is no instruction and carries the marks on."""
        return self._read(buffer, offset, size, what), self.undefined_bits(buffer, offset, size)

    def store(self, buffer: Buffer, offset: int, data: bytes, what: str, undefined: Undefined | None = None) -> None:
        """The counterpart of `load`."""
        core, marked = _core(), None
        self._write(buffer, offset, data, what)
        if undefined:
            self._will_mark(buffer, offset)
            marked = self._words.mark_bytes(core, buffer, offset, len(data), what, undefined)
        if core.journal is not None:
            core.journal.stored(core.journal.area(buffer, offset, len(data)), marked)

    def load_word(
        self, buffer: Buffer, offset: int, size: int, what: str, dtype: np.dtype
    ) -> tuple[bytes, dict[Origin, int]]:
        """`load` for the scalar instruction `what`."""
        core, data, inside = _core(), self._read(buffer, offset, size, what), min(size, buffer.bytes.size - offset)
        if core.journal is not None and inside > 0:
            area = core.journal.area(buffer, offset, inside)
            core.journal.read("memory", area, dtype if inside == dtype.itemsize else "uint8")
        if inside < size:
            return data, as_integers(self.undefined_bits(buffer, offset, size))
        is_suspect = any(self._shadow(buffer, offset, size).tolist())
        return data, self._words.of_word(core, buffer, offset, data) if is_suspect else {}

    def store_word(
        self, buffer: Buffer, offset: int, data: bytes, what: str, dtype: np.dtype, marks: dict[Origin, int]
    ) -> None:
        core, size = _core(), len(data)
        self._write(buffer, offset, data, what)
        if marks:
            self._will_mark(buffer, offset)
            self._words.mark_word(core, buffer, offset, size, what, marks)
            if buffer.name == STATIC_DATA:
                self._printed_at |= dict.fromkeys(marks, core.site())
        if core.journal is not None:
            marked = self._shadow(buffer, offset, size) != 0 if marks else None
            core.journal.wrote("memory", core.journal.area(buffer, offset, size), dtype, marked, data=data)

    def undefined_bits(self, buffer: Buffer, offset: int, size: int) -> Undefined:
        if offset + size <= buffer.bytes.size and not np.count_nonzero(self._shadow(buffer, offset, size)):
            return {}
        return self._launch.marks.read_bits(buffer, np.arange(offset, offset + size), _core())

    def mark_again(self, region: Region, offset: int, shadow: bytes) -> None:
        """Give bytes that have just been written the marks which the same store left in this region before."""
        self._will_mark(region.buffer, offset)
        region.set_shadow(offset, shadow)
        part = slice(offset, offset + len(shadow) // SHADOW_BYTES)
        self._launch.marks.shadow_of(region.buffer)[1][part] = region.buffer.bytes[part]

    def is_as_marked(self, region: Region, offset: int, size: int) -> bool:
        """Whether each byte has the value that the shadow has for it, so that every mark on them counts."""
        part = slice(offset, offset + size)
        return self._launch.marks.shadow_of(region.buffer)[1][part].tobytes() == region.data[part].tobytes()

    def forget_marks_below(self, sp: int) -> None:
        """What a finished call spilled would otherwise be blamed for the padding of a later call's structs."""
        stack, lowest = self._stack, self.lowest_mark_on_stack
        if stack is not None and sp <= stack.end:
            self._shadow(stack.buffer, lowest - stack.address, sp - lowest)[:] = 0
            self.lowest_mark_on_stack = sp if sp < stack.end else _NO_ADDRESS

    def forget_padding(self) -> None:
        """C copies the padding of a struct along with its members, but it is no part of a result."""
        for buffer in self._marked_structs.values():
            is_padding = np.resize(padding_of(buffer.dtype), buffer.bytes.size)
            self._launch.marks.clear(buffer, np.flatnonzero(is_padding))
        self._marked_structs.clear()

    def _read(self, buffer: Buffer, offset: int, size: int, what: str) -> bytes:
        data = access.read(buffer, offset, size, what)
        self._log(buffer, offset, size, writing=False)
        return data.tobytes()

    def _write(self, buffer: Buffer, offset: int, data: bytes, what: str) -> None:
        access.writable(buffer, offset, len(data), what).data[:] = data
        self._log(buffer, offset, len(data), writing=True)
        self._shadow(buffer, offset, len(data))[:] = 0

    def _log(self, buffer: Buffer, offset: int, size: int, writing: bool) -> None:
        if self._launch.access_log is not None:
            self._launch.access_log.note(buffer, slice(offset, min(offset + size, buffer.bytes.size)), writing)

    def _shadow(self, buffer: Buffer, offset: int, size: int) -> np.ndarray:
        """Empty if nothing in the allocation has ever been undefined."""
        if id(buffer.allocation) not in self._shadowed:
            return _NO_SHADOW
        return self._launch.marks.shadow_of(buffer)[0][offset : offset + size]

    def _will_mark(self, buffer: Buffer, positions: np.ndarray | int) -> None:
        if self._stack is not None and buffer is self._stack.buffer:
            lowest = positions if isinstance(positions, int) else int(positions.min())
            self.lowest_mark_on_stack = min(self.lowest_mark_on_stack, self._stack.address + lowest)
        if buffer.dtype.names:
            self._marked_structs[id(buffer)] = buffer
        if (key := id(buffer.allocation)) not in self._shadowed:
            self._shadowed.add(key)
            for region in self._by_allocation.get(key, ()):
                region.suspects = self._launch.marks.shadow_of(region.buffer)[0].data

    def _nearest(self, address: int, what: str, writing: bool) -> Region:
        action = f"{what} {'writes' if writing else 'reads'}"
        if address < NULL_PAGE or address >= (1 << 64) - NULL_PAGE:
            fail("out-of-bounds", f"{action} through a null pointer, at address {address:#x}", "check the pointer")
        for freed in reversed(self._freed):
            if freed.address <= address < freed.end:
                self._use_after_free(action, freed)
        nearest = self.closest_to(address)
        distance = _NO_ADDRESS if nearest is None else nearest.distance_to(address)
        if nearest is not None and nearest is self._stack and address < nearest.address and distance <= _NEAR_THE_STACK:
            size = counted(nearest.buffer.bytes.size, "byte")
            message = f"stack overflow: {action} {counted(distance, 'byte')} below the stack, which has {size}"
            fail("out-of-bounds", message, "look for a recursion that never ends, or a huge local array")
        if nearest is None or distance > _NEAR:
            fail("out-of-bounds", f"{action} address {address:#x}, where there is no memory", "check the pointer")
        return nearest

    def _use_after_free(self, action: str, freed: _Freed) -> NoReturn:
        related = (Related.at(freed.site, "it was freed here"),)
        message = f"{action} {freed.described} after it was freed"
        _core().fail("out-of-bounds", message, "free it only after its last use", related=related)


def _core() -> Core:
    core = running_core()
    assert core is not None
    return core
