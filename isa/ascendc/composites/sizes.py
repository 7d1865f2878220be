"""How many bytes of temporaries the high-level calls take here. The vendor's own steps take other amounts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.instruction import Instruction
from ..core.state import BLOCK_BYTES, REPEAT_BYTES, whole_blocks
from .frame import FLOAT, HALF
from .lanewise import BUFFERS
from .sort import record_width

__all__ = []

_PROGRAM_BUFFERS = 3  # No quantisation, Exp or Axpy holds more values at a time.


class Sizes(NamedTuple):
    """With `most` a call finishes in one pass, and with `least` it works in chunks."""

    most: int
    least: int


def _in_chunks(buffers: int, lanes: int, element_bits: int) -> Sizes:
    fewest = 8 * BLOCK_BYTES // element_bits
    return Sizes(*(buffers * whole_blocks(count * FLOAT.itemsize) for count in (max(lanes, fewest), fewest)))


def of_lanewise(name: str, shape: Sequence[int], dtype: np.dtype) -> Sizes:
    buffers = max((each(dtype) for each in BUFFERS.get(name, ())), default=0)
    return _in_chunks(buffers, math.prod(shape), 8 * dtype.itemsize)


def of_exp_or_axpy(shape: Sequence[int], size: int) -> Sizes:
    return _in_chunks(_PROGRAM_BUFFERS, math.prod(shape), 8 * size)


def of_quantising(shape: Sequence[int], keeps_a_row: bool = False) -> Sizes:
    """For lanes as narrow as int4. AscendDequant `keeps_a_row` of scales as floats."""
    row = whole_blocks(shape[-1] * FLOAT.itemsize) * keeps_a_row
    return Sizes(*(row + each for each in _in_chunks(_PROGRAM_BUFFERS, math.prod(shape), 4)))


def of_rows(shape: Sequence[int], size: int, figures: int) -> Sizes:
    """The softmax and normalisation calls: a spare row, another to widen half, and a block for each figure."""
    pitch = whole_blocks(shape[-1] * size) // size
    row = pitch * FLOAT.itemsize * (1 + (size == HALF.itemsize)) + figures * BLOCK_BYTES
    return Sizes(row * math.prod(shape[:-1]), row)


def of_sum(length: int, size: int, accumulator_size: int) -> Sizes:
    if accumulator_size > size:
        return Sizes(*[whole_blocks(length * accumulator_size)] * 2)
    return Sizes(whole_blocks(-(-length * size // REPEAT_BYTES) * size), BLOCK_BYTES)


def of_running_sum(shape: Sequence[int], size: int, is_last_axis: bool) -> Sizes:
    if is_last_axis:
        return Sizes(*[4 * whole_blocks(shape[-1] * FLOAT.itemsize)] * 2)
    return _in_chunks(2 * (size == HALF.itemsize), shape[-1], 8 * size)


def of_broadcast(source: Sequence[int], result: Sequence[int], size: int) -> Sizes:
    total, per_block = math.prod(result), BLOCK_BYTES // max(size, HALF.itemsize)
    as_halves = sum(whole_blocks(HALF.itemsize * each) for each in (total, math.prod(source))) * (size == 1)
    least = per_block * BLOCK_BYTES
    return Sizes(as_halves + max(least, whole_blocks(total * FLOAT.itemsize)), as_halves + least)


def of_top_k(inner: int, rows_at_once: int, size: int) -> Sizes:
    records = rows_at_once * inner * record_width(Instruction("TopK"), size) * size
    return Sizes(*[2 * records + whole_blocks(inner * FLOAT.itemsize)] * 2)
