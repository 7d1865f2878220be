"""AscendDequant and AscendAntiQuant, from integers to floats."""

from enum import Enum
from typing import Any

import numpy as np
from attrs import define

from ..calls.cast import Cast, RoundMode
from ..calls.gather_mask import GatherMask, GatherMaskParams
from ..calls.masks import ResetMask, SetMaskNorm
from ..core.instruction import Instruction
from ..core.kinds import U32, Scalar
from ..core.state import BLOCK_BYTES, whole_blocks
from ..core.storage import Region, element_bits
from ..operands.shape_info import extents_of
from ..operands.tensors import LocalTensor
from .formula import Program, Value
from .frame import BYTE, FLOAT, HALF, INT, SHARED, Frame, add_forms, composite, step, type_among, values_of
from .lanewise import Stretch, in_chunks
from .rows import Shape

__all__ = ["AntiQuantShapeInfo", "AscendAntiQuant", "AscendDequant", "DeQuantMode", "DequantParams"]

AscendDequant = composite(
    "AscendDequant", "dst = src * deqScale, worked out in float. A tensor has one for each column"
)
AscendAntiQuant = composite(
    "AscendAntiQuant",
    "dst = (src + offset) * scale. Tensors have a row for each group of rows, or if transposed a column",
)
# For each type of dst, those of deqScale.
_SCALE_TYPES = {"float16": ["uint64"], "float32": ["float32", "bfloat16"], "bfloat16": ["float32", "bfloat16"]}
_EVEN_LANES = 1


class DeQuantMode(Enum):
    """With SINGLE_ROW, one row that is several times `calCount` long is taken as several, if those are whole blocks."""

    DEQUANT_WITH_SINGLE_ROW = 0
    DEQUANT_WITH_MULTI_ROW = 1


@define
class DequantParams:
    """`m` rows of `n` elements, of which `calCount` are data."""

    m: U32 = 0
    n: U32 = 0
    calCount: U32 = 0


@define
class AntiQuantShapeInfo:
    """The shapes of offset and scale. A 0 is taken from the tensor's own ShapeInfo."""

    offsetHeight: U32 = 0
    offsetWidth: U32 = 0
    scaleHeight: U32 = 0
    scaleWidth: U32 = 0


def _dequant(op: Instruction, dstTensor: LocalTensor, srcTensor: LocalTensor, deqScale: Any, **given: Any) -> None:
    dtype, by_column = dstTensor.dtype, isinstance(deqScale, LocalTensor)
    type_among(op, [INT], srcTensor=srcTensor)
    _require_type(op, "dstTensor", dtype, list(_SCALE_TYPES))
    _require_type(
        op, f"with {dtype} results, deqScale", deqScale.dtype if by_column else FLOAT, _SCALE_TYPES[dtype.name]
    )
    rows, pitch, length = shape = _dequant_shape(op, dtype, srcTensor, deqScale, given)
    dst_pitch = whole_blocks(pitch * dtype.itemsize) // dtype.itemsize
    frame = Frame(op, given[SHARED])
    frame.reads("srcTensor", srcTensor, shape.size)
    if by_column:
        frame.reads("deqScale", deqScale, length)
    frame.writes("dstTensor", dstTensor, rows * dst_pitch)
    if not rows:
        return

    program, scales = Program(), [_as_floats(frame, deqScale, length)] if by_column else []
    x, *factor = program.inputs(INT, *[FLOAT] * by_column)
    _narrow(x.cast(FLOAT) * (factor[0] if by_column else deqScale), dtype)
    stretches = [Stretch(program, dstTensor[i * dst_pitch], [srcTensor[i * pitch], *scales]) for i in range(rows)]
    in_chunks(frame, stretches, length, dst_is_spare=dtype == FLOAT)
    if length < dst_pitch:
        starts = (np.arange(rows) * dst_pitch + length) * dtype.itemsize
        padding = Region("dstTensor", dstTensor, (dst_pitch - length) * dtype.itemsize, starts)
        op.spoil(padding, op.undefined("the padding of its rows", "use the first calCount of each"))


def _dequant_shape(op: Instruction, dtype: np.dtype, src: LocalTensor, scale: Any, given: dict[str, Any]) -> Shape:
    params = given.get("params")
    if params is None:
        columns, count = scale.GetSize(), src.GetSize() if given["calCount"] is None else given["calCount"]
        if not columns or count % columns:
            op.fail("unsupported", f"{count} elements are not whole rows of deqScale's {columns}", "pass DequantParams")
        params = DequantParams(count // columns, columns, columns)
    shape = Shape(params.m, params.n, params.calCount)
    shape.check(op, INT, "n", "calCount")
    divides = shape.length * dtype.itemsize % BLOCK_BYTES == 0 and shape.pitch % shape.length == 0
    if given["mode"] is DeQuantMode.DEQUANT_WITH_SINGLE_ROW and shape.rows == 1 and divides:
        return Shape(shape.pitch // shape.length, shape.length, shape.length)
    return shape


def _as_floats(frame: Frame, scale: LocalTensor, count: int) -> LocalTensor:
    if scale.dtype == FLOAT:
        return scale
    _, [buffer] = frame.temporaries([count * FLOAT.itemsize], 1)
    floats = buffer.ReinterpretCast(FLOAT)
    if scale.dtype == np.uint64:  # The low 32 bits of each are a float.
        step(
            GatherMask, floats, scale.ReinterpretCast(FLOAT), _EVEN_LANES, True, 2 * count, GatherMaskParams(1, 1, 8, 0)
        )
        SetMaskNorm()
        ResetMask()
    else:
        step(Cast, floats, scale, RoundMode.CAST_NONE, count)
    return floats


def _anti_quant(op: Instruction, isTranspose: bool, dst: LocalTensor, src: LocalTensor, k: int, **given: Any) -> None:
    if (
        given[SHARED] is None
        and getattr(given["scale"], "dtype", None) == BYTE
        and isinstance(given["offset"], LocalTensor)
    ):
        # Two forms take four tensors, and only the element type of the last tells them apart.
        given[SHARED], given["scale"] = given["scale"], given.pop("offset")
    _require_type(op, "dst", dst.dtype, ["float16", "bfloat16"])
    _require_type(op, "src", src.dtype, ["int8", "int4"])
    terms = {name: given[name] for name in ("offset", "scale") if name in given}
    count = src.GetSize()
    if not k or not count or count % k:
        op.fail("bad-argument", f"k is {k}, but must divide the size of src, which is {count}")
    frame = Frame(op, given[SHARED])
    frame.reads("src", src, count)
    if isinstance(terms["scale"], LocalTensor):
        op.same_type(dst=dst, **terms)
        shape = (count // k, k) if isTranspose else (k, count // k)
        groups = _groups(op, terms, given["shapeInfo"] or AntiQuantShapeInfo(), shape, axis=int(isTranspose))
        for name, tensor in terms.items():
            frame.reads(name, tensor, groups * count // k)
        length = k // groups if isTranspose else count // k
    else:
        groups, length = 0, count
    if length * element_bits(src.dtype) % (8 * BLOCK_BYTES):
        op.fail("ub-alignment", f"src is worked on {length} elements at a time, which are not whole 32-byte blocks")
    frame.writes("dst", dst, count)

    starts = range(0, count, length)
    if not groups:
        factors = [[op.scalar(name, value, dst.dtype) for name, value in terms.items()]]
    elif isTranspose:
        factors = zip(*(values_of(op, tensor, len(starts)) for tensor in terms.values()), strict=True)
    else:
        factors = [[tensor[row * groups // k * length] for tensor in terms.values()] for row in range(k)]
    stretches = [_scaled(dst[start], src[start], *each) for start, each in zip(starts, factors, strict=True)]
    in_chunks(frame, stretches, length, dst_is_spare=dst.dtype == HALF)


def _groups(
    op: Instruction, terms: dict[str, LocalTensor], info: AntiQuantShapeInfo, shape: tuple[int, int], axis: int
) -> int:
    """How many groups scale and offset cut `axis` of src into."""
    found = set()
    for name, tensor in terms.items():
        extents = getattr(info, f"{name}Height"), getattr(info, f"{name}Width")
        if not all(extents) and tensor._shape is not None and tensor._shape.shapeDim == len(shape):
            extents = tuple(a or b for a, b in zip(extents, extents_of(tensor.GetShapeInfo()), strict=True))
        if found and not any(extents):  # The vendor's example gives only offset a shape.
            continue
        if not extents[axis] or shape[axis] % extents[axis] or extents[1 - axis] not in (0, shape[1 - axis]):
            message = f"{name} has the shape {list(extents)}, which does not cut {list(shape)} into groups along k"
            op.fail("bad-argument", message, "give its height and width in shapeInfo")
        found.add(extents[axis])
    if len(found) > 1:
        op.fail("bad-argument", "offset and scale must have one shape")
    return found.pop()


def _scaled(dst: LocalTensor, src: LocalTensor, *terms: Any) -> Stretch:
    """`terms` are the offset, if any, and the scale: both scalars or both tensors. bfloat16 is worked on as float."""
    program, tensors = Program(), [each for each in terms if isinstance(each, LocalTensor)]
    x, *lanes = program.inputs(src.dtype, *(each.dtype for each in tensors))

    def widened(term: Any) -> Any:
        return term.cast(FLOAT) if dst.dtype != HALF and isinstance(term, Value) else term

    x = widened(x.cast(HALF))
    *offsets, scale = lanes or terms
    for offset in offsets:
        x = x + widened(offset)
    _narrow(x * widened(scale), dst.dtype)
    return Stretch(program, dst, [src, *tensors])


def _narrow(result: Value, dtype: np.dtype) -> None:
    if result.dtype != dtype:
        result.cast(dtype, RoundMode.CAST_NONE if dtype == HALF else RoundMode.CAST_RINT)


def _require_type(op: Instruction, what: str, dtype: np.dtype, names: list[str]) -> None:
    """By name, since bfloat16 and int4 are slow to import. The 310P has neither."""
    offered = [name for name in names if not (op.chip.is_310p_family and name in ("bfloat16", "int4"))]
    if dtype.name not in offered:
        op.fail("unsupported", f"{what} must be {' or '.join(offered)} on {op.chip.name}, not {dtype}")


_KINDS = {"params": DequantParams, "calCount": U32, "isTranspose": bool, "k": U32, "shapeInfo": AntiQuantShapeInfo}
for _rest, _scale in (("params", LocalTensor), ("params", Scalar), ("[calCount]", LocalTensor)):
    _signature, _mode = f"dstTensor srcTensor deqScale [{SHARED}] {_rest}", DeQuantMode.DEQUANT_WITH_SINGLE_ROW
    add_forms(AscendDequant, _dequant, _signature, _KINDS | {"deqScale": _scale}, {"mode": _mode})
for _terms in (f"offset scale [{SHARED}]", f"scale {SHARED}"):
    for _scale in (LocalTensor, Scalar):
        _signature = f"isTranspose dst src {_terms} k [shapeInfo]"
        add_forms(AscendAntiQuant, _anti_quant, _signature, _KINDS | {"offset": _scale, "scale": _scale}, {})


AscendDequant.in_cpp("dstT:dstTensor scaleT:deqScale")
AscendAntiQuant.in_cpp("InputDataType:src OutputDataType:dst isTranspose")
