"""Forms of DataCopy that rearrange what they move: between the ND and NZ layouts, and slices.

ND is row after row. NZ cuts a matrix into narrow columns, and stores column after column.
"""

from collections.abc import Sequence
from math import prod
from typing import Annotated

import numpy as np
from attrs import define, evolve

from ....emulator.timing.pipes import LOAD, STORE
from ..core.instruction import Instruction
from ..core.kinds import U16, U32, integer
from ..core.state import BLOCK_BYTES, whole_blocks
from ..core.storage import Region, Tensor, element_bits
from ..operands.tensors import GlobalTensor, LocalTensor
from ..shapes.transfer import deliver, require_element_alignment
from ..undefined.data import Data, joined
from .data_copy import DataCopy

__all__ = ["Nd2NzParams", "Nz2NdParamsFull", "SliceInfo"]

_NZ_WIDTH = 16
_MOST_DIMENSIONS = 8
# Only a copy that keeps returning to the same bytes of the buffer could move this many times its size.
_MOST_BUFFERS_MOVED = 16

_AnyTensor = LocalTensor | GlobalTensor
_Matrices = Annotated[int, integer("uint16_t", 0, 4095)]
_UpTo16384 = Annotated[int, integer("uint16_t", 0, 16384)]
_UpTo8192 = Annotated[int, integer("uint16_t", 0, 8192)]


@define
class Nd2NzParams:
    """`ndNum` matrices of `nValue` rows and `dValue` columns, cut into columns one block wide.

    `dstNzC0Stride` leads from column to column and `dstNzNStride` from row to row, in blocks. The rest are in elements.
    """

    ndNum: _Matrices = 0
    nValue: _UpTo16384 = 0
    dValue: U16 = 0
    srcNdMatrixStride: U16 = 0
    srcDValue: U16 = 0
    dstNzC0Stride: _UpTo16384 = 0
    dstNzNStride: _UpTo16384 = 0
    dstNzMatrixStride: U16 = 0


@define
class Nz2NdParamsFull:
    """`ndNum` matrices of `nValue` rows and `dValue` columns, held in columns 16 elements wide.

    `srcNdMatrixStride` counts 256 elements, and `srcNStride`, from column to column, 16. The rest are in elements.
    """

    ndNum: _Matrices = 1
    nValue: _UpTo8192 = 0
    dValue: _UpTo8192 = 0
    srcNdMatrixStride: Annotated[int, integer("uint16_t", 0, 512)] = 1
    srcNStride: Annotated[int, integer("uint16_t", 0, 4096)] = 0
    dstDStride: U16 = 0
    dstNdMatrixStride: U16 = 1


@define
class SliceInfo:
    """One dimension, of length `shapeValue`: pieces from `startIndex` to `endIndex` inclusive, `stride` apart.

    `stride` is a gap. A piece is `burstLen` blocks in the innermost dimension, which comes first, and 1 in the others.
    If the source's first `shapeValue` is 0, all lengths come from the tensors' ShapeInfo, in the same order.
    """

    startIndex: U32 = 0
    endIndex: U32 = BLOCK_BYTES - 1
    stride: U32 = 0
    burstLen: U32 = BLOCK_BYTES
    shapeValue: U32 = 0


@DataCopy.form("ND to NZ", LOAD)
def _(op: Instruction, dst: LocalTensor, src: GlobalTensor, intriParams: Nd2NzParams) -> None:
    shape, size = intriParams, _element_size(op, dst, src, narrowest=1)
    require_element_alignment(op, src=src)
    row = shape.dValue * size
    matrices, columns = shape.ndNum if row else 0, whole_blocks(row) // BLOCK_BYTES
    _limit(op, matrices * shape.nValue * columns * BLOCK_BYTES)
    if (shape.nValue > 1 and not shape.dstNzNStride) or (columns > 1 and not shape.dstNzC0Stride):
        op.fail("bad-argument", "dstNzC0Stride and dstNzNStride must be at least 1")
    if op.chip.is_310p_family:  # The manual asks for all of the area.
        op.use_scratch()
    starts = _grid((matrices, shape.srcNdMatrixStride * size), (shape.nValue, shape.srcDValue * size))
    data = op.fetch(Region("src", src, row, starts)).reshape(starts.size, shape.dValue)
    zeros = Data(np.zeros((starts.size, columns * BLOCK_BYTES // size - shape.dValue), dst.dtype))
    padded = joined(lambda *parts: np.hstack(parts), data, zeros)
    blocks = _grid(
        (matrices, shape.dstNzMatrixStride * size),
        (shape.nValue, shape.dstNzNStride * BLOCK_BYTES),
        (columns, shape.dstNzC0Stride * BLOCK_BYTES),
    )
    deliver(op, _pieces(op, "dst", dst, BLOCK_BYTES, blocks), padded, blocks.size)


@DataCopy.form("NZ to ND", STORE)
def _(op: Instruction, dst: GlobalTensor, src: LocalTensor, intriParams: Nz2NdParamsFull) -> None:
    shape, size = intriParams, _element_size(op, dst, src, narrowest=2)
    require_element_alignment(op, dst=dst)
    if shape.dValue % _NZ_WIDTH:
        op.fail("bad-argument", f"dValue is {shape.dValue}, which is not a multiple of {_NZ_WIDTH}")
    if shape.nValue > 1 and shape.dstDStride < shape.dValue:
        op.fail("bad-argument", f"rows of {shape.dValue} elements would overlap: dstDStride is {shape.dstDStride}")
    _limit(op, shape.ndNum * shape.nValue * shape.dValue * size)
    piece, columns = _NZ_WIDTH * size, shape.dValue // _NZ_WIDTH
    read = _grid(
        (shape.ndNum, shape.srcNdMatrixStride * _NZ_WIDTH * piece),
        (columns, shape.srcNStride * piece),
        (shape.nValue, piece),
    )
    written = _grid(
        (shape.ndNum, shape.dstNdMatrixStride * size), (columns, piece), (shape.nValue, shape.dstDStride * size)
    )
    deliver(op, Region("dst", dst, piece, written), op.fetch(Region("src", src, piece, read)), read.size)


@DataCopy.form("slice", LOAD)
def _(
    op: Instruction,
    dst: LocalTensor,
    src: GlobalTensor,
    dstSliceInfo: Sequence[SliceInfo],
    srcSliceInfo: Sequence[SliceInfo],
    dimValue: U32 = 1,
) -> None:
    _copy_slice(op, dst, src, dstSliceInfo, srcSliceInfo, dimValue)


@DataCopy.form("slice", STORE)
def _(
    op: Instruction,
    dst: GlobalTensor,
    src: LocalTensor,
    dstSliceInfo: Sequence[SliceInfo],
    srcSliceInfo: Sequence[SliceInfo],
    dimValue: U32 = 1,
) -> None:
    _copy_slice(op, dst, src, dstSliceInfo, srcSliceInfo, dimValue)


def _copy_slice(
    op: Instruction, dst: _AnyTensor, src: _AnyTensor, to: Sequence[SliceInfo], of: Sequence[SliceInfo], dimensions: int
) -> None:
    _element_size(op, dst, src, narrowest=1)
    if not 1 <= dimensions <= min(len(to), len(of), _MOST_DIMENSIONS):
        message = (
            f"dimValue is {dimensions}, but must be from 1 to 8, and the lists have {len(to)} and {len(of)} entries"
        )
        op.fail("bad-argument", message)
    to, of = to[:dimensions], of[:dimensions]
    if dimensions > 1 and not of[0].shapeValue:
        to, of = _shaped(to, dst), _shaped(of, src)
    written, dst_shape = _slice(op, "dst", dst, to)
    read, src_shape = _slice(op, "src", src, of)
    if dst_shape != src_shape:
        message = f"the slices differ: dst takes {dst_shape[0]} pieces of {written.size} bytes"
        op.fail("bad-argument", f"{message}, and src {src_shape[0]} of {read.size}")
    deliver(op, written, op.fetch(read), np.size(read.offsets))


def _shaped(dimensions: Sequence[SliceInfo], tensor: _AnyTensor) -> list[SliceInfo]:
    lengths = tensor.GetShapeInfo().shape
    return [evolve(info, shapeValue=length) for info, length in zip(dimensions, lengths, strict=False)]


def _slice(
    op: Instruction, name: str, tensor: Tensor, dimensions: Sequence[SliceInfo]
) -> tuple[Region, tuple[int, ...]]:
    """The pieces; and their number, how many make a row, and their size, which both ends must agree on."""
    size = pitch = tensor.dtype.itemsize
    first, axes = 0, []
    for number, info in enumerate(dimensions):
        what = f"{name}SliceInfo[{number}]"
        if not info.burstLen or (number and info.burstLen != 1):
            op.fail("bad-argument", f"{what}.burstLen is {info.burstLen}, but must be {'1' if number else '1 or more'}")
        piece = 1 if number else info.burstLen * BLOCK_BYTES // size
        count, rest = divmod(info.endIndex - info.startIndex + 1 + info.stride, piece + info.stride)
        if count < 1 or (rest and not number):
            message = f"{what} runs from {info.startIndex} to {info.endIndex}, which is no whole number of pieces"
            op.fail("bad-argument", f"{message} of {piece} elements, {info.stride} apart", "endIndex is inclusive")
        if not info.shapeValue and number < len(dimensions) - 1:
            op.fail("bad-argument", f"the length of dimension {number} of {name} is 0", f"set {what}.shapeValue")
        if info.shapeValue and info.endIndex > info.shapeValue:
            op.fail("bad-argument", f"{what}.endIndex is {info.endIndex}, beyond its shapeValue of {info.shapeValue}")
        first += info.startIndex * pitch
        axes.insert(0, (count, (piece + info.stride) * pitch if count > 1 else 0))
        pitch *= info.shapeValue
    burst, pieces = dimensions[0].burstLen * BLOCK_BYTES, prod(count for count, _ in axes)
    _limit(op, pieces * burst)
    if first + sum(count * step for count, step in axes) >= 1 << 62:
        op.fail("out-of-bounds", f"the slice of {name} lies beyond any memory")
    return _pieces(op, name, tensor, burst, first + _grid(*axes)), (pieces, axes[-1][0], burst)


def _element_size(op: Instruction, dst: Tensor, src: Tensor, narrowest: int) -> int:
    op.require_types(src.dtype, dst.dtype)
    if not 8 * narrowest <= element_bits(src.dtype) <= 32:
        op.fail("unsupported", f"this form takes types of {8 * narrowest} to 32 bits, not {src.dtype}")
    return src.dtype.itemsize


def _limit(op: Instruction, size: int) -> None:
    if size > _MOST_BUFFERS_MOVED * op.chip.ub_bytes:
        op.fail("out-of-bounds", f"it would move {size} bytes, far more than the unified buffer holds")


def _grid(*axes: tuple[int, int]) -> np.ndarray:
    """The offsets that nested loops visit, each given as a count and a step, outermost first."""
    offsets = np.zeros(int(all(count for count, _ in axes)), np.int64)
    for count, step in axes:
        offsets = (offsets[:, None] + np.arange(count) * step).reshape(-1)
    return offsets


def _pieces(op: Instruction, name: str, tensor: Tensor, size: int, offsets: np.ndarray) -> Region:
    if isinstance(tensor, LocalTensor):
        for stray in offsets[offsets % BLOCK_BYTES != 0][:1]:
            op.fail("ub-alignment", f"a piece starts {stray} bytes into {name}, which is not a multiple of 32")
    return Region(name, tensor, size, offsets)
