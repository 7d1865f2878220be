"""Shapes of copies. Unlike a vector stride, a gap runs from the end of one row to the start of the next."""

from typing import Annotated

from attrs import define

from ..core.kinds import U8, U16, U32, Scalar, ScalarOrBits, integer

__all__ = ["DataCopyExtParams", "DataCopyPadExtParams", "DataCopyPadParams", "DataCopyParams"]

_Rows = Annotated[int, integer("uint16_t", 0, 4095, help="split the copy into several")]
_RowBytes = Annotated[int, integer("uint32_t", 0, 2097151)]


@define(init=False)
class DataCopyParams:
    """`blockCount` rows. For DataCopy, length and gaps are in 32-byte blocks; DataCopyPad reads it as it does
    DataCopyExtParams. `srcStride` and `dstStride` are the gaps' older names.
    """

    blockCount: _Rows = 1
    blockLen: U16 = 0
    srcGap: U16 = 0
    dstGap: U16 = 0

    def __init__(
        self,
        blockCount: int = 1,
        blockLen: int = 0,
        srcGap: int = 0,
        dstGap: int = 0,
        *,
        srcStride: int | None = None,
        dstStride: int | None = None,
    ) -> None:
        self.blockCount, self.blockLen = blockCount, blockLen
        self.srcGap = srcGap if srcStride is None else srcStride
        self.dstGap = dstGap if dstStride is None else dstStride

    @property
    def srcStride(self) -> int:
        return self.srcGap

    @srcStride.setter
    def srcStride(self, gap: int) -> None:
        self.srcGap = gap

    @property
    def dstStride(self) -> int:
        return self.dstGap

    @dstStride.setter
    def dstStride(self, gap: int) -> None:
        self.dstGap = gap


@define
class DataCopyExtParams:
    """`blockCount` rows of `blockLen` bytes. The strides are gaps: bytes in global memory, blocks in the buffer."""

    blockCount: _Rows = 1
    blockLen: _RowBytes = 0
    srcStride: U32 = 0
    dstStride: U32 = 0
    rsv: U32 = 0


@define
class DataCopyPadExtParams:
    """Elements of padding on each side of a row, at most 32 bytes a side. They hold `paddingValue` if `isPad`."""

    isPad: bool = False
    leftPadding: U8 = 0
    rightPadding: U8 = 0
    paddingValue: Scalar = 0


@define
class DataCopyPadParams:
    """As DataCopyPadExtParams, but an integer `paddingValue` gives the padding's bits."""

    isPad: bool = False
    leftPadding: U8 = 0
    rightPadding: U8 = 0
    paddingValue: ScalarOrBits = 0
