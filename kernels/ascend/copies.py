"""The first and last stage of every kernel: from global memory into a queue, and from a queue back out.

DataCopy moves whole 32-byte blocks. Anything else takes DataCopyPad, which `host.py` spares the 310P.
"""

from collections.abc import Iterable, Iterator

from ...emulator import Pointer
from ...isa import ascendc as asc
from .tiling import BLOCK_BYTES, ceil_div, whole_blocks

_LONGEST_GAP = 65535  # In blocks: DataCopyParams has 16-bit fields.


def global_tensor(pointer: Pointer) -> asc.GlobalTensor:
    tensor = asc.GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def copy_in(queue: asc.TQue, source: asc.GlobalTensor, count: int) -> None:
    tile = queue.AllocTensor(source.dtype)
    size = count * source.dtype.itemsize
    if size % BLOCK_BYTES:
        asc.DataCopyPad(tile, source, asc.DataCopyExtParams(1, size), asc.DataCopyPadExtParams())
    else:
        asc.DataCopy(tile, source, count)
    queue.EnQue(tile)


def copied_ahead(
    queue: asc.TQue, source: asc.GlobalTensor, pieces: Iterable[tuple[int, int]]
) -> Iterator[tuple[asc.LocalTensor, int]]:
    """The tile and length of each piece, with the next already on its way. Free each tile before taking the next.

    A reduction holds up the scalar unit, so a copy that is sent after it overlaps nothing, even with two buffers.
    """
    under_way = 0
    for start, count in pieces:
        arrived = [(queue.DeQue(source.dtype), under_way)] if under_way else []
        copy_in(queue, source[start], count)
        under_way = count
        yield from arrived
    if under_way:
        yield queue.DeQue(source.dtype), under_way


def copy_out(queue: asc.TQue, target: asc.GlobalTensor, count: int) -> None:
    tile = queue.DeQue(target.dtype)
    size = count * target.dtype.itemsize
    if size % BLOCK_BYTES:
        asc.DataCopyPad(target, tile, asc.DataCopyExtParams(1, size))
    else:
        asc.DataCopy(target, tile, count)
    queue.FreeTensor(tile)


def copy_rows_in(queue: asc.TQue, source: asc.GlobalTensor, rows: int, length: int, pitch: int, fill: int = 0) -> None:
    """Rows that start `pitch` elements apart. In the tile they lie end to end, each filled up to whole blocks."""
    tile = queue.AllocTensor(source.dtype)
    width = whole_blocks(length, source.dtype)
    size, gap = length * source.dtype.itemsize, (pitch - length) * source.dtype.itemsize
    if size % BLOCK_BYTES or gap % BLOCK_BYTES:
        padding = asc.DataCopyPadExtParams(True, 0, width - length, fill)
        asc.DataCopyPad(tile, source, asc.DataCopyExtParams(rows, size, gap, 0), padding)
    elif gap // BLOCK_BYTES <= _LONGEST_GAP:
        asc.DataCopy(tile, source, asc.DataCopyParams(rows, size // BLOCK_BYTES, gap // BLOCK_BYTES, 0))
    else:
        for row in range(rows):
            asc.DataCopy(tile[row * width], source[row * pitch], length)
    queue.EnQue(tile)


def copy_rows_out(queue: asc.TQue, target: asc.GlobalTensor, rows: int, length: int, pitch: int, width: int) -> None:
    """Rows that start `width` elements apart in the tile, and `pitch` elements apart in global memory."""
    tile = queue.DeQue(target.dtype)
    itemsize = target.dtype.itemsize
    size, gap = length * itemsize, (pitch - length) * itemsize
    tile_gap = width * itemsize // BLOCK_BYTES - ceil_div(size, BLOCK_BYTES)
    if size % BLOCK_BYTES or gap % BLOCK_BYTES:
        asc.DataCopyPad(target, tile, asc.DataCopyExtParams(rows, size, tile_gap, gap))
    elif gap // BLOCK_BYTES <= _LONGEST_GAP:
        asc.DataCopy(target, tile, asc.DataCopyParams(rows, size // BLOCK_BYTES, tile_gap, gap // BLOCK_BYTES))
    else:
        for row in range(rows):
            asc.DataCopy(target[row * pitch], tile[row * width], length)
    queue.FreeTensor(tile)
