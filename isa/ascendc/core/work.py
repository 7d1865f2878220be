"""From the bytes that a call has touched to the work that the cycle model times."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, cast

from ....emulator.chips.ascend import AscendChip
from ....emulator.launch import Launch
from ....emulator.memory import Buffer
from ....emulator.timing.ascend.l2 import L2Cache, Rows
from ....emulator.timing.pipes import STORE, Compute, Extent, Stream, Transfer
from .state import BLOCK_BYTES, REPEAT_BYTES
from .storage import Region, Tensor, address_of, bypasses_l2, element_bits, home_of

if TYPE_CHECKING:
    from .instruction import Instruction

# A call that works repeat by repeat touches many regions. Past this many, only their hull is kept.
_MOST_EXTENTS = 4


class Touch(NamedTuple):
    region: Region
    first: int
    end: int
    is_write: bool


def compute(
    op: "Instruction", cost: str, repeats: int, lane_bytes: int, rounds: int, given: tuple[Stream, ...], steps: int
) -> Compute:
    """Operands that were swept give the streams, unless they are `given`."""
    reads, writes, streams, sweep, ends_mid_block = [], [], list(given), None, False
    for region, first, end, is_write in op.touched:
        (writes if is_write else reads).append((first, end))
        ends_mid_block |= is_write and end % BLOCK_BYTES != 0
        if region.swept is not None:
            sweep = sweep or region.swept[0]
            if region.swept[0] is sweep and not given:
                streams.append(_stream(region, is_write))
    steps = steps or (sweep.repeats if sweep else 0)
    if rounds > 1 or not steps or repeats % steps:
        streams, steps = [], repeats
    lanes = sweep.count if sweep else min(repeats * REPEAT_BYTES, _most_bytes(op)) // lane_bytes
    is_ordered = op.state.core.launch.options.auto_sync
    return Compute(
        cost,
        repeats,
        lane_bytes,
        lanes,
        rounds,
        tuple(streams) if repeats else (),
        repeats // steps if streams else 1,
        _few(reads) if is_ordered else (),
        _few(writes) if is_ordered else (),
        op.form == "count" and "count" in op.settings and not op.state.counter_mode and cost != "DataCopy",
        ends_mid_block,
    )


def _most_bytes(op: "Instruction") -> int:
    return max((each.region.nbytes for each in op.touched), default=0)


def _few(extents: list[Extent]) -> tuple[Extent, ...]:
    if len(extents) <= _MOST_EXTENTS:
        return tuple(extents)
    return ((min(first for first, _ in extents), max(end for _, end in extents)),)


def _stream(region: Region, is_write: bool) -> Stream:
    assert region.swept is not None
    (sweep, (block_stride, repeat_stride)), tensor = region.swept, region.tensor
    bits = element_bits(tensor.dtype)
    blocks = _blocks(
        min(sweep.lanes, sweep.count) if sweep.mask is None else sweep.lanes, sweep.mask, bits, block_stride
    )
    step = sweep.lanes * bits // (8 * BLOCK_BYTES) if repeat_stride is None else repeat_stride
    return Stream(address_of(tensor) // BLOCK_BYTES, step, blocks, is_write, tensor_name(tensor), region.name)


def tensor_name(tensor: Tensor) -> str:
    """A queue's buffers are laid out together, so advice names the queue."""
    return home_of(tensor).name.partition("#")[0]


@lru_cache(256)
def _blocks(lanes: int, mask: int | None, lane_bits: int, stride: int) -> tuple[int, ...]:
    """Inferred: a block with no active lane is neither read nor written."""
    each = 8 * BLOCK_BYTES // lane_bits
    numbers = range(-(-lanes // each))
    return tuple(number * stride for number in numbers if mask is None or mask >> number * each & (1 << each) - 1)


def _l2_cache(launch: Launch) -> L2Cache:
    return L2Cache(cast(AscendChip, launch.chip).timing.memory, launch.resident)


def transfer(op: "Instruction", rows: int) -> Transfer:
    """For a copy that has read or written global memory, in `rows` rows at one of its ends."""
    region = next((each.region for each in op.touched if isinstance(home_of(each.region.tensor), Buffer)), None)
    if region is None:
        return Transfer(0, 0)
    core, buffer, offsets = op.state.core, home_of(region.tensor), region.offsets
    base = core.launch.addresses.of(buffer)
    address = base + address_of(region.tensor)
    start, listed = (address + offsets, None) if isinstance(offsets, int) else (address, offsets)
    place = Rows(start, region.size, listed, base - buffer.start, buffer.allocation.nbytes)
    writing = op.pipe == STORE
    traffic = core.launch.shared(_l2_cache).traffic(core.index, place, writing, bypasses_l2(region.tensor, writing))
    return Transfer(region.nbytes, rows, None, traffic)
