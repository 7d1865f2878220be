"""Which instructions a timeline draws as waiting rather than as work."""

from ..emulator.events import Operation
from ..emulator.timing.pipes import PIPES


def only_waits(operation: Operation) -> bool:
    """An AscendC call that names a hardware event, or no tensor at all, spends its cycles waiting."""
    names_event = any(field.name == "event" for field in operation.fields)
    return operation.pipe in PIPES and (names_event or all(field.kind != "place" for field in operation.fields))
