"""Runs one intrinsic: feeds Python values to the instruction's definition, and records what it did."""

from functools import cached_property, partial
from typing import Any

from ...emulator.core import current_state
from ..numerics.fixed_unit import FixedRounding
from ..numerics.rounding import Rounding
from .arguments import MismatchError, converter, refuse_argument, refuse_count
from .flow import Flow, Planes
from .journaling import Scribe
from .lowering import call_of, span_of
from .prototypes import Prototype
from .recording import kept_lanes, operation_of
from .shapes import on_active_lanes, write_back
from .state import VectorState
from .step import Step
from .tracking import Tracker
from .types import VectorType
from .undefined import MaskedOff, Tail
from .values import Vector


class Intrinsic:
    """A prototype, with all that does not change from call to call worked out."""

    def __init__(self, prototype: Prototype) -> None:
        instruction, parameters, policy = prototype.instruction, prototype.parameters, prototype.policy
        self._prototype = prototype
        self._parameters = [
            (c_type, None if isinstance(c_type, VectorType) else converter(name, c_type)) for name, c_type in parameters
        ]
        self._destination = prototype.result if isinstance(prototype.result, VectorType) else None
        # An intrinsic without `vd` may be given any register. Compilers like to reuse that of a source.
        self._previous = next((i for i, (_, c_type) in enumerate(parameters) if c_type is self._destination), None)
        if "vd" in dict(parameters):
            self._previous = int(policy.masked)
        first_operand = policy.masked + prototype.has_passthrough
        self._operands = slice(first_operand, first_operand + len(prototype.operands))
        self._compute = instruction.definition
        self._operation = operation_of(prototype)
        self._call = call_of(prototype)
        self._vtype = _vtype(prototype)
        self._extensions = prototype.extensions
        self._reach = [prototype.reach(name) for name, _ in parameters]
        self._masks_off = policy.masked and not policy.keeps_masked and instruction.flow is not Flow.FOLDED
        self._sees_only_active_lanes = self._masks_off and instruction.shape is on_active_lanes
        self._always_tracked = self._destination is not None and (
            (self._masks_off and instruction.shape is not on_active_lanes)
            or (instruction.cost is None and prototype.base.is_mask)
            or "new_vl" in prototype.form.operands
        )

    @cached_property
    def _scribe(self) -> Scribe:
        return Scribe(self._prototype)

    def call(self, args: tuple[Any, ...]) -> Any:
        prototype, destination = self._prototype, self._destination
        instruction, policy = prototype.instruction, prototype.policy
        state = current_state(VectorState, prototype.name)
        if not self._extensions <= state.extensions:
            self._refuse_chip(state)
        values, details, sources, marked = self._accept(args, state)
        core = state.core
        if (journal := core.journal) is not None:
            self._scribe.before(journal, state, args, values)
        step = self._begin(state, values)
        vl, active, operands = step.vl, step.active, values[self._operands]
        if instruction.takes_vl:
            details[-1] = vl

        tracker = None
        if self._always_tracked or (marked and any(self._may_meet(args, i, vl) for i in marked)):
            tracker = self._tracker(step, args, operands)
        if journal is None:
            result = instruction.shape(self._compute, step, operands)
        else:
            with self._scribe.running(journal):
                result = instruction.shape(self._compute, step, operands)
        memory = None
        if touched := step.touched:
            memory = span_of(touched, core.launch.addresses)
            if core.launch.access_log is not None:
                core.launch.access_log.note(touched.buffer, touched.bytes(), writing=destination is None)
            if tracker is None and core.launch.marks.concern(touched.buffer):
                tracker = self._tracker(step, args, operands)

        work = (self._call, step.vl, sources, memory, state.scalar_accesses.total)
        if destination is None:
            return self._finish_without_vector(step, tracker, args, operands, active, result, work, details)
        previous = None if self._previous is None else values[self._previous]
        lanes = write_back(step, result, previous, policy.keeps_tail, policy.keeps_masked)
        written = result.shape[-1] if step.active is None else step.vl
        if tracker is not None:
            old = {} if self._previous is None else _planes_of(args[self._previous])
            undefined = tracker.after_vector(partial(instruction.shape, self._compute, step), result, lanes, old)
        elif self._masks_off:
            undefined = MaskedOff(values[0], prototype.name, vl, core.site(), policy.keeps_tail)
        elif written < lanes.shape[-1] and not policy.keeps_tail:
            undefined = Tail(written, prototype.name, vl, core.site())
        else:
            undefined = None
        kept = None
        if journal is not None:
            self._scribe.after(journal, step, operands, active, result)
            kept = kept_lanes(step, lanes, written, undefined.planes(lanes) if undefined else {})
        return Vector(
            destination, lanes, undefined, core.emit(self._operation, work, tuple(details), kept), state.token
        )

    def _accept(self, args: tuple[Any, ...], state: VectorState) -> tuple[list[Any], list[Any], list[int], list[int]]:
        """Each argument for the definition and for the trace; the events that made the vectors among them; and the
        positions of those with undefined lanes."""
        if len(args) != len(self._parameters):
            refuse_count(self._prototype, len(args))
        values, details, sources, marked = [], [], [], []
        try:
            for (c_type, convert), arg in zip(self._parameters, args):  # noqa: B905
                if convert is not None:
                    value, detail = convert(arg)
                elif type(arg) is Vector and arg._type is c_type and arg._run is state.token:
                    value, detail = arg._lanes, arg._event
                    sources.append(detail)
                    if arg._undefined is not None:
                        marked.append(len(values))
                else:
                    raise MismatchError
                values.append(value)
                details.append(detail)
        except MismatchError as mismatch:
            refuse_argument(self._prototype, len(values), args[len(values)], str(mismatch))
        return values, details, sources, marked

    def _begin(self, state: VectorState, values: list[Any]) -> Step:
        """Set the CSRs as the compiler's code would before the instruction."""
        prototype = self._prototype
        vl = state.vlen // prototype.base.ratio
        if prototype.instruction.takes_vl:
            vl = state.vl = state.grant(values[-1], vl)
        if self._vtype is not None:
            state.vtype = self._vtype
        floats = state.floats
        if prototype.rounding == "frm":
            floats = floats.rounding_by(Rounding(values[-2]))
        elif prototype.rounding == "vxrm":
            state.fixed.rounding = FixedRounding(values[-2])
        active = values[0][:vl] if prototype.policy.masked else None
        return Step(prototype.name, state, self._destination or prototype.base, vl, active, floats)

    def _may_meet(self, args: tuple[Any, ...], position: int, vl: int) -> bool:
        """Whether the undefined lanes of one argument may have any effect."""
        undefined, reach = args[position]._undefined, self._reach[position]
        if type(undefined) is MaskedOff and self._sees_only_active_lanes and reach is None and position:
            return undefined.mask is not args[0]._lanes or undefined.vl < vl
        return undefined.first < (reach or vl)

    def _tracker(self, step: Step, args: tuple[Any, ...], operands: list[Any]) -> Tracker:
        mask = _planes_of(args[0]) if self._prototype.policy.masked else {}
        tracker = Tracker(self._prototype, step, mask, operands, [_planes_of(arg) for arg in args[self._operands]])
        if self._prototype.instruction.moves_memory:
            tracker.check_addresses()
        return tracker

    def _finish_without_vector(
        self,
        step: Step,
        tracker: Tracker | None,
        args: tuple[Any, ...],
        operands: list[Any],
        active: Any,
        result: Any,
        work: Any,
        details: list[Any],
    ) -> Any:
        core, kept = step.state.core, None
        if self._prototype.result is None:
            if tracker is not None:
                tracker.after_store()
            if core.journal is not None:
                self._scribe.after(core.journal, step, operands, active, result)
                stored = args[self._operands][-1]
                kept = kept_lanes(step, stored._lanes, step.vl, _planes_of(stored))
            core.emit(self._operation, work, tuple(details), kept)
            return None
        evaluate = tracker and partial(self._prototype.instruction.shape, self._compute, step)
        given = tracker.after_scalar(evaluate, result) if tracker and evaluate else result
        if core.journal is not None:
            self._scribe.after(core.journal, step, operands, active, result)
            is_undefined = bool(tracker and evaluate and tracker.of_scalar(evaluate, result))
            kept = self._scribe.scalar_lanes(core.journal, result, is_undefined)
        core.emit(self._operation, work, (*details, result if type(result) is int else float(result)), kept)
        return given

    def _refuse_chip(self, state: VectorState) -> None:
        missing = " and ".join(sorted(name.capitalize() for name in self._extensions - state.extensions))
        message = f"{self._prototype.name} needs {missing}, which {state.core.launch.chip.name} does not have"
        state.core.fail("unsupported", message, 'the generic chip "rvv" has every extension that Lanescope models')


def _planes_of(arg: Any) -> Planes:
    return arg._undefined.planes(arg._lanes) if type(arg) is Vector and arg._undefined is not None else {}


def _vtype(prototype: Prototype) -> int | None:
    """The vtype CSR as this intrinsic leaves it (3.4), or None if it is no instruction."""
    if prototype.instruction.cost is None:
        return None
    sew, policy = max(prototype.base.sew, 8), prototype.policy
    vsew, vlmul = sew.bit_length() - 4, (sew.bit_length() - prototype.base.ratio.bit_length()) % 8
    return (not policy.keeps_masked) << 7 | (not policy.keeps_tail) << 6 | vsew << 3 | vlmul
