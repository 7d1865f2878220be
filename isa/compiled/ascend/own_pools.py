"""Buffers whose addresses the user's code chooses: by EXTERN_IMPL_BUFPOOL, or by giving InitBuffer tuples."""

from ...ascendc.core.instruction import Instruction
from ...ascendc.core.state import whole_blocks
from ...ascendc.core.storage import MemoryMap
from ...ascendc.operands.enums import TPosition
from ...ascendc.resources.arena import FIRST_ARGUMENT, Arena
from ...ascendc.resources.buffers import TBuf
from ...ascendc.resources.pipe import TPipe
from ...ascendc.resources.pools import TBufPool
from ...ascendc.resources.queues import TQueBind
from .dispatch import Bridge, function

_RECEIVER = r"(\w+)(?:\.|->)InitBufHandle"


class OwnPool(TBufPool):
    """The cursor and the count are the user's to keep. A slot is the chip's record of one buffer."""

    def __init__(self, pos: TPosition, bufIDSize: int) -> None:
        super().__init__(pos)
        self._most_buffers = bufIDSize
        self.Init()

    def Init(self) -> None:
        self._cursor: int | None = None
        self._count = 0
        self._slots: dict[int, TQueBind | TBuf] = {}
        self._arena_of_cursor: Arena | None = self._arena

    def Reset(self) -> None:
        super().Reset()
        self.Init()

    def GetCurAddr(self) -> int:
        arena = self._current(Instruction("GetCurAddr"))
        return arena._start if self._cursor is None else self._cursor

    def SetCurAddr(self, curAddr: int) -> None:
        self._current(Instruction("SetCurAddr"))
        self._cursor = curAddr

    def GetCurBufSize(self) -> int:
        self._current(Instruction("GetCurBufSize"))
        return self._count

    def SetCurBufSize(self, curBufSize: int) -> None:
        self._count = curBufSize

    def place(self, op: Instruction, owner: TQueBind | TBuf, slot: int, name: str, start: int, size: int) -> None:
        arena = self._current(op)
        if not 0 <= slot < self._most_buffers:
            op.fail(
                "ub-capacity", f"it would be buffer {slot}, but the pool has {self._most_buffers}", "raise BUFID_SIZE"
            )
        if self._slots.setdefault(slot, owner) is not owner:
            message = f"handle {slot} is another queue's or TBuf's, and sharing one is not modelled"
            op.fail("unsupported", message, "give each buffer its own handle; their addresses may be the same")
        arena.place(op, owner, name, start, size)

    def _current(self, op: Instruction) -> Arena:
        """Each InitBufPool starts the pool afresh."""
        arena = self._memory(op)
        if arena is not self._arena_of_cursor:
            self.Init()
        return arena


class _Started:
    """How many buffers InitStartBufHandle announced, by the id of their owner."""

    def __init__(self, bridge: Bridge) -> None:
        self.counts: dict[int, int] = {}


@function("InitStartBufHandle")
def _start(bridge: Bridge, owner: TQueBind | TBuf, num: int) -> None:
    op = Instruction("InitStartBufHandle")
    if isinstance(owner, TQueBind):
        owner._detach(op)
    elif num != 1:
        op.fail("bad-argument", f"num is {num}, but a TBuf has one buffer")
    bridge.part(_Started).counts[id(owner)] = num


@function("InitBufHandle")
def _place(bridge: Bridge, owner: TQueBind | TBuf, pool: OwnPool, index: int, slot: int, start: int, size: int) -> None:
    op, counts = Instruction("InitBufHandle"), bridge.part(_Started).counts
    count, placed = counts.get(id(owner), 0), len(owner._buffers) if isinstance(owner, TQueBind) else 0
    if index >= count:
        op.fail("bad-argument", f"index is {index}, but InitStartBufHandle has announced {count} more buffers")
    if index != placed:
        op.fail("unsupported", f"index is {index} where {placed} comes next, and another order is not modelled")
    if index == count - 1:
        del counts[id(owner)]
    name = op.state.part(MemoryMap).name_from_source(_RECEIVER, start)
    pool.place(op, owner, slot + index, name, start, size)


@function("InitBuffer.placed")
def _place_all(bridge: Bridge, pipe: TPipe, queue: TQueBind | TBuf, starts: list[int], sizes: list[int]) -> None:
    op = pipe._begin("InitBuffer")
    if not isinstance(queue, TQueBind):
        op.fail("bad-argument", "only a queue can be given addresses")
    queue._detach(op)
    name = op.state.part(MemoryMap).name_from_source(FIRST_ARGUMENT, starts[0])
    for number, (start, size) in enumerate(zip(starts, sizes, strict=True)):
        pipe._arena.place(op, queue, f"{name}#{number}" if len(starts) > 1 else name, start, whole_blocks(size))
