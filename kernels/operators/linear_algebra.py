"""Products of float32 vectors and matrices."""

from typing import Any

import numpy as np

from ...emulator import Machine, Run
from ..catalogue import catalogued
from ..riscv import linear_algebra as riscv
from . import operands


def _vectors(random: np.random.Generator) -> dict[str, Any]:
    return {name: random.integers(-9, 10, 21).astype(np.float32) for name in ("x", "y")}


def _matrices(random: np.random.Generator) -> dict[str, Any]:
    return {"a": random.standard_normal((5, 3), np.float32), "b": random.standard_normal((3, 10), np.float32)}


@catalogued(
    ["rvv"],
    sample=lambda random: {"a": 2.0} | _vectors(random),
    reference=lambda a, x, y: np.float32(a) * x.astype(np.float64) + y,
)
def saxpy(
    machine: Machine, a: float, x: np.ndarray, y: np.ndarray, lmul: int = 2, *, out: np.ndarray | None = None
) -> Run:
    """a * x + y, rounded once.

    `x` and `y` are float32 and have one shape. `out=y` updates in place.
    """
    factor = operands.float32("a", a)
    x = operands.array("x", x, "float32")
    y = operands.array("y", y, "float32", shape=x.shape)
    out = operands.output(out, x.shape, x.dtype, {"x": x, "y": y}, in_place=True)
    return operands.with_result(machine.run(riscv.saxpy, x.size, factor, x, y, out, operands.lmul(lmul)), out)


@catalogued(["rvv"], sample=_vectors, reference=lambda x, y: x.astype(np.float64) @ y)
def dot(machine: Machine, x: np.ndarray, y: np.ndarray, lmul: int = 2, *, out: np.ndarray | None = None) -> Run:
    """The dot product of two vectors.

    `x` and `y` are float32. The result has rank 0. The order of its additions follows VLEN and `lmul`.
    """
    x = operands.array("x", x, "float32", rank=1)
    y = operands.array("y", y, "float32", shape=x.shape)
    out = operands.output(out, (), x.dtype, {"x": x, "y": y})
    return operands.with_result(machine.run(riscv.dot, x.size, x, y, out, operands.lmul(lmul)), out)


@catalogued(["rvv"], sample=_matrices, reference=lambda a, b: a.astype(np.float64) @ b, tolerance=1e-6)
def sgemm(machine: Machine, a: np.ndarray, b: np.ndarray, lmul: int = 2, *, out: np.ndarray | None = None) -> Run:
    """The product of two matrices.

    `a` and `b` are float32. `lmul` is at most 4: four accumulators and a row of `b` must fit in 32 registers.
    """
    a = operands.array("a", a, "float32", rank=2)
    b = operands.array("b", b, "float32", rank=2)
    (rows, depth), columns = a.shape, b.shape[1]
    if len(b) != depth:
        raise ValueError(f"`b` must have as many rows as `a` has columns ({depth}), but its shape is {b.shape}")
    out = operands.output(out, (rows, columns), a.dtype, {"a": a, "b": b})
    run = machine.run(riscv.sgemm, rows, depth, columns, a, b, out, operands.lmul(lmul, (1, 2, 4)))
    return operands.with_result(run, out)
