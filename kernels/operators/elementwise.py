"""Element-wise arithmetic."""

import math
from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import add as ascend_add
from ..ascend import gelu as ascend_gelu
from ..ascend.tiling import BLOCK_BYTES
from ..catalogue import catalogued
from . import operands


def _add_sample(random: np.random.Generator) -> dict[str, Any]:
    return {name: random.standard_normal(5000).astype(np.float16) for name in "xy"}


@catalogued(["ascendc"], sample=_add_sample, reference=lambda x, y: x + y)
def add(
    machine: Machine, x: np.ndarray, y: np.ndarray, buffers: int = 2, tile: int = 4096, *, out: np.ndarray | None = None
) -> Run:
    """Add two arrays, single or double buffered.

    `x` and `y` have one shape and type: float16, float32, int16 or int32. Integers wrap. `tile` is the number of
    elements in one copy, and `buffers` is 1, or 2 to let the copies and the addition overlap.
    """
    x = operands.array("x", x, "float16", "float32", "int16", "int32")
    y = operands.array("y", y, x.dtype.name, shape=x.shape)
    buffers = operands.integer("buffers", buffers, 1, 2)
    block = BLOCK_BYTES // x.itemsize
    tile = operands.integer("tile", tile, block, ascend_add.ROOM // (ascend_add.QUEUES * buffers * x.itemsize))
    if tile % block:
        raise ValueError(f"`tile` must make whole 32-byte blocks, so be a multiple of {block}, not {tile}")
    out = operands.output(out, x.shape, x.dtype, {"x": x, "y": y}, in_place=True)
    return operands.with_result(ascend_add.launch(machine, x, y, out, tile, buffers), out)


def _gelu_sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": random.standard_normal(100, np.float32)}


def _gelu_reference(x: np.ndarray) -> np.ndarray:
    x = x.astype(np.float64)
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


@catalogued(["ascendc"], sample=_gelu_sample, reference=_gelu_reference, tolerance=1e-3)
def gelu(machine: Machine, x: np.ndarray, *, out: np.ndarray | None = None) -> Run:
    """GELU, in its tanh form.

    Each element becomes x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x ** 3))). `x` is float16 or float32.
    """
    x = operands.array("x", x, "float16", "float32")
    out = operands.output(out, x.shape, x.dtype, {"x": x}, in_place=True)
    return operands.with_result(ascend_gelu.launch(machine, x, out), out)
