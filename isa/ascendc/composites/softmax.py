"""SoftMax and its relatives. SoftmaxFlashV2 takes its rows a piece at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ....emulator.timing.pipes import SCALAR
from ..calls.arithmetic import Add, Div, Exp, Ln, Max, Mul, Muls, Sub
from ..core.instruction import Instruction
from ..core.kinds import U32
from ..core.state import BLOCK_BYTES, whole_blocks
from ..core.table import Call, call
from ..operands.shape_info import extents_of
from ..operands.tensors import LocalTensor
from ..shapes.reduction import ReduceType
from .frame import BYTE, FLOAT, FLOATS, SHARED, Frame, add_forms, composite, step, type_among
from .rows import Batch, Shape, batches
from .tilings import LogSoftMaxTiling, SoftmaxConfig, SoftmaxMode, SoftMaxShapeInfo, SoftMaxTiling

__all__ = ["LogSoftMax", "SimpleSoftMax", "SoftMax", "SoftMaxFlashV2TilingFunc", "SoftmaxFlashV2"]

SoftMax = composite("SoftMax", "Each row of dst = exp(src - its maximum) / the sum of those")
SimpleSoftMax = composite("SimpleSoftMax", "Each row of dst = exp(src - the given maximum) / the given sum")
LogSoftMax = composite("LogSoftMax", "dst = the logarithm of SoftMax(src) to base 10, not to base e")
SoftmaxFlashV2 = composite(
    "SoftmaxFlashV2", "Each row of dst = exp(src - its maximum). With isUpdate, the maximum and the sum carry on"
)


def _softmax(op: Instruction, dstTensor: LocalTensor, srcTensor: LocalTensor, **given: Any) -> None:
    dtype = type_among(op, FLOATS, dstTensor=dstTensor, srcTensor=srcTensor)
    shape = shape_of(op, srcTensor, **given)
    _forbid_dense(op, given["config"])
    outputs = {name: given[name] for name in ("sumTensor", "maxTensor") if name in given}
    frame = Frame(op, given[SHARED])
    frame.reads("srcTensor", srcTensor, shape.size)
    frame.writes("dstTensor", dstTensor, shape.size, may_replace=["srcTensor"])
    if outputs:
        _check_figure_types(op, dtype, outputs)
    for name, tensor in outputs.items():
        frame.writes(name, tensor, _figure_count(shape, tensor, dense=False))

    for batch in batches(frame, shape, dtype, figures=2, may_narrow=True):
        _shares(batch, dstTensor, srcTensor, *outputs.values())
        batch.store(dstTensor)


def _log_softmax(op: Instruction, dst: LocalTensor, src: LocalTensor, **given: Any) -> None:
    outputs = {name: given[name] for name in ("sum", "max")}
    dtype = type_among(op, FLOATS, dst=dst, src=src, **outputs)
    shape = shape_of(op, src, config=SoftmaxConfig(), isBasicBlock=False, **given)
    frame = Frame(op, given[SHARED])
    frame.reads("src", src, shape.size)
    frame.writes("dst", dst, shape.size)
    for name, tensor in outputs.items():
        frame.writes(name, tensor, _figure_count(shape, tensor, dense=False))

    for batch in batches(frame, shape, dtype, figures=2, may_narrow=True):
        y = _shares(batch, dst, src, *outputs.values())
        step(Ln, y, y, batch.size)
        step(Muls, y, y, math.log10(math.e), batch.size)
        batch.store(dst)


def _simple_softmax(op: Instruction, dstTensor: LocalTensor, srcTensor: LocalTensor, **given: Any) -> None:
    dtype = type_among(op, FLOATS, dstTensor=dstTensor, srcTensor=srcTensor)
    shape = shape_of(op, srcTensor, **given)
    _forbid_dense(op, given["config"])
    inputs = {name: given[name] for name in ("inSumTensor", "inMaxTensor")}
    _check_figure_types(op, dtype, inputs)
    frame = Frame(op, given[SHARED])
    frame.reads("srcTensor", srcTensor, shape.size)
    for name, tensor in inputs.items():
        frame.reads(name, tensor, _figure_count(shape, tensor, dense=False))
    frame.writes("dstTensor", dstTensor, shape.size, may_replace=["srcTensor"])

    for batch in batches(frame, shape, dtype, figures=1, may_narrow=True):
        [figure] = batch.figures
        x, y = batch.load(srcTensor), batch.floats_for(dstTensor)
        batch.load_figure(figure, inputs["inMaxTensor"], dense=False)
        batch.by_row(Sub, y, x, figure)
        step(Exp, y, y, batch.size)
        batch.load_figure(figure, inputs["inSumTensor"], dense=False)
        batch.by_row(Div, y, y, figure)
        batch.store(dstTensor)


def _shares(batch: Batch, dst: LocalTensor, src: LocalTensor, *sum_and_max: LocalTensor) -> LocalTensor:
    """Gives the softmax of the batch, as floats that are yet to be stored in dst."""
    total, largest = batch.figures
    x, y = batch.load(src), batch.floats_for(dst)
    batch.reduce(ReduceType.MAX, largest, x)
    _exponentials(batch, y, total, x, largest)
    batch.by_row(Div, y, y, total)
    for tensor, figure in zip(sum_and_max, (total, largest), strict=False):
        batch.store_figure(tensor, figure, dense=False)
    return y


def _exponentials(batch: Batch, y: LocalTensor, total: LocalTensor, x: LocalTensor, largest: LocalTensor) -> None:
    batch.by_row(Sub, y, x, largest)
    step(Exp, y, y, batch.size)
    batch.reduce(ReduceType.SUM, total, y)


_FLASH = "dstTensor expSumTensor maxTensor srcTensor expMaxTensor inExpSumTensor inMaxTensor"
_FLASH_WITH_OWN_MAX = _FLASH.replace(" ", " outReduceMax ", 1)


def _flash(op: Instruction, isUpdate: bool, **given: Any) -> None:
    if "outReduceMax" not in given and given[SHARED] is not None and given[SHARED].dtype != BYTE:
        # Two forms take eight tensors, and only the element type of the last tells them apart.
        tensors = [given[name] for name in (*_FLASH.split(), SHARED)]
        given |= dict(zip(_FLASH_WITH_OWN_MAX.split(), tensors, strict=True)) | {SHARED: None}

    def named(*names: str) -> dict[str, LocalTensor]:
        return {name: given[name] for name in names if name in given}

    dst, src, dense = given["dstTensor"], given["srcTensor"], _is_dense(given["config"])
    inputs = named("inExpSumTensor", "inMaxTensor") if isUpdate else {}
    outputs = named("expSumTensor", "maxTensor", *["outReduceMax"] * isUpdate)
    factor = named("expMaxTensor") if isUpdate else {}
    dtype = type_among(op, FLOATS, dstTensor=dst, srcTensor=src, **factor)
    _check_figure_types(op, dtype, inputs | outputs)
    shape = shape_of(op, src, **given)
    if "outReduceMax" in given and not dense:
        op.fail("bad-argument", "with outReduceMax, config.mode must be SOFTMAX_OUTPUT_WITHOUT_BRC")
    if dense and op.chip.is_310p_family:
        op.fail("unsupported", f"{op.chip.name} does not have SOFTMAX_OUTPUT_WITHOUT_BRC")

    frame = Frame(op, given[SHARED])
    frame.reads("srcTensor", src, shape.size)
    for name, tensor in inputs.items():
        frame.reads(name, tensor, _figure_count(shape, tensor, dense))
    frame.writes("dstTensor", dst, shape.size, may_replace=["srcTensor"])
    replaces = {"expSumTensor": ["inExpSumTensor"], "maxTensor": ["inMaxTensor"]}
    for name, tensor in (outputs | factor).items():
        frame.writes(name, tensor, _figure_count(shape, tensor, dense), replaces.get(name, ()))

    for batch in batches(frame, shape, dtype, figures=4, may_narrow=True):
        (total, largest, rescale, earlier), count = batch.figures, batch.figures_size
        x, y = batch.load(src), batch.floats_for(dst)
        batch.reduce(ReduceType.MAX, largest, x)
        if "outReduceMax" in outputs:
            batch.store_figure(outputs["outReduceMax"], largest, dense)
        if isUpdate:
            batch.load_figure(earlier, inputs["inMaxTensor"], dense)
            step(Max, largest, largest, earlier, count)
            step(Sub, rescale, earlier, largest, count)
            step(Exp, rescale, rescale, count)
        _exponentials(batch, y, total, x, largest)
        batch.store(dst)
        if isUpdate:
            batch.load_figure(earlier, inputs["inExpSumTensor"], dense)
            step(Mul, earlier, earlier, rescale, count)
            step(Add, total, total, earlier, count)
            batch.store_figure(factor["expMaxTensor"], rescale, dense)
        batch.store_figure(outputs["expSumTensor"], total, dense)
        batch.store_figure(outputs["maxTensor"], largest, dense)


def _is_dense(config: SoftmaxConfig) -> bool:
    return config.mode is SoftmaxMode.SOFTMAX_OUTPUT_WITHOUT_BRC


def _forbid_dense(op: Instruction, config: SoftmaxConfig) -> None:
    if _is_dense(config):
        op.fail("unsupported", "config.mode must be SOFTMAX_NORMAL")


def _check_figure_types(op: Instruction, dtype: np.dtype, tensors: dict[str, LocalTensor]) -> None:
    if op.same_type(**tensors) not in (dtype, FLOAT):
        op.fail("bad-argument", f"{' and '.join(tensors)} must hold float32 or the type of srcTensor")


def _figure_count(shape: Shape, tensor: LocalTensor, dense: bool) -> int:
    return shape.rows * (1 if dense else BLOCK_BYTES // tensor.dtype.itemsize)


def shape_of(
    op: Instruction,
    src: LocalTensor,
    tiling: SoftMaxTiling,
    softmaxShapeInfo: SoftMaxShapeInfo | None,
    config: SoftmaxConfig,
    **given: Any,
) -> Shape:
    """From the first of these that is set: config, softmaxShapeInfo, the source's ShapeInfo, tiling."""
    if given.get("isDataFormatNZ"):
        op.fail("unsupported", "isDataFormatNZ is for the cube unit's layout, which Lanescope does not model")
    info, size = softmaxShapeInfo or SoftMaxShapeInfo(), src.dtype.itemsize
    # The 310P's SoftMax ignores config.
    if config.oriSrcM and config.oriSrcK and not (op.chip.is_310p_family and op.name == SoftMax.name):
        return Shape(config.oriSrcM, whole_blocks(config.oriSrcK * size) // size, config.oriSrcK)
    if info.srcM and info.srcK:
        shape = Shape(info.srcM, info.srcK, info.oriSrcK)
    elif src._shape is not None and src._shape.shapeDim:
        label = src.GetShapeInfo()
        *outer, pitch = extents_of(label)
        shape = Shape(math.prod(outer), pitch, label.originalShape[label.originalShapeDim - 1])
    elif tiling.srcM and tiling.srcK:
        shape = Shape(tiling.srcM, tiling.srcK, tiling.srcK)
    else:
        op.fail("bad-argument", "no shape is given", "pass SoftMaxShapeInfo(srcM, srcK, oriSrcM, oriSrcK)")
    shape.check(op, src.dtype, "srcK", "oriSrcK")
    if given["isBasicBlock"]:
        shape.require_basic_block(op)
    return shape


@call(SCALAR, on_every_chip=True)
def SoftMaxFlashV2TilingFunc(
    op: Instruction,
    shapeInfo: SoftMaxShapeInfo,
    dataTypeSize1: U32,
    dataTypeSize2: U32,
    localWorkSpaceSize: U32,
    isUpdate: bool = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    isFlashOutputBrc: bool = False,
) -> SoftMaxTiling:
    """The tiling for a shape. The other arguments guide only the chip's own plan"""
    return SoftMaxTiling(shapeInfo.srcM, shapeInfo.srcK)


def _add(to: Call, body: Callable[..., None], tensors: str, **templates: Any) -> None:
    signature = f"{tensors} [{SHARED}] tiling [softmaxShapeInfo]"
    kinds = {"tiling": SoftMaxTiling, "softmaxShapeInfo": SoftMaxShapeInfo}
    templates |= {"isReuseSource": False, "isBasicBlock": False, "config": SoftmaxConfig()}
    add_forms(to, body, signature, kinds, templates)


_add(SoftMax, _softmax, "dstTensor srcTensor")
_add(SoftMax, _softmax, "dstTensor sumTensor maxTensor srcTensor", isDataFormatNZ=False)
_add(SoftmaxFlashV2, _flash, _FLASH, isUpdate=False, isDataFormatNZ=False)
_add(SoftmaxFlashV2, _flash, _FLASH_WITH_OWN_MAX, isUpdate=False, isDataFormatNZ=False)
_add(SimpleSoftMax, _simple_softmax, "dstTensor inSumTensor inMaxTensor srcTensor", isDataFormatNZ=False)
add_forms(
    LogSoftMax,
    _log_softmax,
    f"dst sum max src {SHARED} tiling [softmaxShapeInfo]",
    {"tiling": LogSoftMaxTiling, "softmaxShapeInfo": SoftMaxShapeInfo},
    {"isReuseSource": False, "isDataFormatNZ": False},
)

_SETTINGS = "isReuseSource isBasicBlock isDataFormatNZ config=SOFTMAX_DEFAULT_CFG"
SoftMax.in_cpp(f"T:dstTensor {_SETTINGS}", "T:dstTensor isReuseSource isBasicBlock config=SOFTMAX_DEFAULT_CFG")
SimpleSoftMax.in_cpp(f"T:dstTensor {_SETTINGS}")
SoftmaxFlashV2.in_cpp(f"T:dstTensor isUpdate {_SETTINGS}")
