"""Floating-point arithmetic. `step.floats` rounds, makes NaN results canonical and raises the flags."""

import numpy as np

from ...numerics.estimates import reciprocal_estimate, reciprocal_root_estimate
from ...numerics.formats import format_of
from ..flow import Flow
from ..forms import (
    ACCUMULATE_VV,
    COMPARE_VF,
    COMPARE_VV,
    VF,
    VV,
    WIDENING_ACCUMULATE_VV,
    WIDENING_VF,
    WIDENING_VV,
    WIDENING_WF,
    WIDENING_WV,
    V,
    element,
    form,
    like,
    mask,
    same,
    unsigned,
    wide,
)
from ..step import Lanes, Step
from ..table import MASK_RESULT, UNMASKED, Chapter, Traits
from ..types import BFLOATS, FLOATS
from . import integer

define = Chapter("chapter 13, floating-point arithmetic", cost="float", rounding="frm")

WIDENING = (WIDENING_VV, WIDENING_VF, WIDENING_WV, WIDENING_WF)
ACCUMULATE = (ACCUMULATE_VV, form("vf", same, vd=same, rs1=element, vs2=same))
WIDENING_ACCUMULATE = (WIDENING_ACCUMULATE_VV, form("vf", wide, vd=wide, vs1=element, vs2=same))
_float32 = like("f", times=2)
BFLOAT_ACCUMULATE = (
    form("vv", _float32, vd=_float32, vs1=same, vs2=same),
    form("vf", _float32, vd=_float32, vs1=element, vs2=same),
)
COMPARISON: Traits = {"cost": "compare", "policies": MASK_RESULT, "rounding": None}


@define("vfadd", FLOATS, VV, VF)
def add(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Add."""
    return step.floats.add(vs2, vs1)


@define("vfsub", FLOATS, VV, VF)
def subtract(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Subtract the second operand from the first."""
    return step.floats.subtract(vs2, vs1)


@define("vfrsub", FLOATS, VF)
def reverse_subtract(step: Step, vs2: Lanes, rs1: Lanes) -> Lanes:
    """Subtract each lane from the scalar."""
    return step.floats.subtract(rs1, vs2)


@define("vfwadd", FLOATS, *WIDENING)
def widening_add(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Add at twice the width. In the w forms the first operand is wide already."""
    return step.floats.add(step.extend(vs2), step.extend(vs1))


@define("vfwsub", FLOATS, *WIDENING)
def widening_subtract(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Subtract at twice the width. In the w forms the first operand is wide already."""
    return step.floats.subtract(step.extend(vs2), step.extend(vs1))


@define("vfmul", FLOATS, VV, VF)
def multiply(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Multiply."""
    return step.floats.multiply(vs2, vs1)


@define("vfdiv", FLOATS, VV, VF, cost="float_divide")
def divide(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Divide the first operand by the second."""
    return step.floats.divide(vs2, vs1)


@define("vfrdiv", FLOATS, VF, cost="float_divide")
def reverse_divide(step: Step, vs2: Lanes, rs1: Lanes) -> Lanes:
    """Divide the scalar by each lane."""
    return step.floats.divide(rs1, vs2)


@define("vfwmul", FLOATS, WIDENING_VV, WIDENING_VF)
def widening_multiply(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Multiply at twice the width, where the product is exact."""
    return step.floats.multiply(step.extend(vs2), step.extend(vs1))


@define("vfmacc", FLOATS, *ACCUMULATE, cost="multiply_add")
@define("vfwmacc", FLOATS, *WIDENING_ACCUMULATE, cost="multiply_add")
@define("vfwmaccbf16", BFLOATS, *BFLOAT_ACCUMULATE, extension="zvfbfwma", cost="multiply_add")
def multiply_accumulate(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """vs1 * vs2 + vd, rounded once, at the width of vd."""
    return step.floats.multiply_add(step.extend(vs1), step.extend(vs2), vd)


@define("vfnmacc", FLOATS, *ACCUMULATE, cost="multiply_add")
@define("vfwnmacc", FLOATS, *WIDENING_ACCUMULATE, cost="multiply_add")
def negated_multiply_accumulate(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """-(vs1 * vs2) - vd, rounded once, at the width of vd."""
    return multiply_accumulate(step, -vd, -vs1, vs2)


@define("vfmsac", FLOATS, *ACCUMULATE, cost="multiply_add")
@define("vfwmsac", FLOATS, *WIDENING_ACCUMULATE, cost="multiply_add")
def multiply_subtract_accumulator(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """vs1 * vs2 - vd, rounded once, at the width of vd."""
    return multiply_accumulate(step, -vd, vs1, vs2)


@define("vfnmsac", FLOATS, *ACCUMULATE, cost="multiply_add")
@define("vfwnmsac", FLOATS, *WIDENING_ACCUMULATE, cost="multiply_add")
def negated_multiply_subtract_accumulator(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """-(vs1 * vs2) + vd, rounded once, at the width of vd."""
    return multiply_accumulate(step, vd, -vs1, vs2)


@define("vfmadd", FLOATS, *ACCUMULATE, cost="multiply_add")
def multiply_add(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """vs1 * vd + vs2, rounded once."""
    return step.floats.multiply_add(vs1, vd, vs2)


@define("vfnmadd", FLOATS, *ACCUMULATE, cost="multiply_add")
def negated_multiply_add(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """-(vs1 * vd) - vs2, rounded once."""
    return step.floats.multiply_add(-vs1, vd, -vs2)


@define("vfmsub", FLOATS, *ACCUMULATE, cost="multiply_add")
def multiply_subtract(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """vs1 * vd - vs2, rounded once."""
    return step.floats.multiply_add(vs1, vd, -vs2)


@define("vfnmsub", FLOATS, *ACCUMULATE, cost="multiply_add")
def negated_multiply_subtract(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """-(vs1 * vd) + vs2, rounded once."""
    return step.floats.multiply_add(-vs1, vd, vs2)


@define("vfsqrt", FLOATS, V, cost="float_divide")
def square_root(step: Step, vs2: Lanes) -> Lanes:
    """Take the square root."""
    return step.floats.square_root(vs2)


@define("vfrsqrt7", FLOATS, V, rounding=None, cost="convert")
def estimate_reciprocal_root(step: Step, vs2: Lanes) -> Lanes:
    """Estimate 1 / sqrt(x) to 7 bits. Every chip gives the same bits."""
    return reciprocal_root_estimate(step.floats, vs2)


@define("vfrec7", FLOATS, V, cost="convert")
def estimate_reciprocal(step: Step, vs2: Lanes) -> Lanes:
    """Estimate 1 / x to 7 bits. Every chip gives the same bits. The rounding mode matters only on overflow."""
    return reciprocal_estimate(step.floats, vs2)


@define("vfmin", FLOATS, VV, VF, rounding=None)
def minimum(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Take the smaller. A NaN loses to any number, and -0 is below +0."""
    return step.floats.minimum(vs2, vs1)


@define("vfmax", FLOATS, VV, VF, rounding=None)
def maximum(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Take the larger. A NaN loses to any number, and +0 is above -0."""
    return step.floats.maximum(vs2, vs1)


@define("vfsgnj", FLOATS, VV, VF, rounding=None, flow=Flow.BITS, cost="move")
def inject_sign(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Give the first operand the sign of the second. No other bit changes, even of a NaN."""
    return np.copysign(vs2, vs1)


@define("vfsgnjn", FLOATS, VV, VF, rounding=None, flow=Flow.BITS, cost="move")
def inject_opposite_sign(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Give the first operand the opposite of the second's sign. No other bit changes, even of a NaN."""
    return np.copysign(vs2, -vs1)


@define("vfsgnjx", FLOATS, VV, VF, rounding=None, flow=Flow.BITS, cost="move")
def multiply_signs(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Flip the first operand's sign where the second is negative. No other bit changes, even of a NaN."""
    return np.where(np.signbit(vs1), -vs2, vs2)


@define("vfneg", FLOATS, V, rounding=None, flow=Flow.BITS, cost="move")
def negate(vs2: Lanes) -> Lanes:
    """Flip the sign bit."""
    return -vs2


@define("vfabs", FLOATS, V, rounding=None, flow=Flow.BITS, cost="move")
def absolute(vs2: Lanes) -> Lanes:
    """Clear the sign bit."""
    return np.abs(vs2)


@define("vmfeq", FLOATS, COMPARE_VV, COMPARE_VF, **COMPARISON)
def equal(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the operands are equal. A NaN equals nothing."""
    return step.floats.equal(vs2, vs1)


@define("vmfne", FLOATS, COMPARE_VV, COMPARE_VF, **COMPARISON)
def not_equal(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the operands differ, or either is a NaN."""
    return ~step.floats.equal(vs2, vs1)


@define("vmflt", FLOATS, COMPARE_VV, COMPARE_VF, **COMPARISON)
def less(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the first operand is below the second. A NaN gives 0 and the invalid flag."""
    return step.floats.ordered(np.less, vs2, vs1)


@define("vmfle", FLOATS, COMPARE_VV, COMPARE_VF, **COMPARISON)
def less_or_equal(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the first operand is at most the second. A NaN gives 0 and the invalid flag."""
    return step.floats.ordered(np.less_equal, vs2, vs1)


@define("vmfgt", FLOATS, COMPARE_VV, COMPARE_VF, **COMPARISON)
def greater(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the first operand is above the second. A NaN gives 0 and the invalid flag."""
    return step.floats.ordered(np.greater, vs2, vs1)


@define("vmfge", FLOATS, COMPARE_VV, COMPARE_VF, **COMPARISON)
def greater_or_equal(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the first operand is at least the second. A NaN gives 0 and the invalid flag."""
    return step.floats.ordered(np.greater_equal, vs2, vs1)


@define("vfclass", FLOATS, form("v", unsigned, vs2=same), rounding=None, cost="convert")
def classify(step: Step, vs2: Lanes) -> Lanes:
    """Set one bit to say what each lane is. From bit 0: -inf, negative normal, negative subnormal, -0, +0,
    positive subnormal, positive normal, +inf, signalling NaN, quiet NaN."""
    source = format_of(vs2.dtype)
    magnitude = source.magnitude_bits(vs2)
    rank = np.searchsorted([1, 1 << source.fraction_bits, source.infinity_bits], magnitude.astype(np.int64), "right")
    bit = np.where(np.signbit(vs2), 3 - rank, 4 + rank)
    bit = np.where(source.is_nan(vs2), 9 - source.is_signalling(vs2), bit)
    return (1 << bit).astype(step.dtype)


_MOVABLE, _VFM = FLOATS + BFLOATS, form("vfm", same, vs2=same, rs1=element, v0=mask)
_MOVES: Traits = {"cost": "move", "policies": UNMASKED, "rounding": None, "flow": Flow.BITS}
define("vfmerge", _MOVABLE, _VFM, **_MOVES | {"flow": Flow.STEERED})(integer.merge)
define("vfmv", _MOVABLE, form("v_f", same, rs1=element), **_MOVES)(integer.move)
