"""Average and max pooling."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...emulator import Machine, Run
from ..catalogue import catalogued
from ..riscv import avgpool, maxpool
from ..windows import Windows
from . import operands

Extent = int | tuple[int, int]
MOST_TAPS = 1 << 23  # Over all output pixels. Each is a pointer in a table and at least one emulated load.


def _sample(random: np.random.Generator) -> dict[str, Any]:
    x = random.standard_normal((1, 4, 4, 6), np.float32)
    return {"x": x, "window": (3, 3), "stride": (2, 2), "padding": (1, 1)}


def _patches(x: np.ndarray, window: Extent, stride: Extent, padding: Extent, fill: float) -> np.ndarray:
    windows = _checked_windows(x, window, stride, padding)
    margins = [(margin, margin) for margin in (0, *windows.padding, 0)]
    padded = np.pad(x.astype(np.float64), margins, constant_values=fill)
    return sliding_window_view(padded, windows.size, (1, 2))[:, :: windows.stride[0], :: windows.stride[1]]


def _mean(x: np.ndarray, window: Extent, stride: Extent, padding: Extent, clamp: tuple[float, float]) -> np.ndarray:
    return np.clip(_patches(x, window, stride, padding, 0).mean((-2, -1)), *clamp)


def _largest(x: np.ndarray, window: Extent, stride: Extent, padding: Extent) -> np.ndarray:
    return np.fmax.reduce(_patches(x, window, stride, padding, math.nan), (-2, -1))


@catalogued(["rvv"], sample=_sample, reference=_mean, tolerance=1e-6)
def avgpool2d(
    machine: Machine,
    x: np.ndarray,
    window: Extent,
    stride: Extent = (1, 1),
    padding: Extent = (0, 0),
    clamp: tuple[float, float] = (-math.inf, math.inf),
    lmul: int = 1,
    *,
    out: np.ndarray | None = None,
) -> Run:
    """The mean of each window of NHWC images.

    `x` is float32. Padding counts as zeros. Each mean is held within `clamp`, by instructions that turn NaN into the
    lower bound. The result has the same bits at every VLEN and `lmul`.
    """
    x = operands.array("x", x, "float32", rank=4)
    windows = _checked_windows(x, window, stride, padding)
    low, high = (operands.float32("clamp", bound) for bound in operands.pair("clamp", clamp))
    if not low <= high:
        raise ValueError(f"`clamp` must be a lower bound and then an upper one, not {clamp!r}")
    out = operands.output(out, windows.output_shape(x.shape), x.dtype, {"x": x})
    return operands.with_result(avgpool.launch(machine, x, out, windows, (low, high), operands.lmul(lmul)), out)


@catalogued(["rvv"], sample=_sample, reference=_largest)
def maxpool2d(
    machine: Machine,
    x: np.ndarray,
    window: Extent,
    stride: Extent = (1, 1),
    padding: Extent = (0, 0),
    lmul: int = 1,
    *,
    out: np.ndarray | None = None,
) -> Run:
    """The largest element of each window of NHWC images.

    `x` is float32. Padding is left out of a window, and so is NaN unless the window holds nothing else.
    """
    x = operands.array("x", x, "float32", rank=4)
    windows = _checked_windows(x, window, stride, padding)
    if 0 in x.shape[1:3] or any(margin >= size for margin, size in zip(windows.padding, windows.size, strict=True)):
        raise ValueError(f"`padding` {windows.padding} leaves a window of {windows.size} with no element of `x`")
    out = operands.output(out, windows.output_shape(x.shape), x.dtype, {"x": x})
    return operands.with_result(machine.run(maxpool.maxpool2d, x.shape, windows, x, out, operands.lmul(lmul)), out)


def _checked_windows(x: np.ndarray, window: Any, stride: Any, padding: Any) -> Windows:
    windows = Windows(_extent("window", window, 1), _extent("stride", stride, 1), _extent("padding", padding, 0))
    images, height, width, _ = windows.output_shape(x.shape)
    if not height or not width:
        raise ValueError(f"`window` {windows.size} does not fit `x` of {x.shape[1:3]} with padding {windows.padding}")
    if images * height * width * windows.taps > MOST_TAPS:
        raise ValueError(
            f"`window` {windows.size} over {images * height * width} output pixels is past the limit of "
            f"{MOST_TAPS} taps in all; pool `x` in parts"
        )
    return windows


def _extent(name: str, value: Any, least: int) -> tuple[int, int]:
    rows, columns = (value, value) if operands.is_integer(value) else operands.pair(name, value)
    return operands.integer(name, rows, least), operands.integer(name, columns, least)
