"""AscendQuant, from floats to int8."""

from typing import Any

import numpy as np
from attrs import define

from ..core.instruction import Instruction
from ..core.kinds import U32, Scalar, checked
from ..core.state import BLOCK_BYTES
from ..core.storage import Region
from ..operands.tensors import LocalTensor
from .formula import Program
from .frame import FLOATS, HALF, SHARED, Frame, add_forms, composite, type_among
from .lanewise import Stretch, in_chunks

__all__ = ["AscendQuant", "AscendQuantConfig"]

AscendQuant = composite(
    "AscendQuant",
    "dst = src * scale + offset, worked out in half and rounded to int8. A tensor has one for each column",
)
_INT8 = np.dtype(np.int8)


@define
class AscendQuantConfig:
    """Counts that are known when compiling. Those that are set must match the call's. `workLocalSize` is ignored."""

    calcCount: U32 = 0
    offsetCount: U32 = 0
    scaleCount: U32 = 0
    workLocalSize: U32 = 0


def _quant(op: Instruction, dstTensor: LocalTensor, srcTensor: LocalTensor, **given: Any) -> None:
    if given[SHARED] is not None and given[SHARED].dtype in FLOATS and given.get("calCount") is not None:
        given = _without_shared(op, given)
    vectors = {name: given[name] for name in ("scaleTensor", "offsetTensor") if name in given}
    dtype = type_among(op, FLOATS, srcTensor=srcTensor, **vectors)
    type_among(op, [_INT8], dstTensor=dstTensor)
    count = _count(op, given, "calCount", "calcCount", srcTensor)
    columns = _columns(op, given, count) if vectors else count
    frame = Frame(op, given[SHARED])
    frame.reads("srcTensor", srcTensor, count)
    for name, tensor in vectors.items():
        frame.reads(name, tensor, columns)
    frame.writes("dstTensor", dstTensor, count, may_replace=["srcTensor"])

    program = Program()
    x, *others = (each if dtype == HALF else each.cast(HALF) for each in program.inputs(*[dtype] * (1 + len(vectors))))
    lanes = dict(zip(vectors, others, strict=True))
    scale, offset = (lanes.get(f"{name}Tensor", given.get(name)) for name in ("scale", "offset"))
    (x * scale + offset).cast(_INT8)
    if count:
        starts = range(0, count, columns)
        in_chunks(frame, [Stretch(program, dstTensor[i], [srcTensor[i], *vectors.values()]) for i in starts], columns)
    if count and dtype != HALF:  # The vendor's code turns these into halves where they lie.
        for name, tensor in vectors.items():
            mark = op.undefined(f"a float32 {name}", "load it again before each call, or quantise from half")
            op.spoil(Region(name, tensor, columns * HALF.itemsize), mark)


def _without_shared(op: Instruction, given: dict[str, Any]) -> dict[str, Any]:
    """Two pairs of forms differ only in whether the third tensor holds bytes or is scaleTensor."""
    if "scale" in given:
        renamed = {"offset": given["scale"], "scaleCount": checked(f"{op.name}: scaleCount", given["offset"], U32)}
    elif "offset" in given:
        count = checked(f"{op.name}: scaleCount", given["offset"], U32)
        renamed = {"offsetTensor": given["scaleTensor"], "scaleCount": count, "offsetCount": given["scaleCount"]}
    else:
        return given
    return renamed | {
        SHARED: None,
        "scaleTensor": given[SHARED],
        "calCount": given["calCount"],
        "config": given["config"],
    }


def _count(op: Instruction, given: dict[str, Any], name: str, field: str, tensor: LocalTensor) -> int:
    """From the argument, or else from config, or else the size of the tensor."""
    fixed, count = getattr(given["config"], field), given.get(name)
    if fixed and count not in (None, fixed):
        op.fail("bad-argument", f"{name} is {count}, but config.{field} is {fixed}")
    return (fixed or tensor.GetSize()) if count is None else count


def _columns(op: Instruction, given: dict[str, Any], count: int) -> int:
    columns = _count(op, given, "scaleCount", "scaleCount", given["scaleTensor"])
    if not columns or columns % BLOCK_BYTES or count % columns:
        op.fail("bad-argument", f"scaleCount is {columns}, but must be a multiple of 32 that divides calCount, {count}")
    if "offsetTensor" in given:
        offsets = _count(op, given, "offsetCount", "offsetCount", given["offsetTensor"])
        if offsets != columns:
            op.fail("bad-argument", f"offsetCount is {offsets}, but must equal scaleCount, which is {columns}")
    return columns


_KINDS = {"scale": Scalar, "offset": Scalar} | dict.fromkeys(("scaleCount", "offsetCount", "calCount"), U32)
for _rest in (
    "scale offset [calCount]",
    "scaleTensor offset",
    "scaleTensor offset scaleCount calCount",
    "scaleTensor offsetTensor",
    "scaleTensor offsetTensor scaleCount offsetCount calCount",
):
    _templates = {"isReuseSource": False, "config": AscendQuantConfig()}
    add_forms(AscendQuant, _quant, f"dstTensor srcTensor [{SHARED}] {_rest}", _KINDS, _templates)


AscendQuant.in_cpp("T:srcTensor isReuseSource config=ASCEND_QUANT_DEFAULT_CFG")
