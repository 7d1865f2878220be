"""Runs one intrinsic: feeds Python values to the instruction's definition, and records what it did."""

from collections.abc import Callable
from functools import cached_property, partial
from types import FrameType
from typing import Any

import numpy as np

from ...emulator.core import current_state
from ..numerics.fixed_unit import FixedRounding
from ..numerics.float_unit import FloatUnit
from ..numerics.rounding import Rounding
from .arguments import MismatchError, converter, refuse_argument, refuse_count
from .flow import Flow, Planes
from .journaling import Scribe
from .lowering import call_of, span_of
from .prototypes import Prototype
from .recording import kept_lanes, operation_of
from .shapes import on_active_lanes, write_back
from .short_path import short_path
from .state import VectorState
from .step import Step
from .tracking import Tracker
from .types import VectorType
from .undefined import MaskedOff, Tail, Undefined
from .values import Vector


class Intrinsic:
    """A prototype, with all that does not change from call to call worked out."""

    def __init__(self, prototype: Prototype) -> None:
        instruction, parameters, policy = prototype.instruction, prototype.parameters, prototype.policy
        self.prototype = prototype
        self.parameters = [
            (c_type, None if isinstance(c_type, VectorType) else converter(name, c_type)) for name, c_type in parameters
        ]
        self._destination = prototype.result if isinstance(prototype.result, VectorType) else None
        # An intrinsic without `vd` may be given any register. Compilers like to reuse that of a source.
        self.previous = next((i for i, (_, c_type) in enumerate(parameters) if c_type is self._destination), None)
        if "vd" in dict(parameters):
            self.previous = int(policy.masked)
        first_operand = policy.masked + prototype.has_passthrough
        self.operands = slice(first_operand, first_operand + len(prototype.operands))
        self.compute = instruction.definition
        self.operation = operation_of(prototype)
        self.timed_as = call_of(prototype)
        self.vtype = _vtype(prototype)
        self._extensions = prototype.extensions
        self.reach = [prototype.reach(name) for name, _ in parameters]
        self.masks_off = policy.masked and not policy.keeps_masked and instruction.flow is not Flow.FOLDED
        self._sees_only_active_lanes = self.masks_off and instruction.shape is on_active_lanes
        self._always_tracked = self._destination is not None and (
            (self.masks_off and instruction.shape is not on_active_lanes)
            or (instruction.cost is None and prototype.base.is_mask)
        )
        self._may_stop_early = "new_vl" in prototype.form.operands
        self.is_view = self.timed_as.operands.is_view

    @cached_property
    def quick_call(self) -> Callable[[tuple[Any, ...]], Any]:
        """`call`, for a function that the user has called directly."""
        return self.call if self._always_tracked else short_path(self)

    @cached_property
    def _scribe(self) -> Scribe:
        return Scribe(self.prototype)

    def call(self, args: tuple[Any, ...]) -> Any:
        prototype, destination = self.prototype, self._destination
        instruction, policy = prototype.instruction, prototype.policy
        state = current_state(VectorState, prototype.name)
        if not self._extensions <= state.extensions:
            self._refuse_chip(state)
        values, details, sources, marked = self._accept(args, state)
        core = state.core
        if (journal := core.journal) is not None:
            self._scribe.before(journal, state, args, values)
        step = self._begin(state, values)
        if journal is None and core.launch.access_log is None and self not in state.steps:
            state.steps[self] = Step(step.name, state, step.type, 0, None, step.floats)
        vl, active, operands = step.vl, step.active, values[self.operands]
        if instruction.takes_vl:
            details[-1] = vl

        tracker = None
        if self._always_tracked or self._may_stop_early or (marked and any(self.may_meet(args, i, vl) for i in marked)):
            tracker = self._tracker(step, args, operands)
        if journal is None:
            result = instruction.shape(self.compute, step, operands)
        else:
            with self._scribe.running(journal):
                result = instruction.shape(self.compute, step, operands)
        memory = None
        if touched := step.touched:
            memory = span_of(touched, core.launch.addresses)
            if core.launch.access_log is not None:
                core.launch.access_log.note(touched.buffer, touched.bytes(), writing=destination is None)
            if tracker is None and core.launch.marks.concern(touched.buffer):
                tracker = self._tracker(step, args, operands)

        work = (self.timed_as, step.vl, () if self.is_view else tuple(sources), memory, state.scalar_accesses.total)
        if destination is None:
            return self._finish_without_vector(step, tracker, args, operands, active, result, work, details)
        previous = None if self.previous is None else values[self.previous]
        lanes, undefined = self.complete(step, result, previous, values[0] if policy.masked else None, vl)
        if tracker is not None:
            old = {} if self.previous is None else _planes_of(args[self.previous])
            undefined = tracker.after_vector(partial(instruction.shape, self.compute, step), result, lanes, old)
        kept = None
        if journal is not None:
            self._scribe.after(journal, step, operands, active, result)
            written = result.shape[-1] if step.active is None else step.vl
            kept = kept_lanes(step, lanes, written, undefined.planes(lanes) if undefined else {})
        event = core.emit(self.operation, work, tuple(details), kept)
        made = Vector(destination, lanes, undefined, event, state.token)
        if self.is_view:
            made._value = sources[0]
        return made

    def complete(
        self, step: Step, result: np.ndarray, previous: Any, mask: Any, vl: int, frame: FrameType | None = None
    ) -> tuple[np.ndarray, Undefined | None]:
        """All lanes of the destination, and those that the policy left undefined. `frame` may be the user's."""
        name, policy, core = self.prototype.name, self.prototype.policy, step.state.core
        lanes = write_back(step, result, previous, policy.keeps_tail, policy.keeps_masked)
        written = result.shape[-1] if step.active is None else step.vl
        if not self.masks_off and (written == step.vlmax or policy.keeps_tail):
            return lanes, None
        site = core.launch.recording.sites[core.site_number_from(frame) if frame else core.site_number()]
        if self.masks_off:
            return lanes, MaskedOff(mask, name, vl, site, policy.keeps_tail)
        return lanes, Tail(written, name, vl, site)

    def _accept(self, args: tuple[Any, ...], state: VectorState) -> tuple[list[Any], list[Any], list[int], list[int]]:
        """Each argument for the definition and for the trace; the `_value` of each vector among them; and the
        positions of those with undefined lanes."""
        if len(args) != len(self.parameters):
            refuse_count(self.prototype, len(args))
        values, details, sources, marked = [], [], [], []
        try:
            for (c_type, convert), arg in zip(self.parameters, args):  # noqa: B905
                if convert is not None:
                    value, detail = convert(arg)
                elif type(arg) is Vector and arg._type is c_type and arg._run is state.token:
                    value, detail = arg._lanes, arg._event
                    sources.append(arg._value)
                    if arg._undefined is not None:
                        marked.append(len(values))
                else:
                    raise MismatchError
                values.append(value)
                details.append(detail)
        except MismatchError as mismatch:
            refuse_argument(self.prototype, len(values), args[len(values)], str(mismatch))
        return values, details, sources, marked

    def _begin(self, state: VectorState, values: list[Any]) -> Step:
        """Set the CSRs as the compiler's code would before the instruction."""
        prototype = self.prototype
        vl = state.vlen // prototype.base.ratio
        if prototype.instruction.takes_vl:
            vl = state.vl = state.grant(values[-1], vl)
        if self.vtype is not None:
            state.vtype = self.vtype
        floats = self.set_rounding(state, values[-2]) if prototype.rounding else state.floats
        active = values[0][:vl] if prototype.policy.masked else None
        return Step(prototype.name, state, self._destination or prototype.base, vl, active, floats)

    def set_rounding(self, state: VectorState, mode: int) -> FloatUnit:
        """For an intrinsic that is given a rounding mode. Gives the float unit to use."""
        if self.prototype.rounding == "frm":
            return state.floats.rounding_by(Rounding(mode))
        state.fixed.rounding = FixedRounding(mode)
        return state.floats

    def may_meet(self, args: tuple[Any, ...], position: int, vl: int) -> bool:
        """Whether the undefined lanes of one argument may have any effect."""
        undefined, reach = args[position]._undefined, self.reach[position]
        if type(undefined) is MaskedOff and self._sees_only_active_lanes and reach is None and position:
            return undefined.mask is not args[0]._lanes or undefined.vl < vl
        return undefined.first < (reach or vl)

    def _tracker(self, step: Step, args: tuple[Any, ...], operands: list[Any]) -> Tracker:
        mask = _planes_of(args[0]) if self.prototype.policy.masked else {}
        tracker = Tracker(self.prototype, step, mask, operands, [_planes_of(arg) for arg in args[self.operands]])
        if self.prototype.instruction.moves_memory:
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
        if self.prototype.result is None:
            if tracker is not None:
                tracker.after_store()
            if core.journal is not None:
                self._scribe.after(core.journal, step, operands, active, result)
                stored = args[self.operands][-1]
                kept = kept_lanes(step, stored._lanes, step.vl, _planes_of(stored))
            core.emit(self.operation, work, tuple(details), kept)
            return None
        evaluate = tracker and partial(self.prototype.instruction.shape, self.compute, step)
        given = tracker.after_scalar(evaluate, result) if tracker and evaluate else result
        if core.journal is not None:
            self._scribe.after(core.journal, step, operands, active, result)
            is_undefined = bool(tracker and evaluate and tracker.of_scalar(evaluate, result))
            kept = self._scribe.scalar_lanes(core.journal, result, is_undefined)
        core.emit(self.operation, work, (*details, result if type(result) is int else float(result)), kept)
        return given

    def _refuse_chip(self, state: VectorState) -> None:
        missing = " and ".join(sorted(name.capitalize() for name in self._extensions - state.extensions))
        message = f"{self.prototype.name} needs {missing}, which {state.core.launch.chip.name} does not have"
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
