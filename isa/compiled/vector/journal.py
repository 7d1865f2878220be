"""What `record="values"` keeps of the vector unit: the space "v", and each instruction's operands and result.

A register has no type. It is shown as the type that was last written to it. An instruction that only moves bits
passes on the type of its source, or of the array that it loads from.
"""

from typing import Any

import numpy as np

from ....emulator.dtypes import name_of
from ....emulator.events import Lanes
from ....emulator.journal import Area, Grid, Journal
from ...rvv.journaling import note_memory, note_state
from ...rvv.lane_sources import LaneSources
from ...rvv.recording import kept_lanes
from ...rvv.step import Step
from ...rvv.table import Policy
from ...rvv.types import VectorType, types_of, vector_type
from .decoded import Decoded
from .registers import REGISTERS, Group, RegisterFile

_TYPES = {each.element.numpy_name: each for each in types_of("i", "u", "f", "bf")}


def _dtype_of(type: VectorType) -> str:
    return "bit" if type.is_mask else type.element.numpy_name


class RegisterSpace:
    def __init__(self, journal: Journal, file: RegisterFile) -> None:
        self.journal = journal
        self.dtypes = ["uint8"] * REGISTERS
        self._file = file
        self._space = journal.private("v", file.bytes.size, file.bytes, undefined=True)
        for number in range(REGISTERS):
            self._label(number, already=True)

    def read(self, role: str, group: Group, type: VectorType) -> None:
        size, fields = (self._file.vlen // type.ratio * type.sew + 7) // 8, type.fields
        start = group.first * self._file.size
        starts = start if fields == 1 else Grid(start, ((fields, group.bytes.size // fields),))
        self.journal.read(role, Area(self._space, starts, size), _dtype_of(type))

    def wrote(self, group: Group, type: VectorType, dtypes: list[str]) -> None:
        """`dtypes` is how each register shows from now on."""
        size, marks = self._file.size, self._file.marks
        bits = np.frombuffer(b"".join(marks[n].bits.to_bytes(size, "little") for n in group.numbers), np.uint8)
        # The journal knows only whole bytes, and one byte of a mask often holds both lanes and tail.
        undefined = bits == 0xFF if dtypes[0] == "bit" else bits != 0
        area = Area(self._space, group.first * size, group.bytes.size)
        self.journal.wrote("vd", area, _dtype_of(type), undefined, lanes=self._lanes_in(area, type))
        for number, dtype in zip(group.numbers, dtypes, strict=True):
            if self.dtypes[number] != dtype:
                self.dtypes[number] = dtype
                self._label(number)

    def _lanes_in(self, area: Area, type: VectorType) -> Grid | np.ndarray | None:
        """The lane that each element is, where the registers hold more elements than there are lanes."""
        vlmax, held = self._file.vlen // type.ratio, 8 * area.size // type.sew // type.fields
        if type.fields == 1 or held == vlmax:
            return None if held == vlmax else Grid(0, ((vlmax, 1),))
        lanes = np.arange(type.fields * vlmax).reshape(type.fields, vlmax)
        return np.pad(lanes, ((0, 0), (0, held - vlmax)), constant_values=-1)

    def _label(self, number: int, already: bool = False) -> None:
        size = self._file.size
        self.journal.label(f"v{number}", self._space, number * size, size, self.dtypes[number], already, "register")


class Scribe:
    """Writes the journal's entries for one decoded instruction."""

    def __init__(self, decoded: Decoded, space: RegisterSpace) -> None:
        self._decoded, self._space, self._journal = decoded, space, space.journal
        masked = decoded.mask is not None
        policy = Policy("", masked, decoded.keeps_tail, decoded.keeps_masked and masked)
        self._roles = {each.parameter: each.field.strip("()") for each in decoded.inputs}
        self._sources = LaneSources(decoded.prototype._replace(policy=policy), self._roles)
        self._keeps = (policy.keeps_tail or policy.keeps_masked) and "vd" not in self._roles
        self._kinds = {each.kind for each in decoded.prototype.instruction.types}
        self._operands: list[Any] = []
        self._active: np.ndarray | None = None
        self._types: dict[Group, VectorType] = {}
        self._is_resumed = False

    def before(self, step: Step) -> None:
        decoded, scalars = self._decoded, self._decoded.hart.journal
        assert scalars is not None
        self._operands = [each.group.copy_of_lanes() if each.group else each.read() for each in decoded.inputs]
        self._active, self._types, self._is_resumed = step.active, {}, bool(step.state.vstart)
        for each in decoded.inputs:
            role = self._roles[each.parameter]
            if each.group is not None:
                self._read(role, each.group)
            elif each.scalar is not None and each.scalar.number:
                scalars.read(role, each.scalar.number, each.scalar.type.numpy_name, each.field != "(rs1)")
        if decoded.mask is not None:
            self._space.read("vm", decoded.mask, decoded.mask.type)
        if self._keeps and decoded.destination is not None:
            self._read("vd", decoded.destination)

    def after(self, step: Step, result: Any, parts: list[Step]) -> Lanes | None:
        """`parts` has a step for each array that was touched. Gives the lanes that were written or stored."""
        decoded, destination = self._decoded, self._decoded.destination
        note_state(self._journal, step.state)
        if decoded.scalar_destination is not None:
            self._sources.note(self._journal, step, self._operands, self._active, result)
            return None
        group = destination or decoded.inputs[-1].group
        assert group is not None
        type = self._result_type(group, parts) if destination else self._types[group]
        shown = Group(group.file, group.first, type)
        for each in (step, *parts):
            each.vl = each.vl * shown.vlmax // group.vlmax
            each.type, each.dtype, each.vlmax = type, type.element.dtype, shown.vlmax
        self._sources.note(self._journal, step, self._operands, self._active, result)
        for part in parts:
            note_memory(self._journal, part, writing=destination is None)
        if destination is not None:
            self._space.wrote(destination, type, self._labels(destination, type))
        written = step.vl if destination is None or decoded.on_whole_registers else result.shape[-1]
        return kept_lanes(step, shown.lanes(), min(written, shown.vlmax), shown.planes())

    def _read(self, role: str, group: Group) -> None:
        self._types[group] = self._seen_as(group.type, self._space.dtypes[group.first])
        self._space.read(role, group, self._types[group])

    def _result_type(self, group: Group, parts: list[Step]) -> VectorType:
        if self._decoded.prototype.instruction.moves_memory:
            arrays = [part.touched.buffer.dtype for part in parts if part.touched]
            fits = arrays and 8 * arrays[0].itemsize == group.type.sew
            return self._seen_as(group.type, name_of(arrays[0])) if fits else group.type
        alike = (seen for source, seen in self._types.items() if source.type.element is group.type.element)
        first = next(alike, group.type)
        return self._seen_as(group.type, _dtype_of(first))

    def _seen_as(self, type: VectorType, dtype: str) -> VectorType:
        """`type` with elements of `dtype`, if the instruction does the same to those."""
        decoded, like = self._decoded, _TYPES.get(dtype)
        if like is None or type.is_mask:
            return type
        if decoded.on_whole_registers:
            return type if self._is_resumed else vector_type(like.kind, like.sew, like.sew / type.lmul) or type
        if like.sew == type.sew and like.kind in self._kinds and type.kind == decoded.prototype.base.kind:
            return vector_type(like.kind, type.sew, type.ratio, type.fields) or type
        return type

    def _labels(self, destination: Group, type: VectorType) -> list[str]:
        source = self._decoded.copied
        if source is None:
            return [_dtype_of(type)] * len(destination.numbers)
        return [self._space.dtypes[number] for number in source.numbers]
