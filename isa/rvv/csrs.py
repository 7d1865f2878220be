"""Reading and writing the vector and floating-point CSRs by name."""

import operator
from collections.abc import Callable
from typing import cast

from ...emulator.core import current_state, fail
from ..numerics.fixed_unit import FixedRounding
from ..numerics.rounding import Rounding
from .state import FloatState, VectorState

_WRITABLE_BITS = {"fflags": 5, "frm": 3, "fcsr": 8, "vxsat": 1, "vxrm": 2, "vcsr": 3}
_READERS: dict[str, Callable[[VectorState], int]] = {
    "fflags": lambda state: state.floats.flags.read(),
    "frm": lambda state: state.frm,
    "fcsr": lambda state: state.frm << 5 | state.floats.flags.read(),
    "vxsat": lambda state: state.fixed.saturated,
    "vxrm": lambda state: state.fixed.rounding,
    "vcsr": lambda state: state.fixed.rounding << 1 | state.fixed.saturated,
    "vl": lambda state: state.vl,
    "vtype": lambda state: state.vtype,
    "vlenb": lambda state: state.vlen // 8,
    "vstart": lambda state: state.vstart,
}


def csrr(name: str) -> int:
    """Read fflags, frm, fcsr, vxsat, vxrm, vcsr, vl, vtype, vlenb or vstart."""
    state = current_state(VectorState, "csrr")
    if name not in list(_READERS):
        fail("bad-argument", f"there is no CSR {name!r}", f"use one of {', '.join(_READERS)}")
    return read_csr(state, name)


def csrw(name: str, value: int) -> None:
    """Write fflags, frm, fcsr, vxsat, vxrm or vcsr. Float intrinsics without `_rm` round as frm says."""
    state = current_state(VectorState, "csrw")
    if name not in list(_WRITABLE_BITS):
        fail("bad-argument", f"csrw cannot write {name!r}", f"it writes {', '.join(_WRITABLE_BITS)}")
    try:
        write_csr(state, name, operator.index(value))
    except TypeError:
        fail("bad-argument", f"the value for {name} must be an integer, not {type(value).__name__}")
    if state.frm > Rounding.NEAREST_AWAY:
        message = f"frm = {state.frm} is reserved: every vector float instruction would trap"
        fail("illegal-instruction", message, "use one of the constants rvv.FRM_...")


def read_csr(state: FloatState, name: str) -> int:
    """A CSR of the vector unit needs a `VectorState`."""
    return int(_READERS[name](cast(VectorState, state)))


def write_csr(state: FloatState, name: str, value: int) -> None:
    """Bits that the CSR does not have are dropped."""
    value %= 1 << _WRITABLE_BITS[name]
    match name:
        case "fflags":
            state.floats.flags.write(value)
        case "frm":
            state.set_frm(value)
        case "fcsr":
            write_csr(state, "fflags", value)
            write_csr(state, "frm", value >> 5)
        case "vxsat":
            cast(VectorState, state).fixed.saturated = bool(value)
        case "vxrm":
            cast(VectorState, state).fixed.rounding = FixedRounding(value)
        case "vcsr":
            write_csr(state, "vxsat", value)
            write_csr(state, "vxrm", value >> 1)


def vlenb() -> int:
    """The number of bytes in a vector register."""
    return current_state(VectorState, "vlenb").vlen // 8
