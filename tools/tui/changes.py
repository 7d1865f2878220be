"""What an instruction does to the machine's state. The lanes pane shows this for one that moves no lanes."""

from textual.strip import Strip

from ...emulator import Event
from ...emulator.events import ACTIVE, ORDINARY, TAIL
from ...emulator.journal import Replay
from . import cells, palette
from .rows import flowed, row

_MOST_CELLS = 64


def sets_vl(event: Event) -> bool:
    return event.name in ("vsetvl", "vsetvli", "vsetivli")


def change_rows(replay: Replay, event: Event, width: int) -> list[Strip]:
    before, after = ({"vill": 0} | replay.state(event.number + later, event.block) for later in (0, 1))
    changes = [
        row(
            (f"{name} ", palette.QUIET),
            f"{before.get(name, 'unset')} → ",
            (str(after.get(name, "unset")), palette.CHANGED),
        )
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    rows = flowed(changes, width, gap=3)
    if sets_vl(event) and "vlmax" in after and not after.get("vill"):
        return [*_strip_of_lanes(int(after["vl"]), int(after["vlmax"]), width), row(), *rows]
    return rows or [row(("No lanes move here. The key v goes to the next vector instruction.", palette.QUIET))]


def _strip_of_lanes(vl: int, vlmax: int, width: int) -> list[Strip]:
    words = row((f"{vl} of {vlmax}", "bold"), " lanes will be active", f", and {vlmax - vl} tail" * (vl < vlmax))
    if vlmax > _MOST_CELLS:
        active = -(-vl * _MOST_CELLS // vlmax)
        return [words, row((" " * active, palette.RESULT), ("░" * (_MOST_CELLS - active), palette.TAIL))]
    lanes = [cells.cell(str(n), ACTIVE if n < vl else TAIL, ORDINARY, 3, palette.RESULT) for n in range(vlmax)]
    return [words, *flowed(map(row, lanes), min(width, 4 * 16), gap=1)]
