"""Logical not, in two steps: configure looks only at types and shapes, and execute only at data."""

import numpy as np

from ...emulator import Machine, Run
from ..ascend import logical_not as ascend
from ..catalogue import catalogued
from ..riscv import logical_not as riscv
from . import operands

_LAUNCHERS = {"rvv": riscv.launch, "ascendc": ascend.launch}


def configure(x: np.ndarray, out: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Check that input and output are boolean and of one shape. Gives both, ready for `execute`."""
    x = operands.array("x", x, "bool")
    return x, operands.output(out, x.shape, np.bool_, {"x": x}, in_place=True)


def execute(machine: Machine, x: np.ndarray, out: np.ndarray) -> Run:
    """Run on arrays that `configure` gave, as often as their contents change."""
    return operands.with_result(_LAUNCHERS[machine.isa](machine, x, out), out)


@catalogued(_LAUNCHERS, sample=lambda random: {"x": random.random((3, 50)) < 0.5}, reference=lambda x: ~x)
def logical_not(machine: Machine, x: np.ndarray, *, out: np.ndarray | None = None) -> Run:
    """Negate every element of a boolean array."""
    return execute(machine, *configure(x, out))
