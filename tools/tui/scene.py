"""What is in view after a move. Every pane draws from the same one."""

from functools import cached_property

import numpy as np

from ...emulator.findings import Finding
from ...emulator.journal import Value
from ...emulator.journal.effects import Effects
from ..debugger.debugger import Debugger, cursor_of
from ..pictures import only_waits


class Scene:
    """`letter` is the format of values. While `is_changing`, the debugger is another thread's and nothing is drawn."""

    def __init__(self, debugger: Debugger, letter: str = "") -> None:
        cursor = cursor_of(debugger)
        self.debugger = debugger
        self.run = debugger.run
        self.replay = cursor.replay
        self.position = debugger.position
        self.event = debugger.event
        self.core: int = cursor.core
        self.block: int = cursor.block
        self.cores: list[int] = list(debugger.cores)
        self.letter = letter
        self.moment = (self.position, self.block, debugger.frame, debugger.core is None)
        self.scope = cursor.scope()
        self.is_changing = False

    @cached_property
    def effects(self) -> Effects | None:
        return None if self.event is None else self.replay.effects(self.position)

    @cached_property
    def variable_assigned(self) -> str | None:
        """The variable that holds this instruction's result once it has run."""
        frames = self.replay.frames(self.position + 1, self.block) if self.event and self.event.result else []
        held = frames[0].locals.items() if frames else ()
        return next((name for name, value in held if isinstance(value, Value) and value.event == self.position), None)

    @cached_property
    def findings(self) -> list[tuple[Finding, np.ndarray]]:
        """Each with the positions at which it was drawn."""
        return list(zip(self.run.findings, self.replay.finding_positions(), strict=True))

    def vector_instruction(self, direction: int) -> int | None:
        """The nearest one after or before this, on the core that is followed."""
        columns, core = self.replay.columns, self.debugger.core
        is_vector = np.array(
            [each.pipe not in ("scalar", "S") and not only_waits(each) for each in self.replay.operations], bool
        )
        events = np.flatnonzero(is_vector[columns.operation] & (core is None or columns.core == core))
        at = events.searchsorted(self.position, "right") if direction > 0 else events.searchsorted(self.position) - 1
        return int(events[at]) if 0 <= at < events.size else None

    @cached_property
    def last_effects(self) -> Effects | None:
        return None if self.previous is None else self.replay.effects(self.previous)

    @cached_property
    def previous(self) -> int | None:
        """The position of the last instruction of the block in view."""
        blocks = self.replay.columns.block
        if self.position and blocks[self.position - 1] == self.block:
            return self.position - 1
        earlier = np.flatnonzero(blocks[: self.position] == self.block)
        return int(earlier[-1]) if earlier.size else None
