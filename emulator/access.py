"""Checked reads and writes of global memory. Every front end goes through these."""

from typing import NoReturn

import numpy as np

from .core import Core, fail, running_core
from .memory import Buffer
from .polling import ScalarAccesses
from .text import counted, spans

_TOO_FAR = "stop at the number of elements that remain"


def read(buffer: Buffer, offset: int, size: int, what: str) -> np.ndarray:
    """`size` bytes at `offset`, as a view where possible. `what` names the reader in a finding."""
    if offset >= 0 and offset + size <= buffer.bytes.size:
        return buffer.bytes[offset : offset + size]
    check_range(buffer, offset, size, what, writing=False)
    return buffer.read_with_slack(np.arange(size) + (offset if size else 0))


def writable(buffer: Buffer, offset: int, size: int, what: str) -> np.ndarray:
    """A view through which to write `size` bytes at `offset`."""
    check_range(buffer, offset, size, what, writing=True)
    return buffer.bytes[offset : offset + size]


def check_scalar_read(buffer: Buffer, offset: int, size: int, what: str) -> Core | None:
    """Before bytes are handed to Python, which is a use of any that are undefined. Gives the running core."""
    if offset < 0 or offset + size > buffer.bytes.size:
        check_range(buffer, offset, size, what, writing=False)
    core = _note_scalar(buffer, offset, size, writing=False)
    if core is not None and core.launch.marks.concern(buffer):
        for origin in core.launch.marks.read(buffer, offset + np.arange(size), core):
            element = offset // buffer.dtype.itemsize
            origin.report(core, f"{what} reads undefined data from element {element} of {buffer.describe()}")
    return core


def writable_scalar(buffer: Buffer, offset: int, size: int, what: str) -> np.ndarray:
    """`writable` for a value from Python, which is always defined."""
    data = writable(buffer, offset, size, what)
    if (core := _note_scalar(buffer, offset, size, writing=True)) is not None:
        core.launch.marks.clear(buffer, slice(offset, offset + size))
    return data


def _note_scalar(buffer: Buffer, offset: int, size: int, writing: bool) -> Core | None:
    """The running core, if there is one. Other cores may run before this returns."""
    core = running_core()
    if core is not None:
        core.launch.shared(ScalarAccesses).count(core)
        if core.launch.access_log is not None:
            core.launch.access_log.note(buffer, slice(offset, offset + size), writing)
    return core


def gather(buffer: Buffer, offsets: np.ndarray, size: int, what: str, lanes: np.ndarray | None = None) -> np.ndarray:
    """One row of `size` bytes from each of `offsets`. `lanes` numbers the rows for a finding."""
    _check_rows(buffer, offsets, size, what, lanes, writing=False)
    byte_offsets = offsets[:, None] + np.arange(size)
    return buffer.read_with_slack(byte_offsets) if buffer.slack else buffer.bytes[byte_offsets]


def scatter(buffer: Buffer, offsets: np.ndarray, rows: np.ndarray, what: str, lanes: np.ndarray | None = None) -> None:
    """Write each row of bytes at its offset. Where rows overlap, the last one stays."""
    _check_rows(buffer, offsets, rows.shape[1], what, lanes, writing=True)
    if offsets.size:
        # `put` writes in order; indexed assignment makes no such promise.
        np.put(buffer.bytes, offsets[:, None] + np.arange(rows.shape[1]), rows)


def check_range(buffer: Buffer, offset: int, size: int, what: str, writing: bool, note: str = "") -> None:
    if not size:
        return
    if offset < 0 or offset + size > buffer.bytes.size + (0 if writing else buffer.slack):
        _out_of_bounds(buffer, offset, size, f"{what} {'writes' if writing else 'reads'}", note)
    if writing and not buffer.bytes.flags.writeable:
        fail("out-of-bounds", f"{what} writes to {buffer.describe()}, which is read-only", "pass a writable array")


def outside(buffer: Buffer, offsets: np.ndarray, size: int, writing: bool = False) -> np.ndarray:
    """Which accesses of `size` bytes would fault."""
    return (offsets < 0) | (offsets > buffer.bytes.size + (0 if writing else buffer.slack) - size)


def _check_rows(
    buffer: Buffer, offsets: np.ndarray, size: int, what: str, lanes: np.ndarray | None, writing: bool
) -> None:
    if offsets.size:
        bad = np.flatnonzero(outside(buffer, offsets, size, writing))
        first = int(bad[0]) if bad.size else 0
        noun, numbers = ("row", bad) if lanes is None else ("lane", lanes[bad])
        note = f"first in {noun} {numbers[0]}" if bad.size else ""
        if bad.size > 1:
            note += f"; {spans(noun, numbers)} are outside"
        check_range(buffer, int(offsets[first]), size, what, writing, note)


def _out_of_bounds(buffer: Buffer, offset: int, size: int, action: str, note: str) -> NoReturn:
    itemsize = buffer.dtype.itemsize
    unit, step = ("byte", 1) if offset % itemsize or size % itemsize else ("element", itemsize)
    first, last = offset // step, (offset + size) // step - 1
    if offset < 0:
        distance, help = f"{counted(-first, unit)} before the start", "check the pointer's offset"
    else:
        distance, help = f"{counted(last + 1 - buffer.bytes.size // step, unit)} past the end", _TOO_FAR
    touched = f"it touches {unit} {first}" if first == last else f"it touches {unit}s {first} to {last}"
    fail("out-of-bounds", f"{action} {distance} of {buffer.describe()}\n{touched}{note and ', '}{note}", help)
