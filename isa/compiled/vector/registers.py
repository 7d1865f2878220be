"""The 32 vector registers, their undefined bits, and typed views of groups of them (4, 5.2)."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ....emulator.undefined import Origin
from ...rvv.flow import Planes, raw
from ...rvv.state import VectorState
from ...rvv.types import VectorType, mask_type, vector_type

REGISTERS = 32

# Some bits of each register of a group, as one integer a register. These are much quicker than arrays to test.
Bits = list[int]


class Marks(NamedTuple):
    """The undefined bits of one register: all of them, and those of each origin."""

    bits: int
    parts: tuple[tuple[Origin, int], ...]

    @classmethod
    def of(cls, parts: Iterable[tuple[Origin, int]]) -> "Marks":
        """Each bit is blamed on the first origin that has it, so that parts do not pile up in a loop."""
        covered, kept = 0, {}
        for origin, bits in parts:
            if bits := bits & ~covered:
                kept[id(origin)] = origin, bits | kept.get(id(origin), (origin, 0))[1]
                covered |= bits
        return cls(covered, tuple(kept.values())) if covered else DEFINED


DEFINED = Marks(0, ())


class RegisterFile:
    def __init__(self, state: VectorState) -> None:
        self.vlen = state.vlen
        self.size = state.vlen // 8
        one_register = vector_type("u", 8, 8)
        assert one_register is not None
        self.bytes = np.concatenate([state.agnostic_lanes(one_register) for _ in range(REGISTERS)])
        self.marks = [Marks.of([(_never_written(number), (1 << state.vlen) - 1)]) for number in range(REGISTERS)]


def _never_written(number: int) -> Origin:
    help = "give the register a value first; a tail-undisturbed instruction and an accumulator both read it"
    return Origin("unwritten-data", (), help, f"the data comes from v{number}, which nothing had written")


class Group:
    """The registers from `first` on, seen as one value of `type`.

    A mask or a fractional LMUL uses only the start of a register. The rest is tail, and `whole_type` includes it.
    """

    def __init__(self, file: RegisterFile, first: int, type: VectorType) -> None:
        self.file = file
        self.first = first
        self.type = type
        self.vlmax = file.vlen // type.ratio
        whole = (
            mask_type(1) if type.is_mask else vector_type(type.kind, type.sew, min(type.ratio, type.sew), type.fields)
        )
        assert whole is not None
        self.whole_type = whole
        self._per_field = int(whole.lmul)
        self.numbers = range(first, first + self._per_field * type.fields)
        self.bytes = file.bytes[first * file.size : self.numbers.stop * file.size]
        self._whole = None if type.is_mask else self._typed(self.bytes, type.element.dtype)
        self._lanes = None if self._whole is None else self._whole[..., : self.vlmax]

    def lanes(self) -> np.ndarray:
        """The VLMAX lanes. Except for a mask this is a view, which the next write changes."""
        return self.mask_lanes(self.vlmax) if self._lanes is None else self._lanes

    def mask_lanes(self, count: int) -> np.ndarray:
        return np.unpackbits(self.bytes, count=count, bitorder="little").view(bool)

    def copy_of_lanes(self) -> np.ndarray:
        return self.lanes().copy()

    def whole_lanes(self) -> np.ndarray:
        return np.unpackbits(self.bytes, bitorder="little").view(bool) if self._whole is None else self._whole

    def write(self, whole_lanes: np.ndarray) -> None:
        if self._whole is None:
            self.bytes[:] = np.packbits(whole_lanes, bitorder="little")
        else:
            self._whole[...] = whole_lanes

    def copy(self, whole_lanes: np.ndarray, source: "Group") -> None:
        """Write the lanes of a group of the same size, and take over its marks."""
        self.write(whole_lanes)
        self.file.marks[self.first : self.numbers.stop] = self.file.marks[source.first : source.numbers.stop]

    @contextmanager
    def keeping_below(self, lane: int) -> Iterator[None]:
        """Put back the lanes before `lane`, and their marks, whatever is written meanwhile."""
        marks = self.file.marks
        lanes, old = self.whole_lanes()[..., :lane].copy(), marks[self.first : self.numbers.stop]
        yield
        written = self.whole_lanes()
        written[..., :lane] = lanes
        self.write(written)
        for number, before, kept in zip(self.numbers, old, self.bits_below(lane), strict=True):
            parts = [(origin, bits & kept) for origin, bits in before.parts]
            marks[number] = Marks.of(parts + [(origin, bits & ~kept) for origin, bits in marks[number].parts])

    def bits_below(self, lane: int) -> Bits:
        """The bits of the lanes before `lane`."""
        vlen, count = self.file.vlen, lane * self.type.sew
        in_each = [min(max(count - index * vlen, 0), vlen) for index in range(self._per_field)]
        return [(1 << bits) - 1 for bits in in_each] * self.type.fields

    def bits_of_lanes(self, chosen: np.ndarray) -> Bits:
        """`chosen` has a flag for each of the first lanes."""
        return _bits_of_flags(chosen.tobytes(), self.type.sew, self.file.size, self._per_field) * self.type.fields

    def bits_of_plane(self, plane: np.ndarray) -> Bits:
        """`plane` is like `whole_lanes`."""
        packed = np.packbits(plane, bitorder="little") if self._whole is None else plane
        return _split(packed, self.file.size, len(self.numbers))

    def has_marks_in(self, chosen: np.ndarray) -> bool:
        marks, found = self.file.marks, 0
        for number, bits in enumerate(self.bits_of_lanes(chosen), self.first):
            found |= marks[number].bits & bits
        return bool(found)

    def planes(self) -> Planes:
        """The undefined bits of `lanes`."""
        file, spread = self.file, dict[Origin, int]()
        for index, number in enumerate(self.numbers):
            for origin, bits in file.marks[number].parts:
                spread[origin] = spread.get(origin, 0) | bits << index * file.vlen
        planes: Planes = {}
        for origin, bits in spread.items():
            data = np.frombuffer(bits.to_bytes(self.bytes.size, "little"), np.uint8)
            if self._whole is None:
                plane = np.unpackbits(data, count=self.vlmax, bitorder="little").view(bool)
            else:
                plane = self._typed(data, raw(self._whole).dtype)[..., : self.vlmax]
            if np.count_nonzero(plane):
                planes[origin] = plane
        return planes

    def _typed(self, data: np.ndarray, dtype: np.dtype) -> np.ndarray:
        return data.view(dtype).reshape(self.whole_type.shape(self.file.vlen))


@lru_cache(maxsize=8)  # Instructions in a row mostly run under one mask.
def _bits_of_flags(flags: bytes, sew: int, size: int, registers: int) -> Bits:
    chosen = np.frombuffer(flags, bool)
    lanes = np.packbits(chosen, bitorder="little") if sew == 1 else -chosen.astype(f"i{sew // 8}")
    return _split(lanes, size, registers)


def _split(array: np.ndarray, size: int, registers: int) -> Bits:
    data = array.tobytes()
    return [int.from_bytes(data[start : start + size], "little") for start in range(0, registers * size, size)]
