"""What kernels that reduce a row and then rescale it share. All is float32."""

from collections.abc import Callable, Iterator

from attrs import frozen

from ...isa import ascendc as asc
from .copies import copied_ahead
from .tiling import BLOCK_BYTES, FLOAT, tiles

TILE = 4096
TILE_BYTES = TILE * FLOAT.itemsize
BLOCK = BLOCK_BYTES // FLOAT.itemsize


@frozen
class Piece:
    """A tile of a row. Of its `count` elements the first `valid` are data, and any others the 310P's padding."""

    tile: asc.LocalTensor
    start: int
    count: int
    valid: int


class Rows:
    """The rows that are `numbers`, each swept `sweeps` times before the next.

    A row that fits a tile is copied in once, and a longer one at each sweep.
    """

    def __init__(
        self, queue: asc.TQue, source: asc.GlobalTensor, numbers: range, length: int, pitch: int, sweeps: int
    ) -> None:
        self._queue, self._length, self._pitch = queue, length, pitch
        self.fits = pitch <= TILE
        copies, self._uses_of_a_tile = (1, sweeps) if self.fits else (sweeps, 1)
        starts = (number * pitch for number in numbers for _ in range(copies))
        pieces = ((row + start, count) for row in starts for start, count in tiles(pitch, TILE))
        self._tiles = copied_ahead(queue, source, pieces)
        self._uses_left = 0

    def sweep(self) -> Iterator[Piece]:
        for start, count in tiles(self._pitch, TILE):
            if not self._uses_left:
                (self._held, _), self._uses_left = next(self._tiles), self._uses_of_a_tile
            yield Piece(self._held, start, count, min(count, self._length - start))
            self._uses_left -= 1
            if not self._uses_left:
                self._queue.FreeTensor(self._held)


class Total:
    """A sum or maximum over any number of tiles. It is lane 0 of the block `value`, whose other lanes do not change."""

    def __init__(self, pipe: asc.TPipe) -> None:
        total, of_tile, spread, reduce_work = asc.TBuf(), asc.TBuf(), asc.TBuf(), asc.TBuf()
        pipe.InitBuffer(total, BLOCK_BYTES)
        pipe.InitBuffer(of_tile, BLOCK_BYTES)
        pipe.InitBuffer(spread, BLOCK * BLOCK_BYTES)
        pipe.InitBuffer(reduce_work, 2 * TILE // 64 * FLOAT.itemsize)  # A value and an index for each repeat.
        self.value, self._of_tile = total.Get(FLOAT), of_tile.Get(FLOAT)
        self._spread, self._work = spread.Get(FLOAT), reduce_work.Get(FLOAT)

    def start(self, value: float) -> None:
        asc.Duplicate(self.value, value, BLOCK)
        asc.PipeBarrier(asc.PIPE_V)

    def add(self, tile: asc.LocalTensor, count: int) -> None:
        asc.ReduceSum(self._of_tile, tile, self._work, count)
        asc.PipeBarrier(asc.PIPE_V)
        asc.Add(self.value, self.value, self._of_tile, 1)
        asc.PipeBarrier(asc.PIPE_V)

    def raise_to_largest(self, tile: asc.LocalTensor, count: int) -> None:
        asc.ReduceMax(self._of_tile, tile, self._work, count)
        asc.PipeBarrier(asc.PIPE_V)
        asc.Max(self.value, self.value, self._of_tile, 1)
        asc.PipeBarrier(asc.PIPE_V)

    def spread(self) -> asc.LocalTensor:
        """A block with the total in every lane."""
        asc.Brcb(self._spread, self.value, 1, asc.BrcbRepeatParams())
        asc.PipeBarrier(asc.PIPE_V)
        return self._spread


def with_block(
    call: Callable[..., None], dst: asc.LocalTensor, src: asc.LocalTensor, block: asc.LocalTensor, count: int
) -> None:
    """`call(dst, src, block)` on `count` elements. Strides of 0 pair the one block with every block of `src`.

    Only the repeat form takes strides. Counter mode lets it take a count as well.
    """
    same_block = asc.BinaryRepeatParams(src1BlkStride=0, src1RepStride=0)
    asc.SetMaskCount()
    asc.SetVectorMask(FLOAT, asc.MaskMode.COUNTER, count)
    call(dst, src, block, asc.MASK_PLACEHOLDER, 1, same_block, isSetMask=False)
    asc.PipeBarrier(asc.PIPE_V)
    asc.SetMaskNorm()
    asc.ResetMask()
