"""The geometry of pooling: which input pixels lie under each output pixel."""

from collections.abc import Iterator
from itertools import product

from attrs import frozen


@frozen
class Windows:
    """Windows sliding over NHWC images. Each field is (rows, columns), and padding goes on both sides."""

    size: tuple[int, int]
    stride: tuple[int, int]
    padding: tuple[int, int]

    @property
    def taps(self) -> int:
        return self.size[0] * self.size[1]

    def output_shape(self, shape: tuple[int, ...]) -> tuple[int, int, int, int]:
        images, height, width, channels = shape
        return images, len(self._starts(0, height)), len(self._starts(1, width)), channels

    def sources(self, shape: tuple[int, ...]) -> Iterator[list[int | None]]:
        """For each output pixel, the number of the input pixel under each tap, row by row. None is padding."""
        images, height, width, _ = shape
        for image, top, left in product(range(images), self._starts(0, height), self._starts(1, width)):
            yield [
                (image * height + row) * width + column if 0 <= row < height and 0 <= column < width else None
                for row in range(top, top + self.size[0])
                for column in range(left, left + self.size[1])
            ]

    def _starts(self, axis: int, extent: int) -> range:
        return range(-self.padding[axis], extent + self.padding[axis] - self.size[axis] + 1, self.stride[axis])
