"""The memories and register files that a window shows: their first contents, their labels and their scalar stores."""

from bisect import bisect_right

from ...emulator.journal import Area, Replay, Space
from .effects import Data, contents_of
from .packing import WHOLE_SPACE, Blobs

# A program may have any number of heap blocks, so only so many spaces are kept that no instruction touches.
_MOST_UNTOUCHED = 64
_BYTES_FOR_ALL, _BYTES_FOR_ONE = 16 << 20, 1 << 20


def spaces_of(replay: Replay, blobs: Blobs, window: range, steps: list[Data]) -> Data:
    """Adds to each step the `stores` before it that are no instruction's."""
    lowest: dict[int, int] = {}
    for access in (each for step in steps for each in (*step.get("reads", ()), *step.get("writes", ()))):
        if area := access.get("area"):
            lowest[area["space"]] = min(area["low"], lowest.get(area["space"], area["low"]))
    blocks = {step["block"] for step in steps}
    shared = [space for space in replay.spaces if space.block is None][:_MOST_UNTOUCHED]
    own = [space for space in replay.spaces if space.block in blocks or space.number in lowest]
    spaces = {space.number: space for space in sorted({*shared, *own})}
    for position, step in enumerate(steps[1:], window.start + 1):
        if areas := [each.area for each in replay.writes_before(position) if each.area.space in spaces]:
            step["stores"] = [contents_of(replay, blobs, area, position) for area in areas]
    most = min(_BYTES_FOR_ALL // max(1, len(spaces)), _BYTES_FOR_ONE, blobs.kept * WHOLE_SPACE)
    areas = [_shown_part(space, lowest.get(number, 0), most) for number, space in spaces.items()]
    return {
        "spaces": {number: space._asdict() for number, space in spaces.items()},
        "initial": [contents_of(replay, blobs, area, window.start, WHOLE_SPACE) for area in areas],
        "labels": [history for number in spaces for history in _histories(replay, number, window)],
    }


def label_start(replay: Replay, space: int, name: str, position: int) -> int | None:
    positions, labels = replay._store.spaces[space].labels.get(name, ((), []))
    count = bisect_right(positions, position)
    return labels[count - 1].start if count and labels[count - 1].size else None


def _shown_part(space: Space, lowest: int, most: int) -> Area:
    """Of a large space, the part from the lowest byte that is touched."""
    return Area(space.number, max(0, min(lowest, space.size - most)), min(space.size, most))


def _histories(replay: Replay, space: int, window: range) -> list[list[Data]]:
    """For each name, what it labels during the window, and `at` which position that begins."""
    histories = []
    for positions, labels in replay._store.spaces[space].labels.values():
        during = range(max(bisect_right(positions, window.start) - 1, 0), bisect_right(positions, window.stop))
        if any(labels[index].size for index in during):
            histories.append([labels[index]._asdict() | {"at": positions[index]} for index in during])
    return histories
