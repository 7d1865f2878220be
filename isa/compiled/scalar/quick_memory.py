"""Loads and stores for translated code. Each instruction has its own, which remembers the region it last touched."""

from collections.abc import Callable
from functools import cache
from struct import Struct

from ..memory import NOWHERE, SHADOW_BYTES, GuestMemory
from .definition import Unusual

_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
_layout = cache(Struct)


def loader(memory: GuestMemory, size: int, signed: bool, note_address: Callable[[int], None]) -> Callable[[int], int]:
    code = _CODES[size].lower() if signed else _CODES[size]
    shadow, all_defined = _layout(f"{SHADOW_BYTES * size}s").unpack_from, (bytes(SHADOW_BYTES * size),)
    region, cells = NOWHERE, NOWHERE.data

    def load(address: int) -> int:
        nonlocal region, cells
        offset = address - region.address
        if not 0 <= offset <= region.readable - size:
            found = memory.region_at(address, size) or NOWHERE
            offset = address - found.address
            if address % size or not 0 <= offset <= found.readable - size:
                raise Unusual
            region, cells = found, found.cells.get(code) or found.divide(code)
        if address % size or (
            region.suspects is not None and shadow(region.suspects, SHADOW_BYTES * offset) != all_defined
        ):
            raise Unusual
        note_address(address)
        return cells[offset // size]

    return load


def storer(memory: GuestMemory, size: int, note_address: Callable[[int], None]) -> Callable[[int, int], None]:
    code, low_bits = _CODES[size], (1 << 8 * size) - 1
    define = _layout(f"{SHADOW_BYTES * size}x").pack_into
    region, cells = NOWHERE, NOWHERE.data

    def store(address: int, value: int) -> None:
        nonlocal region, cells
        offset = address - region.address
        if not 0 <= offset <= region.writable - size:
            found = memory.region_at(address, size, writing=True) or NOWHERE
            offset = address - found.address
            if address % size or not 0 <= offset <= found.writable - size:
                raise Unusual
            region, cells = found, found.cells.get(code) or found.divide(code)
        if address % size:
            raise Unusual
        if region.suspects is not None:
            define(region.suspects, SHADOW_BYTES * offset)
        note_address(address)
        cells[offset // size] = value & low_bits

    return store
