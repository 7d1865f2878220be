"""The shape of a copy: rows of bytes from one tensor to another."""

import numpy as np

from ....emulator.memory import Buffer
from ....emulator.timing.pipes import STORE, VECTOR
from ..core.instruction import Instruction
from ..core.state import REPEAT_BYTES
from ..core.storage import Region, Tensor, address_of, element_bits, home_of, retyped
from ..core.work import transfer
from ..undefined.data import Data
from ..undefined.flow import lane_by_lane
from .sticky import StickyState


def rows(name: str, tensor: Tensor, count: int, size: int, pitch: int) -> Region:
    """`count` rows of `size` bytes, whose starts are `pitch` bytes apart."""
    if element_bits(tensor.dtype) < 8:
        tensor = retyped(tensor, np.dtype(np.uint8))
    if count <= 1 or pitch == size:
        return Region(name, tensor, count * size)
    return Region(name, tensor, size, np.arange(count) * pitch)


def require_element_alignment(op: Instruction, **tensors: Tensor) -> None:
    for name, tensor in tensors.items():
        home = home_of(tensor)
        if isinstance(home, Buffer) and (home.start + address_of(tensor)) % tensor.dtype.itemsize:
            message = f"{name} starts at byte {address_of(tensor)} of `{home.name}`, in the middle of a {tensor.dtype}"
            op.fail("bad-argument", message, "DataCopyPad takes any address in global memory")


def deliver(op: Instruction, dst: Region, data: Data, row_count: int) -> None:
    """Finish a copy: write it, atomically if that mode is on and it goes to global memory, and record it."""
    state = op.state
    if op.pipe == STORE and state.atomic is not None:
        if dst.size % state.atomic_type.itemsize:
            op.fail("bad-argument", f"a row of {dst.size} bytes is no whole number of atomic {state.atomic_type}")
        op.settings["atomic"] = state.atomic
        combine = getattr(state.alu, state.atomic)
        data = lane_by_lane(combine, op.fetch(dst).view(state.atomic_type), data.reshape(-1).view(state.atomic_type))
        state.part(StickyState).atomic.used(op)
    op.write(dst, data)
    if op.pipe == VECTOR:
        op.record_repeats(max(row_count, -(-data.values.nbytes // REPEAT_BYTES)), 2)
    else:
        op.record(transfer(op, row_count))
