"""Tells the journal which lanes of its operands each lane of a result came from.

A permutation is not described a second time here: its definition is run on labels in place of values.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...emulator.events import MASKED, TAIL
from ...emulator.journal import Grid, Journal
from ...emulator.journal.areas import Numbers
from .flow import Flow
from .prototypes import Prototype
from .shapes import across_lanes, reducing
from .step import Step
from .types import ScalarType, VectorType

_LANE_BITS = 32  # A label is the operand's number, counted from 1, above the lane's.

Rule = Callable[[Journal, Step, list[Any], np.ndarray | None, Any], None]


class LaneSources:
    """`roles` has the journal's name for each parameter that does not go by its own."""

    def __init__(self, prototype: Prototype, roles: Mapping[str, str] | None = None) -> None:
        instruction, policy = prototype.instruction, prototype.policy
        self._prototype = prototype
        self._roles = {name: name for name in ("vm", "vd", *prototype.form.operands)} | dict(roles or {})
        self._operands = [self._roles[name] for name, _ in prototype.operands]
        self._kept = MASKED * policy.keeps_masked + TAIL * policy.keeps_tail
        self._moved = _moved_operands(prototype)
        if self._moved:
            self._steering = [role for index, role in enumerate(self._operands) if index not in self._moved]
        elif instruction.moves_memory:
            self._steering = [self._roles[name] for name, _ in prototype.operands if name != "vs3"]
        else:
            self._steering = []
        self._rule = self._choose_rule()

    def note(self, journal: Journal, step: Step, operands: list[Any], active: np.ndarray | None, result: Any) -> None:
        """Call this after the shape has given `result`, while `operands` are as it saw them.

        `active` is `step.active` as it was before, since a shape may change it.
        """
        if self._kept:
            journal.kept(self._roles["vd"], self._kept)
        if "vd" not in self._prototype.form.operands and self._kept and self._roles["vd"] not in self._operands:
            journal.came_from(self._roles["vd"], -1)
        for role in self._steering + [self._roles["vm"]] * (active is not None):
            journal.steers(role)
        if self._rule is not None and step.vl:
            self._rule(journal, step, operands, active, result)

    def _choose_rule(self) -> Rule | None:
        """None where lane i comes from lane i of each operand."""
        prototype, instruction = self._prototype, self._prototype.instruction
        if self._moved:
            return self._by_labels
        if instruction.moves_memory:
            return self._of_segments if prototype.base.fields > 1 else None
        if instruction.shape is reducing or (prototype.base.is_mask and isinstance(prototype.result, ScalarType)):
            return self._of_all_active
        if instruction.flow in (Flow.RUNNING, Flow.FIRST):
            return self._of_those_before
        return self._of_same_bits if instruction.mnemonic == "vreinterpret" else None

    def _by_labels(self, journal: Journal, step: Step, operands: list[Any], active: Any, _: Any) -> None:
        instruction, labelled = self._prototype.instruction, list(operands)
        for index in self._moved:
            shape = np.shape(operands[index])
            labelled[index] = (np.arange(np.size(operands[index])) + ((index + 1) << _LANE_BITS)).reshape(shape)[()]
        unmasked = Step(step.name, step.state, step.type, step.vl, None, step.floats)
        labels = np.ravel(instruction.shape(instruction.definition, unmasked, labelled)).astype(np.int64)
        operand, lane = (labels >> _LANE_BITS) - 1, labels % (1 << _LANE_BITS)
        for index in self._moved:
            journal.came_from(self._operands[index], np.where(operand == index, lane, -1))
        if instruction.flow is Flow.PACKED:
            journal.came_from(self._operands[-1], lane)
        if active is not None and step.active is not active:  # The mask had no say where the definition overruled it.
            journal.came_from(self._roles["vm"], np.where(operand[: active.size] > 0, np.arange(active.size), -1))

    def _of_segments(self, journal: Journal, step: Step, _: list[Any], active: Any, __: Any) -> None:
        """One lane of the mask, or of the offsets, serves every field."""
        each_field = Grid(0, ((step.type.fields, 0), (step.vlmax, 1)))
        vectors = [name for name, c_type in self._prototype.operands if isinstance(c_type, VectorType)]
        for name in ["vm"] * (active is not None) + [name for name in vectors if name != "vs3"]:
            journal.came_from(self._roles[name], each_field)

    def _of_all_active(self, journal: Journal, step: Step, _: list[Any], active: Any, result: Any) -> None:
        stopped_early = self._prototype.mnemonic == "vfirst" and result >= 0
        self._from_start(journal, result + 1 if stopped_early else step.vl, active)

    def _of_those_before(self, journal: Journal, step: Step, _: list[Any], active: Any, __: Any) -> None:
        definition = self._prototype.instruction.definition
        alone = Step(step.name, step.state, step.type, 1, None, step.floats)
        counts_its_own = definition(alone, np.array([False]))[0] != definition(alone, np.array([True]))[0]
        self._from_start(journal, Grid(int(counts_its_own), ((step.vl, 1),)), active)

    def _from_start(self, journal: Journal, count: Numbers, active: np.ndarray | None) -> None:
        journal.came_from(self._operands[0], 0, count, among=None if active is None else np.flatnonzero(active))
        if active is not None:
            journal.came_from(self._roles["vm"], 0, count)

    def _of_same_bits(self, journal: Journal, step: Step, *_: Any) -> None:
        source, made = self._prototype.base.sew, step.type.sew
        if source != made:
            journal.came_from(self._operands[0], np.arange(step.vlmax) * made // source, max(made // source, 1))


def _moved_operands(prototype: Prototype) -> list[int]:
    """Those whose lanes an instruction hands on unchanged, if it does nothing but choose among them."""
    instruction, result = prototype.instruction, prototype.result
    regroups = instruction.cost is None and instruction.mnemonic != "vreinterpret"
    merges = instruction.flow is Flow.STEERED and "v0" in prototype.form.operands
    if not isinstance(result, VectorType) or not (regroups or merges or instruction.shape is across_lanes):
        return []
    if prototype.form.name in ("s_x", "s_f"):
        return []
    types = [c_type.element if isinstance(c_type, VectorType) else c_type for _, c_type in prototype.operands]
    candidates = types[:-1] if instruction.flow in (Flow.STEERED, Flow.PACKED) else types
    return [index for index, element in enumerate(candidates) if element is result.element]


def lanes_in_memory(step: Step) -> Numbers | None:
    """The lane of each element that a load or store touched, in the order of `step.touched`, if not 0, 1, 2..."""
    if step.type.fields > 1:
        return np.add.outer(step.lane_numbers(), np.arange(step.type.fields) * step.vlmax).ravel()
    return None if step.active is None else step.lane_numbers()
