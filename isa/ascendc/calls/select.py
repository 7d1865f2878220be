"""Select: each lane from one of two sources, as a bit says."""

from enum import Enum

import numpy as np
from attrs import evolve

from ..core.instruction import Instruction
from ..core.kinds import RepeatTime, Scalar
from ..core.state import MASK_BITS
from ..core.storage import Region, address_of, retyped
from ..core.table import Call
from ..operands.repeat_params import BinaryRepeatParams
from ..operands.tensors import LocalTensor, tensor_at
from ..shapes.forms import strides_in, vector_forms
from ..shapes.overlap import Overlap, check_overlap
from ..shapes.sweep import Request
from ..undefined.data import Data, joined
from ..undefined.flow import steered, unpacked
from .compare import BYTE, CompareMask

__all__ = ["SELMODE", "Select"]

_REGISTER_BYTES = MASK_BITS // 8
_SCRATCH_COPIES = 32


class SELMODE(Enum):
    """CMPMASK_SPR uses the same bits in every repeat. The other two modes take fresh bits for each."""

    VSEL_CMPMASK_SPR = 0
    VSEL_TENSOR_SCALAR_MODE = 1
    VSEL_TENSOR_TENSOR_MODE = 2


Select = Call("Select", "dst = src0 where the lane's bit of selMask is 1, and src1 where it is 0")
_with_mask_argument = vector_forms(Select, {"repeatParams": BinaryRepeatParams})


@_with_mask_argument
def _(
    op: Instruction,
    request: Request,
    dst: LocalTensor,
    selMask: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    selMode: SELMODE,
) -> None:
    _require_tensor_mode(op, selMode)
    if selMode is SELMODE.VSEL_CMPMASK_SPR:
        op.keep(op.state.part(CompareMask), op.fetch(_bits_in(op, selMask, _REGISTER_BYTES)).copy())
    else:
        _leave_in_compare_mask(op, np.uint32(address_of(selMask)))
    bits = None if selMode is SELMODE.VSEL_CMPMASK_SPR else selMask
    _select(op, evolve(request, is_set_mask=True), bits, {"dst": dst, "src0": src0, "src1": src1})


@_with_mask_argument
def _(
    op: Instruction,
    request: Request,
    dst: LocalTensor,
    selMask: LocalTensor,
    src0: LocalTensor,
    src1: Scalar,
    selMode: SELMODE,
) -> None:
    if selMode is not SELMODE.VSEL_TENSOR_SCALAR_MODE:
        op.fail("bad-argument", f"src1 is a scalar, but {selMode.name} takes a tensor", "use VSEL_TENSOR_SCALAR_MODE")
    op.require_types(src0.dtype, dst.dtype)
    scalar = op.scalar("src1", src1, dst.dtype)
    _leave_in_compare_mask(op, scalar)
    _select(op, evolve(request, is_set_mask=True), selMask, {"dst": dst, "src0": src0}, Data(np.array([scalar])))


@Select.form("compare-mask")
def _(
    op: Instruction,
    selMode: SELMODE,
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    repeatTime: RepeatTime,
    repeatParams: BinaryRepeatParams,
) -> None:
    _require_tensor_mode(op, selMode)
    register, bits = op.state.part(CompareMask), None
    if selMode is not SELMODE.VSEL_CMPMASK_SPR:
        address = register.held(op).view(np.dtype(np.uint32)).at(np.s_[:1])
        op.use(address.lane_marks(), "takes the address of its bits from an undefined compare mask")
        bits = tensor_at(op, int(address.values[0]), BYTE)
    follows_compare = bits is None and register.compared_under == op.state.mask
    request = Request(repeats=repeatTime, strides=strides_in(repeatParams), means_to_inherit=follows_compare)
    _select(op, request, bits, {"dst": dst, "src0": src0, "src1": src1})


@Select.form("compare-mask")
def _(
    op: Instruction,
    dst: LocalTensor,
    selMask: LocalTensor,
    src0: LocalTensor,
    repeatTime: RepeatTime,
    repeatParams: BinaryRepeatParams,
) -> None:
    request = Request(repeats=repeatTime, strides=strides_in(repeatParams))
    scalar = op.state.part(CompareMask).held(op).view(dst.dtype).at(np.s_[:1])
    _select(op, request, selMask, {"dst": dst, "src0": src0}, scalar)


def _select(
    op: Instruction, request: Request, bits: LocalTensor | None, tensors: dict[str, LocalTensor], *scalar: Data
) -> None:
    """With no tensor of `bits`, every repeat uses those of the compare mask."""
    dtype = op.same_type(**tensors)
    op.require_types(dtype)
    sweep = request.sweep(op, dtype.itemsize)
    dst, *sources = request.operands(**tensors)
    repeat, lane = sweep.positions
    if bits is None:
        packed, numbers = op.state.part(CompareMask).held(op), lane
    else:
        numbers = repeat * sweep.lanes + lane
        packed = op.fetch(_bits_in(op, bits, int(numbers[-1]) // 8 + 1 if numbers.size else 0))
    written, regions = sweep.region(dst), [sweep.region(source) for source in sources]
    choices = [*map(op.fetch, regions), *scalar]
    for source, region in zip(sources, regions, strict=True):
        check_overlap(op, sweep, dst, source, written, region, Overlap.IN_PLACE)
    takes_src0 = unpacked(packed).at(numbers)
    chosen = joined(lambda src0, src1: np.where(takes_src0.values, src0, src1), *choices)
    sweep.write(op, dst, steered(chosen, takes_src0), written)
    op.record_repeats(sweep.repeats, dtype.itemsize)


def _bits_in(op: Instruction, tensor: LocalTensor, size: int) -> Region:
    if tensor.dtype.kind not in "iu":
        op.fail("bad-argument", f"selMask holds bits, so it must be of an unsigned type, not {tensor.dtype}")
    return Region("selMask", retyped(tensor, BYTE), size, holds_bits=True)


def _require_tensor_mode(op: Instruction, mode: SELMODE) -> None:
    if mode is SELMODE.VSEL_TENSOR_SCALAR_MODE:
        op.fail("bad-argument", f"src1 is a tensor, but {mode.name} takes a scalar", "use VSEL_TENSOR_TENSOR_MODE")


def _leave_in_compare_mask(op: Instruction, value: np.generic) -> None:
    """The scalar, or the address of the bits, reaches the hardware by way of the scratch area and the compare mask."""
    op.use_scratch(_SCRATCH_COPIES * value.itemsize)
    op.keep(op.state.part(CompareMask), Data(np.full(_REGISTER_BYTES // value.itemsize, value).view(BYTE)))


Select.in_cpp("T:dst U:selMask", "T:dst selMode")
