"""Which block of the launch this is."""

from ....emulator.timing.pipes import SCALAR
from ..core.instruction import Instruction
from ..core.table import call

__all__ = ["GetBlockIdx", "GetBlockNum"]


@call(SCALAR, on_every_chip=True)
def GetBlockIdx(op: Instruction) -> int:
    """This block's number, from 0"""
    return op.state.core.block


@call(SCALAR, on_every_chip=True)
def GetBlockNum(op: Instruction) -> int:
    """The number of blocks in the launch"""
    return op.state.core.launch.blocks_to_share_work()
