"""What the two machines' advice has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from .groups import Group, Timeline, place_of
from .report import Advice

WORTH_SAYING = 0.1
SATURATED = 0.7
_MOST_TIPS = 3


class Tip(NamedTuple):
    """`gain` is roughly the part of the run that following it would save. It only ranks tips, and is never shown."""

    gain: float
    advice: Advice


def tip(gain: float, kind: str, problem: str, remedy: str, where: Group | None = None) -> Tip:
    return Tip(gain, Advice(kind, problem, remedy, *(where.site[:2] if where else ("", 0))))


def at(group: Group) -> str:
    return f"{'at' if group.site.line else 'in'} {place_of(*group.site[:2])}"


def percent(share: float) -> str:
    return f"{min(share, 1):.0%}"


class Adviser(ABC):
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline

    def advice(self) -> list[Advice]:
        """The faults worth mending, the worst first. A kernel with none is told what limits it."""
        tips = sorted((each for each in self.tips() if each.gain >= WORTH_SAYING), key=lambda each: -each.gain)
        kinds = [each.advice.kind for each in tips]
        distinct = [tips[kinds.index(kind)].advice for kind in dict.fromkeys(kinds)]
        return distinct[:_MOST_TIPS] or [self.limit().advice]

    @abstractmethod
    def tips(self) -> Iterator[Tip]: ...

    @abstractmethod
    def limit(self) -> Tip: ...

    def mixed(self) -> Tip:
        timeline = self.timeline
        worst = timeline.worst(lambda each: each.cycles)
        share = timeline.share(lambda each: each.cycles * (each.site == worst.site))
        problem = f"{self.idleness()}, and no one fault explains it"
        return tip(0, "mixed", problem, f"start {at(worst)}, which takes {percent(share)}", worst)

    def idleness(self) -> str:
        return f"no pipe is busy for more than {percent(max(map(self.busy, self.timeline.busy)))} of the run"

    def busy(self, pipe: str) -> float:
        return self.timeline.busy.get(pipe, 0) / self.timeline.total
