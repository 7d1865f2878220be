"""Shapes and settings for the softmax and normalisation calls.

On the chip, the host fills a tiling with the shape and with a plan for cutting it up. Here each call makes its own
plan, so a tiling has only the fields that affect the result.
"""

from enum import Enum

from attrs import define

from ..core.kinds import U32, Scalar

__all__ = [
    "LayerNormConfig", "LayerNormPara", "LayerNormSeparateTiling", "LayerNormTiling", "RmsNormTiling",
    "SoftMaxShapeInfo", "SoftMaxTiling", "SoftmaxConfig", "SoftmaxMode",
]  # fmt: skip


@define
class SoftMaxShapeInfo:
    """`srcM` rows of `srcK` elements, padding included. The first `oriSrcK` of each row are data."""

    srcM: U32 = 0
    srcK: U32 = 0
    oriSrcM: U32 = 0
    oriSrcK: U32 = 0


@define
class SoftMaxTiling:
    """It may be left empty. It gives the shape only where nothing else does."""

    srcM: U32 = 0
    srcK: U32 = 0


class SoftmaxMode(Enum):
    """Whether a row's sum and maximum fill a block each, or take one element."""

    SOFTMAX_NORMAL = 0
    SOFTMAX_OUTPUT_WITHOUT_BRC = 1


@define
class SoftmaxConfig:
    """`oriSrcM` and `oriSrcK`, if set, fix the shape without its padding."""

    isCheckTiling: bool = True
    oriSrcM: U32 = 0
    oriSrcK: U32 = 0
    mode: SoftmaxMode = SoftmaxMode.SOFTMAX_NORMAL


@define
class RmsNormTiling:
    """`bLength * sLength` rows of `hLength` elements, of which `originalHLength` are data. A 0 is worked out."""

    bLength: U32 = 0
    sLength: U32 = 0
    hLength: U32 = 0
    originalHLength: U32 = 0
    reciprocalOfHLength: Scalar = 0.0


@define
class LayerNormTiling:
    """As RmsNormTiling. `lastDimValueBack` is 1 / originalHLength."""

    bLength: U32 = 0
    sLength: U32 = 0
    hLength: U32 = 0
    originalHLength: U32 = 0
    lastDimValueBack: Scalar = 0.0


@define
class LayerNormSeparateTiling:
    """Empty: the forms that take it have their shape from LayerNormPara."""


@define
class LayerNormPara:
    """`aLength` rows of `rLengthWithPadding` elements, of which `rLength` are data."""

    aLength: U32 = 0
    rLength: U32 = 0
    rLengthWithPadding: U32 = 0


@define
class LayerNormConfig:
    isNoBeta: bool = False
    isNoGamma: bool = False
    isOnlyOutput: bool = False
    isOutputRstd: bool = True
