"""Dynamic int8 quantisation."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import quantise as ascend
from ..catalogue import catalogued
from . import operands


def _sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": random.standard_normal((2, 20), np.float32)}


def _reference(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(abs(x).max(-1) / np.float32(ascend.LEVELS), ascend.SMALLEST_SCALE)
    return np.nan_to_num(np.rint(x / scales[..., None])), scales


@catalogued(["ascendc"], sample=_sample, reference=_reference)
def quantise(machine: Machine, x: np.ndarray, *, out: tuple[np.ndarray, np.ndarray] | None = None) -> Run:
    """Dynamic int8 quantisation, with a scale for each row.

    `x` is float32, and the result is the pair (int8 array, float32 scales). A row's scale is max(abs(x)) / 127, but at
    least the smallest normal float32. Each element becomes x / scale, rounded to nearest with ties to even. A row that
    holds NaN or an infinity becomes zeros, with a scale of NaN or inf.
    """
    x = operands.array("x", x, "float32")
    rows, length = operands.rows_of("x", x)
    if not length:
        raise ValueError(f"`x` must have elements in its rows to take a scale from, but its shape is {x.shape}")
    out = operands.two_outputs(out, (x.shape, np.int8), (x.shape[:-1], np.float32), {"x": x})
    return operands.with_result(ascend.launch(machine, rows, length, x, *out), out)
