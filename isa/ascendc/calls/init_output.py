"""Filling global memory."""

from typing import Any

from ....emulator.access import check_range
from ....emulator.chips.ascend import ARCHITECTURE_910B
from ....emulator.timing.pipes import STORE
from ..core.instruction import Instruction
from ..core.kinds import U32, U64, Scalar
from ..core.state import BLOCK_BYTES
from ..core.storage import MemoryMap, address_of, home_of
from ..core.table import call
from ..operands.copy_params import DataCopyExtParams
from ..operands.enums import MAX_REPEAT_TIMES, HardEvent
from ..operands.tensors import GlobalTensor, tensor_in
from .data_copy import DataCopy
from .data_copy_pad import DataCopyPad
from .duplicate import Duplicate
from .sync import SetFlag, WaitFlag

__all__ = ["Fill", "InitGlobalMemory", "InitOutput"]

_LARGEST_PIECE = MAX_REPEAT_TIMES * BLOCK_BYTES


@call(STORE, only_on=ARCHITECTURE_910B)
def InitOutput(op: Instruction, gmWorkspaceAddr: GlobalTensor, size: U32, value: Scalar = 0) -> None:
    """Fill size elements of global memory, by copies from the free end of the unified buffer. It does not wait"""
    _fill(op, gmWorkspaceAddr, size, value)


@call(STORE, on_every_chip=True)
def Fill(op: Instruction, gmWorkspaceAddr: GlobalTensor, size: U64, value: Scalar) -> None:
    """Fill size elements of global memory, as InitOutput does. On the 310P, only whole blocks are modelled"""
    if op.chip.is_310p_family and size * gmWorkspaceAddr.dtype.itemsize % BLOCK_BYTES:
        op.fail("unsupported", f"on {op.chip.name}, a size that is not whole 32-byte blocks is not modelled")
    _fill(op, gmWorkspaceAddr, size, value)


InitGlobalMemory = Fill.old_name("InitGlobalMemory")


def _fill(op: Instruction, gmWorkspaceAddr: GlobalTensor, size: int, value: Any) -> None:
    dtype, home = gmWorkspaceAddr.dtype, home_of(gmWorkspaceAddr)
    if home is not None:
        check_range(home, address_of(gmWorkspaceAddr), size * dtype.itemsize, op.title, writing=True)
    source = tensor_in(op.state.part(MemoryMap).free_end(), dtype)
    piece = min(source.GetSize(), _LARGEST_PIECE // dtype.itemsize)
    if not piece:
        op.fail("ub-capacity", "it copies from the free end of the unified buffer, which is full", "call it earlier")
    with op.state.core.scoped(op.name):
        Duplicate(source, value, piece)
        event = op.state.flags.lowest_free(HardEvent.V_MTE3.name).id
        SetFlag(HardEvent.V_MTE3, event)
        WaitFlag(HardEvent.V_MTE3, event)
        for start in range(0, size, piece):
            count = min(piece, size - start)
            if op.chip.is_310p_family:
                DataCopy(gmWorkspaceAddr[start], source, count)
            else:
                DataCopyPad(gmWorkspaceAddr[start], source, DataCopyExtParams(1, count * dtype.itemsize, 0, 0, 0))
