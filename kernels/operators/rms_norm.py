"""RMS normalisation."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import rms_norm as ascend
from ..catalogue import catalogued
from . import operands


def _sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": random.standard_normal((2, 20), np.float32), "weight": random.standard_normal(20, np.float32)}


def _reference(x: np.ndarray, weight: np.ndarray, epsilon: float) -> np.ndarray:
    return x / np.sqrt(np.square(x, dtype=np.float64).sum(-1, keepdims=True) / x.shape[-1] + epsilon) * weight


@catalogued(["ascendc"], sample=_sample, reference=_reference, tolerance=1e-5)
def rms_norm(
    machine: Machine, x: np.ndarray, weight: np.ndarray, epsilon: float = 1e-5, *, out: np.ndarray | None = None
) -> Run:
    """RMS normalisation along the last axis.

    Each row becomes x / sqrt(mean(x ** 2) + epsilon) * weight. Both arrays are float32, and `weight` is as long as a
    row.
    """
    x = operands.array("x", x, "float32")
    rows, length = operands.rows_of("x", x)
    weight = operands.array("weight", weight, "float32", shape=(length,))
    floor = operands.not_negative("epsilon", epsilon)
    out = operands.output(out, x.shape, x.dtype, {"x": x, "weight": weight}, in_place=True)
    return operands.with_result(ascend.launch(machine, rows, length, x, weight, floor, out), out)
