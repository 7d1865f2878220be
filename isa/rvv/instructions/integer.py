"""Integer arithmetic. Results wrap at the destination's width, as NumPy's do."""

from fractions import Fraction
from typing import Any

import numpy as np

from ...numerics.integers import as_unsigned, low_bits, shift_amount, trunc_div, trunc_rem, unbounded, width
from ..flow import Flow
from ..forms import (
    ACCUMULATE_VV,
    BOTH_TYPES,
    COMPARE_VV,
    COMPARE_VX,
    NARROWING_SHIFTS,
    SHIFTS,
    VV,
    VX,
    WIDENING_ACCUMULATE_VV,
    WIDENING_VV,
    WIDENING_VX,
    WIDENING_WV,
    WIDENING_WX,
    V,
    element,
    form,
    like,
    mask,
    same,
    scalar,
    unsigned,
    wide,
)
from ..step import Lanes, Step
from ..table import MASK_RESULT, NO_POLICY, UNMASKED, Chapter
from ..types import INTEGERS, NUMBERS, SIGNED, UNSIGNED

define = Chapter("chapter 11, integer arithmetic", cost="integer")

WIDENING = (WIDENING_VV, WIDENING_VX, WIDENING_WV, WIDENING_WX)
EXTENSIONS = [form(f"vf{factor}", same, vs2=like(times=Fraction(1, factor))) for factor in (2, 4, 8)]
VVM = form("vvm", same, vs2=same, vs1=same, v0=mask)
VXM = form("vxm", same, vs2=same, rs1=element, v0=mask)
CARRY_OUT = (
    form("vvm", mask, BOTH_TYPES, vs2=same, vs1=same, v0=mask),
    form("vxm", mask, BOTH_TYPES, vs2=same, rs1=element, v0=mask),
    COMPARE_VV,
    COMPARE_VX,
)
COMPARE = (COMPARE_VV, COMPARE_VX)
BY_UNSIGNED = (form("vv", same, vs2=same, vs1=unsigned), form("vx", same, vs2=same, rs1=scalar(unsigned)))
WIDENING_BY_UNSIGNED = (form("vv", wide, vs2=same, vs1=unsigned), form("vx", wide, vs2=same, rs1=scalar(unsigned)))
ACCUMULATE = (ACCUMULATE_VV, form("vx", same, vd=same, rs1=element, vs2=same))
WIDENING_ACCUMULATE = (WIDENING_ACCUMULATE_VV, form("vx", wide, vd=wide, rs1=element, vs2=same))
ACCUMULATE_SIGNED_BY_UNSIGNED = (
    form("vv", wide, vd=wide, vs1=same, vs2=unsigned),
    form("vx", wide, vd=wide, rs1=element, vs2=unsigned),
)


@define("vadd", INTEGERS, VV, VX, flow=Flow.SUM)
def add(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Add. The sum wraps."""
    return vs2 + vs1


@define("vsub", INTEGERS, VV, VX, flow=Flow.SUM)
def subtract(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Subtract the second operand from the first. The difference wraps."""
    return vs2 - vs1


@define("vrsub", INTEGERS, VX, flow=Flow.SUM)
def reverse_subtract(vs2: Lanes, rs1: Lanes) -> Lanes:
    """Subtract each lane from the scalar."""
    return rs1 - vs2


@define("vneg", SIGNED, V, flow=Flow.SUM)
def negate(vs2: Lanes) -> Lanes:
    """Negate. The most negative number stays as it is."""
    return -vs2


@define("vwadd", SIGNED, *WIDENING, flow=Flow.CARRY)
@define("vwaddu", UNSIGNED, *WIDENING, flow=Flow.CARRY)
def widening_add(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Add at twice the width. In the w forms the first operand is wide already."""
    return step.extend(vs2) + step.extend(vs1)


@define("vwsub", SIGNED, *WIDENING, flow=Flow.CARRY)
@define("vwsubu", UNSIGNED, *WIDENING, flow=Flow.CARRY)
def widening_subtract(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Subtract at twice the width. In the w forms the first operand is wide already."""
    return step.extend(vs2) - step.extend(vs1)


@define("vwcvt", SIGNED, form("x_x_v", wide, vs2=same), flow=Flow.BITS)
@define("vwcvtu", UNSIGNED, form("x_x_v", wide, vs2=same), flow=Flow.BITS)
@define("vsext", SIGNED, *EXTENSIONS, flow=Flow.BITS, cost="move")
@define("vzext", UNSIGNED, *EXTENSIONS, flow=Flow.BITS, cost="move")
def extend(step: Step, vs2: Lanes) -> Lanes:
    """Give the same numbers in wider lanes."""
    return step.extend(vs2)


@define("vncvt", INTEGERS, form("x_x_w", same, vs2=wide), flow=Flow.BITS, cost="shift")
def narrow(step: Step, vs2: Lanes) -> Lanes:
    """Keep the low half of each lane."""
    return vs2.astype(step.dtype)


@define("vadc", INTEGERS, VVM, VXM, policies=UNMASKED)
def add_with_carry(vs2: Lanes, vs1: Lanes, v0: Lanes) -> Lanes:
    """Add, with the carry from mask v0."""
    return vs2 + vs1 + v0


@define("vmadc", INTEGERS, *CARRY_OUT, cost="compare", policies=NO_POLICY)
def carry_out(vs2: Lanes, vs1: Lanes, v0: Any = False) -> Lanes:
    """Set a mask bit where the sum, taken as unsigned, carries out. The m forms add the carry from v0."""
    room = ~as_unsigned(vs2)
    return (as_unsigned(vs1) > room) | (v0 & (as_unsigned(vs1) == room))


@define("vsbc", INTEGERS, VVM, VXM, policies=UNMASKED)
def subtract_with_borrow(vs2: Lanes, vs1: Lanes, v0: Lanes) -> Lanes:
    """Subtract, with the borrow from mask v0."""
    return vs2 - vs1 - v0


@define("vmsbc", INTEGERS, *CARRY_OUT, cost="compare", policies=NO_POLICY)
def borrow_out(vs2: Lanes, vs1: Lanes, v0: Any = False) -> Lanes:
    """Set a mask bit where the difference, taken as unsigned, borrows. The m forms subtract the borrow from v0."""
    return (as_unsigned(vs2) < as_unsigned(vs1)) | (v0 & (vs2 == vs1))


@define("vand", INTEGERS, VV, VX, cost="logic", flow=Flow.BITS)
def bitwise_and(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Bitwise and."""
    return vs2 & vs1


@define("vor", INTEGERS, VV, VX, cost="logic", flow=Flow.BITS)
def bitwise_or(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Bitwise or."""
    return vs2 | vs1


@define("vxor", INTEGERS, VV, VX, cost="logic", flow=Flow.BITS)
def bitwise_xor(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Bitwise exclusive or."""
    return vs2 ^ vs1


@define("vnot", INTEGERS, form("v", same, vs=same), cost="logic", flow=Flow.BITS)
def bitwise_not(vs: Lanes) -> Lanes:
    """Invert every bit."""
    return ~vs


@define("vsll", INTEGERS, *SHIFTS, cost="shift", flow=Flow.STEERED)
def shift_left(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Shift left. Only the low log2(SEW) bits of the amount count."""
    return vs2 << shift_amount(vs1, vs2)


@define("vsra", SIGNED, *SHIFTS, cost="shift", flow=Flow.STEERED)
@define("vsrl", UNSIGNED, *SHIFTS, cost="shift", flow=Flow.STEERED)
def shift_right(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Shift right, filling with the sign (vsra) or zeros (vsrl). Only the low log2(SEW) bits of the amount count."""
    return vs2 >> shift_amount(vs1, vs2)


@define("vnsra", SIGNED, *NARROWING_SHIFTS, cost="shift", flow=Flow.STEERED)
@define("vnsrl", UNSIGNED, *NARROWING_SHIFTS, cost="shift", flow=Flow.STEERED)
def narrowing_shift_right(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Shift wide lanes right and keep the low half. Only the low log2(2 * SEW) bits of the amount count."""
    return shift_right(vs2, vs1).astype(step.dtype)


@define("vmseq", INTEGERS, *COMPARE, cost="compare", policies=MASK_RESULT)
def equal(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the operands are equal."""
    return vs2 == vs1


@define("vmsne", INTEGERS, *COMPARE, cost="compare", policies=MASK_RESULT)
def not_equal(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the operands differ."""
    return vs2 != vs1


@define("vmslt", SIGNED, *COMPARE, cost="compare", policies=MASK_RESULT)
@define("vmsltu", UNSIGNED, *COMPARE, cost="compare", policies=MASK_RESULT)
def less(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the first operand is below the second."""
    return vs2 < vs1


@define("vmsle", SIGNED, *COMPARE, cost="compare", policies=MASK_RESULT)
@define("vmsleu", UNSIGNED, *COMPARE, cost="compare", policies=MASK_RESULT)
def less_or_equal(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the first operand is at most the second."""
    return vs2 <= vs1


@define("vmsgt", SIGNED, *COMPARE, cost="compare", policies=MASK_RESULT)
@define("vmsgtu", UNSIGNED, *COMPARE, cost="compare", policies=MASK_RESULT)
def greater(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the first operand is above the second."""
    return vs2 > vs1


@define("vmsge", SIGNED, *COMPARE, cost="compare", policies=MASK_RESULT)
@define("vmsgeu", UNSIGNED, *COMPARE, cost="compare", policies=MASK_RESULT)
def greater_or_equal(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a mask bit where the first operand is at least the second."""
    return vs2 >= vs1


@define("vmin", SIGNED, VV, VX)
@define("vminu", UNSIGNED, VV, VX)
def minimum(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Take the smaller."""
    return np.minimum(vs2, vs1)


@define("vmax", SIGNED, VV, VX)
@define("vmaxu", UNSIGNED, VV, VX)
def maximum(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Take the larger."""
    return np.maximum(vs2, vs1)


@define("vmul", INTEGERS, VV, VX, cost="multiply", flow=Flow.CARRY)
def multiply(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Multiply, and keep the low half of the product."""
    return vs2 * vs1


@define("vmulh", SIGNED, VV, VX, cost="multiply")
@define("vmulhu", UNSIGNED, VV, VX, cost="multiply")
@define("vmulhsu", SIGNED, *BY_UNSIGNED, cost="multiply")
def multiply_high(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Multiply, and keep the high half of the product."""
    return low_bits(unbounded(vs2) * unbounded(vs1) >> width(vs2), vs2.dtype)


@define("vdiv", SIGNED, VV, VX, cost="divide")
@define("vdivu", UNSIGNED, VV, VX, cost="divide")
def divide(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Divide, rounding towards zero. Nothing traps: a zero divisor gives all ones, and overflow wraps (11.11)."""
    return np.where(vs1 == 0, ~np.zeros_like(vs2), trunc_div(vs2, vs1))


@define("vrem", SIGNED, VV, VX, cost="divide")
@define("vremu", UNSIGNED, VV, VX, cost="divide")
def remainder(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Take the remainder, which has the dividend's sign. A zero divisor gives the dividend (11.11)."""
    return np.where(vs1 == 0, vs2, trunc_rem(vs2, vs1))


@define("vwmul", SIGNED, WIDENING_VV, WIDENING_VX, cost="multiply", flow=Flow.CARRY)
@define("vwmulu", UNSIGNED, WIDENING_VV, WIDENING_VX, cost="multiply", flow=Flow.CARRY)
@define("vwmulsu", SIGNED, *WIDENING_BY_UNSIGNED, cost="multiply", flow=Flow.CARRY)
def widening_multiply(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Multiply, and keep the whole product in a lane of twice the width."""
    return step.extend(vs2) * step.extend(vs1)


@define("vmacc", INTEGERS, *ACCUMULATE, cost="multiply", flow=Flow.CARRY)
def multiply_accumulate(vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """vs1 * vs2 + vd."""
    return vs1 * vs2 + vd


@define("vnmsac", INTEGERS, *ACCUMULATE, cost="multiply", flow=Flow.CARRY)
def negated_multiply_accumulate(vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """-(vs1 * vs2) + vd."""
    return vd - vs1 * vs2


@define("vmadd", INTEGERS, *ACCUMULATE, cost="multiply", flow=Flow.CARRY)
def multiply_add(vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """vs1 * vd + vs2."""
    return vs1 * vd + vs2


@define("vnmsub", INTEGERS, *ACCUMULATE, cost="multiply", flow=Flow.CARRY)
def negated_multiply_add(vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """-(vs1 * vd) + vs2."""
    return vs2 - vs1 * vd


@define("vwmacc", SIGNED, *WIDENING_ACCUMULATE, cost="multiply", flow=Flow.CARRY)
@define("vwmaccu", UNSIGNED, *WIDENING_ACCUMULATE, cost="multiply", flow=Flow.CARRY)
@define("vwmaccsu", SIGNED, *ACCUMULATE_SIGNED_BY_UNSIGNED, cost="multiply", flow=Flow.CARRY)
@define("vwmaccus", SIGNED, form("vx", wide, vd=wide, rs1=scalar(unsigned), vs2=same), cost="multiply", flow=Flow.CARRY)
def widening_multiply_accumulate(step: Step, vd: Lanes, vs1: Lanes, vs2: Lanes) -> Lanes:
    """vs1 * vs2 + vd, where vd and the product are twice as wide."""
    return step.extend(vs1) * step.extend(vs2) + vd


@define("vmerge", NUMBERS, VVM, cost="logic", policies=UNMASKED, flow=Flow.STEERED)
@define("vmerge", INTEGERS, VXM, cost="logic", policies=UNMASKED, flow=Flow.STEERED)
def merge(vs2: Lanes, vs1: Lanes, v0: Lanes) -> Lanes:
    """Take the second operand where mask v0 is set, and the first elsewhere."""
    return np.where(v0, vs1, vs2)


@define("vmv", NUMBERS, form("v_v", same, vs1=same), cost="logic", policies=UNMASKED, flow=Flow.BITS)
@define("vmv", INTEGERS, form("v_x", same, rs1=element), cost="logic", policies=UNMASKED, flow=Flow.BITS)
def move(step: Step, source: Lanes) -> Lanes:
    """Copy a vector, or put a scalar in every lane."""
    return np.full(step.vl, source, step.dtype)
