"""Reductions. Each folds the active lanes of vs2 into lane 0 of vs1, and writes lane 0 of the result."""

import numpy as np

from ..flow import Flow
from ..forms import BOTH_TYPES, Form, form, same
from ..shapes import reducing
from ..step import Lanes, Step
from ..table import PLAIN, TU, TUM, Chapter, M
from ..types import FLOATS, INTEGERS, SIGNED, UNSIGNED, VectorType, vector_type

define = Chapter(
    "chapter 14, reductions", cost="reduce", shape=reducing, flow=Flow.FOLDED, policies=(PLAIN, M, TU, TUM)
)


def _into_one_register(times: int) -> Form:
    def one_register(base: VectorType) -> VectorType | None:
        return vector_type(base.kind, base.sew * times, base.sew * times)

    return form("vs", one_register, BOTH_TYPES, vs2=same, vs1=one_register)


VS, WIDENING_VS = _into_one_register(1), _into_one_register(2)


@define("vredsum", INTEGERS, VS)
@define("vwredsum", SIGNED, WIDENING_VS)
@define("vwredsumu", UNSIGNED, WIDENING_VS)
def total(step: Step, vs2: Lanes, first: Lanes) -> Lanes:
    """Add up the active lanes and lane 0 of vs1. The sum wraps at the width of vs1."""
    return np.add.reduce(vs2, dtype=step.dtype, initial=first)


@define("vredmax", SIGNED, VS)
@define("vredmaxu", UNSIGNED, VS)
def maximum(vs2: Lanes, first: Lanes) -> Lanes:
    """Find the largest of the active lanes and lane 0 of vs1."""
    return np.maximum.reduce(vs2, initial=first)


@define("vredmin", SIGNED, VS)
@define("vredminu", UNSIGNED, VS)
def minimum(vs2: Lanes, first: Lanes) -> Lanes:
    """Find the smallest of the active lanes and lane 0 of vs1."""
    return np.minimum.reduce(vs2, initial=first)


@define("vredand", INTEGERS, VS)
def bitwise_and(vs2: Lanes, first: Lanes) -> Lanes:
    """Take the bitwise and of the active lanes and lane 0 of vs1."""
    return np.bitwise_and.reduce(vs2, initial=first)


@define("vredor", INTEGERS, VS)
def bitwise_or(vs2: Lanes, first: Lanes) -> Lanes:
    """Take the bitwise or of the active lanes and lane 0 of vs1."""
    return np.bitwise_or.reduce(vs2, initial=first)


@define("vredxor", INTEGERS, VS)
def bitwise_xor(vs2: Lanes, first: Lanes) -> Lanes:
    """Take the bitwise exclusive or of the active lanes and lane 0 of vs1."""
    return np.bitwise_xor.reduce(vs2, initial=first)


@define("vfredosum", FLOATS, VS, cost="ordered_reduce", rounding="frm")
@define("vfwredosum", FLOATS, WIDENING_VS, cost="ordered_reduce", rounding="frm")
def ordered_sum(step: Step, vs2: Lanes, first: Lanes) -> Lanes:
    """Add the active lanes to lane 0 of vs1 one by one, in order, rounding each time."""
    return step.floats.sum_in_order(first, step.extend(vs2))


@define("vfredusum", FLOATS, VS, cost="float_reduce", rounding="frm")
@define("vfwredusum", FLOATS, WIDENING_VS, cost="widening_float_reduce", rounding="frm")
def unordered_sum(step: Step, vs2: Lanes, first: Lanes) -> Lanes:
    """Add up the active lanes and lane 0 of vs1. Each chip has its own order, so the last bits differ between chips.
    Lanescope adds in lane order, which is one of the legal ones (14.3.2)."""
    return ordered_sum(step, vs2, first)


@define("vfredmax", FLOATS, VS, cost="float_reduce")
def float_maximum(step: Step, vs2: Lanes, first: Lanes) -> Lanes:
    """Find the largest of the active lanes and lane 0 of vs1. A NaN loses to any number."""
    return step.floats.extreme_of(vs2, first, is_largest=True)


@define("vfredmin", FLOATS, VS, cost="float_reduce")
def float_minimum(step: Step, vs2: Lanes, first: Lanes) -> Lanes:
    """Find the smallest of the active lanes and lane 0 of vs1. A NaN loses to any number."""
    return step.floats.extreme_of(vs2, first, is_largest=False)
