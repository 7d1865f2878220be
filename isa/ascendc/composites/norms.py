"""RmsNorm and LayerNorm."""

from typing import Any

from ..calls.arithmetic import Add, Adds, Div, Mul, Sqrt, Sub
from ..calls.duplicate import Duplicate
from ..core.instruction import Instruction
from ..core.kinds import Scalar
from ..operands.tensors import LocalTensor
from ..shapes.reduction import ReduceType
from .frame import FLOAT, FLOATS, HALF, SHARED, Frame, add_forms, composite, step, type_among
from .rows import Batch, Shape, batches
from .tilings import LayerNormConfig, LayerNormPara, LayerNormSeparateTiling, LayerNormTiling, RmsNormTiling

__all__ = ["LayerNorm", "RmsNorm"]

RmsNorm = composite("RmsNorm", "Each row of dst = src / sqrt(the mean of its squares + epsilon) * gamma")
LayerNorm = composite("LayerNorm", "Each row of output = (x - its mean) / sqrt(its variance + epsilon) * gamma + beta")


def _rms_norm(
    op: Instruction,
    dstLocal: LocalTensor,
    srcLocal: LocalTensor,
    gammaLocal: LocalTensor,
    sharedTmpBuffer: LocalTensor | None,
    epsilon: Any,
    tiling: RmsNormTiling,
    isBasicBlock: bool,
) -> None:
    dtype = type_among(op, FLOATS, dstLocal=dstLocal, srcLocal=srcLocal, gammaLocal=gammaLocal)
    shape = _tiled_shape(op, tiling, srcLocal, gammaLocal)
    if isBasicBlock:
        shape.require_basic_block(op)
    frame = Frame(op, sharedTmpBuffer)
    frame.reads("srcLocal", srcLocal, shape.size)
    frame.reads("gammaLocal", gammaLocal, shape.pitch)
    frame.writes("dstLocal", dstLocal, shape.size, may_replace=["srcLocal"])

    for batch in batches(frame, shape, dtype, figures=1):
        [square] = batch.figures
        x, y = batch.load(srcLocal), batch.floats_for(dstLocal)
        _mean_square(batch, square, x, tiling.reciprocalOfHLength or 1 / shape.length)
        _divide_by_root(batch, y, x, square, op.scalar("epsilon", epsilon, dtype))
        batch.by_column(Mul, y, gammaLocal, shape.pitch)
        batch.store(dstLocal)


def _layer_norm(op: Instruction, tiling: LayerNormTiling, isReuseSource: bool, **given: Any) -> None:
    """The forms that give the mean and the variance."""
    shared, epsilon = given.pop(SHARED), given.pop("epsilon")
    dtype = type_among(op, FLOATS, **given)
    if isReuseSource and dtype == HALF:
        op.fail("unsupported", "isReuseSource is only for float32")
    output, x = given["output"], given["inputX"]
    shape = _tiled_shape(op, tiling, x, given["gamma"])
    frame = Frame(op, shared)
    frame.reads("inputX", x, shape.size)
    for name in ("gamma", "beta"):
        frame.reads(name, given[name], shape.pitch)
    frame.writes("output", output, shape.size, may_replace=["inputX"])
    for name in ("outputMean", "outputVariance"):
        frame.writes(name, given[name], shape.rows)

    for batch in batches(frame, shape, dtype, figures=1):
        y, variance = _centre(batch, output, given["outputMean"], x, tiling.lastDimValueBack or 1 / shape.length)
        batch.store_figure(given["outputVariance"], variance, dense=True)
        _divide_by_root(batch, y, y, variance, op.scalar("epsilon", epsilon, dtype))
        batch.by_column(Mul, y, given["gamma"], shape.pitch)
        batch.by_column(Add, y, given["beta"], shape.pitch)
        batch.store(output)


def _layer_norm_rstd(op: Instruction, para: LayerNormPara, config: LayerNormConfig, **given: Any) -> None:
    """The forms that give the mean and 1 / the standard deviation, always as floats."""
    if config.isOnlyOutput or not config.isOutputRstd:
        op.fail("unsupported", f"{op.chip.name} needs config.isOnlyOutput false and config.isOutputRstd true")
    output, x, mean, rstd = (given[name] for name in ("output", "inputX", "outputMean", "outputRstd"))
    dtype = type_among(op, FLOATS, output=output, inputX=x)
    type_among(op, [FLOAT], outputMean=mean, outputRstd=rstd)
    applied = ({} if config.isNoGamma else {"gamma": Mul}) | ({} if config.isNoBeta else {"beta": Add})
    shape = Shape(para.aLength, para.rLengthWithPadding, para.rLength)
    shape.check(op, dtype, "rLengthWithPadding", "rLength")
    frame = Frame(op, given[SHARED])
    frame.reads("inputX", x, shape.size)
    for name in applied:
        if given[name].dtype not in (dtype, FLOAT):
            op.fail("bad-argument", f"{name} must hold float32 or the type of inputX, not {given[name].dtype}")
        frame.reads(name, given[name], shape.length)
    frame.writes("output", output, shape.size)
    frame.writes("outputMean", mean, shape.rows)
    frame.writes("outputRstd", rstd, shape.rows)

    for batch in batches(frame, shape, dtype, figures=1):
        y, deviation = _centre(batch, output, mean, x, 1 / shape.length)
        _divide_by_root(batch, y, y, deviation, given["epsilon"])
        step(Duplicate, batch.spare, 1, batch.figures_size)
        step(Div, deviation, batch.spare, deviation, batch.figures_size)
        batch.store_figure(rstd, deviation, dense=True)
        for name, call in applied.items():
            batch.by_column(call, y, given[name], shape.length)
        batch.store(output)


def _centre(
    batch: Batch, output: LocalTensor, means: LocalTensor, src: LocalTensor, scale: float
) -> tuple[LocalTensor, LocalTensor]:
    """Store the means. Gives the rows less their means, and their variances."""
    [figure] = batch.figures
    x, y = batch.load(src), batch.floats_for(output)
    batch.reduce(ReduceType.SUM, figure, x, scale)
    batch.store_figure(means, figure, dense=True)
    batch.by_row(Sub, y, x, figure)
    _mean_square(batch, figure, y, scale)
    return y, figure


def _mean_square(batch: Batch, figure: LocalTensor, x: LocalTensor, scale: float) -> None:
    step(Mul, batch.spare, x, x, batch.size)
    batch.reduce(ReduceType.SUM, figure, batch.spare, scale)


def _divide_by_root(batch: Batch, y: LocalTensor, x: LocalTensor, figure: LocalTensor, epsilon: Any) -> None:
    """figure = sqrt(figure + epsilon), and y = x / figure. Rsqrt is too coarse on the chip."""
    step(Adds, figure, figure, epsilon, batch.figures_size)
    step(Sqrt, figure, figure, batch.figures_size)
    batch.by_row(Div, y, x, figure)


def _tiled_shape(
    op: Instruction, tiling: RmsNormTiling | LayerNormTiling, src: LocalTensor, gamma: LocalTensor
) -> Shape:
    """What the tiling leaves at 0 comes from the sizes of gamma and of the source."""
    pitch = tiling.hLength or gamma.GetSize()
    shape = Shape(max(tiling.bLength, 1) * max(tiling.sLength, 1), pitch, tiling.originalHLength or pitch)
    shape.check(op, src.dtype, "hLength", "originalHLength")
    if tiling.bLength or tiling.sLength:
        return shape
    if src.GetSize() % pitch:
        message = f"the tiling gives no row count, and the source's {src.GetSize()} elements are not rows of {pitch}"
        op.fail("bad-argument", message, "set bLength, sLength and hLength")
    return shape._replace(rows=src.GetSize() // pitch)


add_forms(
    RmsNorm,
    _rms_norm,
    "dstLocal srcLocal gammaLocal [sharedTmpBuffer] epsilon tiling",
    {"epsilon": Scalar, "tiling": RmsNormTiling},
    {"isBasicBlock": False},
)
add_forms(
    LayerNorm,
    _layer_norm,
    "output outputMean outputVariance inputX gamma beta [sharedTmpBuffer] epsilon tiling",
    {"epsilon": Scalar, "tiling": LayerNormTiling},
    {"isReuseSource": False},
)
add_forms(
    LayerNorm,
    _layer_norm_rstd,
    "output outputMean outputRstd inputX gamma beta epsilon [sharedTmpBuffer] para tiling",
    {"epsilon": Scalar, "para": LayerNormPara, "tiling": LayerNormSeparateTiling},
    {"isReuseSource": False, "config": LayerNormConfig()},
)

LayerNorm.in_cpp("U:gamma T:output isReuseSource config=LNCFG_NORM", "T:output")
