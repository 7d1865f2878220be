"""The order in which the hardware combines lanes, and the registers in which it leaves its last results."""

from collections.abc import Callable
from enum import Enum
from functools import reduce

import numpy as np

from ..core.alu import Alu
from ..core.instruction import Instruction
from ..core.registers import Register
from ..core.state import VectorCore
from ..undefined.data import Data


class ReduceType(Enum):
    SUM = 0
    MAX = 1
    MIN = 2


# Inferred: what a masked lane counts as.
NEUTRAL = {ReduceType.SUM: 0.0, ReduceType.MAX: -np.inf, ReduceType.MIN: np.inf}


class ResultRegisters:
    """`extreme` is a value and an index."""

    def __init__(self, state: VectorCore) -> None:
        self.sum = Register("sumRegister", 4)
        self.extreme = Register("maxMinRegister", 8)


def work_results(op: Instruction, values: np.ndarray) -> Data:
    """What a call leaves in its work buffer, about which the vendor promises nothing."""
    return Data.by_lane(values, op.undefined("its work buffer", "keep nothing in sharedTmpBuffer across the call"))


def combine(alu: Alu, kind: ReduceType, rows: np.ndarray) -> np.ndarray:
    """One value for each row, whose length is a power of two. A sum rounds, and may saturate, at every node."""
    if kind is ReduceType.SUM:
        return _tree(alu.add, rows)
    # The order of an extreme's nodes shows only in the sign of a zero and in which NaN is kept.
    extremes = _extremes(kind, rows.astype(np.float32))
    if rows.dtype.kind == "f" and (np.abs(extremes) > 0).all():
        return alu.result(extremes.astype(rows.dtype))
    exact = Alu()
    return alu.result(_tree(exact.maximum if kind is ReduceType.MAX else exact.minimum, rows))


def running_total(alu: Alu, values: np.ndarray) -> np.ndarray:
    """The sum from left to right, rounded at each step, as an array of one element."""
    totals = np.add.accumulate(values)
    is_unsaturated = values.dtype.kind == "f" and np.isfinite(totals[-1])
    return totals[-1:] if is_unsaturated else reduce(alu.add, values[:, None])


def _extremes(kind: ReduceType, rows: np.ndarray) -> np.ndarray:
    return rows.max(axis=1) if kind is ReduceType.MAX else rows.min(axis=1)


def _tree(join: Callable[[np.ndarray, np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
    while rows.shape[1] > 1:
        rows = join(rows[:, 0::2], rows[:, 1::2])
    return rows[:, 0]


def first_extreme(kind: ReduceType, rows: np.ndarray, active: np.ndarray | bool = True) -> np.ndarray:
    """The lowest lane of each row that holds its extreme. Inferred: that is the first NaN, if there is one."""
    wide = rows.astype(np.float32)
    return np.argmax(active & ((wide == _extremes(kind, wide)[:, None]) | np.isnan(wide)), axis=1)


def with_indices(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Rows of a value and an index. The index is an unsigned integer's bits, in a slot of the values' type."""
    return np.stack([values, indices.astype(f"u{values.itemsize}").view(values.dtype)], axis=1)


def in_rows(kind: ReduceType, values: np.ndarray, length: int) -> np.ndarray:
    """`values` as rows, of which the last is filled up with masked lanes."""
    return np.append(values, np.full(-values.size % length, NEUTRAL[kind], values.dtype)).reshape(-1, length)
