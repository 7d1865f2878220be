"""What every chip file says."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

from attrs import Attribute, field, frozen

from ..timing import TimingModel
from ..timing.accounts import Peaks

LARGEST_FIGURE = 1 << 32
LEAST_RATE = 0.001


def positive(_: Any, attribute: "Attribute[Any]", value: float) -> None:
    if not 0 < value <= LARGEST_FIGURE:
        raise ValueError(f"{attribute.name} must be above 0 and at most {LARGEST_FIGURE}, not {value}")


def rate(instance: Any, attribute: "Attribute[Any]", value: float) -> None:
    positive(instance, attribute, value)
    if value < LEAST_RATE:
        raise ValueError(f"{attribute.name} must be at least {LEAST_RATE}, not {value}")


def not_negative(_: Any, attribute: "Attribute[Any]", value: float) -> None:
    if math.isnan(value) or not 0 <= value <= LARGEST_FIGURE:
        raise ValueError(f"{attribute.name} must be from 0 to {LARGEST_FIGURE}, not {value}")


@frozen(kw_only=True, eq=False)
class Chip(ABC):
    most_blocks: ClassVar[int] = 1

    name: str
    isa: str
    description: str
    clock_mhz: float = field(validator=rate)
    cores: int = field(default=1, validator=positive)

    @property
    @abstractmethod
    def features(self) -> Collection[str]:
        """The names of the optional calls or extensions that it has."""

    def choose_vlen(self, requested: int | None) -> int | None:
        """The VLEN of a machine that asks for `requested`. Raises `ValueError` if this chip cannot have it."""
        if requested is not None:
            raise ValueError(f"vlen is an RVV option, and {self.name} runs {self.isa}")
        return None

    def peaks(self, vlen: int | None, resident: int) -> Peaks:
        """The most that `resident` cores can do together."""
        return Peaks(self.clock_mhz, 0, ())

    @abstractmethod
    def timing_model(self, vlen: int | None, resident: int, start: int) -> TimingModel:
        """The clock of a core that starts at cycle `start`, while `resident` cores share the memory system."""
