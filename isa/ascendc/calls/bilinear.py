"""BilinearInterpolation: weighted sums of gathered blocks."""

from functools import reduce
from typing import Annotated

import numpy as np

from ..core.instruction import Instruction
from ..core.kinds import U16, BitMask, integer
from ..core.state import ALL_LANES, BLOCK_BYTES, BLOCKS_PER_REPEAT
from ..core.storage import Region
from ..core.table import Call
from ..operands.tensors import LocalTensor
from ..shapes.forms import mask_forms
from ..shapes.sweep import Operand, Request, Strides
from ..undefined.flow import lane_by_lane

__all__ = ["BilinearInterpolation"]

_Repeats = Annotated[int, integer("uint8_t", 1, 255, "repeat-range")]
_RowOffset = Annotated[int, integer("uint16_t", 128, 65534)]

BilinearInterpolation = Call(
    "BilinearInterpolation",
    "Each of vRepeat rows of dst = the sum over hRepeat repeats of 8 gathered blocks of src0, weighted by src1",
    inferred="products and sums round to half, in order. sharedTmpBuffer is left as it was.",
)


@mask_forms(BilinearInterpolation)
def _(
    op: Instruction,
    dst: LocalTensor,
    src0: LocalTensor,
    src0Offset: LocalTensor,
    src1: LocalTensor,
    mask: BitMask,
    hRepeat: _Repeats,
    repeatMode: bool,
    dstBlkStride: U16,
    vROffset: _RowOffset,
    vRepeat: _Repeats,
    sharedTmpBuffer: LocalTensor,
) -> None:
    op.require_types(op.same_type(dst=dst, src0=src0, src1=src1))
    size, alu, repeats = dst.dtype.itemsize, op.state.alu, hRepeat * vRepeat
    if src0Offset.dtype != np.uint32:
        op.fail("bad-argument", f"src0Offset must hold uint32, not {src0Offset.dtype}")
    table = Region("src0Offset", src0Offset, 4 * BLOCKS_PER_REPEAT * repeats)
    offsets = op.read(table, "takes an address from").astype(np.int64)
    if (offsets % BLOCK_BYTES).any() or vROffset * size % BLOCK_BYTES:
        op.fail(
            "ub-alignment", "every byte offset in src0Offset, and vROffset elements, must be a multiple of 32 bytes"
        )
    gathered = Region("src0", src0, BLOCK_BYTES, offsets, listed_in=table)
    blocks = op.fetch(gathered).reshape(vRepeat, hRepeat, BLOCKS_PER_REPEAT, -1)
    weights = op.fetch(Region("src1", src1, size * repeats * (BLOCKS_PER_REPEAT if repeatMode else 1)))
    products = lane_by_lane(alu.multiply, blocks, weights.reshape(vRepeat, hRepeat, -1, 1))
    terms = [products.at(np.s_[:, number]) for number in range(hRepeat)]
    rows = lane_by_lane(lambda *each: reduce(alu.add, each), *terms).reshape(vRepeat, -1)

    op.state.mask, op.state.counter_mode = ALL_LANES, False
    strides = Strides(dstBlkStride, vROffset * size // BLOCK_BYTES)
    sweep = Request(mask=mask, repeats=vRepeat, strides=(strides,)).sweep(op, size)
    sweep.write(op, Operand("dst", dst, strides), rows.at(sweep.active))
    op.record_repeats(3 * repeats + vRepeat, size)  # A gather, a product and a sum for each; then the rows.
