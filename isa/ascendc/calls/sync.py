"""Ordering between the pipes of one core."""

from enum import Enum

from ....emulator.core import fail
from ....emulator.timing.pipes import SCALAR, Barrier
from ..core.flags import Flag, flag_of
from ..core.instruction import Instruction
from ..core.kinds import S32, checked
from ..core.table import call
from ..operands.enums import HardEvent
from ..ordering.clocks import Clocks

__all__ = [
    "EVENT_ID0", "EVENT_ID1", "EVENT_ID2", "EVENT_ID3", "EVENT_ID4", "EVENT_ID5", "EVENT_ID6", "EVENT_ID7", "PIPE_ALL",
    "PIPE_MTE2", "PIPE_MTE3", "PIPE_S", "PIPE_V", "PipeBarrier", "SetFlag", "TQueSync", "WaitFlag", "pipe_t",
]  # fmt: skip

EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 = range(8)


class pipe_t(Enum):
    """S is the scalar unit, V the vector pipe, MTE2 copies into the unified buffer, and MTE3 copies out of it."""

    PIPE_S = "S"
    PIPE_V = "V"
    PIPE_MTE2 = "MTE2"
    PIPE_MTE3 = "MTE3"
    PIPE_ALL = "ALL"


PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL = pipe_t


def checked_flag(op: Instruction, event: HardEvent, number: int) -> Flag:
    if not 0 <= number < op.chip.event_ids:
        op.fail("bad-argument", f"the event id is {number}, but {op.chip.name} has ids 0 to {op.chip.event_ids - 1}")
    return flag_of(event.name, number)


def set_flag(op: Instruction, flag: Flag) -> None:
    """Record `op` as raising a flag."""
    op.pipe = flag.source
    op.operands["event"], op.operands["eventID"] = flag.event, flag.id
    op.state.part(Clocks).set_flag(flag)
    op.record(op.state.flags.set(flag, op.site))


def wait_flag(op: Instruction, flag: Flag) -> None:
    """Record `op` as waiting for a flag."""
    op.pipe = flag.destination
    op.operands["event"], op.operands["eventID"] = flag.event, flag.id
    work = op.state.flags.wait(flag)
    op.state.part(Clocks).wait_flag(flag)
    op.record(work)


def wait_for_all_pipes(op: Instruction) -> None:
    """Record `op` as stalling the scalar unit until every pipe has completed its work."""
    op.state.part(Clocks).wait_for_all()
    op.record_barrier()


@call(SCALAR, on_every_chip=True)
def SetFlag(op: Instruction, event: HardEvent, eventID: S32) -> None:
    """Raise a flag once the earlier work of the event's first pipe is complete"""
    set_flag(op, checked_flag(op, event, eventID))


@call(SCALAR, on_every_chip=True)
def WaitFlag(op: Instruction, event: HardEvent, eventID: S32) -> None:
    """Stall the event's second pipe until the flag is raised, and lower it. The SetFlag must come earlier"""
    wait_flag(op, checked_flag(op, event, eventID))


@call(SCALAR, on_every_chip=True)
def PipeBarrier(op: Instruction, pipe: pipe_t) -> None:
    """Let a pipe complete its earlier work before it starts more. PIPE_ALL waits for all of them"""
    if pipe is PIPE_S:
        op.fail("bad-argument", "PIPE_S is not allowed", "remove the barrier: the scalar unit is always in order")
    if pipe is PIPE_ALL:
        wait_for_all_pipes(op)
    else:
        op.pipe = pipe.value
        op.state.part(Clocks).wait_for(op.pipe, op.pipe)
        op.record(Barrier((pipe.value,)))


class TQueSync:
    """SetFlag and WaitFlag for the event from pipe `src` to pipe `dst`."""

    def __init__(self, src: pipe_t, dst: pipe_t) -> None:
        name = f"{checked('TQueSync: src', src, pipe_t).value}_{checked('TQueSync: dst', dst, pipe_t).value}"
        if name not in HardEvent.__members__:
            fail("bad-argument", f"TQueSync: there is no event from {src.name} to {dst.name}", "use PipeBarrier")
        self._event = HardEvent[name]

    def SetFlag(self, id: int) -> None:
        """Raise the flag once the earlier work of `src` is complete."""
        SetFlag(self._event, id)

    def WaitFlag(self, id: int) -> None:
        """Stall `dst` until the flag is raised, and lower it."""
        WaitFlag(self._event, id)


SetFlag.in_cpp("event")
WaitFlag.in_cpp("event")
PipeBarrier.in_cpp("pipe")
