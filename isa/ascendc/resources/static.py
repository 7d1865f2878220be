"""Memory without a TPipe's queues: tensors laid end to end, and the free end of the unified buffer."""

from enum import Enum
from typing import Any

from ....emulator.timing.pipes import SCALAR
from ..core.instruction import Instruction
from ..core.kinds import checked
from ..core.state import BLOCK_BYTES, VectorCore
from ..core.storage import MemoryMap
from ..core.table import call
from ..operands.enums import TPosition
from ..operands.tensors import LocalTensor, tensor_in, vector_position

__all__ = ["Hardware", "LocalMemAllocator", "PopStackBuffer"]


class Hardware(Enum):
    """A physical memory. All but GM and UB are the cube unit's."""

    GM = 0
    UB = 1
    L1 = 2
    L0A = 3
    L0B = 4
    L0C = 5
    BIAS = 6
    FIXBUF = 7


class _Made:
    def __init__(self, state: VectorCore) -> None:
        self.allocator = False


class LocalMemAllocator:
    """Places static tensors one after another from address 0. A kernel has one, and orders its pipes with flags."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        op = Instruction("LocalMemAllocator")
        if checked("LocalMemAllocator: hard", hard, Hardware) is not Hardware.UB:
            op.fail("unsupported", f"{hard.name} is not the unified buffer, and the cube unit is not modelled")
        made = op.state.part(_Made)
        if made.allocator:
            op.fail("bad-argument", "there is one already, and both would hand out the same memory", "share the first")
        made.allocator = True
        self._next = 0

    def Alloc(self, *args: Any) -> LocalTensor:
        """`Alloc(dtype, tileSize)` or `Alloc(pos, dtype, tileSize)`: the next `tileSize` elements, not rounded up."""
        op = Instruction("Alloc")
        if len(args) not in (2, 3):
            op.fail("bad-argument", f"it takes (dtype, tileSize) or (pos, dtype, tileSize), not {len(args)} arguments")
        if self._next % BLOCK_BYTES:
            message = f"the tensor before ends at byte {self._next}, so this one would not start on a multiple of 32"
            op.fail("ub-alignment", message, "make every tileSize a whole number of 32-byte blocks")
        tensor = LocalTensor(args[-2], args[0] if len(args) == 3 else TPosition.VECCALC, self._next, args[-1])
        self._next += tensor.GetLength()
        return tensor

    def GetCurAddr(self) -> int:
        """The first free byte."""
        return self._next


@call(SCALAR, on_every_chip=True)
def PopStackBuffer(op: Instruction, pos: TPosition, popLocal: LocalTensor) -> bool:
    """Point popLocal at all that lies above the last allocation, which high-level calls also use for temporaries"""
    vector_position(op.name, pos)
    popLocal._become(tensor_in(op.state.part(MemoryMap).free_end(), popLocal.dtype))
    return True


PopStackBuffer.in_cpp()
