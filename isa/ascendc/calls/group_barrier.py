"""GroupBarrier: one group of blocks waits until another has arrived."""

from collections import defaultdict
from enum import Enum

from ....emulator.launch import Launch
from ....emulator.pointers import Pointer, as_pointer, resolve
from ....emulator.timing.pipes import STORE, Signal
from ..core.instruction import Instruction
from ..core.kinds import U32, checked
from .cross_core import CrossCoreSetFlag, Notice, help_with_hang, take_over

__all__ = ["GroupBarrier", "PipeMode"]

_SLOT_BYTES = 512


class PipeMode(Enum):
    """The unit that sends a GroupBarrier's messages. Only MTE3_MODE can."""

    SCALAR_MODE = 0
    MTE3_MODE = 1
    MAX = 2


class _Round:
    def __init__(self) -> None:
        self.arrivals: dict[int, Notice] = {}
        self.waits = 0


def _rounds(launch: Launch) -> dict[tuple[int, int], _Round]:
    """By the workspace's address and the number of the round."""
    return defaultdict(_Round)


class GroupBarrier:
    """`waitSizeIn` blocks wait for `arriveSizeIn` others. Each of the larger group needs 512 zeroed bytes.

    Inferred: Arrive never waits, and it orders the copies out that came before it, and nothing else.
    """

    def __init__(self, pipeMode: PipeMode, groupWorkspace: Pointer, arriveSizeIn: int, waitSizeIn: int) -> None:
        op = Instruction("GroupBarrier")
        if CrossCoreSetFlag.types_on(op.chip) is None:
            op.fail("unsupported", f"{op.chip.name} does not have this class", "use IBSet and IBWait")
        if checked("GroupBarrier: pipeMode", pipeMode, PipeMode) is not PipeMode.MTE3_MODE:
            op.fail("bad-argument", f"pipeMode is {pipeMode.name}", "use PipeMode.MTE3_MODE")
        self._arrivers = checked("GroupBarrier: arriveSizeIn", arriveSizeIn, U32)
        self._waiters = checked("GroupBarrier: waitSizeIn", waitSizeIn, U32)
        buffer, offset = resolve(as_pointer(groupWorkspace, "GroupBarrier: groupWorkspace"))
        size = self.GetWorkspaceLen()
        if offset % _SLOT_BYTES:
            op.fail("bad-argument", f"the workspace starts at byte {offset} of `{buffer.name}`, not a multiple of 512")
        if not 0 <= offset <= buffer.bytes.size - size:
            op.fail("out-of-bounds", f"it needs {size} bytes from byte {offset} of {buffer.describe()}")
        self._workspace = buffer.bytes[offset : offset + size]
        self._address = op.state.core.launch.addresses.of(buffer) + offset
        self._arrivals, self._waits = defaultdict[int, int](int), defaultdict[int, int](int)

    def Arrive(self, arriveIndex: int) -> None:
        """Tell the waiting group that this block's copies out are complete."""
        op, key = self._begin("Arrive", "arriveIndex", arriveIndex, self._arrivers, self._arrivals)
        arrivals = op.state.core.launch.shared(_rounds)[key].arrivals
        if arriveIndex in arrivals:
            op.fail("flags", f"another block has arrived as index {arriveIndex}", "give each block its own index")
        notice = arrivals[arriveIndex] = Notice.after(op, STORE)
        op.pipe = STORE
        op.record(Signal(notice.handover.moment))

    def Wait(self, waitIndex: int) -> None:
        """Issue nothing more until every block of the other group has called Arrive as often as this one has waited."""
        op, key = self._begin("Wait", "waitIndex", waitIndex, self._waiters, self._waits)
        rounds = op.state.core.launch.shared(_rounds)
        this_round = rounds[key]

        def describe() -> str:
            absent = next(index for index in range(self._arrivers + 1) if index not in this_round.arrivals)
            return f"for Arrive({absent}) on a GroupBarrier"

        help = help_with_hang(op, "every index of the arriving group must call Arrive once for each Wait")
        op.state.core.wait_until(lambda: len(this_round.arrivals) >= self._arrivers, describe, help)
        this_round.waits += 1
        if this_round.waits == self._waiters:
            del rounds[key]
        take_over(op, this_round.arrivals.values())

    def GetWorkspaceLen(self) -> int:
        """The bytes of global memory that it takes."""
        return max(self._arrivers, self._waiters) * _SLOT_BYTES

    def _begin(
        self, name: str, parameter: str, index: int, members: int, counts: dict[int, int]
    ) -> tuple[Instruction, tuple[int, int]]:
        op = Instruction(name)
        op.operands[parameter] = checked(f"{name}: {parameter}", index, U32)
        if index >= members:
            op.fail("bad-argument", f"{parameter} is {index}, but the group has {members} blocks")
        if self._workspace.any():
            help = "fill the workspace with zeros first, and use it for nothing else"
            op.report("flags", "the GroupBarrier's workspace holds other data", help)
        counts[index] += 1
        return op, (self._address, counts[index])
