"""Fixed-point arithmetic. Each is worked out without overflow, and only then rounded or clamped."""

from ...numerics.integers import low_bits, shift_amount, unbounded, width
from ..forms import NARROWING_SHIFTS, SHIFTS, VV, VX
from ..step import Lanes, Step
from ..table import Chapter
from ..types import SIGNED, UNSIGNED

define = Chapter("chapter 12, fixed-point arithmetic", cost="integer", rounding="vxrm")


@define("vsadd", SIGNED, VV, VX, rounding=None)
@define("vsaddu", UNSIGNED, VV, VX, rounding=None)
def saturating_add(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Add, and clamp to the type's range. Clamping sets vxsat."""
    return step.saturate(unbounded(vs2) + unbounded(vs1))


@define("vssub", SIGNED, VV, VX, rounding=None)
@define("vssubu", UNSIGNED, VV, VX, rounding=None)
def saturating_subtract(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Subtract, and clamp to the type's range. Clamping sets vxsat."""
    return step.saturate(unbounded(vs2) - unbounded(vs1))


@define("vaadd", SIGNED, VV, VX)
@define("vaaddu", UNSIGNED, VV, VX)
def averaging_add(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Take half the sum, rounded as vxrm says."""
    return low_bits(step.state.fixed.round_off(unbounded(vs2) + unbounded(vs1), 1), step.dtype)


@define("vasub", SIGNED, VV, VX)
@define("vasubu", UNSIGNED, VV, VX)
def averaging_subtract(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Take half the difference, rounded as vxrm says. A result that does not fit wraps."""
    return low_bits(step.state.fixed.round_off(unbounded(vs2) - unbounded(vs1), 1), step.dtype)


@define("vsmul", SIGNED, VV, VX, cost="multiply")
def fractional_multiply(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Multiply fractions between -1 and 1: the product shifted right by SEW - 1, rounded, then clamped."""
    return step.saturate(step.state.fixed.round_off(unbounded(vs2) * unbounded(vs1), width(vs2) - 1))


@define("vssra", SIGNED, *SHIFTS, cost="shift")
@define("vssrl", UNSIGNED, *SHIFTS, cost="shift")
def scaling_shift(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Shift right, rounding as vxrm says. Only the low log2(SEW) bits of the amount count."""
    return low_bits(_shifted(step, vs2, vs1), step.dtype)


@define("vnclip", SIGNED, *NARROWING_SHIFTS, cost="shift")
@define("vnclipu", UNSIGNED, *NARROWING_SHIFTS, cost="shift")
def narrowing_clip(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Shift wide lanes right, round as vxrm says, and clamp to half the width. Clamping sets vxsat."""
    return step.saturate(_shifted(step, vs2, vs1))


def _shifted(step: Step, values: Lanes, amount: Lanes) -> Lanes:
    return step.state.fixed.round_off(unbounded(values), unbounded(shift_amount(amount, values)))
