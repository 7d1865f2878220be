"""The host's functions for the high-level calls: sizes of temporaries, and tilings. tiling_api.h is made from these.

The sizes are those that Lanescope's own steps need. A tiling is given its shape, and none of the vendor's plan.
"""

import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from .....emulator.core import fail
from .... import ascendc
from ....ascendc.composites import sizes
from ....ascendc.composites.lanewise import BUFFERS
from ....ascendc.core.state import whole_blocks
from ..dispatch import Bridge, function

_SIZES = (1, 2, 4, 8)
_DT_FLOAT16 = 1
_SHAPE, _SIZE, _REUSE, _BOTH = "Shape srcShape", "uint32_t typeSize", "bool isReuseSource", "out most, out least"
_USUAL = f"{_SHAPE}, {_SIZE}, {_REUSE}"
_PLATFORM, _ROOM, _BASIC = "Platform platform", "uint32_t stackBufferSize", "bool isBasicBlock = false"
_FLASH = f"{_SHAPE}, {_SIZE}, uint32_t dataTypeSize2"
_FLASH_SETTINGS = f"bool isUpdate, {_BASIC}, bool isFlashOutputBrc = false"


class HostFunction(NamedTuple):
    """`parameters` are C++, but for `Shape`, `Platform`, `out` (a size by reference) and `out Struct` (a tiling).

    `result` is "void", "bool" for one that always succeeds, or which of the two sizes it returns.
    """

    name: str
    parameters: str
    result: str


FUNCTIONS: list[HostFunction] = []


def _offer(name: str, parameters: str, body: Callable[..., Any], result: str = "void") -> None:
    """`body` takes every input by name."""

    def answer(bridge: Bridge, **given: Any) -> Any:
        for key, value in given.items():
            if isinstance(value, list) and not (value and min(value) >= 0):
                fail("bad-argument", f"{name}: {key} is {value}, but must have dimensions, and no negative one")
            if key.lower().endswith("typesize") and value not in _SIZES:
                fail("bad-argument", f"{name}: {key} is {value}, but must be the size of an element type")
        return body(SimpleNamespace(**given))

    function(f"{name}#{len(FUNCTIONS)}")(answer)
    FUNCTIONS.append(HostFunction(name, parameters, result))


def _offer_each(stem: str, parameters: str, body: Callable[..., Any]) -> None:
    _offer(f"Get{stem}MaxTmpSize", parameters, body, "most")
    _offer(f"Get{stem}MinTmpSize", parameters, body, "least")


def _lanewise(call: str) -> Callable[[Any], sizes.Sizes]:
    def body(given: Any) -> sizes.Sizes:
        kind = "i" if call == "Xor" or getattr(given, "typeIsInt", False) or given.typeSize == 1 else "f"
        shape = max(given.srcShape, getattr(given, "srcShape2", [0]), key=math.prod)
        return sizes.of_lanewise(call, shape, np.dtype(f"{kind}{given.typeSize}"))

    return body


def _rows(figures: int) -> Callable[[Any], sizes.Sizes]:
    return lambda given: sizes.of_rows(given.srcShape, given.typeSize, figures)


def _softmax_tiling(kind: type) -> Callable[[Any], Any]:
    def body(given: Any) -> Any:
        rows, pitch = math.prod(given.srcShape[:-1]), _padded(given.srcShape, given.typeSize)
        return kind(rows, pitch, srcSize=rows * pitch)

    return body


def _norm_tiling(kind: type) -> Callable[[Any], Any]:
    def body(given: Any) -> Any:
        *outer, _ = shape = given.srcShape
        length = getattr(given, "originSrcShape", shape)[-1]
        batch, rows = math.prod(outer[:-1]), math.prod(outer[-1:])
        return kind(batch, rows, _padded(shape, given.typeSize), length, 1 / max(length, 1))

    return body


def _padded(shape: Sequence[int], size: int) -> int:
    return whole_blocks(shape[-1] * size) // size


def _along_an_axis(given: Any) -> sizes.Sizes:
    return sizes.of_rows(given.srcShape, 2 if given.dataType == _DT_FLOAT16 else 4, figures=1)


def _top_k(given: Any) -> sizes.Sizes:
    rows = given.outter if given.mode is ascendc.TopKMode.TOPK_NSMALL else 1
    return sizes.of_top_k(given.inner, rows, given.typeSize)


_UNUSUAL = {
    "Gelu": f"{_SHAPE}, {_SIZE}, {_BOTH}",
    "SwiGLU": f"{_SHAPE}, {_SIZE}, {_BOTH}, bool isReuseSource = false",
    "Round": f"{_PLATFORM}, {_USUAL}, {_BOTH}",
    "Power": f"{_SHAPE}, Shape srcShape2, bool typeIsInt, {_SIZE}, {_REUSE}, {_BOTH}",
}
for _call in (*BUFFERS, "Log", "Log10"):
    if _call not in ("FasterGelu", "ClampMin"):
        _name = f"Get{'Clamp' if _call == 'ClampMax' else _call}MaxMinTmpSize"
        _offer(_name, _UNUSUAL.get(_call, f"{_USUAL}, {_BOTH}"), _lanewise(_call))
_offer_each("Gelu", f"{_SHAPE}, {_SIZE}", _lanewise("Gelu"))
for _call in ("Silu", "Swish"):
    _offer(f"Get{_call}TmpSize", f"{_USUAL}, {_BOTH}", _lanewise(_call))
for _call in ("Arange", "ArithProgression"):
    _offer(f"Get{_call}MaxMinTmpSize", _BOTH, lambda given: sizes.Sizes(0, 0))

_offer_each("SoftMax", _USUAL, _rows(2))
_offer_each("LogSoftMax", _USUAL, _rows(2))
_offer_each("SoftMaxFlashV2", f"{_FLASH}, {_FLASH_SETTINGS}", _rows(4))
for _call, _kind in (("SoftMax", ascendc.SoftMaxTiling), ("LogSoftMax", ascendc.LogSoftMaxTiling)):
    _offer(f"{_call}TilingFunc", f"{_SHAPE}, {_SIZE}, {_ROOM}, out {_call}Tiling", _softmax_tiling(_kind))
_offer(
    "SoftMaxFlashV2TilingFunc",
    f"{_FLASH}, {_ROOM}, out SoftMaxTiling, {_FLASH_SETTINGS}",
    _softmax_tiling(ascendc.SoftMaxTiling),
)

_offer_each("SoftMaxGrad", f"{_SHAPE}, {_SIZE}, bool isFront, {_REUSE}", _rows(1))
_offer(
    "SoftMaxGradTilingFunc",
    f"{_SHAPE}, {_SIZE}, {_ROOM}, out SoftMaxTiling, bool isFront = false",
    _softmax_tiling(ascendc.SoftMaxTiling),
)
for _call, _result in (("Exp", "bool"), ("Axpy", "void")):
    _offer(
        f"Get{_call}MaxMinTmpSize",
        f"{_USUAL}, {_BOTH}",
        lambda given: sizes.of_exp_or_axpy(given.srcShape, given.typeSize),
        _result,
    )
for _call in ("Sum", "Mean", "Max", "Min"):
    _parameters = f"{_SHAPE}, TensorDataType dataType, ReducePattern pattern, bool isSrcInnerPad, {_REUSE}, {_BOTH}"
    _offer(f"GetReduce{_call}MaxMinTmpSize", _parameters, _along_an_axis)

_offer("GetRmsNormMaxMinTmpSize", f"{_SHAPE}, {_SIZE}, {_BOTH}, {_BASIC}", _rows(1), "bool")
_offer(
    "GetRmsNormTilingInfo",
    f"{_SHAPE}, Shape originSrcShape, {_ROOM}, {_SIZE}, out RmsNormTiling, {_BASIC}",
    _norm_tiling(ascendc.RmsNormTiling),
    "bool",
)
_NORM = f"{_SHAPE}, {_ROOM}, {_SIZE}, {_REUSE}"
_offer("GetLayerNormMaxMinTmpSize", f"{_USUAL}, {_BOTH}", _rows(1))
_offer("GetLayerNormMaxMinTmpSize", f"{_USUAL}, bool isComputeRstd, bool isOnlyOutput, {_BOTH}", _rows(1))
_offer("GetLayerNormNDTilingInfo", f"{_NORM}, out LayerNormTiling", _norm_tiling(ascendc.LayerNormTiling))
_offer(
    "GetLayerNormNDTilingInfo",
    f"{_NORM}, bool isComputeRstd, out LayerNormSeparateTiling",
    lambda given: ascendc.LayerNormSeparateTiling(math.prod(given.srcShape[:-1]), given.srcShape[-1]),
)

_offer(
    "GetSumMaxMinTmpSize",
    f"uint32_t n, {_SIZE}, {_REUSE}, {_BOTH}",
    lambda given: sizes.of_sum(given.n, given.typeSize, given.typeSize),
)
_offer(
    "GetMeanMaxMinTmpSize",
    f"uint32_t n, {_SIZE}, uint32_t accTypeSize, {_REUSE}, {_BOTH}",
    lambda given: sizes.of_sum(given.n, given.typeSize, given.accTypeSize),
)
_offer(
    "GetCumSumMaxMinTmpSize",
    f"{_SHAPE}, {_SIZE}, bool isLastAxis, {_REUSE}, {_BOTH}",
    lambda given: sizes.of_running_sum(given.srcShape, given.typeSize, given.isLastAxis),
)
_offer(
    "GetBroadCastMaxMinTmpSize",
    f"{_PLATFORM}, {_SHAPE}, Shape dstShape, {_SIZE}, {_REUSE}, {_BOTH}",
    lambda given: sizes.of_broadcast(given.srcShape, given.dstShape, given.typeSize),
)

_ANTI = f"{_SHAPE}, Shape scaleShape, bool isTranspose, TensorDataType inputDataType, TensorDataType outputDataType"
_offer("GetAscendQuantMaxMinTmpSize", f"{_SHAPE}, {_SIZE}, {_BOTH}", lambda given: sizes.of_quantising(given.srcShape))
_offer("GetAscendAntiQuantMaxMinTmpSize", f"{_ANTI}, {_BOTH}", lambda given: sizes.of_quantising(given.srcShape))
_offer_each("AscendAntiQuant", _ANTI, lambda given: sizes.of_quantising(given.srcShape))
_offer(
    "GetAscendDequantMaxMinTmpSize",
    f"{_SHAPE}, {_SIZE}, {_BOTH}",
    lambda given: sizes.of_quantising(given.srcShape, keeps_a_row=True),
)

_TOP_K, _ORDER = f"{_PLATFORM}, int32_t inner, int32_t outter", "bool isInitIndex, TopKMode mode, bool isLargest"
_offer("GetTopKMaxMinTmpSize", f"{_TOP_K}, {_REUSE}, {_ORDER}, {_SIZE}, {_BOTH}", _top_k, "bool")
_offer(
    "TopKTilingFunc",
    f"{_TOP_K}, int32_t k, {_SIZE}, {_ORDER}, out TopkTiling",
    lambda given: ascendc.TopkTiling(tmpLocalSize=_top_k(given).most // given.typeSize),
    "bool",
)
for _sort in (ascendc.GetSortTmpSize, ascendc.GetConcatTmpSize):
    _offer(
        _sort.__name__,
        f"{_PLATFORM}, uint32_t elemCount, {_SIZE}",
        lambda given, size=_sort: [size(given.elemCount, given.typeSize)] * 2,
        "most",
    )
