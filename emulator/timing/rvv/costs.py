"""What one vector instruction costs on a chip, when nothing is in its way."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..accounts import Account
from .parameters import Cost, Terms
from .work import Demand

if TYPE_CHECKING:
    from ...chips.rvv import RvvChip

# Results of classes with these endings are whole only at the end, so nothing chains on to them.
_UNCHAINED = ("reduce", "compare", "mask", "to_scalar", "compress")
# These may need any lane of a source at any time.
_NEEDS_WHOLE_SOURCES = {"gather", "compress", "mask", "to_scalar"}
_CONSECUTIVE = {"load", "store", "first_fault_load"}
_WITH_FIELDS = {
    "load": "segment_load",
    "first_fault_load": "segment_load",
    "store": "segment_store",
    "strided_load": "strided_segment_load",
    "strided_store": "strided_segment_store",
}
# The first of each can run everything, so it is the last choice.
_ARITHMETIC_UNITS, _MEMORY_UNITS = ("second", "first"), ("second memory", "first memory")


class Timing(NamedTuple):
    """`busy`, `usable` and `done` are the cycles until its unit is free, a consumer may start, and all is written.

    units: those that can run it. With `takes_all`, they share the work.
    holds_queue: the cycles until the next vector instruction can start.
    holds_scalars: whether scalar loads and stores wait for it.
    misaligned: the cycles that it loses if its address is misaligned.
    """

    busy: int
    usable: int
    done: int
    units: tuple[str, ...]
    takes_all: bool
    holds_queue: int
    holds_scalars: bool
    needs_whole_sources: bool
    is_store: bool
    misaligned: int
    account: Account


class _Size(NamedTuple):
    """`data_beats` leaves out an index that is wider than the data."""

    beats: int
    data_beats: int
    elements: int

    def cycles(self, terms: Terms) -> float:
        return (
            terms.fixed
            + terms.per_beat * self.beats
            + terms.per_beat_squared * self.beats * self.data_beats
            + terms.per_element * self.elements
            + terms.per_halving * max(1, self.elements - 1).bit_length()
        )


def datapath_bits(chip: "RvvChip", vlen: int) -> int:
    return chip.vector.datapath_bits or vlen


@lru_cache(maxsize=1 << 12)
def timing_of(chip: "RvvChip", vlen: int, demand: Demand, vl: int) -> Timing:
    name, unit, width = demand.cost or "", chip.vector, datapath_bits(chip, vlen)
    is_store = name.endswith("store")
    moves_memory = is_store or name.endswith("load")
    cost, by_field = _cost_of(chip, demand)
    lanes = vl if unit.cost_follows == "vl" else vlen // demand.ratio
    lane_bits = demand.sew if demand.widens and unit.widens_at_full_rate else demand.lane_bits
    beats = max(1, math.ceil(lanes * lane_bits / demand.fields / width)) * demand.fields
    size = _Size(beats, max(1, math.ceil(lanes * demand.sew / width)), lanes * (demand.fields if by_field else 1))
    cycles = size.cycles(cost) * {16: cost.at_sew_16, 64: cost.at_sew_64}.get(demand.sew, 1)

    # Where two units each hold half of a mask, only one that fills its register lets both work.
    splits_masks = demand.ratio == 1 and chip.costs.most_units(of_memory=False) == 2
    takes_all = splits_masks and name == "compare"
    units = _ARITHMETIC_UNITS[-min(cost.units, unit.masked_units if demand.masked and not splits_masks else 2) :]
    if moves_memory:
        units, cycles = _MEMORY_UNITS[-cost.units :], cycles + unit.masked_access * demand.masked
    elif takes_all:
        units, cycles = _ARITHMETIC_UNITS, cycles / 2 + 1
    busy = max(1, round(cycles))
    done = cost.latency + busy - 1
    first_beat = cost.latency + math.ceil(busy / beats) - 1
    penalty = size.cycles(unit.misaligned_store if is_store else unit.misaligned_load) if name in _CONSECUTIVE else 0
    share = 1 if takes_all else 1 / chip.costs.most_units(of_memory=moves_memory)
    has_lanes = name != "to_scalar" and vl > 0
    account = Account(
        busy=busy * share,
        lanes=vl * has_lanes,
        lane_slots=max(lanes, min(vlen // demand.ratio, beats * width // lane_bits)) * has_lanes,
        operations=vl * demand.operations,
        moved=math.ceil(vl * demand.sew * demand.fields / 8) * moves_memory,
    )
    return Timing(
        busy=busy,
        usable=first_beat if unit.chaining and not name.endswith(_UNCHAINED) else done,
        done=done,
        units=units,
        takes_all=takes_all,
        holds_queue=max(1, (busy - unit.overlap * moves_memory) * cost.blocking),
        holds_scalars=is_store or (moves_memory and cost.blocking),
        needs_whole_sources=name in _NEEDS_WHOLE_SOURCES,
        is_store=is_store,
        misaligned=round(penalty),
        account=account,
    )


def _cost_of(chip: "RvvChip", demand: Demand) -> tuple[Cost, bool]:
    """Also tells whether each field of a segment is moved by itself."""
    name = demand.cost or ""
    if demand.fields == 1 or name not in _WITH_FIELDS:
        return getattr(chip.costs, name), True
    if demand.fields <= chip.vector.most_fast_fields:
        return getattr(chip.costs, _WITH_FIELDS[name]), False
    return chip.costs.field_by_field, True
