"""Instructions that move values from lane to lane, or between a lane and a scalar."""

import numpy as np

from ..flow import Flow
from ..forms import BOTH_TYPES, VF, VX, V, element, form, like, mask, same, size, unsigned
from ..shapes import across_lanes, as_given
from ..step import Lanes, Step
from ..table import NO_POLICY, ON_WHOLE_REGISTERS, UNMASKED, Chapter, Traits
from ..types import FLOATS, INTEGERS, NUMBERS, WHOLE_REGISTERS

define = Chapter("chapter 16, permutations", cost="move", shape=across_lanes, flow=Flow.BITS)

TO_SCALAR: Traits = {"cost": "to_scalar", "shape": as_given, "policies": NO_POLICY, "takes_vl": False}


@define("vmv", INTEGERS, form("x_s", element, BOTH_TYPES, vs1=same), **TO_SCALAR)
@define("vfmv", FLOATS, form("f_s", element, BOTH_TYPES, vs1=same), **TO_SCALAR)
def read_first(step: Step, vs1: Lanes) -> Lanes:
    """Give lane 0 as a scalar."""
    return vs1[0] if step.type.element.is_float else int(vs1[0])


@define("vmv", INTEGERS, form("s_x", same, rs1=element), cost="mask", policies=UNMASKED)
@define("vfmv", FLOATS, form("s_f", same, rs1=element), cost="mask", policies=UNMASKED)
def write_first(rs1: Lanes) -> Lanes:
    """Put a scalar in lane 0. All other lanes are tail, whatever vl is, and vl = 0 writes nothing."""
    return np.atleast_1d(rs1)


@define("vslideup", NUMBERS, form("vx", same, vd=same, vs2=same, rs1=size))
def slide_up(step: Step, vd: Lanes, vs2: Lanes, rs1: Lanes) -> Lanes:
    """Move lane i of vs2 to lane i + rs1. The lanes below rs1 keep the values of vd."""
    offset = min(int(rs1), step.vl)
    if step.active is not None:  # The mask does not apply below the offset (16.3.1).
        step.active = step.active | (np.arange(step.vl) < offset)
    return np.concatenate((vd[:offset], vs2))


@define("vslidedown", NUMBERS, form("vx", same, vs2=same, rs1=size), cost="slide_down")
def slide_down(vs2: Lanes, rs1: Lanes) -> Lanes:
    """Move lane i + rs1 of vs2 to lane i. Sources may lie past vl, and those past VLMAX read as zero."""
    return np.concatenate((vs2[int(rs1) :], np.zeros_like(vs2)))


@define("vslide1up", INTEGERS, VX)
@define("vfslide1up", FLOATS, VF)
def slide_one_up(vs2: Lanes, rs1: Lanes) -> Lanes:
    """Move every lane up by one, and put the scalar in lane 0."""
    return np.append(rs1, vs2)


@define("vslide1down", INTEGERS, VX, cost="slide_down")
@define("vfslide1down", FLOATS, VF, cost="slide_down")
def slide_one_down(step: Step, vs2: Lanes, rs1: Lanes) -> Lanes:
    """Move every lane down by one, and put the scalar in lane vl - 1."""
    return np.append(vs2[1 : step.vl], rs1)


@define("vrgather", NUMBERS, form("vv", same, vs2=same, vs1=unsigned), cost="gather", flow=Flow.STEERED)
@define("vrgather", NUMBERS, form("vx", same, vs2=same, vs1=size), flow=Flow.STEERED)
@define("vrgatherei16", NUMBERS, form("vv", same, vs2=same, vs1=like("u", sew=16)), cost="gather", flow=Flow.STEERED)
def gather(vs2: Lanes, vs1: Lanes) -> Lanes:
    """Give each lane the lane of vs2 that vs1 numbers. Sources may lie past vl, and those past VLMAX read as zero."""
    index = np.minimum(np.broadcast_to(vs1, vs2.shape).astype(np.uint64), vs2.size)
    return np.append(vs2, np.zeros(1, vs2.dtype))[index]


@define(
    "vcompress", NUMBERS, form("vm", same, vs2=same, vs1=mask), cost="compress", policies=UNMASKED, flow=Flow.PACKED
)
def compress(step: Step, vs2: Lanes, vs1: Lanes) -> Lanes:
    """Pack the lanes whose bit in vs1 is set at the start. The tail begins right after them."""
    return vs2[: step.vl][vs1[: step.vl]]


@define("vmv{base.lmul}r", WHOLE_REGISTERS, V, **ON_WHOLE_REGISTERS | {"cost": "logic", "shape": as_given})
def move_registers(vs2: Lanes) -> Lanes:
    """Copy 1, 2, 4 or 8 whole registers, whatever vl is. vtype must be valid all the same."""
    return vs2
