"""DataCopyPad: rows of any length. In the unified buffer each row still takes whole blocks."""

from typing import Any

import numpy as np

from ....emulator.memory import UNDEFINED_BYTE
from ....emulator.timing.pipes import LOAD, SCALAR, STORE
from ..core.instruction import Instruction
from ..core.kinds import ElementType, Scalar
from ..core.state import BLOCK_BYTES, whole_blocks
from ..core.table import Call
from ..operands.copy_params import DataCopyExtParams, DataCopyPadExtParams, DataCopyPadParams, DataCopyParams
from ..operands.tensors import GlobalTensor, LocalTensor
from ..shapes.transfer import deliver, rows
from ..undefined.data import Data, joined

__all__ = ["DataCopyPad", "SetPadValue"]

DataCopyPad = Call(
    "DataCopyPad",
    "Copy rows of blockLen bytes. Coming in, each is padded to whole blocks; going out, exactly its bytes are written",
    inferred="with DataCopyParams too, blockLen and the gap in global memory are in bytes; "
    "and an integer paddingValue in DataCopyPadParams is the padding's bits.",
)
SetPadValue = Call("SetPadValue", "Set what DataCopyPad pads with when isPad is false", pipe=SCALAR)


@SetPadValue.form()
def _set_pad_value(op: Instruction, T: ElementType, paddingValue: Scalar) -> None:
    op.require_types(T)
    op.state.pad_value = op.scalar("paddingValue", paddingValue, T)
    op.record()


@SetPadValue.form()
def _(op: Instruction, paddingValue: Scalar) -> None:
    if not isinstance(paddingValue, np.generic):
        op.fail("bad-argument", "a Python number has no element type", "write SetPadValue(np.float16, value)")
    _set_pad_value(op, paddingValue.dtype, paddingValue)


@DataCopyPad.form("copy-in", LOAD)
def _copy_in(
    op: Instruction,
    dst: LocalTensor,
    src: GlobalTensor,
    dataCopyParams: DataCopyExtParams,
    padParams: DataCopyPadExtParams,
) -> None:
    count, size = _check_rows(op, dst, src, dataCopyParams)
    left, right, itemsize = padParams.leftPadding, padParams.rightPadding, dst.dtype.itemsize
    if max(left, right) * itemsize > BLOCK_BYTES:
        message = f"padding of {left} and {right} elements is more than 32 bytes on a side"
        op.fail("bad-argument", message, f"pad with at most {BLOCK_BYTES // itemsize} elements")
    data = op.fetch(rows("src", src, count, size, size + dataCopyParams.srcStride)).reshape(count, size // itemsize)
    slot = whole_blocks(size + (left + right) * itemsize)

    def pad(elements: np.ndarray, filler: np.ndarray) -> np.ndarray:
        padded = np.full((count, slot // itemsize), filler)
        padded[:, left : left + size // itemsize] = elements
        return padded

    # With no padding asked for, the rest of the last block repeats the row's first element, whatever isPad says.
    padded = joined(pad, data, _padding(op, padParams, dst.dtype) if left or right else data.at(np.s_[:, :1]))
    deliver(op, rows("dst", dst, count, slot, slot + dataCopyParams.dstStride * BLOCK_BYTES), padded, count)


@DataCopyPad.form("copy-out", STORE)
def _copy_out(op: Instruction, dst: GlobalTensor, src: LocalTensor, dataCopyParams: DataCopyExtParams) -> None:
    count, size = _check_rows(op, dst, src, dataCopyParams)
    data = op.fetch(rows("src", src, count, size, whole_blocks(size) + dataCopyParams.srcStride * BLOCK_BYTES))
    deliver(op, rows("dst", dst, count, size, size + dataCopyParams.dstStride), data, count)


@DataCopyPad.form("copy-in", LOAD)
def _(
    op: Instruction, dst: LocalTensor, src: GlobalTensor, dataCopyParams: DataCopyParams, padParams: DataCopyPadParams
) -> None:
    value = padParams.paddingValue
    if isinstance(value, int | np.integer):  # The C++ field is a uint64_t, whatever the tensors hold.
        value = np.array([int(value) % (1 << 64)], np.uint64).view(dst.dtype)[0]
    padding = DataCopyPadExtParams(padParams.isPad, padParams.leftPadding, padParams.rightPadding, value)
    _copy_in(op, dst, src, _extended(dataCopyParams), padding)


@DataCopyPad.form("copy-out", STORE)
def _(op: Instruction, dst: GlobalTensor, src: LocalTensor, dataCopyParams: DataCopyParams) -> None:
    _copy_out(op, dst, src, _extended(dataCopyParams))


def _extended(shape: DataCopyParams) -> DataCopyExtParams:
    return DataCopyExtParams(shape.blockCount, shape.blockLen, shape.srcGap, shape.dstGap)


def _check_rows(op: Instruction, dst: Any, src: Any, shape: DataCopyExtParams) -> tuple[int, int]:
    """The number of rows and the bytes in each."""
    op.require_types(src.dtype, dst.dtype)
    if shape.blockLen % src.dtype.itemsize:
        message = f"blockLen is {shape.blockLen} bytes, which is no whole number of {src.dtype}"
        op.fail("bad-argument", message, f"blockLen is in bytes: multiply the element count by {src.dtype.itemsize}")
    del op.operands["dataCopyParams"]
    op.settings |= {name: getattr(shape, name) for name in ("blockCount", "blockLen", "srcStride", "dstStride")}
    return (shape.blockCount, shape.blockLen) if shape.blockLen else (0, src.dtype.itemsize)


def _padding(op: Instruction, params: DataCopyPadExtParams, dtype: np.dtype) -> Data:
    if not params.isPad:
        if op.state.pad_value is not None:
            held = np.array([op.state.pad_value]).view(np.uint8)
            return Data(np.resize(held, dtype.itemsize).view(dtype))
        mark = op.undefined("its padding", "set isPad and a paddingValue, or leave the padding out of later calls")
        return Data.by_lane(np.full(dtype.itemsize, UNDEFINED_BYTE, np.uint8).view(dtype), mark)
    if dtype.itemsize == 8 and params.paddingValue != 0:
        op.fail("bad-argument", f"paddingValue must be 0 for {dtype}")
    return Data(np.array([op.scalar("paddingValue", params.paddingValue, dtype)]))


SetPadValue.in_cpp("T:paddingValue")
