"""Runs a decoded instruction: feeds registers to its definition, and follows their undefined bits."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ....emulator.events import Lanes
from ...rvv.flow import Planes
from ...rvv.shapes import on_active_lanes
from ...rvv.step import Step
from ...rvv.tracking import Tracker
from .decoded import Decoded
from .destination import LENGTHS_REMEMBERED, Destination
from .journal import RegisterSpace, Scribe
from .recording import Recorder
from .scalars import write_scalar
from .transfers import Span, Transfer

# With one register as both sources, these give the same whatever it holds. Assembly uses them to make a constant.
_CANCELLING = {
    *(f"v{name}.vv" for name in ("xor", "sub", "ssub", "ssubu", "mseq", "msne", "mslt", "msltu", "msle", "msleu")),
    *(f"vm{name}.mm" for name in ("xor", "xnor", "andn", "orn")),
}


class Execution:
    """`fixed_vl` is 0 if vl applies. `note_span` is told what each run of a load or store touches."""

    def __init__(
        self, decoded: Decoded, pc: int, space: RegisterSpace | None, note_span: Callable[[Span | None], None]
    ) -> None:
        prototype, hart, word = decoded.prototype, decoded.hart, decoded.word
        instruction = prototype.instruction
        self.decoded = decoded
        self.recorder = Recorder(decoded, pc)
        self.note_span = note_span
        self._scribe = space and Scribe(decoded, space)
        self._hart, self._state, self._name = hart, hart.vector_state, word.name
        self._shape, self._definition = instruction.shape, instruction.definition
        self._readers = [each.read for each in decoded.inputs]
        self._groups = [each.group for each in decoded.inputs if each.group]
        self._scalars = [each.scalar.number for each in decoded.inputs if each.scalar]
        self.destination = decoded.destination and Destination(decoded, decoded.destination)
        self._type = decoded.destination.whole_type if decoded.destination else prototype.base
        self._transfer = Transfer(decoded) if instruction.moves_memory else None
        self.fixed_vl = 0 if instruction.takes_vl else hart.vector_state.vlen // prototype.base.ratio
        self._is_float = decoded.encoding.is_float
        self._loads_whole_bytes = word.name == "vlm.v"
        self._may_lower_vl = "new_vl" in prototype.form.operands
        self._copied = decoded.copied
        self._cancels = word.name in _CANCELLING and word.field("vs1") == word.field("vs2")
        self._marks = decoded.file.marks
        self.needs = lru_cache(LENGTHS_REMEMBERED)(self._bits_that_matter)

    def run(self) -> Lanes | None:
        """Gives the lanes that were written, if values are recorded."""
        state, decoded, scribe, transfer = self._state, self.decoded, self._scribe, self._transfer
        if self._is_float:
            decoded.check_rounding_mode()
        vl = self.fixed_vl or state.vl
        step = self.step(vl, None if decoded.mask is None else decoded.mask.mask_lanes(vl))
        if state.vstart:
            decoded.check_vstart()
        if vl <= state.vstart and decoded.scalar_destination is None:  # Nothing is written, not even the tail (5.4).
            state.vstart = 0
            if transfer is not None:
                self.note_span(None)
            return None
        if scribe is not None:
            scribe.before(step)
        result = self._resume(step) if state.vstart else self._execute(step)
        if transfer is not None:
            self.note_span(transfer.span)
        return scribe and scribe.after(step, result, transfer.parts if transfer else [])

    def step(self, vl: int, active: np.ndarray | None) -> Step:
        lanes = -(-vl // 8) * 8 if self._loads_whole_bytes else vl
        return Step(self._name, self._state, self._type, lanes, active, self._state.floats)

    def _resume(self, step: Step) -> Any:
        """Run a load or store from lane vstart on, as after a trap (3.7)."""
        first, destination = self._state.vstart, self.decoded.destination
        self._state.vstart = 0
        step.active = (np.arange(step.vl) >= first) & (True if step.active is None else step.active)
        with destination.keeping_below(first) if destination else nullcontext():
            return self._execute(step)

    def _execute(self, step: Step) -> Any:
        decoded, destination, transfer = self.decoded, self.destination, self._transfer
        operands = [read() for read in self._readers]
        is_tracked = self._may_lower_vl or self._meets_undefined(step)
        tracker, sources = self._track(step, operands) if is_tracked else (None, [{}])
        result = self._shape(self._definition, step, operands) if transfer is None else transfer.run(step, operands)
        if destination is None and transfer is not None:
            transfer.mark_stored(sources[-1])
        elif destination is None:
            planes = tracker.of_scalar(partial(self._shape, self._definition, step), result) if tracker else {}
            write_scalar(self._hart, decoded.scalar_destination or 0, result, planes)
        elif self._copied is not None:
            destination.group.copy(result, self._copied)
        else:
            self._write(destination, step, operands, result, tracker)
        return result

    def _bits_that_matter(self, vl: int) -> list[tuple[int, int]]:
        """Register numbers, each with the bits that can have an effect at this vl."""
        decoded = self.decoded
        read = [(each.group, decoded.prototype.reach(each.parameter) or vl) for each in decoded.inputs if each.group]
        read = [] if self._copied or self._cancels else read
        read += [] if decoded.mask is None else [(decoded.mask, vl)]
        return [
            (number, bits)
            for group, lanes in read
            for number, bits in zip(group.numbers, group.bits_below(min(lanes, group.vlmax)), strict=True)
            if bits
        ]

    def _meets_undefined(self, step: Step) -> bool:
        if self._hart.undefined and any(number in self._hart.undefined for number in self._scalars):
            return True
        marks = self._marks
        for number, bits in self.needs(step.vl):
            if marks[number].bits & bits:
                return step.active is None or self._shape is not on_active_lanes or self._in_active_lanes(step)
        return False

    def _in_active_lanes(self, step: Step) -> bool:
        """Code that stays under one mask never meets the lanes that it left agnostic, and need not be tracked."""
        assert step.active is not None
        if self._marks[0].bits & (1 << step.vl) - 1:
            return True
        return any(group.has_marks_in(step.active) for group in self._groups)

    def _track(self, step: Step, operands: list[Any]) -> tuple[Tracker, list[Planes]]:
        decoded, sources = self.decoded, list[Planes]()
        for each in decoded.inputs:
            if each.group is not None:
                sources.append({} if self._cancels else each.group.planes())
            elif each.scalar is not None and self._transfer is None:
                sources.append(each.scalar.planes())
            else:
                sources.append({})
                if each.scalar is not None and step.lane_numbers().size:
                    self._hart.use(each.scalar.number, "decide an address")
        tracker = Tracker(decoded.prototype, step, decoded.mask.planes() if decoded.mask else {}, operands, sources)
        if self._transfer is not None:
            tracker.check_addresses()
        return tracker, sources

    def _write(
        self, destination: Destination, step: Step, operands: list[Any], result: np.ndarray, tracker: Tracker | None
    ) -> None:
        planes: Planes = {}
        if self._transfer is not None:
            planes = self._transfer.loaded_planes(step, result)
            tracker = tracker or (self._track(step, operands)[0] if planes else None)
        elif tracker is not None:
            planes = tracker.of_result(partial(self._shape, self._definition, step), result)
        if tracker is not None:
            planes = tracker.in_place(planes, result, destination.group.whole_lanes())
        destination.write(step, result, planes)
