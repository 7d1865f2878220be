"""What the terminal application and the page must agree on in drawing an instruction."""

from ..emulator.events import Operation
from ..emulator.journal import Access, Effects
from ..emulator.timing.pipes import PIPES


def only_waits(operation: Operation) -> bool:
    """An AscendC call that names a hardware event, or no tensor at all, spends its cycles waiting."""
    names_event = any(field.name == "event" for field in operation.fields)
    return operation.pipe in PIPES and (names_event or all(field.kind != "place" for field in operation.fields))


def destination_of(effects: Effects) -> Access | None:
    """The write that holds the result's lanes. A call may also write a work buffer or a special register."""
    count = 0 if effects.event.lanes is None else effects.event.lanes.size
    holders = (
        each for each in effects.writes if each.lanes is None or ((each.lanes >= 0) & (each.lanes < count)).any()
    )
    return next(holders, effects.writes[0] if effects.writes else None)
