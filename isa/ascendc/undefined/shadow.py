"""The marks of the bytes in memory. They follow each access once it has been admitted, and are no access themselves."""

from typing import TYPE_CHECKING

import numpy as np

from ....emulator.memory import Buffer
from ..core.state import BLOCK_BYTES, VectorCore, whole_blocks
from ..core.storage import Region, address_of, home_of
from .data import ALL_BITS, FILLER, MARK, Data
from .origins import FRESH, NEVER_WRITTEN, Origins, distinct

if TYPE_CHECKING:
    from ..core.instruction import Instruction


class Shadow:
    """One core's unified buffer, and its way to the marks in global memory."""

    def __init__(self, state: VectorCore) -> None:
        self._core = state.core
        self._global = state.core.launch.marks
        self.origins = state.core.launch.shared(Origins)
        self._marks = np.empty(state.chip.ub_bytes, MARK)
        self._filled = 0
        # 1 for each block that may have a mark. Searching this is far quicker than looking at the marks.
        self._suspect = bytearray(b"\1" * (state.chip.ub_bytes // BLOCK_BYTES))

    def load(self, op: "Instruction", region: Region, values: np.ndarray) -> Data:
        """`values`, which were just read from `region`, with their marks."""
        if not values.size:
            return Data(values)
        home = home_of(region.tensor)
        marks = self._load_global(home, region) if isinstance(home, Buffer) else self._load_local(op, region)
        return Data(values) if marks is None else Data.by_byte(values, marks)

    def store(self, op: "Instruction", region: Region, data: Data) -> None:
        """Note the marks of what was just written to `region`."""
        if not data.values.size:
            return
        marks = None if data.marks is None else data.byte_marks().reshape(-1)
        if isinstance(home := home_of(region.tensor), Buffer):
            self._store_global(op, home, region, marks)
            return
        first, end = region.extent()
        if marks is not None:
            self._set_suspect(first, whole_blocks(end), True)
        elif not self._is_suspect(first, end):
            return
        span = self._span(first, end)
        if isinstance(region.offsets, int):
            span[:] = 0 if marks is None else marks
            if marks is None:
                self._set_suspect(whole_blocks(first), end, False)
        elif marks is not None:
            np.put(self._marks, region.addresses(), marks)  # In order, as the values were written.
        elif span.max():
            self._pieces(region)[region.offsets + address_of(region.tensor)] = bytes(MARK.itemsize * region.size)

    def spoil(self, region: Region, mark: np.uint32) -> None:
        """Make bytes of the unified buffer undefined, although they hold values."""
        first, end = region.extent()
        self._span(first, end)
        self._set_suspect(first, whole_blocks(end), True)
        self._marks[slice(first, end) if isinstance(region.offsets, int) else region.addresses()] = mark

    def is_undefined(self, addresses: np.ndarray) -> np.ndarray:
        """Which of these bytes of the unified buffer have an undefined bit. Asking is no use of them."""
        return self._span(0, int(addresses.max(initial=-1)) + 1)[addresses] != 0

    def _is_suspect(self, first: int, end: int) -> bool:
        return self._suspect.find(1, first // BLOCK_BYTES, whole_blocks(end) // BLOCK_BYTES) >= 0

    def _set_suspect(self, first: int, end: int, is_suspect: bool) -> None:
        blocks = range(first // BLOCK_BYTES, end // BLOCK_BYTES)
        self._suspect[blocks.start : blocks.stop] = bytes([is_suspect]) * len(blocks)

    def _span(self, first: int, end: int) -> np.ndarray:
        if end > self._filled:  # Most kernels use little of the buffer, and a launch may have thousands of blocks.
            self._marks[self._filled : end] = NEVER_WRITTEN
            self._filled = end
        return self._marks[first:end]

    def _pieces(self, region: Region) -> np.ndarray:
        """A view whose item i is the marks of one piece from byte i."""
        count, item = self._marks.size - region.size + 1, f"V{MARK.itemsize * region.size}"
        return np.ndarray((count,), item, self._marks, strides=(MARK.itemsize,))

    def _load_local(self, op: "Instruction", region: Region) -> np.ndarray | None:
        if not self._is_suspect(*region.extent()):
            return None
        span = self._span(*region.extent())
        if not span.max():
            return None
        if isinstance(region.offsets, int):
            marks = span.copy()
        else:
            marks = self._pieces(region)[region.offsets + address_of(region.tensor)].view(MARK)
        highest = marks.max()
        if highest >= FRESH:
            addresses = region.addresses()
            for mark in distinct(marks[marks >= FRESH]):
                chosen = marks == mark
                marks[chosen] = self.origins.located(op, mark, region.tensor, addresses[chosen])
        return marks if highest else None

    def _load_global(self, buffer: Buffer, region: Region) -> np.ndarray | None:
        if not self._global.concern(buffer):
            return None
        marks = None
        for origin, bits in self._global.read_bits(buffer, region.addresses(), self._core).items():
            mark = (self.origins.mark_of(origin) | bits.astype(MARK)) * (bits != 0)
            marks = mark if marks is None else marks | mark
        return marks

    def _store_global(self, op: "Instruction", buffer: Buffer, region: Region, marks: np.ndarray | None) -> None:
        if self._global.concern(buffer):
            self._global.clear(
                buffer, slice(*region.extent()) if isinstance(region.offsets, int) else region.addresses()
            )
        if marks is None:
            return
        site, addresses = self._core.site(), region.addresses()
        for mark in distinct(marks[marks & FILLER == 0]):
            origin = self.origins.origin_of(mark, site)
            self._global.mark(buffer, addresses[marks == mark], origin, site, op.name, int(mark & ALL_BITS))
