"""The shape of a call that works out each lane of `dst` from the same lane of its sources."""

import inspect
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.instruction import Instruction
from ..core.kinds import Scalar, kind_of
from ..core.storage import Region
from ..core.table import Call, Parameter, meaning_of
from ..operands.repeat_params import BinaryRepeatParams, UnaryRepeatParams
from ..operands.tensors import LocalTensor
from ..undefined.flow import Flow, lane_by_lane
from .forms import add_vector_forms
from .overlap import Overlap, check_overlap, may_meet
from .sweep import Operand, Request, Sweep

# In a definition: the active lanes of an operand, flat.
Lanes = np.ndarray


def map_lanes(
    op: Instruction,
    sweep: Sweep,
    dst: Operand,
    sources: Sequence[Operand],
    compute: Callable[..., np.ndarray],
    overlap: Overlap = Overlap.IN_PLACE,
    reads_dst: bool = False,
    flow: Flow = lane_by_lane,
) -> None:
    """Store `compute` of the sources' active lanes, then of the old destination's too if `reads_dst`."""
    written = sweep.region(dst)
    regions = [sweep.region(source) for source in sources]
    inputs = [op.fetch(region) for region in ([*regions, written] if reads_dst else regions)]
    in_order = [check_overlap(op, sweep, dst, s, written, r, overlap) for s, r in zip(sources, regions, strict=True)]
    # Inferred: where repeats share a destination that they also read, each sees the one before.
    revisits = reads_dst and not isinstance(written.offsets, int) and np.unique(written.offsets).size < sweep.count
    if not any(in_order) and not revisits:
        op.is_lanewise = True
        sweep.write(op, dst, flow(compute, *inputs), written)
        return
    operands = [*sources, dst] if reads_dst else sources
    offsets = [sweep.offsets(operand)[sweep.active] for operand in (*operands, dst)]
    # Repeats that all go to one place leave one repeat's worth.
    with op.in_parts(sweep.first_repeat().region(dst) if dst.strides.repeat == 0 else written):
        for first, end in pairwise(np.searchsorted(sweep.positions[0], np.arange(sweep.repeats + 1))):
            *read, write = (
                Region(operand.name, operand.tensor, operand.tensor.dtype.itemsize, each[first:end])
                for operand, each in zip((*operands, dst), offsets, strict=True)
            )
            op.write(write, flow(compute, *map(op.fetch, read)))


def _spoil(op: Instruction, sources: list[Region], written: Region) -> None:
    mark = op.undefined("its sources", "the vendor's code works in them, so copy what is needed afterwards")
    for source in sources:
        if not may_meet(source, written):
            op.spoil(source, mark)


def elementwise(
    *,
    overlap: Overlap = Overlap.IN_PLACE,
    inferred: str = "",
    count_has_is_set_mask: bool = False,
    flow: Flow = lane_by_lane,
    carries_if: str = "",
    spoils_sources_on_910b: bool = False,
) -> Callable[[Callable[..., np.ndarray]], Call]:
    """Makes a call, in all three forms, of a function from lanes to lanes. Its docstring is the call's meaning.

    Its parameters are filled by name and annotation:
    `alu` is the core's arithmetic, `op` the instruction and `dtype` the destination's type;
    `dst` is the old destination; any other `Lanes` is a source tensor;
    a `Scalar` arrives converted to the sources' type; the rest are the call's own arguments.
    `flow` passes undefined bits on, unless the argument named `carries_if` is true: a carry spoils the whole lane.
    """

    def define(lanes_of: Callable[..., np.ndarray]) -> Call:
        declared = inspect.signature(lanes_of).parameters
        own = [each for name, each in declared.items() if name not in ("alu", "op", "dtype", "dst")]
        names = [each.name for each in own if each.annotation is Lanes]
        scalars = [each.name for each in own if each.annotation is Scalar]
        inputs = [*names, "dst"] if "dst" in declared else names

        def run(op: Instruction, request: Request, dst: LocalTensor, **arguments: Any) -> None:
            tensors = {name: arguments.pop(name) for name in names}
            source_type = op.same_type(**tensors)
            op.require_types(source_type, dst.dtype)
            arguments |= {name: op.scalar(name, arguments[name], source_type) for name in scalars}
            supplied = {"alu": op.state.alu, "op": op, "dtype": dst.dtype}
            arguments |= {name: value for name, value in supplied.items() if name in declared}

            def compute(*lanes: np.ndarray) -> np.ndarray:
                return lanes_of(**dict(zip(inputs, lanes, strict=True)), **arguments)

            lane_bytes = max(source_type.itemsize, dst.dtype.itemsize)
            sweep = request.sweep(op, lane_bytes)
            destination, *sources = request.operands(dst=dst, **tensors)
            # The manual promises accumulation for every type but int16.
            allowed = Overlap.IN_PLACE if overlap is Overlap.ACCUMULATE and source_type == np.int16 else overlap
            rule = lane_by_lane if arguments.get(carries_if) else flow
            map_lanes(op, sweep, destination, sources, compute, allowed, "dst" in declared, rule)
            if spoils_sources_on_910b and not op.chip.is_310p_family:
                _spoil(op, [sweep.region(source) for source in sources], sweep.region(destination))
            op.record_repeats(sweep.repeats, lane_bytes)

        call = Call(lanes_of.__name__, meaning_of(lanes_of), inferred=inferred)
        parameters = [Parameter("dst", kind_of(LocalTensor))] + [
            Parameter(each.name, kind_of(LocalTensor if each.name in names else each.annotation), each.default)
            for each in own
        ]
        strides = {"repeatParams": BinaryRepeatParams if len(names) == 2 else UnaryRepeatParams}
        add_vector_forms(call, run, parameters, strides, count_has_is_set_mask=count_has_is_set_mask)
        return call

    return define
