"""One step of `why`: from a value to the instruction that made it, and on to the values that this used."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...emulator.events import ACTIVE
from ...emulator.journal import Area, Replay, Source, Writer
from ...emulator.journal.areas import element_bits
from .instructions import result_of
from .values import Elements

_EVENTS_REMEMBERED = 512
_WRITES_TRIED = 64  # A strided write may only pass over the bytes.


class Lane(NamedTuple):
    event: int
    lane: int


class Cell(NamedTuple):
    """An element of memory or of a register, as it was at a position. `bit` picks one of a mask's byte."""

    space: int
    offset: int
    dtype: str
    position: int
    bit: int = 0

    @property
    def area(self) -> Area:
        return Area(self.space, self.offset, max(element_bits(self.dtype) // 8, 1))


Node = Lane | Cell


class Maker(NamedTuple):
    """The `lanes` of an `event` that a value consists of. Without an event, `writer` is a scalar store or nothing."""

    event: int | None
    lanes: tuple[int, ...] = ()
    writer: Writer | None = None


class Link(NamedTuple):
    role: str
    node: Node
    kept: bool = False


class Origins:
    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.effects = lru_cache(_EVENTS_REMEMBERED)(replay.effects)
        self._result = lru_cache(_EVENTS_REMEMBERED)(self._read_result)

    def value(self, node: Node) -> tuple[Any, bool]:
        """With whether it is undefined."""
        if isinstance(node, Lane):
            lane = self._result(node.event).flattened().pick(node.lane)
            return lane.values[()], bool(lane.undefined)
        values, undefined = self.replay.read(node.area, node.position).lanes(node.dtype)
        return values[node.bit], bool(undefined[node.bit])

    def state(self, maker: Maker) -> str:
        """Whether the lane was active, masked off or tail."""
        if maker.event is None or not maker.lanes:
            return ACTIVE
        states = self._result(maker.event).states.ravel()
        return states[maker.lanes[0]] if maker.lanes[0] < states.size else ACTIVE

    def shape(self, event: int) -> tuple[int, ...]:
        return self._result(event).values.shape

    def lane(self, event: int, role: str | None, lane: int) -> Node:
        """Of an event's result, or else of what `Effects.lanes_of` gives for the operand `role`."""
        effects = self.effects(event)
        read = next((each for each in effects.reads if each.role == role), None)
        count = self._result(event).values.size if role is None else effects.lanes_of(read)[0].size if read else 0
        if not 0 <= lane < count:
            raise ValueError(f"event {event} has no lane {lane} of {role or 'a result'}")
        if read is None or read.area is None:
            return Lane(event if read is None or read.value is None else read.value, lane)
        byte, bit = divmod(lane * element_bits(read.dtype), 8)
        return Cell(read.area.space, int(read.area.offsets()[byte]), read.dtype, event, bit // element_bits(read.dtype))

    def makers(self, node: Node) -> list[Maker]:
        """One, unless the bytes of an element were written at different times."""
        if isinstance(node, Lane):
            return [Maker(node.event, (node.lane,))]
        area = node.area
        last = self.replay.last_writer(area, node.position)
        if last is None:
            return [Maker(None)]
        ends = {self._byte_maker(node, offset, last) for offset in {node.offset, node.offset + area.size - 1}}
        if len(ends) == 1 and (last.area.size >= area.size):
            return list(ends)
        lanes: dict[tuple[int | None, int], Maker] = {}
        for offset in range(node.offset, node.offset + area.size):
            writer = self.replay.last_writer(Area(node.space, offset, 1), node.position)
            maker = self._byte_maker(node, offset, writer)
            key = maker.event, writer.position if writer else -1
            earlier = lanes.get(key, maker).lanes
            lanes[key] = maker._replace(lanes=tuple(dict.fromkeys(earlier + maker.lanes)))
        return list(lanes.values())

    def next_write(self, cell: Cell) -> int | None:
        """The position at which the next write to it shows."""
        later = self.replay.write_positions(cell.area)
        for position in later[later > cell.position][:_WRITES_TRIED].tolist():
            if (writer := self.replay.last_writer(cell.area, position)) and writer.position == position:
                return position
        return None

    def links(self, node: Node, maker: Maker) -> list[Link]:
        if maker.event is None:
            return []
        effects = self.effects(maker.event)
        sources = [source for lane in maker.lanes for source in effects.sources(lane)]
        links = list(dict.fromkeys(_link(source, maker.event) for source in sources))
        return _joined(links, node) if len(maker.lanes) > 1 and isinstance(node, Cell) else links

    def _byte_maker(self, cell: Cell, offset: int, writer: Writer | None) -> Maker:
        if writer is None or writer.kind != "instruction":
            return Maker(None, (), writer and writer._replace(area=Area(cell.space, 0, 0)))
        effects = self.effects(writer.event)
        lane = effects.lane_at(cell.space, offset)
        if lane is None:
            return Maker(writer.event)
        write = next(each for each in reversed(effects.writes) if each.area and each.area.space == cell.space)
        in_a_byte = max(8 // element_bits(write.dtype), 1)
        if element_bits(cell.dtype) == element_bits(write.dtype):
            return Maker(writer.event, (lane + cell.bit,))
        if element_bits(cell.dtype) < 8 and in_a_byte == 1:
            return Maker(writer.event, (lane,))
        count = self._result(writer.event).values.size
        return Maker(writer.event, tuple(range(lane, max(min(lane + in_a_byte, count), lane + 1))))

    def _read_result(self, number: int) -> Elements:
        return result_of(self.effects(number).event) or Elements.of(np.empty(0))


def _link(source: Source, event: int) -> Link:
    if source.area is None:
        assert source.value is not None
        return Link(source.role, Lane(source.value, source.lane), source.kept)
    bit = source.lane % max(8 // element_bits(source.dtype), 1)
    return Link(source.role, Cell(source.area.space, source.area.extent()[0], source.dtype, event, bit), source.kept)


def _joined(links: list[Link], whole: Cell) -> list[Link]:
    """An element that was copied as several narrower ones, as in a spill, is followed as one."""
    joined = []
    for role in dict.fromkeys(link.role for link in links):
        parts = [link for link in links if link.role == role]
        cells = [link.node for link in parts if isinstance(link.node, Cell)]
        step = cells[0].area.size if cells else 0
        offsets = [cell.offset - cells[0].offset for cell in cells]
        is_copy = len(cells) == len(parts) > 1 and offsets == list(range(0, whole.area.size, step))
        joined += [parts[0]._replace(node=cells[0]._replace(dtype=whole.dtype))] if is_copy else parts
    return joined
