"""Transpose."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import transpose as ascend
from ..catalogue import catalogued
from . import operands


def _sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": np.arange(20 * 70, dtype=np.float16).reshape(20, 70)}


@catalogued(["ascendc"], sample=_sample, reference=lambda x: x.swapaxes(-1, -2))
def transpose(machine: Machine, x: np.ndarray, *, out: np.ndarray | None = None) -> Run:
    """Swap the last two axes.

    `x` holds 16-bit or 32-bit integers or floats, whose bits are kept.
    """
    x = operands.array("x", x, "float16", "bfloat16", "int16", "uint16", "float32", "int32", "uint32")
    if x.ndim < 2:
        raise ValueError(f"`x` must have at least two axes, but its shape is {x.shape}")
    out = operands.output(out, x.swapaxes(-1, -2).shape, x.dtype, {"x": x})
    return operands.with_result(ascend.launch(machine, x, out), out)
