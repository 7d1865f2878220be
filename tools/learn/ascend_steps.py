"""Steps that the AscendC lessons share. Their source is copied into exercise files."""

from ...emulator import Pointer
from ...isa import ascendc as asc


def in_global(address: Pointer) -> asc.GlobalTensor:
    tensor = asc.GlobalTensor(address.dtype)
    tensor.SetGlobalBuffer(address)
    return tensor


def copy_in(source: Pointer, count: int, address: int) -> asc.LocalTensor:
    """A tensor at byte `address` of the unified buffer, once its elements have arrived."""
    tensor = asc.LocalTensor(source.dtype, asc.TPosition.VECCALC, address, count)
    asc.DataCopy(tensor, in_global(source), count)
    asc.PipeBarrier(asc.PIPE_ALL)
    return tensor


def copy_out(target: Pointer, tensor: asc.LocalTensor, count: int) -> None:
    asc.PipeBarrier(asc.PIPE_ALL)
    asc.DataCopy(in_global(target), tensor, count)


STEPS = (in_global, copy_in, copy_out)
