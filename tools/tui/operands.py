"""The operands and result of one instruction, as rows that line up lane by lane."""

import numpy as np
from attrs import evolve, frozen

from ...emulator.events import ACTIVE, ORDINARY, TAIL, UNDEFINED
from ...emulator.journal import Access, Area, Replay, Source
from ...emulator.journal.areas import element_bits, listed
from ...emulator.journal.effects import Effects
from ..pictures import destination_of
from .cells import ABSENT, UNUSED

BLOCK_BYTES = 32
_MOST_READS = 12
_MOST_LANES_TRACED = 64


@frozen(eq=False)
class Operand:
    """One row. `first` is the number of its first lane, which is not 0 for the later fields of a tuple.

    `access` is None for the result. `part` lanes make a register or a block, or it is 0.
    """

    role: str
    name: str
    access: Access | None
    values: np.ndarray
    states: np.ndarray
    notes: np.ndarray
    part: int = 0
    first: int = 0

    def __len__(self) -> int:
        return self.values.size

    def holds(self, source: Source) -> bool:
        """Several rows may have one role."""
        if source.role != self.role or not (source.area and self.access and self.access.area):
            return source.role == self.role
        low, high = self.access.area.extent()
        return low <= source.area.extent()[0] < high

    def element(self, lane: int) -> int:
        """Which of the elements that were read a lane of this row is."""
        lanes = self.access and self.access.lanes
        return self.first + lane if lanes is None else int(np.argmax(lanes == self.first + lane))


def operands_of(replay: Replay, effects: Effects) -> list[Operand]:
    event, vlen = effects.event, replay.run.options.get("vlen")
    result = _result(replay, effects)
    rows = [_operand(replay, effects, read) for read in effects.reads[:_MOST_READS]]
    rows += [] if result is None else [result]
    if vlen is None:
        return [evolve(each, part=_lanes_in(8 * BLOCK_BYTES, each)) for each in rows if len(each)]
    shape = () if event.lanes is None else event.lanes.shape
    fields, length = shape if len(shape) == 2 else (1, 0)
    rows = [field for each in rows for field in _fields(each, length if fields > 1 else 0)]
    used = _lanes_used(effects, result)
    rows = [_as_used(each, event.config.get("vl"), used) if each.access else each for each in rows]
    return [evolve(each, part=_lanes_in(int(vlen), each)) for each in rows if len(each)]


def _result(replay: Replay, effects: Effects) -> Operand | None:
    event = effects.event
    if event.lanes is None or event.lane_states is None or event.lane_notes is None:
        return None
    written = destination_of(effects)
    name = event.result or (_place(replay, written, event.number + 1, event.operands) if written else "")
    return Operand("result", name, None, event.lanes.ravel(), event.lane_states.ravel(), event.lane_notes.ravel())


def _operand(replay: Replay, effects: Effects, read: Access) -> Operand:
    values, undefined = (each.ravel() for each in effects.lanes_of(read))
    states = np.full(values.size, ACTIVE)
    if read.lanes is not None:
        lanes = read.lanes[: values.size]
        kept = np.flatnonzero(lanes >= 0)
        elements = np.full(int(lanes.max(initial=-1)) + 1, -1)
        elements[lanes[kept]] = kept
        values, undefined = values[elements], undefined[elements] & (elements >= 0)
        states = np.where(elements >= 0, ACTIVE, ABSENT)
    event = effects.event
    is_whole = sum(each.role == read.role for each in effects.reads) == 1  # Or else each part is named by its start.
    name = (
        f"%{read.value}"
        if read.area is None
        else _place(replay, read, event.number, event.operands if is_whole else {})
    )
    return Operand(read.role, name, read, values, states, np.where(undefined, UNDEFINED, ORDINARY))


def _place(replay: Replay, access: Access, position: int, spelled: dict[str, str]) -> str:
    """As the instruction spells it, or else the array or register in which it starts."""
    assert access.area is not None
    if access.role in spelled:
        return spelled[access.role]
    return _name_at(replay, access.area, max(element_bits(access.dtype) // 8, 1), position)


def _name_at(replay: Replay, area: Area, itemsize: int, position: int) -> str:
    start = int(listed(area.starts)[:1].sum())
    if (label := replay.label_at(area.space, start, position)) is None:
        return replay.spaces[area.space].name
    if label.kind == "register":
        return label.name
    element, odd = divmod(start - label.start, element_bits(label.dtype) // 8 or 1 if label.dtype else itemsize)
    return f"{label.name}+{start - label.start}B" if odd else f"{label.name}[{element}]"


def _fields(operand: Operand, length: int) -> list[Operand]:
    """A row for each field of a tuple."""
    if not 0 < length < len(operand) or operand.values.dtype == np.bool_:
        return [operand]
    rows = []
    for field, first in enumerate(range(0, len(operand), length)):
        values, states, notes = (
            each[first : first + length] for each in (operand.values, operand.states, operand.notes)
        )
        rows.append(
            evolve(operand, name=f"{operand.name}.{field}", values=values, states=states, notes=notes, first=first)
        )
    return rows


def _lanes_used(effects: Effects, result: Operand | None) -> dict[str, list[int]] | None:
    """By role; or None if there are too many to find out within a step."""
    if result is None or effects.is_rough:
        return None
    lanes = np.flatnonzero(result.states != TAIL)
    if lanes.size > _MOST_LANES_TRACED:
        return None
    used: dict[str, list[int]] = {}
    for lane in lanes.tolist():
        for source in effects.sources(lane):
            used.setdefault(source.role, []).append(source.lane)
    return used


def _as_used(operand: Operand, vl: int | None, used: dict[str, list[int]] | None) -> Operand:
    """A lane from vl on is tail, unless the instruction reaches it, as a gather can. A mask counts in every lane."""
    if vl is None or len(operand) == 1:
        return operand
    lanes, states = np.arange(len(operand)), operand.states.copy()
    is_used = np.isin(lanes + operand.first, (used or {}).get(operand.role, []))
    if used is not None and operand.values.dtype != np.bool_:
        states[~is_used & (states != ABSENT)] = UNUSED
    states[(lanes >= vl) & ~is_used & (states != ABSENT)] = TAIL
    return evolve(operand, states=states)


def _lanes_in(bits: int, operand: Operand) -> int:
    return 0 if operand.values.dtype == np.bool_ else bits // (8 * operand.values.itemsize)
