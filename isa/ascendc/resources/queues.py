"""Queues: buffers that pass from one pipe to another, with the flags that make that safe."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, NoReturn

from numpy.typing import DTypeLike

from ....emulator.core import fail
from ....emulator.journal import Journal, Text
from ....emulator.sites import UNKNOWN_SITE
from ..calls.sync import set_flag, wait_flag
from ..core.flags import Flag
from ..core.instruction import Instruction
from ..core.kinds import S32, U8, ElementType, checked
from ..core.state import VectorCore
from ..core.storage import Allocation, MemoryMap, Region, home_of
from ..operands.enums import TPosition
from ..operands.tensors import LocalTensor, tensor_in, vector_position

__all__ = ["TQue", "TQueBind"]


class _Stage(Enum):
    FREE = "free"
    ALLOCATED = "allocated"
    QUEUED = "in the queue"
    DEQUEUED = "dequeued"


class QueueBuffer(Allocation):
    """`flag` is the forward event while it is in the queue, and the release event while it is free."""

    kind = "queue"

    def __init__(self, state: VectorCore, name: str, start: int, size: int) -> None:
        super().__init__(state, name, start, size)
        self.stage = _Stage.FREE
        self.changed_at = UNKNOWN_SITE
        self.flag: Flag | None = None
        self._lease_in_use = 0
        self._copied_in: dict[tuple[int, int], Region] = {}

    def note_copy_in(self, region: Region) -> None:
        self._copied_in[region.extent()] = region

    def forget_last_tile(self, op: Instruction) -> None:
        """The vendor promises nothing of a new tensor's contents. Kernels do rely on padding that they filled in once,
        so only what was copied in for the buffer's last user becomes undefined."""
        if self._copied_in:
            help = "copy in as many elements as are used, or leave the rest out with a smaller count or a mask"
            mark = op.undefined("the data of an earlier tile", help)
            for region in self._copied_in.values():
                op.spoil(region, mark)
            self._copied_in.clear()

    def history(self) -> str:
        since = "" if self.changed_at is UNKNOWN_SITE else f" since {self.changed_at.file}:{self.changed_at.line}"
        return f"`{self.name}` is {self.stage.value}{since}"

    def check_use(self, op: Instruction, operand: str, lease: int) -> None:
        if lease == self.lease:
            self._lease_in_use = lease
        if self.stage is _Stage.FREE:
            message = f"{operand} is used after FreeTensor\n{self.history()}"
            op.report("queue-misuse", message, "free the tensor after its last use")
        elif lease != self.lease == self._lease_in_use:
            # An old tensor that merely stands in for the new one works on the chip. Here both are in use.
            message = f"{operand} was freed, and its buffer now holds another tensor\n{self.history()}"
            op.report("queue-misuse", message, "free the tensor after its last use, or use the newer one")
        elif self.stage is _Stage.QUEUED and self.flag and op.pipe == self.flag.destination:
            message = f"{operand} is still in its queue, so nothing makes {op.pipe} wait for it\n{self.history()}"
            op.report("queue-misuse", message, "call DeQue, and use the tensor that it returns")

    def await_flag(self, op: Instruction) -> None:
        """Record `op` as waiting for this buffer's flag, if it has one, and give the id back."""
        flag, self.flag = self.flag, None
        if flag is None:
            op.record()
        else:
            op.state.flags.release(flag)
            wait_flag(op, flag)


class _Held:
    """How many queue buffers a core has allocated at each position."""

    def __init__(self, state: VectorCore) -> None:
        self.count = dict.fromkeys(TPosition, 0)


def _pipes_between(what: str, src: Any, dst: Any) -> tuple[str, str]:
    """The pipe that fills a buffer and the one that empties it. Positions decide, not what the kernel does."""
    for position in (src, dst):
        if position is not TPosition.GM or src is dst:
            vector_position(what, position)
    return ("MTE2", "V") if src is TPosition.GM else ("V", "MTE3") if dst is TPosition.GM else ("MTE2", "MTE3")


class TQueBind:
    """A queue from position `src` to `dst`. `depth` is how many tensors may wait in it; 0 selects the in-place forms.

    The number of buffers, and so double buffering, is chosen in `TPipe.InitBuffer`. `mask` must be 0.
    """

    # A debugger may look at a subclass's instance before this class has been initialised.
    _buffers: Sequence[QueueBuffer] = ()
    _text: Text | None = None

    def __init__(self, src: TPosition, dst: TPosition, depth: int, mask: int = 0) -> None:
        if checked(f"{type(self).__name__}: mask", mask, S32):
            message = f"{type(self).__name__}: a mask converts layouts for the cube unit, which is not modelled"
            fail("unsupported", message, "leave it 0")
        self._pipes = _pipes_between(type(self).__name__, src, dst)
        self._position = dst if src is TPosition.GM else src
        self._depth = checked(f"{type(self).__name__}: depth", depth, U8)
        self._attach([])

    def AllocTensor(self, wanted: DTypeLike | LocalTensor, /) -> LocalTensor:
        """The next free buffer as a tensor of a type, once its last user has finished. In place: give a tensor."""
        op = self._begin("AllocTensor")
        in_turn = [*self._buffers[self._next :], *self._buffers[: self._next]]
        buffer = next((each for each in in_turn if each.stage is _Stage.FREE), None)
        if buffer is None:
            self._fail(op, "the queue has no free buffer", "call FreeTensor first, or give InitBuffer more buffers")
        held = op.state.part(_Held).count
        held[self._position] += 1
        if held[self._position] > op.chip.most_buffers_per_position:
            message = (
                f"{op.chip.name} allows {op.chip.most_buffers_per_position} buffers at {self._position.name} at once"
            )
            buffers = [each for each in op.state.part(MemoryMap).allocations() if isinstance(each, QueueBuffer)]
            message += "".join(f"\n{each.history()}" for each in buffers if each.stage is not _Stage.FREE)
            op.fail("queue-misuse", message, "free one first, or carve several tensors out of one buffer")
        self._next = self._buffers.index(buffer) + 1
        buffer.lease += 1
        self._move(op, buffer, _Stage.ALLOCATED)
        tensor = self._hand_over(op, buffer, wanted)
        buffer.forget_last_tile(op)
        return tensor

    def EnQue(self, *args: Any) -> bool:
        """`EnQue(tensor)`, or `EnQue(src, dst, tensor)` to choose the event from two other positions."""
        op = self._begin("EnQue")
        (filler, emptier), tensor = self._split(op, args)
        buffer = self._buffer_of(op, tensor)
        if buffer.stage in (_Stage.FREE, _Stage.QUEUED):
            self._fail(op, f"the tensor is {buffer.stage.value} already", "enqueue each allocated tensor once")
        if self._depth and len(self._waiting) == self._depth:
            self._fail(op, f"the queue is full: its depth is {self._depth}", "call DeQue first, or raise the depth")
        self._waiting.append(buffer)
        self._move(op, buffer, _Stage.QUEUED)
        buffer.flag = op.state.flags.take(f"{filler}_{emptier}")
        set_flag(op, buffer.flag)
        return True

    def DeQue(self, *args: Any) -> LocalTensor:
        """`DeQue(dtype)` or `DeQue(src, dst, dtype)`: the oldest tensor, once filled. In place: `DeQue(tensor)`."""
        op = self._begin("DeQue")
        (filler, emptier), wanted = self._split(op, args)
        if not self._waiting:
            self._fail(op, "the queue is empty", "call EnQue first")
        named = home_of(wanted) if isinstance(wanted, LocalTensor) else None
        buffer = named if named in self._waiting else self._waiting[0]
        assert isinstance(buffer, QueueBuffer) and buffer.flag is not None
        if buffer.flag.event != f"{filler}_{emptier}":
            message = f"it waits for {filler}_{emptier}, but EnQue set {buffer.flag.event}, so the core would hang"
            self._fail(op, message, "give EnQue and DeQue the same positions")
        self._waiting.remove(buffer)
        self._move(op, buffer, _Stage.DEQUEUED)
        return self._hand_over(op, buffer, wanted)

    def FreeTensor(self, tensor: LocalTensor) -> None:
        """Give a buffer back. The next AllocTensor of it waits until the emptying pipe has got this far."""
        op = self._begin("FreeTensor")
        buffer = self._buffer_of(op, tensor)
        if buffer.stage is _Stage.FREE:
            op.report("queue-misuse", f"the tensor is freed twice\n{buffer.history()}", "remove one FreeTensor")
            return
        if buffer.stage is _Stage.QUEUED:
            op.report("queue-misuse", f"the tensor is still in the queue\n{buffer.history()}", "call DeQue first")
            self._waiting.remove(buffer)
            buffer.await_flag(op)
        op.state.part(_Held).count[self._position] -= 1
        self._move(op, buffer, _Stage.FREE)
        buffer.flag = op.state.flags.take("_".join(reversed(self._pipes)))
        set_flag(op, buffer.flag)

    def FreeAllEvent(self) -> None:
        """Wait for the release events of all free buffers, so that other queues can have their ids."""
        for buffer in self._buffers:
            if buffer.stage is _Stage.FREE and buffer.flag is not None:
                buffer.await_flag(Instruction("FreeAllEvent"))

    def VacantInQue(self) -> bool:
        """Whether EnQue has room."""
        return len(self._waiting) < self._depth

    def HasTensorInQue(self) -> bool:
        """Whether DeQue would succeed."""
        return bool(self._waiting)

    def GetTensorCountInQue(self) -> int:
        """The number of tensors enqueued and not yet dequeued."""
        return len(self._waiting)

    def HasIdleBuffer(self) -> bool:
        """Whether AllocTensor would succeed."""
        return any(buffer.stage is _Stage.FREE for buffer in self._buffers)

    def __repr__(self) -> str:
        where = f"{self._position.name} `{self._name()}`: {self._stages()}" if self._buffers else "with no buffers"
        return f"<{type(self).__name__} {where}>"

    def _recorded_as(self, journal: Journal) -> Text:
        self._text = self._text or Text(TQueBind.__repr__(self))
        return self._text

    def _name(self) -> str:
        return self._buffers[0].name.removesuffix("#0")

    def _stages(self) -> str:
        """Those of the buffers, in order."""
        return ", ".join([each.stage.value for each in self._buffers])

    def _show(self, stages: str | None, already: bool) -> None:
        self._text = None
        if self._buffers and (recorder := self._buffers[0].state.recorder) is not None:
            recorder.display.show(f"queue {self._name()}", stages, already)

    def _move(self, op: Instruction, buffer: QueueBuffer, stage: _Stage) -> None:
        buffer.stage, buffer.changed_at = stage, op.site
        if op.recorder is not None:
            self._show(self._stages(), already=False)

    def _attach(self, buffers: list[QueueBuffer]) -> None:
        self._show(None, already=True)
        self._buffers = buffers
        self._waiting: list[QueueBuffer] = []
        self._next = 0
        self._show(self._stages(), already=True)

    def _detach(self, op: Instruction) -> None:
        """Settle every flag and give up the buffers."""
        self.FreeAllEvent()
        for buffer in self._waiting:
            message = f"`{buffer.name}` is enqueued and never dequeued, so its flag would leak into the next kernel"
            op.state.core.report("queue-misuse", message, "match every EnQue with a DeQue", buffer.changed_at)
            buffer.await_flag(Instruction(op.name))
        op.state.part(_Held).count[self._position] -= sum(each.stage is not _Stage.FREE for each in self._buffers)
        self._attach([])

    def _begin(self, name: str) -> Instruction:
        op = Instruction(name)
        if not self._buffers or self._buffers[0].bytes is not op.state.ub:
            op.fail("queue-misuse", "the queue has no buffers", "call pipe.InitBuffer(queue, num, len) first")
        return op

    def _split(self, op: Instruction, args: tuple[Any, ...]) -> tuple[tuple[str, str], Any]:
        if len(args) not in (1, 3):
            last = "tensor" if op.name == "EnQue" else "dtype"
            op.fail("bad-argument", f"it takes ({last}) or (src, dst, {last}), not {len(args)} arguments")
        return (self._pipes if len(args) == 1 else _pipes_between(op.name, *args[:2])), args[-1]

    def _buffer_of(self, op: Instruction, tensor: LocalTensor) -> QueueBuffer:
        buffer = home_of(checked(f"{op.name}: tensor", tensor, LocalTensor))
        if buffer not in self._buffers:
            self._fail(
                op, f"the tensor is not from this queue: it is {tensor._title()}", "use the queue that allocated it"
            )
        op.operands["tensor"] = tensor
        return buffer

    def _hand_over(self, op: Instruction, buffer: QueueBuffer, wanted: Any) -> LocalTensor:
        if isinstance(wanted, LocalTensor):
            tensor = wanted
            tensor._become(tensor_in(buffer, tensor.dtype))
        else:
            tensor = tensor_in(buffer, checked(f"{op.name}: the type", wanted, ElementType))
        op.operands["tensor"] = tensor
        buffer.label(tensor.dtype)
        buffer.await_flag(op)
        return tensor

    def _fail(self, op: Instruction, message: str, help: str) -> NoReturn:
        op.fail("queue-misuse", "\n".join([message, *(buffer.history() for buffer in self._buffers)]), help)


class TQue(TQueBind):
    """`TQue(VECIN, depth)` leads from copy-in to the vector pipe, and `TQue(VECOUT, depth)` from there to copy-out."""

    def __init__(self, pos: TPosition, depth: int, mask: int = 0) -> None:
        # Inferred: VECCALC, which the vendor's debug build refuses, has the events of a queue from VECIN to VECOUT.
        ends = {TPosition.VECIN: (TPosition.GM, pos), TPosition.VECOUT: (pos, TPosition.GM)}
        super().__init__(*ends.get(vector_position("TQue", pos), (pos, pos)), depth, mask)
