"""Undefined data in global memory: where each such byte came from, and the reports when one reaches a result."""

import gc
import weakref
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .findings import Finding, Related
from .memory import Buffer
from .sites import Site
from .text import spans

if TYPE_CHECKING:
    from .core import Core


class Origin(NamedTuple):
    """Why some data is undefined: the finding that it draws, and the lines that explain it."""

    code: str
    history: tuple[Related, ...]
    help: str
    note: str = ""

    def report(self, core: "Core", use: str) -> None:
        """`use` says how the data reached a result at the line now running."""
        core.report(self.code, self._message(use), self.help, related=self.history)

    def finding(self, site: Site, use: str) -> Finding:
        return Finding.at(site, self.code, self._message(use), self.help, self.history)

    def _message(self, use: str) -> str:
        return f"{use}\n{self.note}" if self.note else use


class _Store(NamedTuple):
    """An instruction that wrote undefined bytes, and the view of the array that it wrote through."""

    origin: Origin
    site: Site
    name: str
    described: str
    start: int
    itemsize: int
    bits: int


class _Shadow:
    """For each byte of an allocation: the store that made it undefined (or 0), and the value which that left.

    A kernel may overwrite an array of its own with NumPy, unseen. A mark counts only while its value is still there.
    """

    def __init__(self, allocation: np.ndarray, owner: dict[int, "_Shadow"]) -> None:
        low, high = byte_bounds(allocation)
        self.stores = np.zeros(high - low, np.uint32)  # Pages that stay zero take no memory.
        self.values = np.zeros(high - low, np.uint8)
        key = id(allocation)
        self.allocation = weakref.ref(allocation, lambda _: owner.pop(key, None))


class MemoryMarks:
    """One run's undefined bytes. Positions are byte offsets in a buffer, as a slice or an array."""

    def __init__(self) -> None:
        self._shadows: dict[int, _Shadow] = {}
        self._numbers: dict[_Store, int] = {}
        self._stores: list[_Store] = []
        self._inherited = 0
        self.on_mark: Callable[[Buffer, np.ndarray], None] | None = None

    def concern(self, buffer: Buffer) -> bool:
        """Whether any byte that `buffer` reaches may be undefined. If not, accesses to it need no tracking."""
        return bool(buffer.slack) or id(buffer.allocation) in self._shadows

    def read(self, buffer: Buffer, positions: np.ndarray, core: "Core") -> dict[Origin, np.ndarray]:
        """Which of the bytes at `positions` are undefined, by origin."""
        return {origin: bits != 0 for origin, bits in self.read_bits(buffer, positions, core).items()}

    def read_bits(self, buffer: Buffer, positions: np.ndarray, core: "Core") -> dict[Origin, np.ndarray]:
        """The undefined bits of each byte at `positions`, by origin."""
        found: dict[Origin, np.ndarray] = {}
        inside = positions < buffer.bytes.size
        if not inside.all():
            history = (Related.at(core.site(), f"this reads past the end of `{buffer.name}`, into its slack"),)
            found[Origin("unwritten-data", history, "use only the elements inside the array")] = ~inside * np.uint8(
                0xFF
            )
        shadow = self._shadows.get(id(buffer.allocation))
        if shadow is None or not inside.any():
            return found
        safe = np.where(inside, positions, 0)
        unchanged = shadow.values[safe + buffer.start] == buffer.bytes[safe]
        numbers = shadow.stores[safe + buffer.start] * (inside & unchanged)
        for number in np.unique(numbers[numbers > 0]):
            store = self._stores[number - 1]
            found[store.origin] = found.get(store.origin, 0) | (numbers == number) * np.uint8(store.bits)
        return found

    def clear(self, buffer: Buffer, positions: slice | np.ndarray) -> None:
        """Note that these bytes have been given defined values."""
        shadow = self._shadows.get(id(buffer.allocation))
        if shadow is not None and shadow.stores[buffer.start :][positions].any():
            shadow.stores[buffer.start :][positions] = 0

    def mark(
        self, buffer: Buffer, positions: np.ndarray, origin: Origin, site: Site, name: str, bits: int = 0xFF
    ) -> None:
        """Note that the instruction `name` has just written undefined data to these `bits` of these bytes."""
        if self.on_mark is not None:
            self.on_mark(buffer, positions)
        store = _Store(origin, site, name, buffer.describe(), buffer.start, buffer.dtype.itemsize, bits)
        if store not in self._numbers:
            self._stores.append(store)
            self._numbers[store] = len(self._stores)
        stores, values = self.shadow_of(buffer)
        stores[positions], values[positions] = self._numbers[store], buffer.bytes[positions]

    def shadow_of(self, buffer: Buffer) -> tuple[np.ndarray, np.ndarray]:
        """Views of the store's number (0 if defined) and of the value that it left, for each byte of a buffer."""
        key, part = id(buffer.allocation), slice(buffer.start, buffer.start + buffer.bytes.size)
        if key not in self._shadows:
            self._shadows[key] = _Shadow(buffer.allocation, self._shadows)
        return self._shadows[key].stores[part], self._shadows[key].values[part]

    def forget(self, buffer: Buffer) -> None:
        """Drop the marks of a buffer's whole allocation, which is no longer in use."""
        self._shadows.pop(id(buffer.allocation), None)

    def lent(self, buffers: Iterable[Buffer]) -> "MemoryMarks":
        """For a run inside this one. It sees and clears the marks of these buffers, and answers only for its own."""
        inner = MemoryMarks()
        inner._stores, inner._inherited = list(self._stores), len(self._stores)
        for key in (id(each.allocation) for each in buffers):
            if key in self._shadows and self._shadows[key].stores.any():
                inner._shadows[key] = self._shadows[key]
        return inner

    def forget_new_marks(self) -> None:
        """Once the inner run has reported them, so that the outer one does not do so again."""
        for shadow in self._shadows.values():
            shadow.stores[shadow.stores > self._inherited] = 0

    def left_at_exit(self) -> list[Finding]:
        """A finding for each store whose undefined bytes are still in an array that outlives the kernel."""
        if any(shadow.stores.max(initial=0) > self._inherited for shadow in list(self._shadows.values())):
            gc.collect()  # The kernel's own scratch arrays are no result, even if a cycle still holds them.
        findings = []
        for shadow in list(self._shadows.values()):
            positions = np.flatnonzero(shadow.stores > self._inherited)
            allocation = shadow.allocation()
            if allocation is not None and allocation.flags.c_contiguous:
                positions = positions[allocation.reshape(-1).view(np.uint8)[positions] == shadow.values[positions]]
            for number in np.unique(shadow.stores[positions]):
                store = self._stores[number - 1]
                elements = (positions[shadow.stores[positions] == number] - store.start) // store.itemsize
                use = f"{store.name} leaves undefined data in {spans('element', elements)} of {store.described}"
                findings.append(store.origin.finding(store.site, use))
        return findings
