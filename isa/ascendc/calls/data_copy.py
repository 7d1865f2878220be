"""Copies in whole blocks: DataCopy in three directions, and Copy with a mask."""

from ....emulator.text import counted
from ....emulator.timing.pipes import LOAD, STORE, VECTOR
from ..core.instruction import Instruction
from ..core.kinds import U32, kind_of
from ..core.state import BLOCK_BYTES, REPEAT_BYTES, whole_blocks
from ..core.storage import Tensor, address_of, bytes_in, element_bits, place
from ..core.table import Call, Form, Parameter
from ..operands.copy_params import DataCopyParams
from ..operands.repeat_params import CopyRepeatParams
from ..operands.tensors import GlobalTensor, LocalTensor
from ..shapes.elementwise import map_lanes
from ..shapes.forms import MASK_FORMS, vector_forms
from ..shapes.overlap import forbid_overlap
from ..shapes.sweep import Request
from ..shapes.transfer import deliver, require_element_alignment, rows
from ..undefined.flow import as_move

__all__ = ["Copy", "DataCopy"]

DataCopy = Call(
    "DataCopy",
    "Copy whole 32-byte blocks into, out of or within the unified buffer. A count rounds down",
    inferred="the ND to NZ and slice forms do what the manual says. For ND to NZ the vendor's headers differ: in the "
    "matrix strides, dstNzNStride, the filling of a short block, and float32. Check those on a chip.",
)
Copy = Call("Copy", "dst = src, with a mask and vector strides. In counter mode the count is that of each repeat")


def _by_count(op: Instruction, dst: Tensor, src: Tensor, count: int) -> None:
    size = bytes_in(count, src.dtype)
    moved = size - size % BLOCK_BYTES
    if moved != size:
        message = f"{counted(count, 'element')} make {size} bytes, but only whole 32-byte blocks move: {moved} bytes"
        message += f"\nit copies from `{place(src)[0]}` to `{place(dst)[0]}`"
        help = f"round the count up to {whole_blocks(size) * 8 // element_bits(src.dtype)}"
        op.report(
            "copy-rounding", message, f"use DataCopyPad, or {help}" if "DataCopyPad" in op.chip.type_pairs else help
        )
    op.settings["count"] = count
    _copy_rows(op, dst, src, DataCopyParams(1, moved // BLOCK_BYTES))


def _by_params(op: Instruction, dst: Tensor, src: Tensor, repeatParams: DataCopyParams) -> None:
    del op.operands["repeatParams"]
    op.settings |= {name: getattr(repeatParams, name) for name in ("blockCount", "blockLen", "srcGap", "dstGap")}
    _copy_rows(op, dst, src, repeatParams)


def _copy_rows(op: Instruction, dst: Tensor, src: Tensor, shape: DataCopyParams) -> None:
    op.require_types(src.dtype, dst.dtype)
    require_element_alignment(op, dst=dst, src=src)
    size = shape.blockLen * BLOCK_BYTES
    read = rows("src", src, shape.blockCount, size, size + shape.srcGap * BLOCK_BYTES)
    written = rows("dst", dst, shape.blockCount, size, size + shape.dstGap * BLOCK_BYTES)
    data = op.fetch(read)
    if op.pipe == VECTOR and (address_of(dst), shape.dstGap) != (address_of(src), shape.srcGap):
        forbid_overlap(op, written, read)
    deliver(op, written, data, shape.blockCount)


for _pipe, _dst, _src in (
    (LOAD, LocalTensor, GlobalTensor),
    (STORE, GlobalTensor, LocalTensor),
    (VECTOR, LocalTensor, LocalTensor),
):
    _ends = Parameter("dst", kind_of(_dst)), Parameter("src", kind_of(_src))
    DataCopy.add(Form("count", [*_ends, Parameter("count", kind_of(U32))], _by_count, _pipe))
    DataCopy.add(Form("rows", [*_ends, Parameter("repeatParams", kind_of(DataCopyParams))], _by_params, _pipe))


@vector_forms(Copy, {"repeatParams": CopyRepeatParams}, forms=MASK_FORMS)
def _(op: Instruction, request: Request, dst: LocalTensor, src: LocalTensor) -> None:
    op.require_types(src.dtype, dst.dtype)
    size = dst.dtype.itemsize
    sweep = request.sweep(op, size, count_is_per_repeat=True)
    destination, source = request.operands(dst=dst, src=src)
    map_lanes(op, sweep, destination, [source], lambda lanes: lanes, flow=as_move)
    op.record_repeats(sweep.repeats * -(-sweep.lanes * size // REPEAT_BYTES), size)


DataCopy.in_cpp("T:dst", also="T:dst U:", length="dimValue")
