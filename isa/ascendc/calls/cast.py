"""Conversions between element types."""

from enum import Enum

import numpy as np

from ...numerics import Rounding, round_to_whole
from ..core.alu import Alu, is_integer
from ..core.instruction import Instruction
from ..core.storage import element_bits, retyped, type_name
from ..core.table import Call
from ..operands.repeat_params import UnaryRepeatParams
from ..operands.tensors import LocalTensor
from ..shapes.elementwise import map_lanes
from ..shapes.forms import vector_forms
from ..shapes.overlap import forbid_feeding_forward, forbid_overlap
from ..shapes.sweep import Operand, Request, Sweep
from ..undefined.data import joined
from ..undefined.flow import bit_by_bit, lane_by_lane, made_from
from .dequant import scale_to_half

__all__ = ["Cast", "RoundMode"]


class RoundMode(Enum):
    """RINT takes ties to even, and ROUND away from zero. NONE is RINT where rounding is needed, not truncation."""

    CAST_NONE = 0
    CAST_RINT = 1
    CAST_FLOOR = 2
    CAST_CEIL = 3
    CAST_ROUND = 4
    CAST_TRUNC = 5
    CAST_ODD = 6


ROUNDINGS = {
    RoundMode.CAST_NONE: Rounding.NEAREST_EVEN,
    RoundMode.CAST_RINT: Rounding.NEAREST_EVEN,
    RoundMode.CAST_FLOOR: Rounding.DOWN,
    RoundMode.CAST_CEIL: Rounding.UP,
    RoundMode.CAST_ROUND: Rounding.NEAREST_AWAY,
    RoundMode.CAST_TRUNC: Rounding.TOWARD_ZERO,
    RoundMode.CAST_ODD: Rounding.ODD,
}

Cast = Call(
    "Cast",
    "dst = src converted to the type of dst. float32 to float32 rounds to a whole number",
    inferred="of two int4 in a byte, the first is in the low bits.",
)


@vector_forms(Cast, {"repeatParams": UnaryRepeatParams})
def _(op: Instruction, request: Request, dst: LocalTensor, src: LocalTensor, roundMode: RoundMode) -> None:
    _require_mode(op, src.dtype, dst.dtype, roundMode)
    lane_bytes = max(src.dtype.itemsize, dst.dtype.itemsize)
    sweep = request.sweep(op, lane_bytes)
    destination, source = request.operands(dst=dst, src=src)
    rounding = ROUNDINGS[roundMode]
    if element_bits(dst.dtype) == 4:
        _to_int4(op, sweep, destination, source, rounding)
    elif element_bits(src.dtype) == 4:
        _from_int4(op, sweep, destination, source)
    elif (src.dtype, dst.dtype) == (np.int32, np.float16):
        map_lanes(op, sweep, destination, [source], lambda lanes: scale_to_half(op, lanes))
    else:
        map_lanes(op, sweep, destination, [source], lambda lanes: convert(op.state.alu, lanes, dst.dtype, rounding))
    op.record_repeats(sweep.repeats, lane_bytes)


def convert(alu: Alu, values: np.ndarray, dtype: np.dtype, rounding: Rounding) -> np.ndarray:
    if is_integer(dtype):
        return alu.to_integer(values, dtype, rounding)
    if values.dtype == dtype:
        # The vendor lists -0 as giving +0. Inferred: so does a negative fraction that rounds to zero.
        return (round_to_whole(values, rounding) + 0.0).astype(dtype)
    return alu.to_float(values, dtype, rounding)


def _require_mode(op: Instruction, source: np.dtype, destination: np.dtype, mode: RoundMode) -> None:
    modes = op.chip.cast_modes.get((type_name(source), type_name(destination)))
    if modes is None:
        reachable = ", ".join(to for start, to in op.chip.cast_modes if start == source.name) or "no other type"
        message = f"{op.chip.name} cannot convert {source} to {destination}"
        op.fail("unsupported", message, f"{source} converts to {reachable}")
    if mode.name.removeprefix("CAST_") not in modes:
        message = f"{op.chip.name} cannot convert {source} to {destination} with {mode.name}"
        op.fail("unsupported", message, f"use {', '.join(f'CAST_{each}' for each in modes)}")


def _to_int4(op: Instruction, sweep: Sweep, dst: Operand, src: Operand, rounding: Rounding) -> None:
    pairs, packed = _in_pairs(op, sweep, dst)
    read = sweep.region(src)
    source = op.fetch(read)
    lanes = op.state.alu.to_integer(source.values, np.dtype(np.int8), rounding)
    forbid_feeding_forward(op, pairs.region(packed), pairs.positions[0], read, sweep.positions[0])
    nibbles = (np.clip(lanes, -8, 7) if op.state.alu.saturates["CAST"] else lanes).view(np.uint8)
    halves = made_from(nibbles, source).reshape(-1, 2)
    both = bit_by_bit(lambda low, high: low & 0xF | high << 4, halves.at(np.s_[:, 0]), halves.at(np.s_[:, 1]))
    pairs.write(op, packed, both)


def _from_int4(op: Instruction, sweep: Sweep, dst: Operand, src: Operand) -> None:
    pairs, packed = _in_pairs(op, sweep, src)
    both = op.fetch(pairs.region(packed)).view(np.dtype(np.int8))
    forbid_overlap(op, sweep.region(dst), pairs.region(packed))
    low, high = bit_by_bit(lambda byte: byte << 4 >> 4, both), bit_by_bit(lambda byte: byte >> 4, both)
    lanes = joined(lambda *halves: np.stack(halves, axis=1).reshape(-1), low, high)
    sweep.write(op, dst, lane_by_lane(lambda each: each.astype(dst.tensor.dtype), lanes))


def _in_pairs(op: Instruction, sweep: Sweep, int4: Operand) -> tuple[Sweep, Operand]:
    """An int4 operand as bytes, and the sweep over those."""
    if (sweep.active[:, 0::2] != sweep.active[:, 1::2]).any():
        op.fail("bad-argument", "int4 lanes come two to a byte, so the count or mask must cover whole pairs")
    as_bytes = int4._replace(tensor=retyped(int4.tensor, np.dtype(np.uint8)))
    if sweep.mask is None:
        return Sweep(sweep.lanes // 2, sweep.repeats, count=sweep.count // 2), as_bytes
    mask = sum((sweep.mask >> 2 * pair & 1) << pair for pair in range(sweep.lanes // 2))
    return Sweep(sweep.lanes // 2, sweep.repeats, mask=mask), as_bytes


Cast.in_cpp("T:dst U:src", "T:valueIn U roundMode -> U")
