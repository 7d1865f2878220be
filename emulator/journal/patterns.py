"""Lists of numbers in the compact form in which they are kept."""

import numpy as np

from .areas import Area, Grid, Numbers

# An integer; a grid as (start, count, stride, count, stride, ...); or (start, number of a pattern).
Packed = int | tuple[int, ...]
PackedArea = tuple[int, Packed, int]
# Which bytes are undefined: one truth for all, or the number of a pattern that has a bit for each.
Marks = bool | int

WIDTHS = (1, 2, 4, 8)


class Patterns:
    """Irregular lists, each kept once and counted from its first number, since they recur from tile to tile."""

    def __init__(self) -> None:
        self.all: list[tuple[int, bytes]] = []  # The bytes in a number, and the numbers.
        self.nbytes = 0
        self._numbers: dict[tuple[int, bytes], int] = {}

    def add(self, width: int, data: bytes) -> None:
        self._numbers[width, data] = len(self.all)
        self.all.append((width, data))
        self.nbytes += len(data) + 200

    def number_of(self, width: int, data: bytes) -> int:
        if (width, data) not in self._numbers:
            self.add(width, data)
        return self._numbers[width, data]

    def pack_marks(self, undefined: np.ndarray) -> Marks:
        count = np.count_nonzero(undefined)
        return bool(count) if count in (0, undefined.size) else self.number_of(1, np.packbits(undefined).tobytes())

    def unpack_marks(self, number: int) -> np.ndarray:
        return np.unpackbits(np.frombuffer(self.all[number][1], np.uint8))

    def pack(self, numbers: Numbers) -> Packed:
        if type(numbers) is int:
            return numbers
        if isinstance(numbers, Grid):
            return (int(numbers.start), *[int(each) for axis in numbers.axes for each in axis])
        if not isinstance(numbers, np.ndarray):
            return int(numbers)
        values = numbers.astype(np.int64, copy=False).ravel()
        if values.size < 2:
            return (int(values.sum()), values.size, 0)
        first, steps = int(values[0]), (values[1:] - values[:-1]).tobytes()
        if steps[8:] == steps[:-8]:
            return (first, values.size, int(values[1]) - first)
        relative = values - first
        bits = int(np.abs(relative).max()).bit_length()
        width = next((each for each in WIDTHS if bits < 8 * each), 8)
        return (first, self.number_of(width, relative.astype(f"<i{width}").tobytes()))

    def unpack(self, packed: Packed) -> Numbers:
        if isinstance(packed, int):
            return packed
        if len(packed) == 2:
            width, data = self.all[packed[1]]
            return np.frombuffer(data, f"<i{width}").astype(np.int64) + packed[0]
        return Grid(packed[0], tuple(zip(packed[1::2], packed[2::2], strict=True)))

    def pack_area(self, area: Area) -> PackedArea:
        return area.space, self.pack(area.starts), int(area.size)

    def area(self, space: int, starts: Packed, size: int) -> Area:
        return Area(space, self.unpack(starts), size)
