"""Runs one intrinsic: feeds Python values to the instruction's definition, and records what it did."""

from typing import Any

import numpy as np

from ...emulator.core import current_state
from ...emulator.events import ACTIVE, MASKED, TAIL, Field, Lanes, Operation
from ...emulator.timing.in_order import Demand
from ..numerics.fixed_unit import FixedRounding
from ..numerics.rounding import Rounding
from .arguments import MismatchError, converter, refuse_argument, refuse_count
from .prototypes import Prototype
from .shapes import write_back
from .state import VectorState
from .step import Step
from .types import CType, PointerType, ScalarType, VectorType
from .values import Vector

_EXTENSION_OF_ELEMENT = {"float16": "zvfh", "bfloat16": "zvfbfmin"}


class Intrinsic:
    """A prototype, with all that does not change from call to call worked out."""

    def __init__(self, prototype: Prototype) -> None:
        instruction, parameters = prototype.instruction, prototype.parameters
        vectors = [each for _, each in (*parameters, ("", prototype.result)) if isinstance(each, VectorType)]
        self._prototype = prototype
        self._parameters = [
            (c_type, None if isinstance(c_type, VectorType) else converter(name, c_type)) for name, c_type in parameters
        ]
        self._destination = prototype.result if isinstance(prototype.result, VectorType) else None
        # An intrinsic without `vd` may be given any register. Compilers like to reuse that of a source.
        self._previous = next((i for i, (_, c_type) in enumerate(parameters) if c_type is self._destination), None)
        if "vd" in dict(parameters):
            self._previous = int(prototype.policy.masked)
        self._first_operand = prototype.policy.masked + prototype.has_passthrough
        self._end_of_operands = self._first_operand + len(prototype.operands)
        compute = instruction.compute
        takes_step = compute.__code__.co_varnames[0] == "step"
        self._compute = compute if takes_step else lambda _, *operands: compute(*operands)
        self._operation = _operation(prototype)
        self._vtype = _vtype(prototype)
        lane_bits = [each.sew * each.fields for each in vectors if each.ratio == prototype.base.ratio]
        self._demand = Demand(instruction.cost, max(lane_bits, default=1), prototype.base.ratio, prototype.base.fields)
        needed = [instruction.extension, *(_EXTENSION_OF_ELEMENT.get(each.element.numpy_name) for each in vectors)]
        self._extensions = frozenset(filter(None, needed))

    def call(self, args: tuple[Any, ...]) -> Any:
        prototype = self._prototype
        instruction, policy = prototype.instruction, prototype.policy
        state = current_state(VectorState, prototype.name)
        if not self._extensions <= state.extensions:
            self._refuse_chip(state)
        values, details, sources = self._accept(args, state)

        vl = state.vlen // prototype.base.ratio
        if instruction.takes_vl:
            vl = details[-1] = state.vl = state.grant(values[-1], vl)
        if self._vtype is not None:
            state.vtype = self._vtype
        floats = state.floats
        if prototype.rounding == "frm":
            floats = floats.rounding_by(Rounding(values[-2]))
        elif prototype.rounding == "vxrm":
            state.fixed.rounding = FixedRounding(values[-2])

        destination = self._destination
        active = values[0][:vl] if policy.masked else None
        step = Step(prototype.name, state, destination or prototype.base, vl, active, floats)
        operands = values[self._first_operand : self._end_of_operands]
        result = instruction.shape(self._compute, step, operands)

        core, work = state.core, (self._demand, vl, sources)
        if destination is not None:
            previous = None if self._previous is None else values[self._previous]
            lanes = write_back(step, result, previous, policy.keeps_tail, policy.keeps_masked)
            kept = _kept(lanes, step.active, result.shape[-1]) if core.keeps_lanes else None
            return Vector(destination, lanes, core.emit(self._operation, work, tuple(details), kept), state.token)
        if prototype.result is None:
            core.emit(
                self._operation, work, tuple(details), _kept(operands[-1], active, vl) if core.keeps_lanes else None
            )
            return None
        core.emit(self._operation, work, (*details, result if type(result) is int else float(result)))
        return result

    def _accept(self, args: tuple[Any, ...], state: VectorState) -> tuple[list[Any], list[Any], list[int]]:
        """Each argument for the definition and for the trace, and the events that made the vectors among them."""
        if len(args) != len(self._parameters):
            refuse_count(self._prototype, len(args))
        values, details, sources = [], [], []
        try:
            for (c_type, convert), arg in zip(self._parameters, args):  # noqa: B905
                if convert is not None:
                    value, detail = convert(arg)
                elif type(arg) is Vector and arg._type is c_type and arg._run is state.token:
                    value, detail = arg._lanes, arg._event
                    sources.append(detail)
                else:
                    raise MismatchError
                values.append(value)
                details.append(detail)
        except MismatchError as mismatch:
            refuse_argument(self._prototype, len(values), args[len(values)], str(mismatch))
        return values, details, sources

    def _refuse_chip(self, state: VectorState) -> None:
        missing = " and ".join(sorted(name.capitalize() for name in self._extensions - state.extensions))
        message = f"{self._prototype.name} needs {missing}, which {state.core.launch.chip.name} does not have"
        state.core.fail("unsupported", message, 'the generic chip "rvv" has every extension that Lanescope models')


def _kept(lanes: np.ndarray, active: np.ndarray | None, written: int) -> Lanes:
    states = ACTIVE * written if active is None else "".join(np.where(active, ACTIVE, MASKED))
    return Lanes.of(lanes, states.ljust(lanes.shape[-1], TAIL))


def _operation(prototype: Prototype) -> Operation:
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


def _vtype(prototype: Prototype) -> int | None:
    """The vtype CSR as this intrinsic leaves it (3.4), or None if it is no instruction."""
    if prototype.instruction.cost is None:
        return None
    sew, policy = max(prototype.base.sew, 8), prototype.policy
    vsew, vlmul = sew.bit_length() - 4, (sew.bit_length() - prototype.base.ratio.bit_length()) % 8
    return (not policy.keeps_masked) << 7 | (not policy.keeps_tail) << 6 | vsew << 3 | vlmul
