"""Cutting work into tiles that fit the unified buffer, and sharing it among blocks."""

from collections.abc import Iterator

import numpy as np

from ...isa import ascendc as asc

BLOCK_BYTES = 32
BYTE, HALF, FLOAT, INT = map(np.dtype, (np.uint8, np.float16, np.float32, np.int32))
DOUBLE_BUFFERED = 2


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def round_up(n: int, multiple: int) -> int:
    return ceil_div(n, multiple) * multiple


def whole_blocks(count: int, dtype: np.dtype) -> int:
    """`count` elements, rounded up to fill their last 32-byte block."""
    return round_up(count, BLOCK_BYTES // dtype.itemsize)


def my_share(jobs: int) -> range:
    """The jobs of this block. Shares differ by at most one job."""
    block, blocks = asc.GetBlockIdx(), asc.GetBlockNum()
    return range(jobs * block // blocks, jobs * (block + 1) // blocks)


def tiles(n: int, tile: int) -> Iterator[tuple[int, int]]:
    """The start and length of each tile of `n` elements. Only the last may be short."""
    for start in range(0, n, tile):
        yield start, min(tile, n - start)


def my_tiles(n: int, tile: int) -> Iterator[tuple[int, int]]:
    """This block's share of `tiles(n, tile)`."""
    for number in my_share(ceil_div(n, tile)):
        yield number * tile, min(tile, n - number * tile)
