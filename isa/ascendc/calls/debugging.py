"""Printing from a kernel, and stopping it."""

import math
import re
from typing import Any

import numpy as np

from ....emulator.memory import Buffer
from ....emulator.text import printable
from ....emulator.timing.pipes import SCALAR
from ..core.c_format import formatted
from ..core.instruction import Instruction
from ..core.kinds import U32, kind_of
from ..core.storage import Region, address_of, element_bits, home_of
from ..core.table import Call, Form, Parameter, call
from ..operands.shape_info import ShapeInfo, extents_of
from ..operands.tensors import GlobalTensor, LocalTensor

__all__ = ["PRINTF", "DumpAccChkPoint", "DumpTensor", "Trap", "ascendc_assert", "printf"]

LARGEST_SHAPE = 1 << 20


def printf(fmt: str, *args: Any) -> None:
    """Print to standard output with a C format. Control characters other than newline and tab are spelled out."""
    op = Instruction("printf")
    print(re.sub(r"[^\n\t]+", lambda text: printable(text[0]), formatted(op, fmt, args)), end="")
    op.record()


PRINTF = printf


def ascendc_assert(expr: Any, fmt: str = "", *args: Any) -> None:
    """End the run with a `trap` finding, and a message in a C format, unless `expr` is true."""
    op = Instruction("ascendc_assert")
    if not expr:
        op.fail("trap", formatted(op, fmt, args).rstrip("\n") or "the condition is false")
    op.record()


@call(SCALAR, on_every_chip=True)
def Trap(op: Instruction) -> None:
    """End the run with a `trap` finding"""
    op.fail("trap", "the kernel stopped itself")


DumpTensor = Call(
    "DumpTensor",
    "Print dumpSize elements under the label desc, in rows if a shape is given",
    pipe=SCALAR,
    on_every_chip=True,
)
DumpAccChkPoint = Call(
    "DumpAccChkPoint",
    "Print dumpSize elements from element countOff under the label index",
    pipe=SCALAR,
    on_every_chip=True,
)


def _dump(op: Instruction, tensor: Any, desc: int, dumpSize: int, shapeInfo: ShapeInfo | None = None) -> None:
    if element_bits(tensor.dtype) < 8:
        op.fail("unsupported", "it cannot print int4", "ReinterpretCast to np.uint8")
    op.operands.pop("shapeInfo", None)
    values = op.read(Region("tensor", tensor, dumpSize * tensor.dtype.itemsize), "prints")
    is_whole = tensor.dtype.kind in "iub"
    items = [str(int(each)) for each in values] if is_whole else [f"{each:f}" for each in values.astype(np.float64)]
    home, address = home_of(tensor), address_of(tensor)
    if isinstance(home, Buffer):
        address += op.state.core.launch.addresses.of(home)
    position = "GM" if isinstance(tensor, GlobalTensor) else "UB"
    text = f"[{', '.join(items)}]" if shapeInfo is None else _in_shape(op, items, extents_of(shapeInfo))
    print(f"DumpTensor: desc={desc}, addr={address:#x}, data_type={tensor.dtype}, {position=!s}, dump_size={dumpSize}")
    print(text)
    op.record_barrier()


def _in_shape(op: Instruction, items: list[str], shape: list[int]) -> str:
    """A dash stands for each element of the shape that was not dumped."""
    size = math.prod(shape)
    if not shape or not 0 < size <= LARGEST_SHAPE:
        op.fail("bad-argument", f"the shape is {shape}, but must have from 1 to {LARGEST_SHAPE} elements")
    note = "" if size == len(items) else f"shape {shape} has {size} elements, and dumpSize is {len(items)}\n"
    items, separator = (items + ["-"] * size)[:size], ","
    for extent in reversed(shape):
        items = [f"[{separator.join(items[start : start + extent])}]" for start in range(0, len(items), extent)]
        separator = ",\n"
    return note + items[0]


def _dump_from(op: Instruction, tensor: Any, index: int, countOff: int, dumpSize: int) -> None:
    _dump(op, tensor[countOff], index, dumpSize)


def _parameters(**annotations: Any) -> list[Parameter]:
    return [Parameter(name, kind_of(annotation)) for name, annotation in annotations.items()]


for _kind in (LocalTensor, GlobalTensor):
    DumpTensor.add(Form("", _parameters(tensor=_kind, desc=U32, dumpSize=U32), _dump, SCALAR))
    DumpTensor.add(Form("", _parameters(tensor=_kind, desc=U32, dumpSize=U32, shapeInfo=ShapeInfo), _dump, SCALAR))
    DumpAccChkPoint.add(Form("", _parameters(tensor=_kind, index=U32, countOff=U32, dumpSize=U32), _dump_from, SCALAR))
