"""The mask register and its mode."""

from enum import Enum

from ....emulator.timing.pipes import SCALAR
from ..core.instruction import Instruction
from ..core.kinds import Count, ElementType, Word
from ..core.state import ALL_LANES
from ..core.table import Call, call
from ..shapes.sticky import StickyState
from ..shapes.sweep import first_lanes

__all__ = ["MaskMode", "ResetMask", "SetMaskCount", "SetMaskNorm", "SetVectorMask"]

setter = call(SCALAR, on_every_chip=True)


class MaskMode(Enum):
    NORMAL = 0
    COUNTER = 1


@setter
def SetMaskCount(op: Instruction) -> None:
    """Enter counter mode: the mask register is a number of elements, and repeatTime is ignored"""
    op.state.counter_mode = True
    op.state.part(StickyState).counter.switched_on(op)
    op.record()


@setter
def SetMaskNorm(op: Instruction) -> None:
    """Enter normal mode: the mask register has a bit for each lane. Its contents stay"""
    op.state.counter_mode = False
    op.record()


@setter
def ResetMask(op: Instruction) -> None:
    """Set every bit of the mask register. The mode stays"""
    _set(op, ALL_LANES)


SetVectorMask = Call(
    "SetVectorMask",
    "Write the mask register, high word first. With MaskMode.COUNTER, len is stored as it is. The mode stays",
    pipe=SCALAR,
    on_every_chip=True,
)


@SetVectorMask.form("length")
def _by_length(op: Instruction, T: ElementType, len: Count, *, mode: MaskMode = MaskMode.NORMAL) -> None:
    _set(op, len if mode is MaskMode.COUNTER else first_lanes(len))


@SetVectorMask.form("bit-mask")
def _by_bits(
    op: Instruction, T: ElementType, maskHigh: Word, maskLow: Word, *, mode: MaskMode = MaskMode.NORMAL
) -> None:
    _set(op, maskHigh << 64 | maskLow)


@SetVectorMask.form("length")
def _(op: Instruction, T: ElementType, mode: MaskMode, len: Count) -> None:
    _by_length(op, T, len, mode=mode)


@SetVectorMask.form("bit-mask")
def _(op: Instruction, T: ElementType, mode: MaskMode, maskHigh: Word, maskLow: Word) -> None:
    _by_bits(op, T, maskHigh, maskLow, mode=mode)


def _set(op: Instruction, mask: int) -> None:
    op.state.mask = op.state.part(StickyState).chosen_mask = op.settings["mask"] = mask
    op.record()


SetVectorMask.in_cpp("T mode")
