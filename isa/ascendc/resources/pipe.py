"""TPipe: the owner of the unified buffer and of the event ids."""

from ....emulator.timing.pipes import SCALAR
from ..calls.sync import checked_flag, wait_for_all_pipes
from ..core.instruction import Instruction
from ..core.kinds import S32, checked
from ..core.state import VectorCore
from ..core.table import call
from ..operands.enums import HardEvent
from .arena import Arena
from .buffers import TBuf
from .pools import TBufPool, init_pool
from .queues import TQueBind

__all__ = ["GetTPipePtr", "TPipe"]


class _Live:
    """A core's one TPipe, which is destroyed when the kernel returns."""

    def __init__(self, state: VectorCore) -> None:
        self.pipe: TPipe | None = None
        self._core = state.core
        state.at_exit.append(self._destroy)

    def _destroy(self) -> None:
        if self.pipe is not None:
            with self._core.scoped("kernel exit"):
                self.pipe.Destroy()


class TPipe:
    """Hands out memory and event ids. A kernel has one at a time."""

    def __init__(self) -> None:
        self.Init()

    def Init(self) -> None:
        """Start afresh after Destroy."""
        op = Instruction("TPipe")
        live = op.state.part(_Live)
        if live.pipe is self:
            return
        if live.pipe is not None:
            help = "share the first one, or call its Destroy first"
            op.fail("queue-misuse", "another TPipe is still alive, and both would hand out the same memory", help)
        live.pipe = self
        op.state.reset_modes()
        if op.recorder is not None:
            op.recorder.display.modes(already=True)
        self._arena = Arena(f"the unified buffer of {op.chip.name}", 0, op.chip.ub_bytes, op.chip.most_buffers)

    def InitBuffer(self, que: TQueBind | TBuf, num: int | None = None, len: int | None = None) -> bool:
        """`InitBuffer(queue, num, len)` or `InitBuffer(buf, len)`. `len` is in bytes; `num=2` is double buffering."""
        self._arena.init_buffer(self._begin("InitBuffer"), que, num, len)
        return True

    def InitBufPool(self, bufPool: TBufPool, len: int, shareBuf: TBufPool | None = None) -> bool:
        """Give a pool `len` bytes of its own, or the very bytes of `shareBuf`."""
        init_pool(self._begin("InitBufPool"), self._arena, bufPool, len, shareBuf)
        return True

    def AllocEventID(self, evt: HardEvent) -> int:
        """The lowest free id of an event, reserved until ReleaseEventID."""
        return self._begin("AllocEventID").state.flags.take(checked("AllocEventID: evt", evt, HardEvent).name).id

    def FetchEventID(self, evt: HardEvent) -> int:
        """The lowest free id of an event. It is not reserved, so two calls in a row give the same one."""
        return self._begin("FetchEventID").state.flags.lowest_free(checked("FetchEventID: evt", evt, HardEvent).name).id

    def ReleaseEventID(self, evt: HardEvent, id: int) -> None:
        """Give back an id from AllocEventID."""
        op = self._begin("ReleaseEventID")
        event = checked("ReleaseEventID: evt", evt, HardEvent)
        op.state.flags.release(checked_flag(op, event, checked("ReleaseEventID: id", id, S32)))

    def Reset(self) -> None:
        """Wait for pending events and take back all memory. Queues and TBufs then need InitBuffer again."""
        self._arena.reset(self._begin("Reset"))

    def Destroy(self) -> None:
        """As Reset, then wait for all pipes. Afterwards another TPipe may be made."""
        wait_for_all_pipes(self._end("Destroy"))

    def DestroyWithoutPipeAll(self) -> None:
        """As Destroy, without the wait for all pipes."""
        self._end("DestroyWithoutPipeAll").record()

    def _is_alive(self) -> bool:
        return Instruction("TPipe").state.part(_Live).pipe is self

    def _end(self, name: str) -> Instruction:
        op = self._begin(name)
        self._arena.reset(op)
        op.state.part(_Live).pipe = None
        return op

    def _begin(self, name: str) -> Instruction:
        op = Instruction(name)
        if op.state.part(_Live).pipe is not self:
            op.fail("queue-misuse", "this TPipe has been destroyed, or belongs to another block", "make a new TPipe")
        return op


@call(SCALAR, on_every_chip=True)
def GetTPipePtr(op: Instruction) -> TPipe:
    """The TPipe that is alive"""
    pipe = op.state.part(_Live).pipe
    if pipe is None:
        op.fail("bad-argument", "there is no TPipe", "make one first: pipe = TPipe()")
    return pipe


GetTPipePtr.in_cpp()
