"""What the journal calls to compute a write again, and to trace a lane. `Recorder` gave the arguments."""

from collections.abc import Sequence
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from ....emulator.journal import Access, Area, Effects, Source
from ....emulator.journal.areas import element_bits, listed
from .recipes import recipe_in
from .rerun import Rerun, bytes_of
from .tracer import Found, Tracer

# `why` asks about one lane after another of the same few calls.
_TRACERS_KEPT = 8
_tracers = WeakKeyDictionary[Effects, Tracer]()


def result(arguments: tuple[str, int], inputs: Sequence[np.ndarray]) -> np.ndarray:
    """The bytes of the call's write with this number."""
    text, number = arguments
    call = Rerun(recipe_in(text), inputs, number + 1)
    call.run()
    return call.written[number]


def sources(text: str | None, effects: Effects, lane: int) -> list[Source] | None:
    """With no recipe, a lane that was written came from the same lane of each operand."""
    place = _place_of(effects, lane)
    if place is None:
        return _undisturbed(effects, lane)
    number, element = place
    write = effects.writes[number]
    assert write.area is not None
    bits = element_bits(write.dtype)
    if bits >= 8 and not isinstance(write.area.starts, int):
        last = effects.lane_at(write.area.space, int(_addresses(write.area, np.array([element * bits // 8]))[0]))
        if last is not None and last > lane:  # A later repeat wrote to the same place.
            return effects.sources(last)
    if text is None:
        return None
    reads = [each for each in effects.reads if each.area is not None]
    tracer = _traced(text, effects, reads)
    found = tracer.sources(number, element * bits // 8, -(-(element + 1) * bits // 8))
    traced = [source for each in found for source in _elements(reads[each.input], each)]
    # A scalar is what a lane is made of when no operand's bytes are, as in padding.
    if all(each.steers for each in traced):
        scalars = [each for each in effects.reads if each.role not in tracer.roles]
        traced += [Source(each.role, 0, each.dtype, each.value, each.area) for each in scalars]
    return sorted(traced, key=lambda source: source.steers)


def _place_of(effects: Effects, lane: int) -> tuple[int, int] | None:
    """The write that has this lane, and which of its elements it is."""
    for number, write in enumerate(effects.writes):
        if write.lanes is not None:
            if (elements := np.flatnonzero(write.lanes == lane)).size:
                return number, int(elements[0])
        elif write.area is not None and lane < 8 * write.area.nbytes // element_bits(write.dtype):
            return number, lane
    return None


def _undisturbed(effects: Effects, lane: int) -> list[Source] | None:
    """A masked or tail lane shows what the destination held, unless another repeat wrote there."""
    written = {write.role: write for write in effects.writes}
    for at in effects.footprints:
        if at.role in written and (lanes := effects.event.lanes) is not None and 0 <= lane < lanes.size:
            repeat, column = divmod(lane, lanes.shape[-1])
            block, within = divmod(column * lanes.itemsize, at.block_bytes)
            address = at.start + repeat * at.repeat_stride + block * at.block_stride + within
            if (other := effects.lane_at(at.space, address)) is not None:
                return effects.sources(other)
            area = Area(at.space, address, lanes.itemsize)
            return [Source(at.role, lane, written[at.role].dtype, None, area, kept=True)]
    return None


def _traced(text: str, effects: Effects, reads: list[Access]) -> Tracer:
    tracer = _tracers.pop(effects, None)
    if tracer is None:
        tracer = Tracer(recipe_in(text), [_contents(effects, each)[0] for each in reads])
        for write, again in zip(effects.writes, tracer.written, strict=False):
            recorded, undefined = _contents(effects, write)
            # The work buffer and the result may share bytes, and then the former are not what was written.
            if recorded.size != again.size or (_has_lanes(write) and ((recorded != again) & ~undefined).any()):
                raise ValueError("the call now gives another result; another version of Lanescope may have recorded it")
    for old in list(islice(_tracers, max(len(_tracers) + 1 - _TRACERS_KEPT, 0))):
        del _tracers[old]
    _tracers[effects] = tracer
    return tracer


def _has_lanes(write: Access) -> bool:
    return write.lanes is None or bool((write.lanes >= 0).any())


def _contents(effects: Effects, access: Access) -> tuple[np.ndarray, np.ndarray]:
    """Its bytes, and whether each is undefined."""
    values, undefined = effects.lanes_of(access)
    if access.dtype == "bit":
        return np.packbits(values, bitorder="little"), undefined[::8]
    return bytes_of(values), undefined.repeat(values.itemsize)


def _elements(read: Access, found: Found) -> list[Source]:
    """The elements that the bytes belong to. One that the call read several times is given once."""
    assert read.area is not None
    bits = element_bits(read.dtype)
    if bits == 1:
        elements = np.add.outer(8 * found.offsets, np.arange(8) if found.bit is None else found.bit).ravel()
    else:
        elements = np.unique(8 * found.offsets // bits)
    addresses = _addresses(read.area, elements * bits // 8)
    firsts = np.sort(np.unique(8 * addresses + elements * bits % 8, return_index=True)[1])
    lanes = elements[firsts] if read.lanes is None else read.lanes[elements[firsts]]
    space, size = read.area.space, max(bits // 8, 1)
    return [
        Source(read.role, lane, read.dtype, None, Area(space, address, size), False, found.steers)
        for lane, address in zip(lanes.tolist(), addresses[firsts].tolist(), strict=True)
    ]


def _addresses(area: Area, offsets: np.ndarray) -> np.ndarray:
    """Of some of its bytes, counted through its pieces."""
    piece, within = np.divmod(offsets, area.size)
    return listed(area.starts)[piece] + within
