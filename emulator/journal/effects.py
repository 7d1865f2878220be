"""One event's operands and writes, and the way from a lane of its result back to them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..events import ACTIVE, MASKED, UNDEFINED
from .areas import Area, element_bits, listed
from .contents import replayer_named
from .entries import DERIVED, KEPT, READ, REPEATS, ROUGH, SOURCES, STEERS, TOOK, WROTE
from .patterns import Packed
from .records import Access, Footprint, Source
from .store import Store

if TYPE_CHECKING:
    from ..trace import Trace


class Effects:
    """The result itself is `event.lanes`, whose lanes are counted in row-major order.

    `is_rough` says that the lane sources are a guess, or more than the true ones.
    """

    def __init__(self, store: Store, trace: "Trace", number: int) -> None:
        self.event = trace[number]
        self._store = store
        self._trace = trace
        self._facts = store.facts(number)
        self.writes = [self._access(*fact) for fact in self._of(WROTE)]
        self.footprints = [Footprint(*fact) for fact in self._of(REPEATS)]
        self.is_rough = bool(self._of(ROUGH))

    @cached_property
    def reads(self) -> list[Access]:
        """Vector values, scalars that are known to come from an event, and then memory and registers."""
        fields = zip(self.event._operation.fields, self.event._details, strict=True)
        values = [(field.name, detail) for field, detail in fields if field.kind == "value"] + self._of(TOOK)
        made = [(role, event, self._trace[event]._lanes) for role, event in values if 0 <= event < self.event.number]
        named = [Access(role, lanes.dtype, value=event) for role, event, lanes in made if lanes is not None]
        return named + [self._access(*fact) for fact in self._of(READ)]

    def lanes_of(self, access: Access) -> tuple[np.ndarray, np.ndarray]:
        """The elements of one of `reads` or `writes` as the event read or left them, and which are undefined."""
        if access.area is not None:
            position = self.event.number + any(access is each for each in self.writes)
            return self._store.memory.at(access.area, position).lanes(access.dtype)
        lanes = None if access.value is None else self._trace[access.value]._lanes
        assert lanes is not None
        return lanes.values(), lanes.note_on_each() == UNDEFINED

    def sources(self, lane: int) -> list[Source]:
        """What one lane of the result was made of. A constant has no sources, and an agnostic lane at most its mask."""
        for (recipe,) in self._of(DERIVED):
            name, arguments = self._store.recipes[recipe]
            try:
                with np.errstate(all="ignore"):
                    derived = replayer_named(name).sources(arguments, self, lane)
            except Exception as error:
                raise ValueError(f"the sources of event {self.event.number} cannot be worked out ({error})") from error
            if derived is not None:
                return derived
        lanes = self.event._lanes
        states = lanes.states if lanes is not None and lanes.states else ACTIVE
        state = states[lane % len(states)]
        steering = {role for (role,) in self._of(STEERS)}
        if lanes is not None and state != ACTIVE:
            kept = [role for role, when in self._of(KEPT) if state in when]
            found = [each for read in self.reads if read.role in kept for each in self._pick(read, np.array([lane]))]
            masks = [read for read in self.reads if read.role in steering and read.dtype in ("bool", "bit")]
            bits = [
                each for read in masks if state == MASKED for each in self._pick(read, np.array([lane % len(states)]))
            ]
            return [source._replace(kept=True) for source in found] + [bit._replace(steers=True) for bit in bits]
        found = [source for read in self.reads for source in self._pick(read, self._lanes_used(read, lane))]
        return [source._replace(steers=True) if source.role in steering else source for source in found]

    def links(self, read: Access, most: int) -> tuple[np.ndarray, np.ndarray] | None:
        """The first `most` pairs of an active lane of the result and a lane of `read` that it came from.

        None if each lane comes from the same lane, or if the sources are worked out a lane at a time.
        """
        rules, lanes = self._rules_for(read), self.event._lanes
        if not rules or lanes is None:
            return None
        active, count = np.flatnonzero(lanes.state_of_each() == ACTIVE), self._lane_count(read)
        span = count if read.lanes is None else int(read.lanes.max(initial=-1)) + 1
        targets, origins = [], []
        for firsts, counts, step, among in rules:
            first = self._items(firsts, active)
            lengths = np.where(first >= 0, self._items(counts, active).clip(0, span), 0)
            ends = np.cumsum(lengths)
            # Some are dropped below, so more than `most` are made.
            pairs = np.arange(min(int(lengths.sum()), most if among is None else 16 * most))
            which = ends.searchsorted(pairs, "right")
            origin = first[which] + step * (pairs - (ends - lengths)[which])
            chosen = (origin >= 0) & (origin < span) & (among is None or np.isin(origin, self._listed(among)))
            targets.append(active[which][chosen])
            origins.append(origin[chosen])
        return np.concatenate(targets)[:most], np.concatenate(origins)[:most]

    def lane_at(self, space: int, offset: int) -> int | None:
        """The lane of the result that the event wrote to this byte. Of lanes that share a byte, the first."""
        for write in reversed(self.writes):
            if write.area is None or write.area.space != space:
                continue
            inside = offset - listed(write.area.starts)
            if (pieces := np.flatnonzero((inside >= 0) & (inside < write.area.size))).size:
                element = 8 * int(pieces[-1] * write.area.size + inside[pieces[-1]]) // element_bits(write.dtype)
                lane = (
                    element if write.lanes is None else int(write.lanes[element]) if element < write.lanes.size else -1
                )
                return lane if lane >= 0 else None
        return None

    def _lanes_used(self, read: Access, lane: int) -> np.ndarray:
        rules, count = self._rules_for(read), self._lane_count(read)
        if not rules:
            return np.array([0 if count == 1 and read.lanes is None else lane])
        used = []
        for firsts, counts, step, among in rules:
            first, length = (int(self._items(each, np.array([lane]))[0]) for each in (firsts, counts))
            lanes = first + step * np.arange(min(length, count) if first >= 0 else 0)
            used.append(lanes if among is None else lanes[np.isin(lanes, self._listed(among))])
        return np.unique(np.concatenate(used))

    def _rules_for(self, read: Access) -> list[Any]:
        return [rule[1:] for rule in self._of(SOURCES) if rule[0] == read.role]

    def _lane_count(self, read: Access) -> int:
        if read.area is not None:
            return 8 * read.area.nbytes // element_bits(read.dtype)
        lanes = None if read.value is None else self._trace[read.value]._lanes
        return 0 if lanes is None else lanes.values().size

    def _pick(self, read: Access, lanes: np.ndarray) -> list[Source]:
        count = self._lane_count(read)
        if read.lanes is None:
            elements = lanes = lanes[(lanes >= 0) & (lanes < count)]
        else:
            elements = np.flatnonzero(np.isin(read.lanes[:count], lanes))
            lanes = read.lanes[elements]
        if read.area is None or not lanes.size:
            return [Source(read.role, lane, read.dtype, read.value, None) for lane in lanes.tolist()]
        bits = element_bits(read.dtype)
        piece, inside = np.divmod(elements * bits // 8, read.area.size)
        offsets = listed(read.area.starts)[piece] + inside
        return [
            Source(read.role, lane, read.dtype, None, Area(read.area.space, offset, max(bits // 8, 1)))
            for lane, offset in zip(lanes.tolist(), offsets.tolist(), strict=True)
        ]

    def _of(self, kind: str) -> list[Any]:
        return [fact[1:] for fact in self._facts if fact[0] == kind]

    def _access(self, role: str, space: int, starts: Packed, size: int, dtype: str, lanes: Packed | None) -> Access:
        area = self._store.patterns.area(space, starts, size)
        return Access(role, dtype, area, None, None if lanes is None else self._listed(lanes))

    def _listed(self, packed: Packed) -> np.ndarray:
        return listed(self._store.patterns.unpack(packed))

    def _items(self, packed: Packed, lanes: np.ndarray) -> np.ndarray:
        if isinstance(packed, int):
            return np.full(lanes.size, packed)
        return np.append(self._listed(packed), -1).take(lanes, mode="clip")
