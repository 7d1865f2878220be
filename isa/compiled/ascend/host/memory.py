"""The host's memory, and the allocations that the ACL runtime makes on either side."""

import re
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, NoReturn

import numpy as np

from .....emulator.core import Core, fail
from .....emulator.findings import Related
from .....emulator.launch import Launch
from .....emulator.memory import UNDEFINED_BYTE, Buffer
from .....emulator.sites import Site
from .....emulator.undefined import Origin
from ....ascendc.core.state import BLOCK_BYTES
from ...memory import GuestMemory

MOST_BYTES = 4 << 30
_LARGEST_TRACKED = 32 << 20  # Room for the system's workspace, and as much again.
# No address is used twice, and a pointer far past its array is still blamed on that array.
_FIRST_ADDRESS, _SPACING = 1 << 44, 1 << 36
_RECEIVER = re.compile(r"Malloc\w*\s*\([^,]*?&\s*\(?\s*([\w.]+(?:->\w+)*)\s*\)*\s*,|(\w+)\s*=[^=;]*GmAlloc")


class Kind(Enum):
    """By the calls that make and free it."""

    DEVICE = "aclrtMalloc", "aclrtFree"
    PINNED = "aclrtMallocHost", "aclrtFreeHost"
    SHARED = "GmAlloc", "GmFree"


class Allocation(NamedTuple):
    kind: Kind
    buffer: Buffer
    address: int
    site: Site


class _Freed(NamedTuple):
    described: str
    site: Site


class HostMemory(GuestMemory):
    """`locate` is the host code's way in, which device memory is closed to. The runtime's is `reach`.

    `on_access` sees the host code's accesses to the allocations that are `watch`ed.
    """

    def __init__(self, launch: Launch, on_access: Callable[[Buffer, int, int, str, bool], None]) -> None:
        super().__init__(launch)
        self.allocations: dict[int, Allocation] = {}
        self._on_access = on_access
        self._watched: set[Buffer] = set()
        self._gone: dict[int, _Freed] = {}
        self._in_use = 0

    def allocate(self, core: Core, kind: Kind, size: int) -> int:
        maker, site, number = kind.value[0], core.site(), len(self.allocations) + len(self._gone)
        if self._in_use + size > MOST_BYTES:
            message = f"{maker} is asked for {size} bytes, with {self._in_use} in use; {MOST_BYTES} are modelled"
            core.fail("unsupported", message, "check the size, or try a smaller input")
        named = _RECEIVER.search(site.source)
        name = named[1] or named[2] if named else f"{kind.name.lower()}{number + 1}_line{site.line}"
        # Inferred from the vendor's examples: a fresh device holds zeros. Where no finding could tell of a program
        # that counts on that, its results must.
        is_tracked = size <= _LARGEST_TRACKED
        data = np.full(size, 0 if is_tracked and kind is not Kind.PINNED else UNDEFINED_BYTE, np.uint8)
        slack = -size % BLOCK_BYTES if kind is Kind.DEVICE else 0  # The runtime rounds a size up to whole blocks.
        buffer, address = Buffer(name, data, data.dtype, data, 0, slack, shape=data.shape), _address_of(number)
        history = (Related.at(site, f"{maker} allocates the memory here, and nothing has written it since"),)
        unwritten = Origin("unwritten-data", history, "write all of it, or clear it first with aclrtMemset")
        self.map(buffer, address, False, unwritten if is_tracked else None, kind is Kind.DEVICE)
        self.allocations[address] = Allocation(kind, buffer, address, site)
        self._in_use += size
        return address

    def to_free(self, core: Core, kind: Kind, address: int, what: str) -> Allocation:
        self.refuse_freed(core, address, f"{what} is given", "bad-argument")
        found = self.allocations.get(address)
        if found is None or found.kind is not kind:
            region = self.region_at(address)
            where = f"byte {address - region.address} of {region.buffer.describe()}" if region else f"{address:#x}"
            help = f"free it with {found.kind.value[1]}" if found else f"pass what {kind.value[0]} gave"
            core.fail("bad-argument", f"{what} is given {where}, which is not what {kind.value[0]} gave", help)
        return found

    def free(self, core: Core, allocation: Allocation) -> None:
        del self.allocations[allocation.address]
        self._gone[allocation.address] = _Freed(allocation.buffer.describe(), core.site())
        self._in_use -= allocation.buffer.bytes.size
        self._watched.discard(allocation.buffer)
        self.unmap(allocation.address)

    def allocation_at(self, address: int) -> Allocation | None:
        """The one that `address` points into, or not far outside."""
        return self.allocations.get(_nearest_start(address))

    def refuse_freed(self, core: Core, address: int, action: str, code: str = "out-of-bounds") -> None:
        if freed := self._gone.get(_nearest_start(address)):
            related = (Related.at(freed.site, "it was freed here"),)
            message = f"{action} {freed.described} after it was freed"
            core.fail(code, message, "free it once, after its last use", related=related)

    def watch(self, allocation: Allocation, is_watched: bool) -> None:
        region = self.region_at(allocation.address)
        if region is not None and allocation.kind is not Kind.DEVICE:
            region.readable = region.writable = 0 if is_watched else allocation.buffer.bytes.size
            (self._watched.add if is_watched else self._watched.discard)(allocation.buffer)

    def reach(self, address: int, size: int, what: str, writing: bool) -> tuple[Buffer, int]:
        if found := self.allocation_at(address):
            return found.buffer, address - found.address
        return super().locate(address, size, what, writing)

    def locate(self, address: int, size: int = 1, what: str = "the code", writing: bool = False) -> tuple[Buffer, int]:
        found = self.allocation_at(address)
        if found is not None and found.kind is Kind.DEVICE:
            action = f"host code {'writes' if writing else 'reads'} {found.buffer.describe()}"
            help = f"copy it with aclrtMemcpy {'from' if writing else 'to'} an array on the host"
            fail("out-of-bounds", f"{action}, which is device memory", help)
        buffer, offset = self.reach(address, size, what, writing)
        if buffer in self._watched:
            self._on_access(buffer, offset, size, "host code", writing)
        return buffer, offset

    def pointer_at(self, address: int, dtype: np.dtype) -> NoReturn:
        help = "mark the function `__global__`, and launch it with <<<blocks, 0, stream>>>"
        fail("unsupported", "host code makes an AscendC call that only a kernel can make", help)


def _address_of(number: int) -> int:
    return _FIRST_ADDRESS + number * _SPACING


def _nearest_start(address: int) -> int:
    return (address + _SPACING // 2) & -_SPACING
