"""What is recorded of each instruction.

A front end describes each kind of instruction once, as an `Operation`, and then emits only plain details.
The description travels with the trace, so a trace can be read without knowing any instruction set.
"""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from attrs import field, frozen

from .dtypes import dtype_named
from .timing.accounts import Account

FieldKind = Literal["setting", "bits", "value", "place", "scalar"]

ACTIVE, MASKED, TAIL = "a", "m", "t"
ORDINARY, UNDEFINED, CLAMPED = ".", "u", "c"


@frozen
class Field:
    """How to read one detail of an event.

    setting: configuration, such as vl or a stride: a number, a word or a tuple of numbers.
    bits: configuration that reads best in hexadecimal, such as a mask.
    value: an operand that is a vector value, given as the number of the event that made it.
    place: an operand in memory, given as (buffer name, byte offset, the buffer's element size).
    scalar: any other operand: a number or a word. `dtype` names a float's type, to print it without noise.
    """

    name: str
    kind: FieldKind
    dtype: str = ""

    def show(self, detail: Any) -> str:
        match self.kind:
            case "bits":
                return hex(detail)
            case "value":
                return f"%{detail}"
            case "place":
                name, offset, itemsize = detail
                return f"{name}{offset:+}B" if offset % itemsize else f"{name}[{offset // itemsize}]"
            case "scalar" if self.dtype in ("float16", "float32") and isinstance(detail, float):
                with np.errstate(over="ignore"):
                    return str(np.dtype(self.dtype).type(detail))
            case _:
                return str(detail)


@frozen(eq=False)
class Operation:
    """A kind of instruction. Make each once and emit it many times: a trace holds one entry per object."""

    name: str
    pipe: str
    fields: tuple[Field, ...] = ()
    settings: Mapping[str, int | str] = field(factory=dict)
    makes_value: bool = False


@frozen(eq=False)
class Stretch:
    """Compiled instructions that always run one after another. They are emitted as one, and unfold in the trace.

    Each step is an operation, the number of its site, and its details.
    """

    steps: tuple[tuple[Operation, int, tuple[Any, ...]], ...]


@frozen(eq=False)
class Schedule:
    """Each step's start and end, from its stretch's own start, and its account. A trace holds each object once."""

    times: tuple[tuple[int, int, Account], ...]


@cache
def _name_of(dtype: np.dtype) -> str:
    return dtype.name  # NumPy works this out afresh each time, slowly.


class Lanes(NamedTuple):
    """What an instruction wrote, kept when `record="values"`."""

    dtype: str
    shape: tuple[int, ...]
    data: bytes
    states: str
    notes: str = ""

    @classmethod
    def of(cls, values: np.ndarray, states: str = "", notes: str = "") -> "Lanes":
        """`states` has ACTIVE, MASKED or TAIL for each lane, and repeats if it is short. "" is all active.

        `notes` likewise has ORDINARY, UNDEFINED or CLAMPED.
        """
        return cls(_name_of(values.dtype), values.shape, values.tobytes(), states, notes)

    def values(self) -> np.ndarray:
        return np.frombuffer(self.data, dtype_named(self.dtype)).reshape(self.shape)

    def state_of_each(self) -> np.ndarray:
        return np.resize(np.array(list(self.states or ACTIVE)), self.shape)

    def note_on_each(self) -> np.ndarray:
        return np.resize(np.array(list(self.notes or ORDINARY)), self.shape)


@frozen(eq=False, repr=False)
class Event:
    """One executed instruction. It occupied `pipe` of `core` from cycle `start`, and was done at cycle `end`."""

    number: int
    core: int
    block: int
    file: str
    line: int
    source: str
    scope: str
    start: int
    end: int
    _operation: Operation
    _details: tuple[Any, ...]
    _find_lanes: Callable[[int], Lanes | None]

    @cached_property
    def _lanes(self) -> Lanes | None:
        return self._find_lanes(self.number)

    @property
    def name(self) -> str:
        return self._operation.name

    @property
    def pipe(self) -> str:
        return self._operation.pipe

    @property
    def config(self) -> dict[str, Any]:
        """vl, SEW, LMUL and policy; or mask, repeats and strides."""
        varying = {
            each.name: detail if each.kind == "setting" else each.show(detail)
            for each, detail in zip(self._operation.fields, self._details, strict=True)
            if each.kind in ("setting", "bits")
        }
        return varying | dict(self._operation.settings)

    @property
    def operands(self) -> dict[str, str]:
        """Each operand by name: `%7` is the value that event 7 made, and `x[8]` is element 8 of buffer `x`."""
        return {
            each.name: each.show(detail)
            for each, detail in zip(self._operation.fields, self._details, strict=True)
            if each.kind not in ("setting", "bits")
        }

    @property
    def result(self) -> str | None:
        """The name by which later events refer to the value made here, if one was."""
        return f"%{self.number}" if self._operation.makes_value else None

    @property
    def lanes(self) -> np.ndarray | None:
        """The lanes written, if the run was recorded with `record="values"`."""
        return None if self._lanes is None else self._lanes.values()

    @property
    def lane_states(self) -> np.ndarray | None:
        """For each of `lanes`: "a" (active), "m" (masked off) or "t" (tail)."""
        return None if self._lanes is None else self._lanes.state_of_each()

    @property
    def lane_notes(self) -> np.ndarray | None:
        """For each of `lanes`: "u" (undefined), "c" (the result did not fit, and was clamped or wrapped) or "."."""
        return None if self._lanes is None else self._lanes.note_on_each()

    def __repr__(self) -> str:
        return f"<Event {self.number}: {self.name} at {self.file}:{self.line}, cycles {self.start}-{self.end}>"


# What a core holds until its next drain: operation, site, scope, work for the timing model, details, lanes.
Pending = tuple[Operation | Stretch, int, str, Any, tuple[Any, ...], Lanes | None]
# What a timing model makes of it: start, end and account. A stretch has its schedule in place of the end.
Timed = tuple[int, int | Schedule, Account]
