"""VectorPadding: for each block, the padding that would stand next to it."""

from typing import Annotated

import numpy as np

from ..core.instruction import Instruction
from ..core.kinds import integer
from ..core.state import BLOCK_BYTES
from ..core.table import Call
from ..operands.repeat_params import UnaryRepeatParams
from ..operands.tensors import LocalTensor
from ..shapes.forms import vector_forms
from ..shapes.overlap import forbid_overlap
from ..shapes.sweep import Request

__all__ = ["VectorPadding"]

EDGE, SYMMETRIC, REFLECT = range(3)
_MODES = "0 repeats the edge element, 1 mirrors the block, and 2 mirrors it without the edge element"
_PadMode = Annotated[int, integer("uint8_t", EDGE, REFLECT, help=_MODES)]

VectorPadding = Call(
    "VectorPadding",
    "Each block of dst = the padding to the left of that block of src, or to its right if padSide",
    inferred="modes 1 and 2, the right side and 32-bit lanes: the vendor prints numbers only for mode 0 on the left "
    "in half, and sketches the rest. Use in place is not documented, and is reported.",
)


def padding(blocks: np.ndarray, mode: int, right: bool) -> np.ndarray:
    """For the block `abcd`: mode 0 gives `aaaa` or `dddd`, mode 1 `dcba`, and mode 2 `0dcb` or `cba0`."""
    if mode == EDGE:
        return np.broadcast_to(blocks[:, -1:] if right else blocks[:, :1], blocks.shape)
    mirrored = blocks[:, ::-1]  # Inferred, as is all below.
    if mode == SYMMETRIC:
        return mirrored
    zero = np.zeros_like(blocks[:, :1])
    return np.hstack([mirrored[:, 1:], zero] if right else [zero, mirrored[:, :-1]])


@vector_forms(VectorPadding, {"repeatParams": UnaryRepeatParams})
def _(op: Instruction, request: Request, dst: LocalTensor, src: LocalTensor, padMode: _PadMode, padSide: bool) -> None:
    op.require_types(src.dtype, dst.dtype)
    size = src.dtype.itemsize
    sweep = request.sweep(op, size)
    destination, source = request.operands(dst=dst, src=src)
    # The mask limits only what is written: whole blocks are read.
    whole = sweep.in_whole_blocks(size)
    blocks = op.fetch(whole.region(source)).reshape(-1, BLOCK_BYTES // size)
    forbid_overlap(op, sweep.region(destination), whole.region(source))
    padded = blocks.moved(lambda each: padding(each, padMode, padSide))
    sweep.write(op, destination, padded.reshape(-1).at(sweep.active[whole.active]))
    op.record_repeats(sweep.repeats, size)
