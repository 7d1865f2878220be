"""malloc and its kin, run in place of the C library's, so that every block has exact bounds."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from ....emulator.findings import Related
from ....emulator.memory import UNDEFINED_BYTE, Buffer
from ....emulator.sites import Site
from ....emulator.undefined import Origin
from ..scalar.registers import A0

if TYPE_CHECKING:
    from ..hart import Hart
    from .process import Process

MOST_HEAP_BYTES = 2 << 30
LARGEST_TRACKED = 16 << 20  # Knowing which bytes are unwritten takes six times their room.
PAGE = 4096
_BREAK_BYTES = 4 << 20
_START = 1 << 39
_GAP = 1 << 17  # No address is used twice, and an overrun finds nothing to land in.
_MOST_FREES_REMEMBERED = 1 << 16
_EINVAL, _ENOMEM = 22, 12


class Heap:
    def __init__(self, process: "Process") -> None:
        self._pages: dict[int, Buffer] = {}
        self._process = process
        self._blocks: dict[int, Buffer] = {}
        self._freed: dict[int, tuple[str, Site]] = {}
        self._next = _START
        self._in_use = 0
        self._count = 0
        self._break = 0
        self._break_area = range(0)

    def hooks(self) -> dict[str, Callable[["Hart"], None]]:
        """By the name of the function that each stands in for."""
        functions: list[tuple[str, int, Callable[..., int]]] = [
            ("malloc __libc_malloc __libc_malloc_impl", 1, self._malloc),
            ("calloc __libc_calloc", 2, lambda hart, count, size: self._malloc(hart, count * size, is_zeroed=True)),
            ("realloc __libc_realloc", 2, self._realloc),
            ("reallocarray", 3, lambda hart, block, count, size: self._realloc(hart, block, count * size)),
            ("aligned_alloc memalign", 2, lambda hart, alignment, size: self._malloc(hart, size, alignment)),
            ("valloc", 1, self._malloc),
            ("posix_memalign", 3, self._posix_memalign),
            ("malloc_usable_size", 1, lambda hart, block: block and self._size_of(hart, block, "malloc_usable_size")),
            ("free __libc_free", 1, self._free),
        ]
        return {name: _hook(names, count, function) for names, count, function in functions for name in names.split()}

    def map_pages(self, size: int) -> int:
        """The address of new zeros, or 0 if there is no room."""
        return self._allocate(self._pages, f"pages{self._count + 1}", -(-size // PAGE) * PAGE, PAGE, None)

    def unmap_pages(self, address: int, size: int) -> None:
        """Part of a mapping stays until the whole of it goes."""
        if address in self._pages and size > self._pages[address].bytes.size - PAGE:
            self._release(self._pages, address)

    def move_break(self, wanted: int) -> int:
        """Past `_BREAK_BYTES` it fails, and allocators then turn to mmap."""
        if not self._break_area:
            self._break = self._allocate(self._pages, "break", _BREAK_BYTES, PAGE, None)
            self._break_area = range(self._break, self._break + _BREAK_BYTES + 1)
        if wanted in self._break_area:
            self._process.memory.write(wanted, bytes(max(self._break - wanted, 0)), "brk")
            self._break = wanted
        return self._break

    def pages_at(self, address: int) -> tuple[Buffer, int] | None:
        """The mapping that holds `address`, and the offset in it."""
        region = self._process.memory.region_at(address)
        return (region.buffer, address - region.address) if region and region.address in self._pages else None

    def _allocate(self, kept: dict[int, Buffer], name: str, size: int, alignment: int, unwritten: Origin | None) -> int:
        if max(self._in_use + size, alignment) > MOST_HEAP_BYTES or alignment & (alignment - 1):
            return 0
        address = self._next + -self._next % max(alignment, PAGE)
        self._next, self._in_use, self._count = address + size + _GAP, self._in_use + size, self._count + 1
        data = np.full(size, UNDEFINED_BYTE, np.uint8) if unwritten else np.zeros(size, np.uint8)
        kept[address] = Buffer(name, data, data.dtype, data, 0, shape=data.shape)
        self._process.map(kept[address], address, unwritten=unwritten if size <= LARGEST_TRACKED else None)
        return address

    def _release(self, kept: dict[int, Buffer], address: int) -> None:
        self._in_use -= kept.pop(address).bytes.size
        self._process.unmap(address)

    def _malloc(self, hart: "Hart", size: int, alignment: int = 16, is_zeroed: bool = False) -> int:
        site = hart.core.site()
        history = (Related.at(site, "this allocates the memory, and nothing has written it since"),)
        unwritten = None if is_zeroed else Origin("unwritten-data", history, "write it first, or use calloc")
        return self._allocate(self._blocks, f"heap{self._count + 1}_line{site.line}", size, alignment, unwritten)

    def _posix_memalign(self, hart: "Hart", result: int, alignment: int, size: int) -> int:
        if alignment < 8 or alignment & (alignment - 1):
            return _EINVAL
        if address := self._malloc(hart, size, alignment):
            hart.memory.write(result, address.to_bytes(8, "little"), "posix_memalign")
        return 0 if address else _ENOMEM

    def _realloc(self, hart: "Hart", old: int, size: int) -> int:
        kept = old and min(size, self._size_of(hart, old, "realloc"))
        new = self._malloc(hart, size)
        if new and kept:
            data, undefined = hart.memory.load(*hart.memory.locate(old), kept, "realloc")
            hart.memory.store(self._blocks[new], 0, data, "realloc", undefined=undefined)
        if new:
            self._free(hart, old)
        return new

    def _free(self, hart: "Hart", address: int) -> int:
        if address in self._blocks:
            self._freed[address] = self._blocks[address].describe(), hart.core.site()
            if len(self._freed) > _MOST_FREES_REMEMBERED:
                del self._freed[next(iter(self._freed))]
            self._release(self._blocks, address)
        elif address and not self.pages_at(address):
            self._refuse(hart, address, "free")
        return 0

    def _size_of(self, hart: "Hart", address: int, what: str) -> int:
        """A C library may reach its own allocator by an inner name. Such blocks lie in pages, and are never freed."""
        if address in self._blocks:
            return self._blocks[address].bytes.size
        buffer, offset = self.pages_at(address) or self._refuse(hart, address, what)
        return buffer.bytes.size - offset

    def _refuse(self, hart: "Hart", address: int, what: str) -> NoReturn:
        if address in self._freed:
            described, site = self._freed[address]
            message, related = (
                f"{what} is given {described}, which is already freed",
                Related.at(site, "it was freed here"),
            )
            hart.core.fail("bad-argument", message, "free each block once", related=(related,))
        region = hart.memory.region_at(address)
        where = f"byte {address - region.address} of {region.buffer.describe()}" if region else f"address {address:#x}"
        hart.core.fail(
            "bad-argument",
            f"{what} is given {where}, which is not the start of a heap block",
            "pass what malloc returned",
        )


def _hook(names: str, count: int, function: Callable[..., int]) -> Callable[["Hart"], None]:
    use = f"are an argument of {names.split()[0]}"
    return lambda hart: hart.write(A0, function(hart, *(hart.use(A0 + i, use) for i in range(count))))
