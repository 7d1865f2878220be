"""Setting the vector length."""

from ..forms import form, size
from ..shapes import as_given
from ..step import Step
from ..table import NO_POLICY, Chapter
from ..types import UNSIGNED

define = Chapter("chapter 6, configuration", cost="configure", shape=as_given, policies=NO_POLICY, takes_vl=False)

_VTYPE = "e{base.sew}{base.lmul_name}"


@define("vsetvl", UNSIGNED, form("", size, _VTYPE, avl=size))
def set_length(step: Step, avl: int) -> int:
    """Ask for avl elements and get vl: all of them if they fit, and VLMAX if at least twice that many remain.
    In between, a machine may grant anything from half the request, rounded up, to VLMAX."""
    step.trim(step.state.grant(int(avl), step.vlmax))
    return step.vl


@define("vsetvlmax", UNSIGNED, form("", size, _VTYPE))
def set_greatest_length(step: Step) -> int:
    """Give VLMAX, the number of lanes: VLEN * LMUL / SEW."""
    return set_length(step, step.vlmax)
