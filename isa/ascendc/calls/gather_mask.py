"""GatherMask: the lanes that a pattern chooses, packed together."""

from enum import Enum
from typing import Annotated

import numpy as np
from attrs import define

from ..core.instruction import Instruction
from ..core.kinds import U8, U16, U32, integer
from ..core.state import ALL_LANES, BLOCK_BYTES, REPEAT_BYTES
from ..core.storage import Region, retyped
from ..core.table import Call
from ..operands.tensors import LocalTensor
from ..shapes.overlap import forbid_feeding_forward
from ..shapes.sweep import Operand, Request, Strides, Sweep
from ..undefined.flow import unpacked

__all__ = ["GatherMask", "GatherMaskMode", "GatherMaskParams"]

# Each built-in pattern takes one lane in so many, starting from this one.
_PATTERNS = {1: (2, 0), 2: (2, 1), 3: (4, 0), 4: (4, 1), 5: (4, 2), 6: (4, 3), 7: (1, 0)}
_PATTERN_HELP = "1 and 2 take the even and the odd lanes, 3 to 6 one of every four, and 7 all"
_Pattern = Annotated[int, integer("uint8_t", min(_PATTERNS), max(_PATTERNS), help=_PATTERN_HELP)]


class GatherMaskMode(Enum):
    """Reserved by the vendor. It changes nothing."""

    VERSION_V1 = 0
    VERSION_V2 = 1


@define
class GatherMaskParams:
    """Strides are in blocks. `src1RepeatStride` leads from one repeat's bits in a pattern tensor to the next's."""

    src0BlockStride: U8 = 1
    repeatTimes: U16 = 0
    src0RepeatStride: U16 = 8
    src1RepeatStride: U8 = 8


GatherMask = Call(
    "GatherMask",
    "Pack the lanes of src0 that src1Pattern chooses into dst, and return their number. "
    "With reduceMode, mask counts the lanes of each repeat, or on the 310P of all",
    inferred="dst is left as it was after the last packed lane. In place is allowed while writes stay behind reads.",
)


@GatherMask.form("built-in pattern")
def _(
    op: Instruction,
    dst: LocalTensor,
    src0: LocalTensor,
    src1Pattern: _Pattern,
    reduceMode: bool,
    mask: U32,
    gatherMaskParams: GatherMaskParams,
    *,
    mode: GatherMaskMode = GatherMaskMode.VERSION_V2,
) -> int:
    period, first = _PATTERNS[src1Pattern]
    if period == 1 and op.chip.is_310p_family:
        op.fail("unsupported", f"{op.chip.name} has only patterns 1 to 6", "use DataCopy")
    sweep = _candidates(op, dst, src0, reduceMode, mask, gatherMaskParams)
    return _pack(op, sweep, dst, src0, gatherMaskParams, sweep.positions[1] % period == first)


@GatherMask.form("pattern tensor")
def _(
    op: Instruction,
    dst: LocalTensor,
    src0: LocalTensor,
    src1Pattern: LocalTensor,
    reduceMode: bool,
    mask: U32,
    gatherMaskParams: GatherMaskParams,
    *,
    mode: GatherMaskMode = GatherMaskMode.VERSION_V2,
) -> int:
    sweep = _candidates(op, dst, src0, reduceMode, mask, gatherMaskParams)
    wanted = np.dtype(f"u{src0.dtype.itemsize}")
    if src1Pattern.dtype != wanted:
        message = f"src1Pattern must hold {wanted} for a source of {src0.dtype}, not {src1Pattern.dtype}"
        op.fail("bad-argument", message, "use ReinterpretCast")
    repeat, lane = sweep.positions
    offsets = repeat * gatherMaskParams.src1RepeatStride * BLOCK_BYTES + lane // 8
    pattern = op.fetch(Region("src1Pattern", retyped(src1Pattern, np.dtype(np.uint8)), 1, offsets))
    chosen = unpacked(pattern).at(8 * np.arange(lane.size) + lane % 8)
    op.use(chosen.lane_marks(), "gives a count, and packs lanes, by undefined bits of src1Pattern")
    return _pack(op, sweep, dst, src0, gatherMaskParams, chosen.values, "GatherMask.tensor")


def _candidates(
    op: Instruction, dst: LocalTensor, src0: LocalTensor, counted: bool, mask: int, params: GatherMaskParams
) -> Sweep:
    """The lanes that the pattern chooses among. The call ends in normal mode, with `mask` in the mask register."""
    op.require_types(src0.dtype, dst.dtype)
    state = op.state
    state.counter_mode = counted
    request = Request(mask=mask if counted else ALL_LANES, repeats=params.repeatTimes)
    sweep = request.sweep(op, src0.dtype.itemsize, count_is_per_repeat=not op.chip.is_310p_family)
    state.mask, state.counter_mode = mask, False
    return sweep


def _pack(
    op: Instruction,
    sweep: Sweep,
    dst: LocalTensor,
    src0: LocalTensor,
    params: GatherMaskParams,
    chosen: np.ndarray,
    cost: str = "",
) -> int:
    size, repeat = src0.dtype.itemsize, sweep.positions[0][chosen]
    offsets = sweep.offsets(Operand("src0", src0, Strides(params.src0BlockStride, params.src0RepeatStride)))
    source, written = Region("src0", src0, size, offsets[sweep.active][chosen]), Region("dst", dst, repeat.size * size)
    data = op.fetch(source)
    forbid_feeding_forward(op, written, repeat, source, repeat)
    op.write(written, data)
    op.operands["rsvdCnt"] = repeat.size
    op.record_repeats(sweep.repeats * -(-sweep.lanes * size // REPEAT_BYTES), size, cost)
    return repeat.size


GatherMask.in_cpp()
