"""Softmax."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import softmax as ascend
from ..catalogue import catalogued
from ..riscv import softmax as riscv
from . import operands

_LAUNCHERS = {"rvv": riscv.launch, "ascendc": ascend.launch}


def _sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": random.standard_normal((2, 20), np.float32)}


def _reference(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x.astype(np.float64) - x.max(-1, keepdims=True, initial=-np.inf))
    return powers / powers.sum(-1, keepdims=True)


@catalogued(_LAUNCHERS, sample=_sample, reference=_reference, tolerance=1e-6)
def softmax(machine: Machine, x: np.ndarray, *, out: np.ndarray | None = None) -> Run:
    """Softmax along the last axis.

    `x` is float32. An element of -inf gets 0, and a row that holds NaN or +inf becomes NaN.
    """
    x = operands.array("x", x, "float32")
    rows, length = operands.rows_of("x", x)
    out = operands.output(out, x.shape, x.dtype, {"x": x}, in_place=True)
    return operands.with_result(_LAUNCHERS[machine.isa](machine, rows, length, x, out), out)
