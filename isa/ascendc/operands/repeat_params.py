"""Strides of vector operands. All are in 32-byte blocks, from start to start."""

from typing import Annotated

from attrs import define

from ..core.kinds import U8, U16, integer

__all__ = ["BinaryRepeatParams", "CopyRepeatParams", "UnaryRepeatParams"]

_U12 = Annotated[int, integer("uint16_t", 0, 4095)]


@define
class UnaryRepeatParams:
    """Block strides lead from one block of a repeat to the next, and repeat strides from one repeat to the next.

    Inferred: `halfBlock` has no effect, since the vendor's code reads only CastDequant's argument of that name.
    """

    dstBlkStride: U16 = 1
    srcBlkStride: U16 = 1
    dstRepStride: U8 = 8
    srcRepStride: U8 = 8
    halfBlock: bool = False


@define
class BinaryRepeatParams:
    """Block strides lead from one block of a repeat to the next, and repeat strides from one repeat to the next."""

    dstBlkStride: U8 = 1
    src0BlkStride: U8 = 1
    src1BlkStride: U8 = 1
    dstRepStride: U8 = 8
    src0RepStride: U8 = 8
    src1RepStride: U8 = 8


@define
class CopyRepeatParams:
    """The block strides and then the repeat strides of `Copy`."""

    dstStride: U16 = 1
    srcStride: U16 = 1
    dstRepeatSize: _U12 = 8
    srcRepeatSize: _U12 = 8
