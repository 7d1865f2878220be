"""Conversions that scale: CastDequant, AddDeqRelu, and the register that holds their scale."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from attrs import define, field

from ....emulator.timing.pipes import SCALAR
from ...numerics import Rounding, round_to_whole
from ..core.alu import Alu
from ..core.instruction import Instruction
from ..core.kinds import FloatScalar, Scalar, integer
from ..core.state import BLOCK_BYTES, REPEAT_BYTES
from ..core.storage import Region
from ..core.table import Call
from ..operands.repeat_params import UnaryRepeatParams
from ..operands.tensors import LocalTensor
from ..shapes.elementwise import Lanes, elementwise, map_lanes
from ..shapes.forms import vector_forms
from ..shapes.overlap import forbid_feeding_forward
from ..shapes.sweep import Operand, Request, Sweep
from ..undefined.data import Data
from ..undefined.flow import lane_by_lane

__all__ = ["AddDeqRelu", "CastDeq", "CastDequant", "SetDeqScale", "VdeqInfo"]

# A setting is a 64-bit word: a float32 scale of which 10 fraction bits count, a 9-bit offset, and a sign mode.
_SCALE_BITS, _OFFSET_AT, _SIGNED_AT = 0xFFFF_E000, 37, 46
_TABLE_ENTRIES = 16
_Offset = Annotated[int, integer("int16_t", -(1 << 15), (1 << 15) - 1)]


@define
class VdeqInfo:
    """A scale, an offset and a sign mode for each of the 16 lanes of a block."""

    vdeqScale: Sequence[FloatScalar] = field(factory=lambda: [0.0] * _TABLE_ENTRIES)
    vdeqOffset: Sequence[_Offset] = field(factory=lambda: [0] * _TABLE_ENTRIES)
    vdeqSignMode: Sequence[bool] = field(factory=lambda: [False] * _TABLE_ENTRIES)


def _scale(op: Instruction, wanted: type, arguments: str) -> Any:
    value = op.state.dequant_scale
    if not isinstance(value, wanted):
        problem = "no scale has been set" if value is None else "the last SetDeqScale set another kind of scale"
        op.fail("bad-argument", problem, f"call SetDeqScale({arguments}) first")
    return value


def _setting(scale: Any, offset: int, is_signed: bool) -> np.uint64:
    return np.uint64(int(np.float32(scale).view(np.uint32)) | (offset & 0x1FF) << _OFFSET_AT | is_signed << _SIGNED_AT)


SetDeqScale = Call(
    "SetDeqScale",
    "Set the scale of CastDequant, AddDeqRelu and Cast from int32 to half",
    pipe=SCALAR,
    on_every_chip=True,
)


@SetDeqScale.form("half")
def _(op: Instruction, scale: Scalar) -> None:
    op.state.dequant_scale = op.scalar("scale", scale, np.dtype(np.float16))
    op.record()


@SetDeqScale.form("offset")
def _(op: Instruction, scale: Scalar, offset: _Offset, signMode: bool) -> None:
    op.state.dequant_scale = _setting(scale, offset, signMode)
    op.record()


@SetDeqScale.form("table")
def _(op: Instruction, vdeq: LocalTensor, vdeqInfo: VdeqInfo) -> None:
    columns = vdeqInfo.vdeqScale, vdeqInfo.vdeqOffset, vdeqInfo.vdeqSignMode
    if vdeq.dtype.itemsize != 8 or any(len(column) != _TABLE_ENTRIES for column in columns):
        op.fail("bad-argument", f"vdeq must hold uint64, and each list of vdeqInfo {_TABLE_ENTRIES} entries")
    op.write(Region("vdeq", vdeq, 8 * _TABLE_ENTRIES), np.array(list(map(_setting, *columns))))
    op.state.dequant_scale = vdeq.ReinterpretCast(np.uint64)
    op.record()


def scale_to_half(op: Instruction, values: np.ndarray) -> np.ndarray:
    """int32 lanes times the half scale. Inferred: the exact product is rounded once."""
    return op.state.alu.to_float(values * np.float64(_scale(op, np.float16, "scale")), np.dtype(np.float16))


@elementwise(inferred="the exact product of the sum and the scale is rounded once.", spoils_sources_on_910b=True)
def AddDeqRelu(op: Instruction, alu: Alu, src0: Lanes, src1: Lanes) -> Lanes:
    """dst = Relu((src0 + src1) * scale), from int32 to half, with the scale of SetDeqScale"""
    # The 910B has no such instruction, so the vendor keeps the sums in the scratch area.
    if not op.chip.is_310p_family:
        op.use_scratch(max(src0.nbytes, op.operands.get("repeatTime", 0) * REPEAT_BYTES))
    return alu.relu(scale_to_half(op, alu.add(src0, src1)))


CastDequant = Call(
    "CastDequant",
    "dst = src * scale + offset, saturated. 8-bit results fill half of each block: the upper half if halfBlock",
    inferred="the sum is exact and rounds once, with ties to even.",
)
CastDeq = CastDequant.old_name("CastDeq")


@vector_forms(CastDequant, {"repeatParams": UnaryRepeatParams})
def _(
    op: Instruction,
    request: Request,
    dst: LocalTensor,
    src: LocalTensor,
    *,
    isVecDeq: bool = True,
    halfBlock: bool = True,
) -> None:
    op.require_types(src.dtype, dst.dtype)
    sweep = request.sweep(op, src.dtype.itemsize)
    destination, source = request.operands(dst=dst, src=src)
    if dst.dtype == np.float16:
        map_lanes(op, sweep, destination, [source], lambda lanes: scale_to_half(op, lanes))
    else:
        if isVecDeq:
            table = Region("vdeq", _scale(op, LocalTensor, "vdeq, vdeqInfo"), 8 * _TABLE_ENTRIES)
            settings = op.fetch(table).at(sweep.positions[1] % _TABLE_ENTRIES)
        else:
            settings = Data(np.array([_scale(op, np.uint64, "scale, offset, signMode")]))
        written, read = _half_blocks(sweep, destination, halfBlock), sweep.region(source)
        results = lane_by_lane(lambda *lanes: _dequantise(*lanes).astype(dst.dtype), op.fetch(read), settings)
        forbid_feeding_forward(op, written, sweep.positions[0], read, sweep.positions[0])
        op.write(written, results)
    has_table = isVecDeq and dst.dtype != np.float16
    op.record_repeats(sweep.repeats, src.dtype.itemsize, "CastDequant.table" if has_table else "")


def _dequantise(values: np.ndarray, settings: np.ndarray) -> np.ndarray:
    scale = (settings & _SCALE_BITS).astype(np.uint32).view(np.float32).astype(np.float64)
    offset = (settings >> _OFFSET_AT).astype(np.int16) << 7 >> 7
    lowest = np.where(settings >> _SIGNED_AT & 1, -128, 0)
    whole = np.nan_to_num(round_to_whole(values * scale + offset, Rounding.NEAREST_EVEN))
    return np.clip(whole, lowest, lowest + 255).astype(np.int16)


def _half_blocks(sweep: Sweep, dst: Operand, upper: bool) -> Region:
    """The 16 lanes of each source block go to one half of a destination block."""
    starts = sweep.offsets(dst._replace(tensor=LocalTensor(np.int16)))[sweep.active]
    within = starts % BLOCK_BYTES
    return Region(dst.name, dst.tensor, 1, starts - within // 2 + upper * BLOCK_BYTES // 2)


AddDeqRelu.in_cpp("", also="T: U:")
CastDequant.in_cpp("T:dst U:src")
