"""The core's system variables, its start-up state and its workspace."""

from typing import cast

from ....emulator.chips.ascend import ARCHITECTURE_910B
from ....emulator.pointers import Pointer, resolve
from ....emulator.timing.ascend.core import PipedCore
from ....emulator.timing.pipes import SCALAR
from ..core.instruction import Instruction
from ..core.state import BLOCK_BYTES, VectorCore
from ..core.table import call
from .sync import PIPE_MTE3, pipe_t

__all__ = [
    "ASCEND_IS_AIC", "ASCEND_IS_AIV", "GetDataBlockSizeInBytes", "GetSubBlockIdx", "GetSubBlockNum",
    "GetSysWorkSpacePtr", "GetSystemCycle", "GetTaskRatio", "GetTaskRation", "GetUserWorkspace", "InitSocState",
    "SetNextTaskStart", "SetSysWorkspace", "WaitPreTaskEnd",
]  # fmt: skip

ASCEND_IS_AIV = True
ASCEND_IS_AIC = False


@call(SCALAR, only_on=ARCHITECTURE_910B)
def GetSubBlockIdx(op: Instruction) -> int:
    """Which vector core of its block this is: 0, as a launch without cube cores has one for each block"""
    return 0


@call(SCALAR, only_on=ARCHITECTURE_910B)
def GetSubBlockNum(op: Instruction) -> int:
    """The number of vector cores for each block: 1 in a launch without cube cores"""
    return 1


@call(SCALAR, on_every_chip=True)
def GetTaskRatio(op: Instruction) -> int:
    """The number of vector cores for each block: 1 in a launch without cube cores"""
    return 1


GetTaskRation = GetTaskRatio.old_name("GetTaskRation")


@call(SCALAR, on_every_chip=True)
def GetDataBlockSizeInBytes(op: Instruction) -> int:
    """The size of the blocks that strides count: 32"""
    return BLOCK_BYTES


@call(SCALAR, only_on=ARCHITECTURE_910B)
def GetSystemCycle(op: Instruction) -> int:
    """Estimated ticks of the 50 MHz system counter since the launch. It waits for no pipe: use PipeBarrier first"""
    op.record()
    op.state.core.drain()
    return int(cast(PipedCore, op.state.core.timing).scalar_time * op.chip.system_counter_mhz / op.chip.clock_mhz)


@call(SCALAR, on_every_chip=True)
def InitSocState(op: Instruction) -> None:
    """Switch atomic copies off and, on the 910B, select normal mask mode and all lanes. Making a TPipe does the same"""
    op.state.reset_modes()
    op.record()


@call(SCALAR, on_every_chip=True)
def WaitPreTaskEnd(op: Instruction, *, FORCE: bool = False) -> None:
    """Let earlier code overlap with the kernel before, in a fused launch. It has no effect on these chips"""


@call(SCALAR, on_every_chip=True)
def SetNextTaskStart(
    op: Instruction, *, AIV_PIPE: pipe_t = PIPE_MTE3, AIC_PIPE: pipe_t = PIPE_MTE3, FORCE: bool = False
) -> None:
    """Let later code overlap with the next kernel, in a fused launch. It has no effect on these chips"""


class _Workspace:
    def __init__(self, state: VectorCore) -> None:
        self.pointer: Pointer | None = None


def name_workspace(state: VectorCore, workspace: Pointer) -> None:
    """Naming the user's part of the workspace that is already named changes nothing."""
    named, (buffer, offset) = state.part(_Workspace), resolve(workspace)
    earlier = named.pointer and resolve(named.pointer)
    if not (earlier and earlier[0] is buffer and earlier[1] + state.chip.system_workspace_bytes == offset):
        named.pointer = workspace.cast("uint8")


@call(SCALAR, on_every_chip=True)
def SetSysWorkspace(op: Instruction, workspace: Pointer) -> None:
    """Name the kernel's workspace argument, whose first part is the system's"""
    name_workspace(op.state, workspace)


@call(SCALAR, on_every_chip=True)
def GetSysWorkSpacePtr(op: Instruction) -> Pointer:
    """The start of the workspace that SetSysWorkspace or GetUserWorkspace was given"""
    pointer = op.state.part(_Workspace).pointer
    if pointer is None:
        op.fail("bad-argument", "no workspace has been named", "call SetSysWorkspace(workspace) first")
    return pointer


@call(SCALAR, on_every_chip=True)
def GetUserWorkspace(op: Instruction, workspace: Pointer) -> Pointer:
    """A byte pointer to what follows the system's part of the workspace: 16 MiB on the 910B, 2 MiB on the 310P"""
    named = op.state.part(_Workspace)
    start = named.pointer = named.pointer or workspace.cast("uint8")
    reserved = op.chip.system_workspace_bytes
    buffer, offset = resolve(start)
    if offset + reserved > buffer.bytes.size:
        message = f"the first {reserved} bytes are the system's on {op.chip.name}, more than {buffer.describe()} has"
        op.fail("out-of-bounds", message, f"pass a workspace of {reserved} bytes plus those that the kernel uses")
    return start + reserved


GetDataBlockSizeInBytes.in_cpp()
