"""Layer normalisation."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..catalogue import catalogued
from ..riscv import layer_norm as riscv
from . import operands


def _sample(random: np.random.Generator) -> dict[str, Any]:
    shapes = {"x": (2, 20), "weight": (20,), "bias": (20,)}
    return {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}


def _reference(x: np.ndarray, weight: np.ndarray, bias: np.ndarray, epsilon: float) -> np.ndarray:
    centred = x - x.sum(-1, np.float64, keepdims=True) / x.shape[-1]
    return centred / np.sqrt((centred**2).sum(-1, keepdims=True) / x.shape[-1] + epsilon) * weight + bias


@catalogued(["rvv"], sample=_sample, reference=_reference, tolerance=1e-5)
def layer_norm(
    machine: Machine,
    x: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    epsilon: float = 1e-5,
    *,
    out: np.ndarray | None = None,
) -> Run:
    """Layer normalisation along the last axis.

    Each row becomes (x - mean) / sqrt(variance + epsilon) * weight + bias. All three arrays are float32, and `weight`
    and `bias` are as long as a row.
    """
    x = operands.array("x", x, "float32")
    rows, length = operands.rows_of("x", x)
    weight = operands.array("weight", weight, "float32", shape=(length,))
    bias = operands.array("bias", bias, "float32", shape=(length,))
    floor = operands.not_negative("epsilon", epsilon)
    out = operands.output(out, x.shape, x.dtype, {"x": x, "weight": weight, "bias": bias}, in_place=True)
    return operands.with_result(machine.run(riscv.layer_norm, rows, length, x, weight, bias, floor, out), out)
