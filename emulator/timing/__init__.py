"""Cycle models. They consume events and never change a result."""

from collections.abc import Sequence
from typing import Protocol

from ..events import Pending, Timed


class TimingModel(Protocol):
    """One core's clock."""

    @property
    def finish_time(self) -> int:
        """The cycle at which everything seen so far is done."""
        ...

    def advance(self, events: list[Pending]) -> Sequence[Timed]:
        """Give the start and end cycle of each of the next events."""
        ...
