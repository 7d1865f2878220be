"""An integer moved out of a vector with only some of its bits defined, as a mask seen as a number has."""

from collections.abc import Callable
from typing import Any

from ...emulator.findings import Finding
from .state import VectorState


class PartlyDefined(int):
    """Its finding is held back until the kernel returns, and dropped if `&` has cleared the undefined bits by then."""

    _undefined: int
    _withdraw: list[Callable[[], None]]

    @classmethod
    def of(cls, value: int, undefined: int, state: VectorState, finding: Finding) -> "PartlyDefined":
        state.held_findings[finding] += 1
        return cls._with(value, undefined, [lambda: state.held_findings.subtract([finding])])

    @classmethod
    def _with(cls, value: int, undefined: int, withdraw: list[Callable[[], None]]) -> Any:
        if not undefined:
            if withdraw:
                withdraw.pop()()
            return value
        made = cls(value)
        made._undefined, made._withdraw = undefined, withdraw
        return made

    def __and__(self, other: Any) -> Any:
        if not isinstance(other, int):
            return NotImplemented
        may_be_set = int(other) | getattr(other, "_undefined", 0)
        return self._with(int(self) & int(other), self._undefined & may_be_set, self._withdraw)

    __rand__ = __and__

    def __rshift__(self, count: Any) -> Any:
        return self._with(int(self) >> count, self._undefined >> count, self._withdraw)

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)
