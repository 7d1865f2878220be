"""The shape that a tensor can be labelled with."""

import math
from collections.abc import Sequence
from enum import Enum
from typing import Any

from ....emulator.core import fail
from ..core.kinds import U8, U32, checked

__all__ = ["K_MAX_DIM", "DataFormat", "GetShapeSize", "ShapeInfo"]

K_MAX_DIM = 8


class DataFormat(Enum):
    """A label for a layout. It moves no data."""

    ND = 0
    NZ = 1
    NCHW = 2
    NC1HWC0 = 3
    NHWC = 4


class ShapeInfo:
    """`ShapeInfo(dim, shape)`, `(dim, shape, format)` or `(dim, shape, originalDim, originalShape, format)`."""

    def __init__(self, *args: Any) -> None:
        if len(args) not in (0, 2, 3, 5):
            fail("bad-argument", f"{self.__doc__} It does not take {len(args)} arguments".replace("`", ""))
        self.shapeDim, self.shape = _dimensions(*(args[:2] or (0, ())))
        self.originalShapeDim, self.originalShape = _dimensions(*(args[2:4] if len(args) == 5 else args[:2] or (0, ())))
        self.dataFormat = checked("ShapeInfo: the format", args[-1], DataFormat) if len(args) > 2 else DataFormat.ND

    def __repr__(self) -> str:
        return f"<ShapeInfo {extents_of(self)} {self.dataFormat.name}>"


def _dimensions(count: Any, extents: Any) -> tuple[int, list[int]]:
    """As in C++, the list always has room for the most dimensions."""
    count = checked("ShapeInfo: the number of dimensions", count, U8)
    extents = checked("ShapeInfo: the shape", extents, Sequence[U32])
    if count > min(len(extents), K_MAX_DIM):
        message = f"ShapeInfo: {count} dimensions, but the shape lists {len(extents)} and the most is {K_MAX_DIM}"
        fail("bad-argument", message)
    return count, extents[:count] + [0] * (K_MAX_DIM - count)


def extents_of(info: ShapeInfo) -> list[int]:
    count, extents = _dimensions(info.shapeDim, info.shape)
    return extents[:count]


def GetShapeSize(shapeInfo: ShapeInfo) -> int:
    """The number of elements in a shape."""
    return math.prod(extents_of(checked("GetShapeSize: shapeInfo", shapeInfo, ShapeInfo)))
