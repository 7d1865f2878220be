"""Modes that stay in force until they are changed: saturation, and atomic copies to global memory."""

from enum import Enum

from ....emulator.timing.pipes import SCALAR
from ..core.instruction import Instruction
from ..core.kinds import U8, ElementType
from ..core.table import call
from ..shapes.sticky import StickyState

__all__ = [
    "DisableDmaAtomic", "GetCtrlSpr", "GetSaturationFlag", "SaturationMode", "SetAtomicAdd", "SetAtomicMax",
    "SetAtomicMin", "SetAtomicNone", "SetAtomicType", "SetCtrlSpr", "SetSaturationFlag",
]  # fmt: skip


class SaturationMode(Enum):
    """FLOAT governs half and bfloat16 results, INT integer arithmetic, and CAST conversions to integers."""

    FLOAT = 0
    INT = 2
    CAST = 3


@call(SCALAR, inferred="FLOAT starts off, as the vendor's table of edge values says; its page on SetCtrlSpr differs.")
def SetSaturationFlag(op: Instruction, mode: SaturationMode, enableSat: bool) -> None:
    """Choose whether results that overflow are clamped. Only CAST starts on"""
    op.state.alu.saturates[mode.name] = enableSat
    op.record()


@call(SCALAR)
def GetSaturationFlag(op: Instruction, mode: SaturationMode) -> bool:
    """Whether results that overflow are clamped"""
    op.record()
    return op.state.alu.saturates[mode.name]


@call(SCALAR)
def SetCtrlSpr(op: Instruction, startBit: U8, endBit: U8, value: bool) -> None:
    """Write bit 48 of the control register, which is 0 where half and bfloat16 results saturate"""
    _require_saturation_bit(op, startBit, endBit)
    op.state.alu.saturates["FLOAT"] = not value
    op.record()


@call(SCALAR, inferred="bit 48 starts as 1, as the vendor's table of edge values implies; its page says 0.")
def GetCtrlSpr(op: Instruction, startBit: U8, endBit: U8) -> int:
    """Read bit 48 of the control register"""
    _require_saturation_bit(op, startBit, endBit)
    op.record()
    return int(not op.state.alu.saturates["FLOAT"])


def _require_saturation_bit(op: Instruction, first: int, last: int) -> None:
    if (first, last) != (48, 48):
        message = f"bits {first} to {last} are asked for, but the manual gives only bit 48 for {op.chip.name}"
        op.fail("unsupported", message, "use SetSaturationFlag or SetAtomicAdd")


@call(SCALAR)
def SetAtomicAdd(op: Instruction, T: ElementType) -> None:
    """Make every later copy to global memory add to what is there, as elements of type T"""
    _set_atomic(op, "add", T)


@call(SCALAR)
def SetAtomicMax(op: Instruction, T: ElementType) -> None:
    """Make every later copy to global memory keep the larger value, as elements of type T"""
    _set_atomic(op, "maximum", T)


@call(SCALAR)
def SetAtomicMin(op: Instruction, T: ElementType) -> None:
    """Make every later copy to global memory keep the smaller value, as elements of type T"""
    _set_atomic(op, "minimum", T)


@call(SCALAR)
def SetAtomicType(op: Instruction, T: ElementType) -> None:
    """Change the type in which atomic copies combine elements"""
    op.require_types(T)
    op.state.atomic_type = T
    op.record()


@call(SCALAR, on_every_chip=True)
def DisableDmaAtomic(op: Instruction) -> None:
    """Make copies to global memory overwrite again"""
    op.state.atomic = None
    op.record()


SetAtomicNone = DisableDmaAtomic.old_name("SetAtomicNone")


def _set_atomic(op: Instruction, alu_method: str, dtype: ElementType) -> None:
    op.require_types(dtype)
    op.state.atomic, op.state.atomic_type = alu_method, dtype
    op.state.part(StickyState).atomic.switched_on(op)
    op.record()


SetSaturationFlag.in_cpp("mode")
GetSaturationFlag.in_cpp("mode")
SetCtrlSpr.in_cpp("startBit endBit")
GetCtrlSpr.in_cpp("startBit endBit")
