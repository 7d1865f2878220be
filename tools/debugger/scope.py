"""What names mean at one position, for one block and one frame."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve

from ...emulator.journal import Area, Frame, Label, Place, Record, Rest, Text, Value
from ...emulator.text import did_you_mean
from .compiled import as_written, numbered_register, pointer_to
from .evaluator import Absent, Evaluator
from .index import Index
from .instructions import result_of
from .syntax import Expression, as_name
from .values import Described, Elements, Made, Stored, shown_type

_COLUMNS = {"$core": "core", "$block": "block", "$cycle": "start"}
BUILT_IN = ("$event", "$line", *_COLUMNS)
_MISSING = object()
_ELSEWHERE = "; it exists at other points of the run"


class Scope:
    """A name is a variable of this frame, of its `this` or of a caller; else machine state; else a place in memory.

    It notes the names and the bytes that were looked at, so that a search knows when to look again.
    """

    def __init__(self, index: Index, position: int, block: int | None = None, frame: int = 0) -> None:
        self.index = index
        self.replay = index.replay
        self.position = position
        self.block = self.replay.block_at(position) if block is None else block
        self.frame = frame
        self.names_used: set[str] = set()
        self.areas_read: set[Area] = set()

    def evaluate(self, expression: Expression) -> Any:
        return Evaluator(self).evaluate(expression)

    @cached_property
    def frames(self) -> list[Frame]:
        return self.index.frames(self.position, self.block)

    @cached_property
    def state(self) -> dict[str, int | str]:
        return self.replay.state(self.position, self.block)

    @cached_property
    def labels(self) -> dict[str, Label]:
        return {label.name: label for label in self.replay.labels(self.position, self.block)}

    def variables(self) -> dict[str, Any]:
        found = self.frames[self.frame].locals if self.frames else {}
        return {name: self._converted(local) for name, local in found.items()}

    def frame_with(self, name: str) -> int | None:
        return next(
            (number for number in range(self.frame, len(self.frames)) if name in self.frames[number].locals), None
        )

    def look_up(self, name: str) -> Any:
        if name.startswith("%"):
            return self._result(name)
        bare = name.lstrip("$:")
        self.names_used.update((name, bare))
        for value in self._meanings(name, bare):
            return value
        spellings = self.index.history.spellings(bare)
        self.names_used.update(spellings)
        if len(spellings) == 1 and bare not in spellings:
            for value in self._meanings(name.removesuffix(bare) + spellings[0], spellings[0]):
                return value
        known = [*(each for frame in self.frames for each in frame.locals), *self.state, *self.labels]
        raise Absent(f"there is no `{name}` here{did_you_mean(bare, known) or self._why_absent(bare)}")

    def read(self, reference: Made | Stored) -> Elements:
        if isinstance(reference, Made):
            whole = result_of(self.replay.run.trace[reference.event])
            assert whole is not None
            whole = (
                whole.viewed_as(reference.register.dtype)
                if reference.register and whole.values.dtype != bool
                else whole
            )
            return whole.flattened().pick(reference.lanes)
        if not reference.size:
            return Elements.of(np.empty(reference.shape, reference.dtype))
        self.areas_read.add(area := reference.area())
        data, undefined = self.replay.read(area, self.position)
        shape, strides, start = reference.shape, reference.strides, reference.start - area.extent()[0]
        values = np.ndarray(shape, reference.dtype, np.ascontiguousarray(data), start, strides)
        marks = np.ndarray((*shape, values.itemsize), bool, np.ascontiguousarray(undefined), start, (*strides, 1))
        return Elements.of(values.copy(), marks.any(axis=-1))

    def pointer_to(self, address: int) -> Stored:
        """A pointer to the elements of whatever compiled code sees at an address."""
        if not self.index.is_compiled:
            raise ValueError("is one number, and has no elements")
        return pointer_to(self, address)

    def names_of_values(self) -> dict[int, str]:
        """For each event whose result a variable holds, that variable. An inner frame's comes first."""
        held = (each for frame in reversed(self.frames) for each in reversed(frame.locals.items()))
        return {local.event: name for name, local in held if isinstance(local, Value)}

    def plain(self, value: Any) -> Any:
        """As Python and NumPy would hold it."""
        if isinstance(value, Made | Stored):
            value = self.read(value)
        if isinstance(value, Elements):
            values = np.array(value.values)
            return values if values.ndim else values.item() if values.dtype.kind in "iubO" else values[()]
        if isinstance(value, list):
            return [... if isinstance(each, Rest) else self.plain(each) for each in value]
        return value.text if isinstance(value, Described) else value

    def is_register(self, space: int) -> bool:
        return (
            self.index.is_compiled
            and self.replay.spaces[space].block is not None
            and self.replay.spaces[space].name in ("x", "f", "v")
        )

    def is_vector_register(self, space: int) -> bool:
        return self.is_register(space) and self.replay.spaces[space].name == "v"

    def value_of(self, label: Label) -> Made | Stored:
        return as_written(self, self.stored_as(label), label.dtype, is_variable=False)

    def stored_as(self, label: Label) -> Stored:
        dtype = shown_type(label.dtype)
        count = label.size // dtype.itemsize
        is_register = count == 1 and self.is_register(label.space)
        shape = () if is_register else label.shape if label.shape and np.prod(label.shape) == count else (count,)
        return Stored.packed(label.name, label.space, label.start, dtype, shape)

    def element_at(self, space: int, offset: int, size: int, name: str = "") -> tuple[str, int | None]:
        """What holds these bytes, `name` if that does, and which of its elements they are: None if all of it."""
        label = self.labels.get(name) if name else None
        if label is None or label.space != space:
            label = self.replay.label_at(space, offset, self.position)
        name, start = (label.name, label.start) if label else (self.replay.spaces[space].name, 0)
        if label and offset == start and self.is_register(space) and not self.is_vector_register(space):
            return name, None
        if label and self.index.is_compiled and label.dtype == "uint8" and size > 1 and not self.is_register(space):
            return f"{name}+{offset - start}B", None
        if label and label.dtype and self.replay.spaces[space].block is None:
            size = shown_type(label.dtype).itemsize  # An argument keeps its own type, however it is read.
        element, odd = divmod(offset - start, size)
        return (f"{name}+{offset - start}B", None) if odd else (name, element)

    def _meanings(self, name: str, bare: str) -> Iterator[Any]:
        own = self.frames[self.frame].locals if self.frames else {}
        if name not in own and isinstance(this := own.get("this"), Record) and name in this.fields:
            self.names_used.add("this")
            yield self._converted(this.fields[name])
        if name == bare and (frame := self.frame_with(name)) is not None:
            yield self._converted(self.frames[frame].locals[name])
        for key, value in () if name.startswith("::") else self.state.items():
            if as_name(key).lower() == bare.lower():
                self.names_used.add(key)
                yield value
        labels = [label for key, label in self.labels.items() if bare in (key, as_name(key))]
        self.names_used.update(label.name for label in labels)
        # In compiled code `$a0` is the register, and `::a0` an array of that name.
        labels.sort(key=lambda label: self.is_register(label.space) != name.startswith("$"))
        yield from map(self.value_of, labels)
        bare = bare.lower()
        if (
            (space := self.replay.space_named(bare, self.block))
            and space.block is not None
            and not self.is_register(space.number)
        ):
            yield Stored.packed(bare, space.number, 0, np.dtype(np.uint8), (space.size,))
        if f"${bare}" in BUILT_IN or bare == "pc":
            self.names_used.add(f"${bare}")
            if (value := self._built_in(f"${bare}")) is not _MISSING:
                yield value
        if (register := numbered_register(self, bare)) is not None:
            yield register

    def _built_in(self, name: str) -> Any:
        if name == "$event":
            return self.position
        if name == "$block":
            return self.block
        if name == "$line":
            return self.frames[self.frame].line if self.frames else _MISSING
        if self.position == len(self.replay):
            return self.replay.run.cycles if name == "$cycle" else _MISSING
        if name == "$pc":
            return int(self.replay.run.trace[self.position].config["pc"], 16) if self.index.is_compiled else _MISSING
        return int(getattr(self.replay.columns, _COLUMNS[name])[self.position])

    def _why_absent(self, name: str) -> str:
        if self.index.history.spellings(name):
            has_returned = not self.frames and self.position == len(self.replay)
            return ": the kernel has returned, and `back` steps into it" if has_returned else _ELSEWHERE
        return f"; see `info locals`{', `info registers`' * self.index.is_compiled} and `info memory`"

    def _result(self, name: str) -> Made:
        if not name[1:].isdecimal() or int(name[1:]) >= len(self.replay):
            raise ValueError(f"there is no event {name[1:]}: the run has {len(self.replay)}")
        event = self.replay.run.trace[int(name[1:])]
        if (lanes := event.lanes) is None:
            raise ValueError(f"event {event.number}, {event.name}, has no result")
        return Made(event.number, np.arange(lanes.size).reshape(lanes.shape))

    def _converted(self, local: Any) -> Any:
        match local:
            case Value(event, type) if 0 <= event < len(self.replay) and self.replay.run.trace[event].lanes is not None:
                return evolve(self._result(f"%{event}"), type=type)
            case Value(_, type):
                return Described(type, {})
            case Place():
                return as_written(self, self._pointer(local), local.dtype, is_variable=True)
            case Record(type, fields):
                return Described(f"<{type}>", {name: self._converted(each) for name, each in fields.items()})
            case Text(text):
                return Described(text, {})
            case list():
                return [self._converted(each) for each in local]
            case np.generic():
                return Elements.of(local)
        return local

    def _pointer(self, place: Place) -> Stored:
        dtype, label = shown_type(place.dtype), self.labels.get(place.name)
        first = label.start if label and label.space == place.space else place.offset
        count = max(place.end - place.offset, 0) // dtype.itemsize if place.offset >= first else 0
        behind = max(min(place.offset, place.end) - first, 0) // dtype.itemsize * (place.offset <= place.end)
        return Stored(place.name, place.space, place.offset, dtype, (count,), (dtype.itemsize,), behind)
