"""Comparisons, which give one bit for each lane, and the compare mask register."""

from enum import Enum
from typing import Any

import numpy as np

from ....emulator.memory import UNDEFINED_BYTE
from ....emulator.text import counted
from ..core.instruction import Instruction
from ..core.kinds import Scalar
from ..core.registers import Register
from ..core.state import MASK_BITS, REPEAT_BYTES, VectorCore
from ..core.storage import Region, address_of, retyped
from ..core.table import Call, call
from ..operands.repeat_params import BinaryRepeatParams, UnaryRepeatParams
from ..operands.tensors import LocalTensor
from ..shapes.forms import MASK_FORMS, vector_forms
from ..shapes.overlap import forbid_overlap
from ..shapes.sweep import Request, Sweep
from ..undefined.data import Data
from ..undefined.flow import lane_by_lane, packed

__all__ = ["CMPMODE", "Compare", "CompareScalar", "Compares", "GetCmpMask", "SetCmpMask"]

BYTE = np.dtype(np.uint8)


class CMPMODE(Enum):
    LT = 0
    GT = 1
    EQ = 2
    LE = 3
    GE = 4
    NE = 5


_RELATIONS = {
    CMPMODE.LT: np.less,
    CMPMODE.GT: np.greater,
    CMPMODE.EQ: np.equal,
    CMPMODE.LE: np.less_equal,
    CMPMODE.GE: np.greater_equal,
    CMPMODE.NE: lambda a, b: (a < b) | (a > b),  # False for NaN, like every other mode and unlike IEEE 754.
}


class CompareMask(Register):
    """`compared_under` is the vector mask of the last Compare into it."""

    def __init__(self, state: VectorCore) -> None:
        super().__init__("cmpMask", MASK_BITS // 8, holds_bits=True)
        self.compared_under: int | None = None

    def held(self, op: Instruction) -> Data:
        if (data := op.recall(self)) is not None:
            return data
        mark = op.undefined(
            "what it takes from the unset compare mask", "call Compare with no dst, or SetCmpMask, first"
        )
        return Data.by_lane(np.full(MASK_BITS // 8, UNDEFINED_BYTE, BYTE), mark)


Compare = Call(
    "Compare",
    "One bit of dst for each lane, lowest first: whether src0 and src1 are so related. Always in whole repeats",
    inferred="with no dst, the bits of masked lanes in the compare mask become 0.",
)
Compares = Call("Compares", "As Compare, against a scalar")
CompareScalar = Compares.old_name("CompareScalar")


@vector_forms(Compare, {"repeatParams": BinaryRepeatParams})
def _(
    op: Instruction, request: Request, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmpMode: CMPMODE
) -> None:
    _compare_to_tensor(op, request, dst, cmpMode, {"src0": src0, "src1": src1})


@vector_forms(Compares, {"repeatParams": UnaryRepeatParams})
def _(
    op: Instruction, request: Request, dst: LocalTensor, src0: LocalTensor, src1Scalar: Scalar, cmpMode: CMPMODE
) -> None:
    _compare_to_tensor(op, request, dst, cmpMode, {"src0": src0}, src1Scalar)


@vector_forms(Compare, {"repeatParams": BinaryRepeatParams}, forms=MASK_FORMS, has_repeats=False)
def _(op: Instruction, request: Request, src0: LocalTensor, src1: LocalTensor, cmpMode: CMPMODE) -> None:
    dtype = op.same_type(src0=src0, src1=src1)
    op.require_types(dtype)
    if dtype.kind != "f":
        op.fail("unsupported", f"only the forms with a dst take {dtype}")
    sweep = request.sweep(op, dtype.itemsize)
    if sweep.repeats > 1:
        op.fail("bad-argument", f"the compare mask holds one repeat, but counter mode asks for {sweep.count} lanes")
    _, *sources = request.operands(dst=src0, src0=src0, src1=src1)
    truths = lane_by_lane(_RELATIONS[cmpMode], *(op.fetch(sweep.region(source)) for source in sources))
    every_bit = Sweep(MASK_BITS, 1, mask=sum(1 << lane for lane in sweep.positions[1].tolist()))
    register = op.state.part(CompareMask)
    op.keep(register, packed(every_bit.spread(truths, False)))
    register.compared_under, op.is_lanewise = op.state.mask, True
    op.record_repeats(1, dtype.itemsize)


def _compare_to_tensor(
    op: Instruction, request: Request, dst: LocalTensor, mode: CMPMODE, tensors: dict[str, LocalTensor], *scalar: Any
) -> None:
    """The mask argument and the mask register are neither used nor changed, and nor are the strides of dst."""
    dtype = op.same_type(**tensors)
    op.require_types(dtype)
    if dtype.kind != "f" and mode is not CMPMODE.EQ:
        op.fail("unsupported", f"{dtype} can only be compared with CMPMODE.EQ", "Cast to float32 first")
    if dst.dtype.kind not in "iu":
        op.fail("bad-argument", f"dst receives bits, so it must hold uint8, not {dst.dtype}")
    lanes = REPEAT_BYTES // dtype.itemsize
    repeats, dropped = (request.repeats, 0) if request.count is None else divmod(request.count, lanes)
    if dropped:
        message = f"it works in whole repeats of {lanes} lanes, and drops the last {counted(dropped, 'element')}"
        op.report("copy-rounding", message, f"round count up to {(repeats + 1) * lanes}")
    sweep = Sweep(lanes, repeats)
    request.show(op, sweep)
    regions = [sweep.region(source) for source in request.operands(dst=dst, **tensors)[1:]]
    sides = [*map(op.fetch, regions), *(Data(np.array(op.scalar("src1Scalar", value, dtype))) for value in scalar)]
    written = Region("dst", retyped(dst, BYTE), sweep.count // 8, holds_bits=True)
    for region in regions:
        if address_of(region.tensor) != address_of(dst):
            forbid_overlap(op, written, region)
    op.is_lanewise = True
    op.write(written, packed(lane_by_lane(_RELATIONS[mode], *sides)))
    op.record_repeats(repeats, dtype.itemsize)


def _register_in(name: str, tensor: LocalTensor) -> Region:
    return Region(name, retyped(tensor, BYTE), MASK_BITS // 8, alignment=16, holds_bits=True)


@call(on_every_chip=True)
def GetCmpMask(op: Instruction, dst: LocalTensor) -> None:
    """Store the 128 bits of the compare mask"""
    op.is_lanewise = True
    op.write(_register_in("dst", dst), op.state.part(CompareMask).held(op))
    op.record_repeats(1, 2)


@call(on_every_chip=True)
def SetCmpMask(op: Instruction, src: LocalTensor) -> None:
    """Load the 128 bits of the compare mask, for the forms of Select that take no mask argument"""
    op.is_lanewise = True
    op.keep(op.state.part(CompareMask), op.fetch(_register_in("src", src)).copy())
    op.record_repeats(1, 2)


Compare.in_cpp("T:src0 U:dst", "T:src0")
Compares.in_cpp("T:src0 U:dst")
