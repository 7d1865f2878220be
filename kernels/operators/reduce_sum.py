"""The sum of an array."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..ascend import reduce_sum as ascend
from ..catalogue import catalogued
from . import operands


def _sample(random: np.random.Generator) -> dict[str, Any]:
    return {"x": random.random(10_000, np.float32)}


@catalogued(["ascendc"], sample=_sample, reference=lambda x: x.sum(dtype=np.float64), tolerance=1e-5)
def reduce_sum(machine: Machine, x: np.ndarray, *, out: np.ndarray | None = None) -> Run:
    """The sum of all elements, across cores.

    `x` is float32, and the result has no axes. The order of the additions is fixed by the size and the chip.
    """
    x = operands.array("x", x, "float32")
    out = operands.output(out, (), x.dtype, {"x": x})
    return operands.with_result(ascend.launch(machine, x, out), out)
