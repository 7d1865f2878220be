"""TBuf: scratch memory with no events."""

from numpy.typing import DTypeLike

from ....emulator.journal import Journal, Text
from ..core.instruction import Instruction
from ..core.kinds import U32, ElementType, checked
from ..core.state import BLOCK_BYTES
from ..core.storage import Allocation, bytes_in
from ..operands.enums import TPosition
from ..operands.tensors import LocalTensor, tensor_in, vector_position

__all__ = ["TBuf"]


class TBuf:
    """A buffer for temporaries. Nothing orders one pipe's use of it against another's."""

    _allocation: Allocation | None = None

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        self._position = vector_position("TBuf", pos)

    def Get(self, dtype: DTypeLike, len: int | None = None) -> LocalTensor:
        """The whole buffer as a tensor, or its first `len` elements."""
        return self._tensor(Instruction("Get"), dtype, len, 0)

    def GetWithOffset(self, dtype: DTypeLike, size: int, bufOffset: int) -> LocalTensor:
        """`size` elements, from byte `bufOffset` of the buffer."""
        return self._tensor(Instruction("GetWithOffset"), dtype, size, bufOffset)

    def AllocTensor(self, dtype: DTypeLike) -> LocalTensor:
        """As Get. Inferred: the manual leaves it out, but a TBuf inherits it and kernels use it."""
        return self._tensor(Instruction("AllocTensor"), dtype, None, 0)

    def FreeTensor(self, tensor: LocalTensor) -> None:
        """Inferred: it has no effect, since a TBuf has no events."""
        checked("FreeTensor: tensor", tensor, LocalTensor)

    def __repr__(self) -> str:
        return f"<TBuf {self._allocation or 'with no memory'}>"

    def _recorded_as(self, journal: Journal) -> Text:
        return Text(TBuf.__repr__(self))

    def _tensor(self, op: Instruction, dtype: DTypeLike, count: int | None, offset: int) -> LocalTensor:
        allocation = self._allocation
        if allocation is None:
            op.fail("bad-argument", "the TBuf has no memory", "call pipe.InitBuffer(buf, len) first")
        element = checked(f"{op.name}: the type", dtype, ElementType)
        offset = checked(f"{op.name}: bufOffset", offset, U32)
        if offset % BLOCK_BYTES:
            op.fail("ub-alignment", f"bufOffset is {offset} bytes, which is not a multiple of 32")
        size = None if count is None else bytes_in(checked(f"{op.name}: the size", count, U32), element)
        if size is not None and allocation.start + offset + size > allocation.end:
            message = f"{count} {element} from byte {offset} do not fit in {allocation}"
            op.report("tensor-overrun", message, "InitBuffer takes bytes, and this call elements")
        allocation.label(element)
        return tensor_in(allocation, element, offset, size)
