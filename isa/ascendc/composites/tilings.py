"""Shapes and settings for the softmax, normalisation and TopK calls.

On the chip, the host fills a tiling with the shape and with a plan for cutting it up. Here each call makes its own
plan. A tiling takes the fields of the vendor's plan by name, and they are ignored.
"""

from enum import Enum

from attrs import define

from ..core.kinds import S32, U16, U32, FloatScalar

__all__ = [
    "LayerNormConfig", "LayerNormPara", "LayerNormSeparateTiling", "LayerNormTiling", "LogSoftMaxTiling",
    "RmsNormTiling", "SoftMaxShapeInfo", "SoftMaxTiling", "SoftmaxConfig", "SoftmaxMode", "TopkTiling",
]  # fmt: skip


@define(kw_only=True)
class _SoftMaxPlan:
    srcSize: U32 = 0
    outMaxM: U32 = 0
    outMaxK: U32 = 0
    outMaxSize: U32 = 0
    splitM: U32 = 0
    splitK: U32 = 0
    splitSize: U32 = 0
    reduceM: U32 = 0
    reduceK: U32 = 0
    reduceSize: U32 = 0
    rangeM: U32 = 0
    tailM: U32 = 0
    tailSplitSize: U32 = 0
    tailReduceSize: U32 = 0


@define(kw_only=True)
class _RmsNormPlan:
    mainBshLength: U32 = 0
    mainBsLength: U32 = 0
    mainBsLengthAlign: U32 = 0
    loopRound: U32 = 0
    inputTailPos: U32 = 0
    tailBshLength: U32 = 0
    tailBsLength: U32 = 0


@define(kw_only=True)
class _LayerNormPlan:
    inputXSize: U32 = 0
    meanVarSize: U32 = 0
    numberOfTmpBuf: U32 = 0
    varianceTmpTensorPos: U32 = 0
    varianceTmpTensorSize: U32 = 0
    tmpBufSize: U32 = 0
    oneTmpSize: U32 = 0
    firstTmpStartPos: U32 = 0
    secondTmpStartPos: U32 = 0
    thirdTmpStartPos: U32 = 0
    loopRound: U32 = 0
    inputRoundSize: U32 = 0
    inputTailSize: U32 = 0
    inputTailPos: U32 = 0
    meanVarRoundSize: U32 = 0
    meanVarTailSize: U32 = 0
    meanVarTailPos: U32 = 0


@define
class SoftMaxShapeInfo:
    """`srcM` rows of `srcK` elements, padding included. The first `oriSrcK` of each row are data."""

    srcM: U32 = 0
    srcK: U32 = 0
    oriSrcM: U32 = 0
    oriSrcK: U32 = 0


@define
class SoftMaxTiling(_SoftMaxPlan):
    """It may be left empty. It gives the shape only where nothing else does."""

    srcM: U32 = 0
    srcK: U32 = 0


@define
class LogSoftMaxTiling(SoftMaxTiling):
    """As SoftMaxTiling."""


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
class RmsNormTiling(_RmsNormPlan):
    """`bLength * sLength` rows of `hLength` elements, of which `originalHLength` are data. A 0 is worked out."""

    bLength: U32 = 0
    sLength: U32 = 0
    hLength: U32 = 0
    originalHLength: U32 = 0
    reciprocalOfHLength: FloatScalar = 0.0


@define
class LayerNormTiling(_LayerNormPlan):
    """As RmsNormTiling. `lastDimValueBack` is 1 / originalHLength, and the fields after it are ignored."""

    bLength: U32 = 0
    sLength: U32 = 0
    hLength: U32 = 0
    originalHLength: U32 = 0
    lastDimValueBack: FloatScalar = 0.0
    meanTmpTensorPos: U32 = 0
    meanTmpTensorSize: U32 = 0
    bshCurLength: U32 = 0
    bsCurLength: U32 = 0


@define
class LayerNormSeparateTiling(_LayerNormPlan):
    """Every field is ignored: the forms that take it have their shape from LayerNormPara."""

    aLength: U32 = 0
    rLength: U32 = 0
    halfAddRepeatTimes: U32 = 0
    rHeadLength: U32 = 0
    k2Rec: FloatScalar = 0.0
    k2RRec: FloatScalar = 0.0
    arCurLength: U32 = 0
    aCurLength: U32 = 0
    rValueBack: FloatScalar = 0.0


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


@define(kw_only=True)
class TopkTiling:
    """Every field is ignored: TopK has its shape from TopKInfo."""

    tmpLocalSize: S32 = 0
    allDataSize: S32 = 0
    innerDataSize: S32 = 0
    sortRepeat: U32 = 0
    mrgSortRepeat: S32 = 0
    kAlignFourBytes: S32 = 0
    kAlignTwoBytes: S32 = 0
    maskOffset: S32 = 0
    maskVreducev2FourBytes: S32 = 0
    maskVreducev2TwoBytes: S32 = 0
    mrgSortSrc1offset: S32 = 0
    mrgSortSrc2offset: S32 = 0
    mrgSortSrc3offset: S32 = 0
    mrgSortTwoQueueSrc1Offset: S32 = 0
    mrgFourQueueTailPara1: S32 = 0
    mrgFourQueueTailPara2: S32 = 0
    srcIndexOffset: S32 = 0
    copyUbToUbBlockCount: U32 = 0
    topkMrgSrc1MaskSizeOffset: S32 = 0
    topkNSmallSrcIndexOffset: S32 = 0
    vreduceValMask0: U32 = 0
    vreduceValMask1: U32 = 0
    vreduceIdxMask0: U32 = 0
    vreduceIdxMask1: U32 = 0
    vreducehalfValMask0: U16 = 0
    vreducehalfValMask1: U16 = 0
    vreducehalfValMask2: U16 = 0
    vreducehalfValMask3: U16 = 0
    vreducehalfValMask4: U16 = 0
    vreducehalfValMask5: U16 = 0
    vreducehalfValMask6: U16 = 0
    vreducehalfValMask7: U16 = 0
