"""Instructions on masks. Those that run along the lanes pass over masked-off ones as if they were not there."""

import numpy as np

from ..flow import Flow
from ..forms import always, form, mask, same
from ..shapes import as_given
from ..step import Lanes, Step
from ..table import MASK_RESULT, NO_DESTINATION, NO_POLICY, Chapter, Traits
from ..types import LONG, MASKS, UNSIGNED, UNSIGNED_LONG

define = Chapter("chapter 15, masks", cost="mask", flow=Flow.BITS)

MM = form("mm", same, vs2=same, vs1=same)
UNARY = form("m", same, vs=same)
SCAN = form("m", same, vs2=same)
TO_SCALAR: Traits = {"cost": "to_scalar", "shape": as_given, "policies": NO_DESTINATION}


@define("vmand", MASKS, MM, policies=NO_POLICY)
def both(vs2: Lanes, vs1: Lanes) -> Lanes:
    """vs2 and vs1."""
    return vs2 & vs1


@define("vmnand", MASKS, MM, policies=NO_POLICY)
def not_both(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Not (vs2 and vs1)."""
    return ~(vs2 & vs1)


@define("vmandn", MASKS, MM, policies=NO_POLICY)
def and_not(vs2: Lanes, vs1: Lanes) -> Lanes:
    """vs2 and not vs1."""
    return vs2 & ~vs1


@define("vmor", MASKS, MM, policies=NO_POLICY)
def either(vs2: Lanes, vs1: Lanes) -> Lanes:
    """vs2 or vs1."""
    return vs2 | vs1


@define("vmnor", MASKS, MM, policies=NO_POLICY)
def neither(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Not (vs2 or vs1)."""
    return ~(vs2 | vs1)


@define("vmorn", MASKS, MM, policies=NO_POLICY)
def or_not(vs2: Lanes, vs1: Lanes) -> Lanes:
    """vs2 or not vs1."""
    return vs2 | ~vs1


@define("vmxor", MASKS, MM, policies=NO_POLICY)
def differ(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a bit where the masks differ."""
    return vs2 ^ vs1


@define("vmxnor", MASKS, MM, policies=NO_POLICY)
def agree(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Set a bit where the masks agree."""
    return ~(vs2 ^ vs1)


@define("vmmv", MASKS, UNARY, policies=NO_POLICY)
def copy(vs: Lanes) -> Lanes:
    """Copy a mask."""
    return vs


@define("vmnot", MASKS, UNARY, policies=NO_POLICY)
def invert(vs: Lanes) -> Lanes:
    """Invert a mask."""
    return ~vs


@define("vmclr", MASKS, form("m", same), policies=NO_POLICY)
def all_clear(step: Step) -> Lanes:
    """Make a mask with no bit set."""
    return np.zeros(step.vl, bool)


@define("vmset", MASKS, form("m", same), policies=NO_POLICY)
def all_set(step: Step) -> Lanes:
    """Make a mask with every bit set."""
    return np.ones(step.vl, bool)


@define("vcpop", MASKS, form("m", always(UNSIGNED_LONG), "{base}", vs2=same), **TO_SCALAR)
def count_set(step: Step, vs2: Lanes) -> int:
    """Count the set bits."""
    return int(np.count_nonzero(step.active_part(vs2)))


@define("vfirst", MASKS, form("m", always(LONG), "{base}", vs2=same), **TO_SCALAR)
def find_first(step: Step, vs2: Lanes) -> int:
    """Give the lane number of the first set bit, or -1 if there is none."""
    bits = vs2[: step.vl] if step.active is None else vs2[: step.vl] & step.active
    return int(first) if step.vl and bits[first := bits.argmax()] else -1


@define("vmsbf", MASKS, SCAN, policies=MASK_RESULT, flow=Flow.RUNNING)
def set_before_first(vs2: Lanes) -> Lanes:
    """Set the bits before the first set bit, or all of them if there is none."""
    return np.cumsum(vs2) == 0


@define("vmsif", MASKS, SCAN, policies=MASK_RESULT, flow=Flow.RUNNING)
def set_including_first(vs2: Lanes) -> Lanes:
    """Set the bits up to and including the first set bit, or all of them if there is none."""
    return np.cumsum(vs2) - vs2 == 0


@define("vmsof", MASKS, SCAN, policies=MASK_RESULT, flow=Flow.FIRST)
def set_only_first(vs2: Lanes) -> Lanes:
    """Keep only the first set bit."""
    return vs2 & (np.cumsum(vs2) == 1)


@define("viota", UNSIGNED, form("m", same, vs2=mask), cost="move", flow=Flow.RUNNING)
def count_before(step: Step, vs2: Lanes) -> Lanes:
    """Give each lane the number of set bits before it."""
    return _wrapped(step, np.cumsum(vs2) - vs2)


@define("vid", UNSIGNED, form("v", same), cost="move")
def lane_number(step: Step) -> Lanes:
    """Give each lane its own number."""
    return _wrapped(step, step.lane_numbers())


def _wrapped(step: Step, counts: Lanes) -> Lanes:
    """Eight bits cannot number more than 256 lanes."""
    result = counts.astype(step.dtype)
    step.clamped = result != counts
    return result
