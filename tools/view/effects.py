"""What one instruction read and wrote, as the page's data."""

from typing import Any

import numpy as np

from ...emulator.events import MASKED, TAIL, Lanes
from ...emulator.journal import Access, Area, Replay
from ...emulator.journal.areas import element_bits, listed
from ...emulator.journal.effects import Effects
from ..pictures import destination_of
from .links import Links
from .packing import PATTERN, VALUES, Blobs

Data = dict[str, Any]


def effects_of(replay: Replay, blobs: Blobs, effects: Effects, links: list[Links | None]) -> Data:
    number, lanes = effects.event.number, effects.event._lanes
    data: Data = {
        "reads": [_operand(replay, blobs, number, *each) for each in zip(effects.reads, links, strict=True)],
        "writes": [_placed(replay, blobs, write, number + 1) for write in effects.writes],
        "footprints": [footprint._asdict() for footprint in effects.footprints],
        "isRough": effects.is_rough,
    }
    if lanes is not None:
        written = destination_of(effects)
        role = written.role if written else "vd" if effects.event.result else "rd"
        for state in (MASKED, TAIL):
            kept = _roles_kept(effects, lanes.states.find(state))
            for read in data["reads"]:
                if read["role"] in kept:
                    read["keeps"] = read.get("keeps", "") + state
        data["result"] = {"role": role, "value": number if effects.event.result else None} | _value(blobs, lanes)
    return data


def _roles_kept(effects: Effects, lane: int) -> set[str]:
    """The operands that an inactive lane is left undisturbed from. Only an old `vd` can be one."""
    if lane < 0 or all(read.role != "vd" for read in effects.reads):
        return set()
    return {source.role for source in effects.sources(lane) if source.kept}


def contents_of(replay: Replay, blobs: Blobs, area: Area, position: int, weight: int = VALUES) -> Data:
    """An area with its bytes, and with their marks if any is undefined."""
    contents = replay.read(_first_bytes(area, blobs.kept * weight), position)
    data: Data = {"area": blobs.area(area), "data": blobs.add(contents.data.tobytes(), weight)}
    if contents.undefined.any():
        data["marks"] = blobs.add(contents.undefined.tobytes(), weight)
    return data


def _first_bytes(area: Area, count: int) -> Area:
    if area.nbytes <= count:
        return area
    if area.size >= count:
        return Area(area.space, int(listed(area.starts)[0]), count)
    return Area(area.space, listed(area.starts)[: -(-count // area.size)], area.size)


def _operand(replay: Replay, blobs: Blobs, number: int, read: Access, links: Links | None) -> Data:
    if read.value is None:
        data = _placed(replay, blobs, read, number)
    else:
        lanes = replay.run.trace[read.value]._lanes
        assert lanes is not None
        data = {"role": read.role, "value": read.value} | _value(blobs, lanes)
    if links is not None:
        data["links"] = [blobs.numbers(lanes) | {"isCut": links.is_cut} for lanes in (links.targets, links.origins)]
    return data


def _placed(replay: Replay, blobs: Blobs, access: Access, position: int) -> Data:
    assert access.area is not None
    count = 8 * access.area.nbytes // element_bits(access.dtype)
    data = {"role": access.role, "dtype": access.dtype, "count": count}
    if access.lanes is not None:
        data |= {"lanes": blobs.numbers(access.lanes), "span": int(np.max(access.lanes, initial=-1)) + 1}
    return data | contents_of(replay, blobs, access.area, position)


def _value(blobs: Blobs, lanes: Lanes) -> Data:
    data = {"dtype": lanes.dtype, "shape": lanes.shape, "count": lanes.values().size, "data": blobs.add(lanes.data)}
    letters = {"states": lanes.states, "notes": lanes.notes}
    return data | {name: [blobs.add(text.encode(), PATTERN), len(text)] for name, text in letters.items() if text}
