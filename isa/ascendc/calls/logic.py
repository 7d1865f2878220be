"""Bitwise calls and shifts."""

import numpy as np

from ...numerics.integers import width
from ..core.instruction import Instruction
from ..core.kinds import S32
from ..core.table import Call
from ..operands.repeat_params import BinaryRepeatParams
from ..operands.tensors import LocalTensor
from ..shapes.elementwise import Lanes, elementwise, map_lanes
from ..shapes.forms import vector_forms
from ..shapes.sweep import Request
from ..undefined.flow import bit_by_bit

__all__ = ["And", "Not", "Or", "ShiftLeft", "ShiftRight"]


def _bitwise(name: str, meaning: str, combine: np.ufunc) -> Call:
    call = Call(name, f"{meaning}. On 32-bit tensors, which only the count form takes, count is in 16-bit units")

    @vector_forms(call, {"repeatParams": BinaryRepeatParams})
    def _(op: Instruction, request: Request, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor) -> None:
        op.require_types(op.same_type(src0=src0, src1=src1), dst.dtype)
        if dst.dtype.itemsize != 2:
            if request.count is None:
                op.fail("unsupported", f"only the count form takes {dst.dtype}", "ReinterpretCast to np.uint16")
            dst, src0, src1 = (tensor.ReinterpretCast(np.uint16) for tensor in (dst, src0, src1))
        sweep = request.sweep(op, 2)
        destination, *sources = request.operands(dst=dst, src0=src0, src1=src1)
        map_lanes(op, sweep, destination, sources, combine, flow=bit_by_bit)
        op.record_repeats(sweep.repeats, 2)

    return call


And = _bitwise("And", "dst = src0 & src1", np.bitwise_and)
Or = _bitwise("Or", "dst = src0 | src1", np.bitwise_or)


@elementwise(flow=bit_by_bit)
def Not(src: Lanes) -> Lanes:
    """dst = ~src"""
    return ~src


@elementwise(count_has_is_set_mask=True, flow=bit_by_bit)
def ShiftLeft(op: Instruction, src: Lanes, scalarValue: S32) -> Lanes:
    """dst = src << scalarValue, except that a signed lane keeps its sign bit"""
    _check_amount(op, src, scalarValue)
    wide, sign = src.astype(np.int64), np.iinfo(src.dtype).min
    return (wide << scalarValue & ~sign | wide & sign).astype(src.dtype)


@elementwise(count_has_is_set_mask=True, flow=bit_by_bit, carries_if="roundEn")
def ShiftRight(op: Instruction, src: Lanes, scalarValue: S32, roundEn: bool = False) -> Lanes:
    """dst = src >> scalarValue. Signed lanes shift their sign in, and with roundEn add the last bit shifted out"""
    _check_amount(op, src, scalarValue)
    wide = src.astype(np.int64)
    last_out = (wide << 1 >> scalarValue) & 1 if roundEn and src.dtype.kind == "i" else 0
    return ((wide >> scalarValue) + last_out).astype(src.dtype)


def _check_amount(op: Instruction, src: Lanes, amount: int) -> None:
    if not 0 <= amount <= width(src):
        op.fail("bad-argument", f"scalarValue is {amount}, but {src.dtype} shifts by 0 to {width(src)}")


for _call in (ShiftLeft, ShiftRight):
    _call.in_cpp("T:dst", also="T:dst U:")
