"""What a family of measurements gives the accuracy report."""

from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    """One measurement, and how to predict it in the same unit. `predict` is called only if the row is asked for.

    measured: a function, if it takes a run to find.
    level: the group that the summary reports it in, such as "l1" or "whole kernel".
    case: rows that differ only in `variant` do the same job, and the model should put them in the measured order.
    fitted: whether the model's parameters or mechanisms were chosen while looking at this row.
    extrapolated: whether `predict` runs a shorter job and scales it.
    rival: llvm-mca's prediction, where it has one.
    """

    chip: str
    benchmark: str
    case: str
    variant: str
    level: str
    measured: float | Callable[[], float]
    predict: Callable[[], float]
    fitted: bool
    unit: str = "cycles"
    extrapolated: bool = False
    rival: Callable[[], float] | None = None


class Unusable(NamedTuple):
    """A measurement that cannot be predicted. The report counts these by reason."""

    chip: str
    benchmark: str
    level: str
    reason: str
