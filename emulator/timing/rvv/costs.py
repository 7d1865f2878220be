"""What one vector instruction costs on a chip."""

import math
from typing import TYPE_CHECKING, NamedTuple

from .work import Demand

if TYPE_CHECKING:
    from ...chips.rvv import RvvChip

# Results of these classes are whole only at the end, so nothing chains on to them.
UNCHAINED = {"reduce", "float_reduce", "ordered_reduce", "gather", "compress"}
# The scalar core is given these results, and Python code may use them at once.
BLOCKING = {"configure", "to_scalar"}


class _Schedule(NamedTuple):
    """Cycles from an instruction's start until its pipe is free, a consumer may start, and all is written."""

    busy: int
    usable: int
    done: int


class VectorCosts:
    def __init__(self, chip: "RvvChip", vlen: int) -> None:
        self._chip = chip
        self._vlen = vlen
        self._schedules: dict[tuple[Demand, int], _Schedule] = {}

    def schedule(self, demand: Demand, vl: int) -> _Schedule:
        return self._schedules.get((demand, vl)) or self._schedule(demand, vl)

    def _schedule(self, demand: Demand, vl: int) -> _Schedule:
        chip = self._chip
        cost = getattr(chip.costs, demand.cost or "")
        lanes = vl if chip.cost_follows == "vl" else self._vlen // demand.ratio
        beats = max(1, math.ceil(lanes * demand.lane_bits / (chip.datapath_bits or self._vlen)))
        streaming = cost.per_beat * beats + cost.per_beat_squared * beats**2 + cost.per_element * vl * demand.fields
        busy = max(1, math.ceil(cost.fixed + streaming))
        done = max(busy, cost.latency + busy - math.ceil(busy / beats))
        usable = cost.latency if chip.chaining and demand.cost not in UNCHAINED else done
        schedule = self._schedules[demand, vl] = _Schedule(busy, usable, done)
        return schedule
