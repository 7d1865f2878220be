"""TBufPool: a part of the unified buffer that the stages of a kernel use in turn."""

from typing import Annotated

from ..core.instruction import Instruction
from ..core.kinds import U32, checked, integer
from ..operands.enums import TPosition
from ..operands.tensors import vector_position
from .arena import Arena
from .buffers import TBuf
from .queues import TQueBind

__all__ = ["TBufPool"]

_BufferLimit = Annotated[int, integer("uint32_t", 1, 16)]


class TBufPool:
    """Hands out the memory that InitBufPool gave it, as at most `bufIDSize` buffers."""

    def __init__(self, pos: TPosition, bufIDSize: int = 4) -> None:
        vector_position("TBufPool", pos)
        self._most_buffers = checked("TBufPool: bufIDSize", bufIDSize, _BufferLimit)
        self._arena: Arena | None = None

    def InitBuffer(self, que: TQueBind | TBuf, num: int | None = None, len: int | None = None) -> bool:
        """As `TPipe.InitBuffer`, from the pool's memory."""
        op = Instruction("InitBuffer")
        self._memory(op).init_buffer(op, que, num, len)
        return True

    def InitBufPool(self, bufPool: "TBufPool", len: int, shareBuf: "TBufPool | None" = None) -> bool:
        """As `TPipe.InitBufPool`, from the pool's memory."""
        op = Instruction("InitBufPool")
        init_pool(op, self._memory(op), bufPool, len, shareBuf)
        return True

    def Reset(self) -> None:
        """End a stage: wait for the queues' events. The buffers stay, and InitBuffer starts from the front again."""
        op = Instruction("Reset")
        self._memory(op).rewind(op)

    def _memory(self, op: Instruction) -> Arena:
        if self._arena is None or not self._arena.is_live(op):
            op.fail("bad-argument", "the TBufPool has no memory", "call pipe.InitBufPool(pool, len) first")
        return self._arena


def init_pool(op: Instruction, parent: Arena, pool: TBufPool, size: int, shared: TBufPool | None) -> None:
    checked("InitBufPool: bufPool", pool, TBufPool)
    over = None if shared is None else checked("InitBufPool: shareBuf", shared, TBufPool)._memory(op)
    pool._arena = parent.divide(op, checked("InitBufPool: len", size, U32), pool._most_buffers, over)
