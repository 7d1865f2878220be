"""Cycle models. They consume events and never change a result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from ..events import Pending, Timed


class TimingModel(Protocol):
    """One core's clock."""

    @property
    def finish_time(self) -> int:
        """The cycle at which everything seen so far is done."""
        ...

    def advance(self, events: "list[Pending]") -> "Sequence[Timed]":
        """Give the start, end and account of each of the next events."""
        ...
