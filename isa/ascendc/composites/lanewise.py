"""The shape of a high-level call that works out each lane of its destination from the same lane of its sources."""

from collections.abc import Callable, Collection, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..core import access
from ..core.instruction import Instruction
from ..core.kinds import U32, Scalar
from ..core.state import BLOCK_BYTES
from ..core.storage import Region, element_bits, home_of
from ..core.table import Call, meaning_of
from ..operands.tensors import LocalTensor
from ..shapes.overlap import may_meet
from .formula import Program, Value
from .frame import FLOAT, FLOATS, HALF, SHARED, Frame, add_forms, composite, names_in, type_among

__all__ = []

Formula = Callable[..., Value]
_COUNTS = ("calCount", "dataSize")
_ANY_SCALAR = 3

# By call, and then by form: how many buffers of 4 bytes a lane it takes for an element type.
BUFFERS: dict[str, list[Callable[[np.dtype], int]]] = {}


class Stretch(NamedTuple):
    """Lanes that lie side by side in every operand, and the program that works them out."""

    program: Program
    dst: LocalTensor
    sources: list[LocalTensor]


def add_lanewise_forms(
    call: Call,
    formula: Formula,
    signature: str,
    *,
    types: Sequence[np.dtype] = FLOATS,
    templates: Collection[str] = ("isReuseSource",),
    in_place: bool = False,
    widens: bool = True,
) -> None:
    """`signature` lists the manual's parameters, the destination first and the optional ones in brackets.

    `formula` takes the instruction, then the sources and scalars in that order. If the call `widens`, half is worked on
    as float. The `templates` let the chip trade accuracy or its source for speed, and change nothing here.
    """
    names = names_in(signature)
    operands = [name for name in names[1:] if name not in (SHARED, *_COUNTS)]
    tensors = [name for name in operands if "scalar" not in name.lower()]

    def program_for(op: Instruction, dtype: np.dtype, scalars: dict[str, Any]) -> Program:
        program, widened = Program(), widens and dtype == HALF
        inputs = dict(zip(tensors, program.inputs(*[dtype] * len(tensors)), strict=True))
        if widened:
            inputs = {name: value.cast(FLOAT) for name, value in inputs.items()}
        result = formula(op, *(inputs[name] if name in inputs else scalars[name] for name in operands))
        if widened:
            result.cast(HALF)
        return program

    def buffers(dtype: np.dtype) -> int:
        op = Instruction(call.name)
        op.operands[names[0]] = LocalTensor(dtype)
        return len(set(program_for(op, dtype, dict.fromkeys(operands, _ANY_SCALAR)).slots()))

    def run(op: Instruction, **arguments: Any) -> None:
        dst = arguments[names[0]]
        sources = {name: arguments[name] for name in tensors}
        dtype = type_among(op, types, **{names[0]: dst}, **sources)
        count = next((arguments[name] for name in _COUNTS if arguments.get(name) is not None), None)
        if count is None:
            count = next(iter(sources.values())).GetSize()

        frame = Frame(op, arguments.get(SHARED))
        read = [frame.reads(name, tensor, count) for name, tensor in sources.items()]
        written = frame.writes(names[0], dst, count, may_replace=sources if in_place else ())

        program, widened = program_for(op, dtype, arguments), widens and dtype == HALF
        dst_is_spare = not widened and not any(may_meet(written, each) for each in read)
        limit = program.largest_input if count else None
        sizes = None if limit is None else np.max([_magnitudes(each) for each in read], axis=0)
        in_chunks(frame, [Stretch(program, dst, list(sources.values()))], count, dst_is_spare)
        if limit is not None and sizes is not None:
            _void_beyond(op, limit, sizes, written)

    kinds = dict.fromkeys(_COUNTS, U32) | {name: Scalar for name in operands if name not in tensors}
    if SHARED in names:
        BUFFERS.setdefault(call.name, []).append(buffers)
    add_forms(call, run, signature, kinds, dict.fromkeys(templates, False))


def lanewise(
    signature: str = "dstTensor srcTensor [sharedTmpBuffer] [calCount]", inferred: str = "", **options: Any
) -> Callable[[Formula], Call]:
    """Makes a call of a formula. Its docstring is the call's meaning."""

    def define(formula: Formula) -> Call:
        call = composite(formula.__name__, meaning_of(formula), inferred)
        add_lanewise_forms(call, formula, signature, **options)
        return call

    return define


def _magnitudes(source: Region) -> np.ndarray:
    first, end = source.extent()
    return np.abs(home_of(source.tensor).bytes[first:end].view(source.tensor.dtype).astype(np.float64))


def _void_beyond(op: Instruction, limit: float, sizes: np.ndarray, dst: Region) -> None:
    """Make a result NaN and undefined if its input was too large. The chip has no such step, so it takes no time."""
    dtype = dst.tensor.dtype

    def lanes(chosen: np.ndarray) -> Region:
        return Region(dst.name, dst.tensor, dtype.itemsize, np.flatnonzero(chosen) * dtype.itemsize)

    if (outside := ~(sizes <= limit)).any():
        access.write(op, lanes(outside), np.full(outside.sum(), np.nan, dtype))
        if op.recorder is not None:
            op.recorder.stored(lanes(outside))
    if (too_large := sizes > limit).any():
        help = "the manual allows no larger input, so clamp or reduce it first"
        op.spoil(lanes(too_large), op.undefined(f"the result of inputs beyond +-{limit}", help))


def in_chunks(frame: Frame, stretches: Sequence[Stretch], count: int, dst_is_spare: bool = False) -> None:
    """Run each stretch of `count` lanes, as many at a time as there are temporaries for. A spare dst is one of those.

    The stretches' programs may differ only in their scalars.
    """
    program, dst, sources = stretches[0]
    slots = program.slots()
    sizes = [FLOAT.itemsize] * (len(set(slots)) - dst_is_spare)
    narrowest = min(element_bits(each.dtype) for each in (dst, *sources))
    lanes, temporaries = frame.temporaries(sizes, count, multiple=8 * BLOCK_BYTES // narrowest)
    for (program, dst, sources), start in product(stretches, range(0, count, lanes)):
        buffers = [dst[start], *temporaries] if dst_is_spare else temporaries
        places = [*(buffers[slot] for slot in slots), dst[start], *(source[start] for source in sources)]
        program.issue(places, min(lanes, count - start))
