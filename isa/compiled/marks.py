"""The undefined bits of a program's memory, reached a word at a time.

They are kept by the run's `MemoryMarks`, which takes whole arrays. That is too slow for a scalar load or store.
"""

from functools import lru_cache
from itertools import groupby

import numpy as np

from ...emulator.core import Core
from ...emulator.memory import Buffer
from ...emulator.undefined import MemoryMarks, Origin

Undefined = dict[Origin, np.ndarray]  # The undefined bits of each of some bytes, by origin.


class WordMarks:
    """`scratch` has the `id` of each allocation that never outlives the program, so that no finding will name it."""

    def __init__(self, marks: MemoryMarks) -> None:
        self.scratch: set[int] = set()
        self._marks = marks
        self._numbers: dict[tuple[object, ...], int] = {}
        self._meanings: dict[bytes, dict[Origin, int]] = {}

    def of_word(self, core: Core, buffer: Buffer, offset: int, data: bytes) -> dict[Origin, int]:
        """`data` is what the word holds. A vector store may leave a mark behind on a byte that it changed."""
        stores, values = (each[offset : offset + len(data)] for each in self._marks.shadow_of(buffer))
        if values.tobytes() != data:
            stores[values != np.frombuffer(data, np.uint8)] = 0
        key = stores.tobytes()
        if key not in self._meanings:
            parts = self._marks.read_bits(buffer, np.arange(offset, offset + len(data)), core)
            self._meanings[key] = as_integers(parts)
        return dict(self._meanings[key])

    def mark_word(
        self, core: Core, buffer: Buffer, offset: int, size: int, what: str, marks: dict[Origin, int]
    ) -> None:
        so_far = 0
        for origin, bits in marks.items():  # A byte has one origin, so the last takes all the blame.
            so_far |= bits
            for start, end, pattern in _runs(bits, so_far, size):
                self.mark(core, buffer, slice(offset + start, offset + end), what, origin, pattern)

    def mark_bytes(
        self, core: Core, buffer: Buffer, offset: int, size: int, what: str, undefined: Undefined
    ) -> np.ndarray:
        """Gives the undefined bits of each byte."""
        so_far = np.zeros(size, np.uint8)
        for origin, bits in undefined.items():
            so_far |= bits
            for pattern in np.unique(so_far[bits != 0]).tolist():
                positions = offset + np.flatnonzero((so_far == pattern) & (bits != 0))
                self.mark(core, buffer, positions, what, origin, pattern)
        return so_far

    def mark(self, core: Core, buffer: Buffer, where: np.ndarray | slice, what: str, origin: Origin, bits: int) -> None:
        stores, values = self._marks.shadow_of(buffer)
        key = (origin, bits) if id(buffer.allocation) in self.scratch else (origin, bits, buffer, what, core.site())
        if key not in self._numbers:
            first = np.array([where.start if isinstance(where, slice) else where[0]])
            self._marks.mark(buffer, first, origin, core.site(), what, bits)
            self._numbers[key] = int(stores[first[0]])
        stores[where], values[where] = self._numbers[key], buffer.bytes[where]


@lru_cache(maxsize=1024)
def _runs(own: int, every: int, size: int) -> list[tuple[int, int, int]]:
    """The bytes that have `own` bits, as ranges over which a byte of `every` stays the same, and that byte."""
    runs = groupby(range(size), lambda index: every >> 8 * index & 0xFF if own >> 8 * index & 0xFF else 0)
    listed = [(list(indices), pattern) for pattern, indices in runs if pattern]
    return [(indices[0], indices[-1] + 1, pattern) for indices, pattern in listed]


def as_integers(undefined: Undefined) -> dict[Origin, int]:
    return {origin: int.from_bytes(bits.astype(np.uint8).tobytes(), "little") for origin, bits in undefined.items()}


def padding_of(dtype: np.dtype) -> np.ndarray:
    """For each byte of an element, whether it belongs to no member."""
    is_padding = np.full(dtype.base.itemsize, dtype.base.fields is not None)
    for member, offset, *_ in (dtype.base.fields or {}).values():
        is_padding[offset : offset + member.itemsize] &= padding_of(member)
    return np.resize(is_padding, dtype.itemsize)
