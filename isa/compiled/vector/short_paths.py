"""The usual case of an instruction under one setting: no mask, nothing undefined, and memory that is plainly there.

All that follows from the setting is worked out once, so that little is left but to call the definition. A short path
that meets any other case leaves it to `otherwise`, before it has changed anything.
"""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from ....emulator.pointers import Pointer
from ...numerics.rounding import Rounding
from ...rvv.flow import Flow
from ...rvv.shapes import on_active_lanes
from ..memory import NOWHERE, SHADOW_BYTES
from .execution import Execution
from .registers import Marks
from .scalars import write_scalar
from .steps import Setting

Path = Callable[[], Any]


def short_path(execution: Execution, setting: Setting, otherwise: Path) -> Path | None:
    """None if the instruction has no usual case under `setting`, which is the one in force."""
    decoded, vl = execution.decoded, execution.fixed_vl or setting.vl
    instruction = decoded.prototype.instruction
    if not vl or setting.vstart or decoded.mask or instruction.flow is Flow.PACKED:
        return None
    if decoded.encoding.is_float and setting.frm > Rounding.NEAREST_AWAY:
        return None
    if not instruction.moves_memory:
        return _Compute(execution, setting, otherwise).run
    if len(decoded.encoding.syntax) > 2 or decoded.prototype.base.is_mask:  # It has a stride or an index.
        return None
    path = _Consecutive(execution, setting, otherwise)
    return path.load if decoded.destination else path.store


class _ShortPath:
    """Marks seldom change from one pass of a loop to the next.

    So it keeps those that it last found `harmless`, of the registers that it watches, and those that it then `leaves`.
    """

    def __init__(self, execution: Execution, setting: Setting, otherwise: Path) -> None:
        decoded, destination = execution.decoded, execution.destination
        self._execution, self._setting, self._otherwise = execution, setting, otherwise
        self._vl = vl = execution.fixed_vl or setting.vl
        self._step = execution.step(vl, None)
        self._marks = decoded.file.marks
        self._written = slice(0, 0)
        watched = [number for number, _ in execution.needs(vl)]
        if destination is None:
            self._write = partial(write_scalar, decoded.hart, decoded.scalar_destination or 0)
        else:
            self._length = 1 if decoded.writes_one_lane else vl
            self._write, self._written = destination.writer(self._step, self._length), destination.numbers
            watched += destination.group.numbers if destination.keeps_tail else ()
            watched += decoded.copied.numbers if decoded.copied else ()
        self._watch = itemgetter(*watched or [slice(0, 0)])
        self._harmless: object = None
        self._leaves: list[Marks] = []

    def _marks_are_harmless(self) -> bool:
        marks, copied, destination = self._marks, self._execution.decoded.copied, self._execution.destination
        if any(marks[number].bits & bits for number, bits in self._execution.needs(self._vl)):
            return False
        self._harmless = self._watch(marks)
        if copied is not None:
            self._leaves = marks[copied.first : copied.numbers.stop]
        elif destination is not None:
            self._leaves = destination.marks_after(self._step, self._length, {})
        return True


class _Compute(_ShortPath):
    def __init__(self, execution: Execution, setting: Setting, otherwise: Path) -> None:
        super().__init__(execution, setting, otherwise)
        instruction, inputs = execution.decoded.prototype.instruction, execution.decoded.inputs
        # With every lane active, all that this shape does is to cut the operands at vl.
        is_direct = instruction.shape is on_active_lanes
        takes_step = is_direct and instruction.takes_step
        self._operands: list[Any] = [self._step] * takes_step
        self._changing: list[tuple[int, Callable[[], Any]]] = []
        for index, each in enumerate(inputs, takes_step):
            count = each.group.vlmax if each.group and not is_direct else self._vl
            self._operands.append(each.group.lanes()[..., :count] if each.group else each.read())
            if each.scalar or (each.group and each.group.type.is_mask):
                self._changing.append((index, partial(each.group.mask_lanes, count) if each.group else each.read))
        self._compute, self._arguments = instruction.compute, self._operands
        if not is_direct:
            self._compute, self._arguments = instruction.shape, [instruction.definition, self._step, self._operands]

    def run(self) -> None:
        if self._watch(self._marks) != self._harmless and not self._marks_are_harmless():
            self._otherwise()
            return
        for index, read in self._changing:
            self._operands[index] = read()
        self._write(self._compute(*self._arguments))
        self._marks[self._written] = self._leaves


class _Consecutive(_ShortPath):
    """A load or store. It remembers the region that it last touched.

    A spill may hold undefined bits, such as the tail of a reduction. So it also remembers what `otherwise` last made
    of those, and does the same for the same marks.
    """

    def __init__(self, execution: Execution, setting: Setting, otherwise: Path) -> None:
        super().__init__(execution, setting, otherwise)
        decoded, base = execution.decoded, execution.decoded.prototype.base
        self._hart, self._memory, self._pc = decoded.hart, decoded.hart.memory, decoded.hart.pc
        self._definition, self._note_span = decoded.prototype.instruction.definition, execution.note_span
        self._x, self._base = decoded.hart.x, decoded.word.field("(rs1)")
        self._width, self._size = base.sew // 8, self._vl * base.fields * base.sew // 8
        self._all_defined = bytes(SHADOW_BYTES * self._size)
        self._region = NOWHERE
        self._last_case: object = None
        self._last_outcome: Any = None
        if (stored := decoded.inputs[-1].group) is not None:
            self._stored = stored.lanes()[..., : self._vl]

    def load(self) -> Setting | None:
        address, region, size = self._x[self._base], self._region, self._size
        if not 0 <= (offset := address - region.address) <= region.readable - size or address % self._width:
            region = self._region = self._memory.region_at(address, size) or NOWHERE
            if not 0 <= (offset := address - region.address) <= region.readable - size or address % self._width:
                return self._otherwise()
        if self._watch(self._marks) != self._harmless:
            self._marks_are_harmless()  # They are, since it reads no register.
        leaves = self._leaves
        if region.suspects is not None and (shadow := region.shadow(offset, size)) != self._all_defined:
            if not self._memory.is_as_marked(region, offset, size):
                return self._otherwise()
            if (case := (shadow, self._harmless)) != self._last_case:
                setting = self._otherwise()
                self._last_case, self._last_outcome = case, self._marks[self._written]
                return setting
            leaves = self._last_outcome
        self._hart.pc, buffer = self._pc, region.buffer
        self._write(self._definition(self._step, Pointer(buffer, offset, buffer.dtype)))
        self._marks[self._written] = leaves
        self._note_span((address, address + size))
        return self._setting  # A fault-only-first load has had no cause to stop.

    def store(self) -> None:
        address, region, size = self._x[self._base], self._region, self._size
        if not 0 <= (offset := address - region.address) <= region.writable - size or address % self._width:
            region = self._region = self._memory.region_at(address, size, writing=True) or NOWHERE
            if not 0 <= (offset := address - region.address) <= region.writable - size or address % self._width:
                self._otherwise()
                return
        marks, is_marked = self._watch(self._marks), False
        if marks != self._harmless:
            is_marked = (case := (marks, self._memory.region_at(address, size, writing=True))) == self._last_case
            if not is_marked and not self._marks_are_harmless():
                self._otherwise()
                self._last_case, self._last_outcome = case, region.shadow(offset, size)
                return
        self._hart.pc, buffer = self._pc, region.buffer
        self._definition(self._step, Pointer(buffer, offset, buffer.dtype), self._stored)
        if is_marked:
            self._memory.mark_again(region, offset, self._last_outcome)
        elif region.suspects is not None:
            region.set_shadow(offset, self._all_defined)
        self._note_span((address, address + size))
