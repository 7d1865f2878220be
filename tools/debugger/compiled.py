"""What the registers and addresses of compiled code stand for."""

import re
from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve

from ...emulator.journal import Label, Place, Writer
from ...emulator.journal.areas import element_bits
from .evaluator import Absent
from .values import Made, Stored, shown_type

if TYPE_CHECKING:
    from .scope import Scope

_EVENTS_LOOKED_AHEAD = 24


def numbered_register(scope: "Scope", name: str) -> Stored | None:
    """`x10` and `f10`, which go by the names `a0` and `fa0`."""
    match = re.fullmatch(r"([xf])([12]?[0-9]|3[01])", name)
    space = scope.replay.space_named(match[1], scope.block) if match and scope.index.is_compiled else None
    label = scope.replay.label_at(space.number, 8 * int(match[2]), scope.position) if match and space else None
    return label and scope.stored_as(label)


def as_written(scope: "Scope", register: Stored, dtype: str, is_variable: bool) -> Made | Stored:
    """A vector register that begins a group stands for the group and the states of its lanes, while that is intact."""
    if not scope.is_vector_register(register.space):
        return register
    replay, register = scope.replay, evolve(register, behind=None)
    scope.areas_read.add(area := register.area())
    writer = replay.last_writer(area, scope.position)
    if writer is None or writer.kind != "instruction" or writer.area.extent()[0] != register.start:
        return register
    scope.areas_read.add(writer.area)
    lanes, last = replay.run.trace[writer.event].lanes, replay.last_writer(writer.area, scope.position)
    if lanes is None or last is None or last.position != writer.position:
        return register
    if 8 * lanes.itemsize != element_bits(dtype) if lanes.dtype != bool else dtype != "bit":
        return register
    if is_variable and lanes.dtype != bool and lanes.size != register.size:
        return register
    count = max(writer.area.nbytes, area.size) // register.dtype.itemsize
    group = evolve(register, shape=(count,), dtype=register.dtype if is_variable else _as_used(scope, register, writer))
    return Made(writer.event, np.arange(lanes.size).reshape(lanes.shape), register=group, is_whole_register=True)


def _as_used(scope: "Scope", register: Stored, writer: Writer) -> np.dtype:
    """A load from the heap or the stack knows only a width. Its type is inferred from the next to read it."""
    replay = scope.replay
    if register.dtype.kind not in "iu" or replay.run.trace[writer.event].pipe != "memory":
        return register.dtype
    for number in range(writer.position, min(writer.position + _EVENTS_LOOKED_AHEAD, len(replay))):
        effects = replay.effects(number)
        for access in (*effects.reads, *effects.writes):
            if access.area and access.area.space == register.space and access.area.extent()[0] == register.start:
                is_read = any(access is each for each in effects.reads)
                fits = is_read and element_bits(access.dtype) == 8 * register.dtype.itemsize
                return shown_type(access.dtype) if fits else register.dtype
    return register.dtype


def pointer_to(scope: "Scope", address: int) -> Stored:
    for space in scope.replay.spaces:
        if space.address is not None and 0 <= (offset := address - space.address) < space.size:
            label = scope.replay.label_at(space.number, offset, scope.position)
            label = label or Label(space.name, space.number, 0, space.size, "")
            variable = variable_at(scope, label, offset)
            dtype = shown_type(variable[1].dtype if variable else label.dtype)
            dtype = shown_type("") if (offset - label.start) % dtype.itemsize else dtype
            behind, ahead = (
                each // dtype.itemsize for each in (offset - label.start, label.start + label.size - offset)
            )
            return Stored(label.name, space.number, offset, dtype, (ahead,), (dtype.itemsize,), behind)
    raise Absent(f"is {address:#x}, where there is no memory")


def variable_at(scope: "Scope", label: Label, offset: int) -> tuple[str, Place] | None:
    """The heap and the stack are only bytes. This is the local array there, or a pointer to the start of the block."""
    if label.dtype not in ("", "uint8"):
        return None
    found = [
        (name, each)
        for frame in reversed(scope.frames)
        for name, each in frame.locals.items()
        if isinstance(each, Place) and each.space == label.space and each.offset <= offset < each.end
        if each.offset == label.start or each.end < label.start + label.size
    ]
    return min(found, key=lambda each: each[1].end, default=None)
