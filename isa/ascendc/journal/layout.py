"""Regions and sweeps in the compact forms that the journal keeps."""

from functools import lru_cache

import numpy as np

from ....emulator.events import ACTIVE, MASKED, TAIL
from ....emulator.journal.areas import Area, Grid, Numbers
from ....emulator.journal.records import Footprint
from ..core.state import BLOCK_BYTES
from ..core.storage import Region, address_of


def area_of(region: Region, space: int, base: int) -> Area:
    """`base` is where the region's memory starts in the space. Pieces that touch are joined."""
    address = base + address_of(region.tensor)
    if isinstance(region.offsets, int):
        return Area(space, address + region.offsets, region.size)
    starts = _regular(region.offsets + address)
    if not isinstance(starts, Grid):
        return Area(space, starts, region.size)
    axes, size = starts.axes, region.size
    if axes and axes[-1][1] == size:
        axes, size = axes[:-1], size * axes[-1][0]
    return Area(space, Grid(starts.start, axes) if axes else starts.start, size)


def meet(a: Area, b: Area) -> bool:
    """Whether they share a byte."""
    if a.space != b.space:
        return False
    (a_first, a_end), (b_first, b_end) = a.extent(), b.extent()
    return max(a_first, b_first) < min(a_end, b_end) and bool(np.isin(a.offsets(), b.offsets()).any())


def footprint_of(region: Region, space: int) -> Footprint:
    assert region.swept is not None
    sweep, (block, repeat) = region.swept
    size = sweep.lanes * region.tensor.dtype.itemsize
    step, blocks = size if repeat is None else repeat * BLOCK_BYTES, -(-size // BLOCK_BYTES)
    start = address_of(region.tensor)
    return Footprint(region.name, space, start, sweep.repeats, step, blocks, block * BLOCK_BYTES, BLOCK_BYTES)


def every_lane(region: Region, space: int) -> Area:
    """All lanes of all repeats of a swept operand, active or not."""
    assert region.swept is not None
    at, itemsize, lanes = footprint_of(region, space), region.tensor.dtype.itemsize, region.swept[0].lanes
    repeats = (at.repeats, at.repeat_stride)
    if at.block_stride == BLOCK_BYTES and at.repeat_stride == lanes * itemsize:
        return Area(space, at.start, at.repeats * at.repeat_stride)
    if lanes * itemsize % BLOCK_BYTES == 0:
        return Area(space, Grid(at.start, (repeats, (at.blocks, at.block_stride))), BLOCK_BYTES)
    block, within = np.divmod(np.arange(lanes) * itemsize, BLOCK_BYTES)
    starts = np.add.outer(np.arange(at.repeats) * at.repeat_stride, at.start + block * at.block_stride + within)
    return Area(space, _regular(starts.reshape(-1)), itemsize)


@lru_cache(maxsize=256)
def lane_states(lanes: int, repeats: int, mask: int | None, count: int) -> str:
    if mask is not None:
        return "".join(ACTIVE if mask >> lane & 1 else MASKED for lane in range(lanes))
    return "" if count == lanes * repeats else (ACTIVE * count).ljust(lanes * repeats, TAIL)


@lru_cache(maxsize=256)
def active_lanes(lanes: int, repeats: int, mask: int) -> Numbers:
    """The numbers of the lanes that a mask lets through, counted on from repeat to repeat."""
    chosen = [lane for lane in range(lanes) if mask >> lane & 1]
    return _regular(np.add.outer(np.arange(repeats) * lanes, chosen).reshape(-1))


def _regular(numbers: np.ndarray) -> Numbers:
    """A grid, if nested loops would give these numbers."""
    axes, rest = [], numbers
    while rest.size > 1:
        steps = np.diff(rest)
        count = int((steps != steps[0]).argmax()) + 1 if (steps != steps[0]).any() else rest.size
        if rest.size % count or (np.diff(rest.reshape(-1, count)) != steps[0]).any():
            return numbers
        axes.insert(0, (count, int(steps[0])))
        rest = rest[::count]
    return Grid(int(numbers[0]), tuple(axes))
