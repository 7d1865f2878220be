"""A stretch of the unified buffer that is handed out, front to back, to queues and TBufs."""

from typing import Annotated, Any, NoReturn

from ..core.instruction import Instruction
from ..core.kinds import U32, checked, integer
from ..core.state import BLOCK_BYTES, whole_blocks
from ..core.storage import Allocation, MemoryMap
from .buffers import TBuf
from .queues import QueueBuffer, TQueBind

__all__ = []

_BufferCount = Annotated[int, integer("uint8_t", 1, 255)]
FIRST_ARGUMENT = r"Init\w+\(\s*\*?(?:this->|(?:\w+::)+)?((?:[\w.\[\]]|->)+)\s*,"


class Arena:
    """`description` names the stretch in a finding."""

    def __init__(self, description: str, start: int, end: int, most_buffers: int) -> None:
        self._description = description
        self._start = self._next = start
        self._end = end
        self._most_buffers = most_buffers
        self._allocations: list[Allocation] = []
        self._owners: list[TQueBind | TBuf] = []
        self._pools: list[Arena] = []
        self._ub: object = None  # The unified buffer that a pool lies in, until its memory is taken back.

    def init_buffer(self, op: Instruction, owner: Any, num: Any, len: Any) -> None:
        """InitBuffer(queue, num, len), or InitBuffer(buf, len) with either of the two numbers left as None."""
        if isinstance(owner, TQueBind) and None not in (num, len):
            count = checked("InitBuffer: num", num, _BufferCount)
            taken = self._take(op, QueueBuffer, count, checked("InitBuffer: len", len, U32))
            owner._detach(op)
            owner._attach(taken)
        elif isinstance(owner, TBuf) and (num is None) != (len is None):
            size = checked("InitBuffer: len", num if len is None else len, U32)
            [owner._allocation] = taken = self._take(op, Allocation, 1, size)
        else:
            op.fail("bad-argument", "it takes (queue, num, len) or (TBuf, len), with len in bytes")
        self._adopt(owner, taken)

    def place(self, op: Instruction, owner: TQueBind | TBuf, name: str, start: int, size: int) -> None:
        """Give `owner` one more buffer, at an address that the user has chosen."""
        if start % BLOCK_BYTES:
            op.fail("ub-alignment", f"the address is {start}, not a multiple of 32")
        if not self._start <= start <= self._end - size:
            where = f"{self._description}, which has bytes {self._start} to {self._end - 1}"
            op.fail("ub-capacity", f"{size} bytes from byte {start} do not lie in {where}")
        if isinstance(owner, TQueBind):
            allocation = QueueBuffer(op.state, name, start, size)
            owner._attach([*owner._buffers, allocation])
        else:
            owner._allocation = allocation = Allocation(op.state, name, start, size)
        op.state.part(MemoryMap).add(allocation)
        self._allocations.append(allocation)
        self._adopt(owner, [allocation])

    def _adopt(self, owner: TQueBind | TBuf, allocations: list[Allocation]) -> None:
        for allocation in allocations:
            allocation.position = owner._position.name
        if owner not in self._owners:
            self._owners.append(owner)

    def divide(self, op: Instruction, size: int, most_buffers: int, shared: "Arena | None") -> "Arena":
        """A pool of `size` bytes, or one with the same start and end as `shared`."""
        memory, size = op.state.part(MemoryMap), whole_blocks(size)
        name = memory.name_from_source(FIRST_ARGUMENT, self._next)
        start, end = (self._next, self._next + size) if shared is None else (shared._start, shared._end)
        if start + size > end:
            op.fail("ub-capacity", f"len is {size} bytes, but the pool that it shares has {end - start}")
        if shared is None:
            if end > self._end:
                self._overfull(op, f"`{name}` needs {size} bytes")
            self._next = end
        pool = Arena(f"pool `{name}`", start, end, most_buffers)
        pool._ub, memory.pools_end = op.state.ub, max(memory.pools_end, end)
        self._pools.append(pool)
        return pool

    def is_live(self, op: Instruction) -> bool:
        return self._ub is op.state.ub

    def _take(self, op: Instruction, kind: type[Allocation], count: int, size: int) -> list[Any]:
        """`count` buffers of `size` bytes, each rounded up to whole blocks, named after the user's first argument."""
        memory, size = op.state.part(MemoryMap), whole_blocks(size)
        name = memory.name_from_source(FIRST_ARGUMENT, self._next)
        if self._next + count * size > self._end:
            self._overfull(op, f"`{name}` needs {count} x {size} bytes")
        if len(self._allocations) + count > self._most_buffers:
            message = f"{self._description} can be divided into at most {self._most_buffers} buffers"
            help = "carve several tensors out of one buffer"
            op.fail("ub-capacity", message, f"raise bufIDSize, or {help}" if self.is_live(op) else help)
        names = [f"{name}#{number}" for number in range(count)] if count > 1 else [name]
        taken = [kind(op.state, each, self._next + number * size, size) for number, each in enumerate(names)]
        for allocation in taken:
            memory.add(allocation)
        self._allocations += taken
        self._next += count * size
        return taken

    def rewind(self, op: Instruction) -> None:
        """Wait for every queue's pending events, and hand out from the front again. Owners keep their buffers."""
        for owner in self._owners:
            if isinstance(owner, TQueBind):
                owner.FreeAllEvent()
        for allocation in self._allocations:
            op.state.part(MemoryMap).remove(allocation)
        self._next, self._allocations = self._start, []

    def reset(self, op: Instruction) -> None:
        """Wait for every queue's pending events, and take all memory back."""
        for pool in self._pools:
            pool.reset(op)
        for owner in self._owners:
            if isinstance(owner, TQueBind):
                owner._detach(op)
            else:
                owner._allocation = None
        self.rewind(op)
        self._owners, self._pools, self._ub = [], [], None
        op.state.part(MemoryMap).pools_end = 0

    def _overfull(self, op: Instruction, need: str) -> NoReturn:
        left, total = self._end - self._next, self._end - self._start
        lines = [f"{need}, but {self._description} has {left} of its {total} bytes left", *map(str, self._allocations)]
        op.fail("ub-capacity", "\n".join(lines), "use smaller tiles or fewer buffers")
