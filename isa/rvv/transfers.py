"""Moves the active lanes between memory and vectors. A segment is one element of each field, side by side."""

import numpy as np

from ...emulator import access
from ...emulator.dtypes import wrap_integer
from ...emulator.memory import Buffer
from ...emulator.pointers import Pointer, as_pointer, resolve
from ...emulator.text import spans
from .collisions import check_collisions, note_gather
from .step import Step, Touched
from .types import PTRDIFF

_new = tuple.__new__  # Twice as quick as a named tuple's own.


def load(step: Step, base: Pointer | None, offsets: np.ndarray | None = None) -> np.ndarray:
    """`offsets` has each active lane's distance from `base` in bytes. Without it, lanes follow one another."""
    if offsets is None and (elements := _plain_elements(step, base)) is not None:
        return elements.copy()
    buffer, start = _locate(step, base, offsets)
    size = _segment_bytes(step)
    if offsets is None and step.active is None:
        _check_lanes(step, buffer, start, writing=False)
        data = access.read(buffer, start, step.vl * size, step.name).copy()
        step.touched = Touched(buffer, start, data.size)
    else:
        positions = _positions(step, start, offsets)
        data = access.gather(buffer, positions, size, step.name, step.lane_numbers()).ravel()
        step.touched = Touched(buffer, positions, size)
        if offsets is not None:
            note_gather(step, buffer, positions)
    elements = data.view(step.dtype)
    return elements if step.type.fields == 1 else elements.reshape(-1, step.type.fields).T.copy()


def store(step: Step, base: Pointer | None, values: np.ndarray, offsets: np.ndarray | None = None) -> None:
    """Lanes are written in order, so the last of several with one address stays."""
    elements = _plain_elements(step, base) if offsets is None and values.dtype is step.dtype else None
    if elements is not None and elements.flags.writeable:
        elements[...] = values
        return
    buffer, start = _locate(step, base, offsets)
    data = np.ascontiguousarray(values.T).view(np.uint8)
    if offsets is None and step.active is None:
        _check_lanes(step, buffer, start, writing=True)
        access.writable(buffer, start, data.size, step.name)[:] = data.ravel()
        step.touched = Touched(buffer, start, data.size)
    else:
        positions, rows = _positions(step, start, offsets), data.reshape(-1, _segment_bytes(step))
        access.scatter(buffer, positions, rows, step.name, step.lane_numbers())
        step.touched = Touched(buffer, positions, rows.shape[1])
        if offsets is not None:
            check_collisions(step, buffer, positions, rows)


def lanes_before_fault(step: Step, base: Pointer | None) -> int:
    """How many lanes come before the first active one that lies outside the array. Lane 0 is left in, to fault."""
    if _plain_elements(step, base) is not None:
        return step.vl
    buffer, start = _locate(step, base, None)
    faulting = access.outside(buffer, _positions(step, start, None), _segment_bytes(step))
    return int(step.lane_numbers()[faulting.argmax()]) or 1 if faulting.any() else step.vl


def load_bytes(step: Step, base: Pointer | None, count: int) -> np.ndarray:
    buffer, start = _locate(step, base, None)
    step.touched = Touched(buffer, start, count)
    return access.read(buffer, start, count, step.name)


def store_bytes(step: Step, base: Pointer | None, data: np.ndarray) -> None:
    buffer, start = _locate(step, base, None)
    step.touched = Touched(buffer, start, data.size)
    access.writable(buffer, start, data.size, step.name)[:] = data


def _plain_elements(step: Step, base: Pointer | None) -> np.ndarray | None:
    """A view of the lanes in memory if there is nothing to report or rearrange: unmasked, aligned and in bounds."""
    if base is None or step.active is not None or step.type.fields > 1:
        return None
    buffer, start, width = base._buffer, base._offset, step.dtype.itemsize
    size = step.vl * width
    if not 0 <= start <= buffer.bytes.size - size or (start | buffer.start) % width:
        return None
    step.touched = _new(Touched, (buffer, start, size))
    if buffer.dtype is step.dtype:
        return buffer.elements[start // width : (start + size) // width]
    return buffer.bytes[start : start + size].view(step.dtype)


def _check_lanes(step: Step, buffer: Buffer, start: int, writing: bool) -> None:
    """The bounds of consecutive lanes, checked here so that a finding can name the lanes."""
    size = step.vl * _segment_bytes(step)
    if start < 0 or start + size > buffer.bytes.size:
        bad = np.flatnonzero(access.outside(buffer, _positions(step, start, None), _segment_bytes(step), writing))
        note = f"with vl = {step.vl}; outside: {spans('lane', bad)}" if bad.size else ""
        access.check_range(buffer, start, size, step.name, writing, note)


def _segment_bytes(step: Step) -> int:
    return step.type.fields * step.type.sew // 8


def _positions(step: Step, start: int, offsets: np.ndarray | None) -> np.ndarray:
    """Each active lane's place in the buffer. Addresses wrap at 64 bits, so a huge index reaches backwards (7.2)."""
    if offsets is None:
        offsets = step.lane_numbers() * _segment_bytes(step)
    return offsets.astype(np.int64) + wrap_integer(start, PTRDIFF.dtype)


def _locate(step: Step, base: Pointer | None, offsets: np.ndarray | None) -> tuple[Buffer, int]:
    buffer, start = resolve(as_pointer(base, f"the address of {step.name}") if base is None else base)
    width = step.dtype.itemsize
    if offsets is None:
        misaligned = [start] if (buffer.start + start) % width else []
    else:
        positions = _positions(step, start, offsets)
        misaligned = positions[(buffer.start + positions) % width != 0]
    if len(misaligned):
        message = f"{step.name} accesses {width}-byte elements of {buffer.describe()} at a misaligned address"
        message += f"\nbyte {misaligned[0]} of it is not on a multiple of {width}"
        help = "some cores trap on this; move the data as bytes and reinterpret them"
        step.state.core.report("misaligned-element", message, help)
    return buffer, start
