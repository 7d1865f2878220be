"""What the trace and the timing model are told about an intrinsic."""

import numpy as np

from ...emulator.events import ACTIVE, CLAMPED, MASKED, ORDINARY, TAIL, UNDEFINED, Field, Lanes, Operation
from ...emulator.timing.rvv.work import Demand
from .flow import Planes
from .prototypes import Prototype
from .step import Step
from .types import CType, PointerType, ScalarType, VectorType

_STATE_OF_BIT = bytes.maketrans(b"\0\1", (MASKED + ACTIVE).encode())
_WITHOUT_ARITHMETIC = (None, "configure", "move", "mask", "to_scalar", "slide_down", "gather", "compress")


def kept_lanes(step: Step, lanes: np.ndarray, written: int, undefined: Planes) -> Lanes:
    """`written` is the number of lanes before the tail, where there is no mask to show it."""
    states = ACTIVE * written if step.active is None else step.active.tobytes().translate(_STATE_OF_BIT).decode()
    clamped = None if step.clamped is None else step.lane_numbers()[step.clamped]
    return Lanes.of(lanes, states.ljust(lanes.shape[-1], TAIL), lane_notes(lanes, undefined, clamped))


def lane_notes(lanes: np.ndarray, undefined: Planes, clamped: np.ndarray | None = None) -> str:
    if not undefined and (clamped is None or not clamped.size):
        return ""
    notes = np.full(lanes.shape, ord(ORDINARY), np.uint8)
    if clamped is not None:
        notes[clamped] = ord(CLAMPED)
    for bits in undefined.values():
        notes[bits != 0] = ord(UNDEFINED)
    letters = notes.tobytes().decode()
    return letters if letters.strip(ORDINARY) else ""


def demand_of(prototype: Prototype) -> Demand:
    base, result, instruction = prototype.base, prototype.result, prototype.instruction
    cost = instruction.cost
    types = [each for each in prototype.vector_types if each.ratio == base.ratio]
    widths = [each.sew for each in types if not each.is_mask] or [1]
    # An index says where data lies, and an extension runs at its result's width.
    sew = base.sew if instruction.moves_memory or cost == "gather" else max(widths) if cost == "move" else min(widths)
    widens = isinstance(result, VectorType) and result.sew == 2 * sew and not instruction.moves_memory
    reads_mask = any(isinstance(each, VectorType) and each.is_mask for _, each in prototype.parameters)
    operations = 2 if cost in ("multiply", "multiply_add") and "vd" in prototype.form.operands else 1
    if instruction.moves_memory or cost in _WITHOUT_ARITHMETIC or instruction.mnemonic.startswith(("vmv", "vmerge")):
        operations = 0
    lane_bits = max((each.sew * each.fields for each in types), default=1)
    return Demand(cost, lane_bits, base.ratio, base.fields, sew, widens, reads_mask and sew > 1, operations)


def operation_of(prototype: Prototype) -> Operation:
    cost, base, policy, result = prototype.instruction.cost, prototype.base, prototype.policy, prototype.result
    fields = [_field(name, c_type) for name, c_type in prototype.parameters]
    if isinstance(result, ScalarType):
        fields.append(_field("vl" if cost == "configure" else "rd", result))
    sew = max(base.sew, 8)  # Masks are handled under any vtype with their ratio.
    lmul = sew // base.ratio if sew >= base.ratio else f"1/{base.ratio // sew}"
    settings: dict[str, int | str] = {"sew": sew, "lmul": lmul}
    if isinstance(result, VectorType) and cost is not None:
        mask_policy = (",mu" if policy.keeps_masked else ",ma") if policy.masked else ""
        settings["policy"] = ("tu" if policy.keeps_tail else "ta") + mask_policy
    pipe = "scalar" if cost in ("configure", None) else "memory" if prototype.instruction.moves_memory else "vector"
    return Operation(prototype.assembly_name, pipe, tuple(fields), settings, isinstance(result, VectorType))


def _field(name: str, c_type: CType) -> Field:
    if isinstance(c_type, VectorType):
        return Field(name, "value")
    if isinstance(c_type, PointerType):
        return Field(name, "place")
    if name in ("vl", "frm", "vxrm"):
        return Field(name, "setting")
    return Field(name, "scalar", c_type.numpy_name if c_type.is_float else "")
