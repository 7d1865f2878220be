"""The largest elements of each row."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import top_k as ascend
from ..catalogue import catalogued
from . import operands


def _sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": random.standard_normal((2, 100), np.float32), "k": 5}


def _reference(x: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    indices = np.lexsort((-x, ~np.isnan(x)))[..., :k]
    return np.take_along_axis(x, indices, -1), indices


@catalogued(["ascendc"], sample=_sample, reference=_reference)
def top_k(machine: Machine, x: np.ndarray, k: int, *, out: tuple[np.ndarray, np.ndarray] | None = None) -> Run:
    """The k largest elements of each row, and their indices.

    `x` is float32, and `k` is at most 1024. The result is the pair (values, int32 indices), largest first, and equal
    elements in the order in which they came.

    Inferred: NaN counts as larger than any number.
    """
    x = operands.array("x", x, "float32")
    rows, length = operands.rows_of("x", x)
    k = operands.integer("k", k, 0, min(length, ascend.MOST_K))
    shape = (*x.shape[:-1], k)
    out = operands.two_outputs(out, (shape, np.float32), (shape, np.int32), {"x": x})
    return operands.with_result(ascend.launch(machine, rows, length, x, k, *out), out)
