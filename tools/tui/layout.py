"""Where the panes go on a screen of some size. Panes that share a place are its tabs."""

from typing import NamedTuple

from textual.geometry import Region

_WIDE, _TALL = 110, 36
_SHORTEST = 3
_BOTTOM = {"pipes": "pipes", "output": "output findings"}
# By whether the screen is wide and whether it is tall: the floors from the top, with `|` between left and right.
_FLOORS = {
    (False, False): {
        "source": "source instructions",
        "lanes": "lanes memory state locals pipes",
        "output": "output findings",
    },
    (True, False): {
        "source": "source | instructions",
        "lanes": "lanes memory pipes | state locals",
        "output": "output findings",
    },
    (False, True): {"source": "source instructions", "lanes": "lanes", "memory": "memory state locals"} | _BOTTOM,
    (True, True): {"source": "source | instructions", "lanes": "lanes | state", "memory": "memory | locals"} | _BOTTOM,
}


class Place(NamedTuple):
    tabs: list[str]
    region: Region


def arrange(room: Region, current: str, pipes: int, output: int) -> list[Place]:
    """`current` names the pane with the cursor. `pipes` and `output` are the rows that those could use."""
    floors = _FLOORS[room.width >= _WIDE, room.height >= _TALL]
    own = next(floor for floor, panes in floors.items() if current in panes.split())
    heights = _heights(room.height, own, pipes, output)
    places, y, left = [], room.y, room.width * 5 // 8
    for floor, panes in floors.items():
        columns = [(0, left), (left + 1, room.width - left - 1)] if "|" in panes else [(0, room.width)]
        for tabs, (x, width) in zip(panes.split("|"), columns, strict=True):
            places.append(Place(tabs.split(), Region(x, y, width, heights[floor])))
        y += heights[floor]
    return places


def _heights(rows: int, own: str, pipes: int, output: int) -> dict[str, int]:
    """A long answer borrows rows, but leaves the running line, and the lanes that it speaks of, in view."""
    is_tall = rows >= _TALL
    heights = {"output": min(max(rows // 10, _SHORTEST), rows), "pipes": min(pipes, rows // 5) * is_tall}
    rest = rows - sum(heights.values())
    heights["lanes"], heights["memory"] = (rest * 3 // 8, rest // 4) if is_tall else ((rest + 1) // 2, 0)
    heights["source"] = rest - heights["lanes"] - heights["memory"]
    spare = {"memory": 7, "source": 11}
    least = {"pipes": 0, "source": max(rows // 6, 4), "memory": 0, "lanes": 0 if own == "output" else 8}
    for floor, kept in (*spare.items(), *least.items()):
        lent = max(min(output - heights["output"], heights[floor] - kept), 0)
        if lent and heights[floor] - lent <= _SHORTEST and not kept:
            lent = heights[floor]
        if floor != own or kept:
            heights[floor] -= lent
            heights["output"] += lent
    return heights
