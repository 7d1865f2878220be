"""Operators on 8-bit data."""

import math
from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..catalogue import catalogued
from ..riscv import fixed_point as riscv
from . import operands


def _accumulators(random: np.random.Generator) -> dict[str, Any]:
    return {"x": random.integers(-3000, 3000, 40, np.int32), "scale": 0.05}


def _requantised(x: np.ndarray, scale: float, zero_point: int) -> np.ndarray:
    numerator, denominator = float(np.float32(scale)).as_integer_ratio()
    return np.clip((x.astype(np.int64) * numerator + denominator // 2) // denominator + zero_point, -128, 127)


@catalogued(["rvv"], sample=_accumulators, reference=_requantised)
def requantise(
    machine: Machine, x: np.ndarray, scale: float, zero_point: int = 0, *, out: np.ndarray | None = None
) -> Run:
    """Scale int32 sums down to int8.

    The result is x * scale + zero_point, rounded once, halves up, and saturated. `scale` is taken as a float32, and
    is at least 2**-32 and below 256.
    """
    x = operands.array("x", x, "int32")
    factor = float(operands.float32("scale", scale))
    if not 2**-32 <= factor < 256:
        raise ValueError(f"`scale` must be at least 2**-32 and below 256, not {scale!r}")
    zero_point = operands.integer("zero_point", zero_point, -128, 127)
    out = operands.output(out, x.shape, np.int8, {"x": x})
    fraction, exponent = math.frexp(factor)
    run = machine.run(riscv.requantise, x.size, x, int(fraction * 2**31), 31 - exponent, zero_point, out)
    return operands.with_result(run, out)


@catalogued(
    ["rvv"],
    sample=lambda random: {"x": random.integers(0, 256, (5, 8, 3), np.uint8)},
    reference=lambda x: (x @ np.array([77, 150, 29]) + 128) // 256,
)
def rgb_to_grey(machine: Machine, x: np.ndarray, *, out: np.ndarray | None = None) -> Run:
    """The brightness of RGB pixels.

    `x` is uint8, with a last axis of length 3. The result is (77 R + 150 G + 29 B) / 256, rounded, halves up.
    """
    x = operands.array("x", x, "uint8")
    if x.shape[-1:] != (3,):
        raise ValueError(f"`x` must have red, green and blue along its last axis, but its shape is {x.shape}")
    out = operands.output(out, x.shape[:-1], np.uint8, {"x": x})
    return operands.with_result(machine.run(riscv.rgb_to_grey, out.size, x, out), out)
