"""Builds a journal from the lines of a trace file, trusting nothing in them."""

import base64
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..dtypes import SPACE_TYPES
from ..events import ACTIVE, MASKED, TAIL
from .areas import Area
from .entries import DERIVED, KEPT, READ, REPEATS, RESULT, ROUGH, SOURCES, STATE, STEERS, TOOK, WROTE, Change
from .frames import MOST_FRAMES
from .patterns import WIDTHS, Packed
from .records import Label, Place, Record, Stop, Value
from .spaces import CHECKPOINT, INSTRUCTION, OUTSIDE, SCALAR, SPOILED, pages_of
from .store import Store
from .values import decode

if TYPE_CHECKING:
    from ..trace import Recording

MOST_BLOCKS = 1 << 16
LARGEST_SPACE = 1 << 34
LARGEST_AREA = 1 << 25
MOST_NUMBERS = 1 << 20
_FARTHEST = 1 << 40  # So that no sum of strides overflows.
_MOST_AXES = 8
_STOPS = ("finished", "fault", "step-limit", "exception", "interrupt")


class Loader:
    """`take` raises `ValueError`, `TypeError` or `LookupError` for a line that is not as it should be."""

    def __init__(self, recording: "Recording", findings: int) -> None:
        self.store = Store()
        self.is_complete = False
        self._events = recording.length
        self._sites = len(recording.sites)
        self._blocks = recording.columns()[3]
        self._findings = findings
        self._time = 0
        self._writes_needed: dict[int, int] = {}
        self._kinds: dict[str, Callable[..., None]] = {
            "file": self._file,
            "pattern": self._pattern,
            "recipe": self._recipe,
            "stack": self._stack,
            "space": self._space,
            "label": self._label,
            "write": self._write,
            "entry": self._entry,
            "end": self._end,
            "finding": self._finding,
            "stop": self._stop,
        }

    def take(self, line: Any) -> None:
        require(not self.is_complete and type(line) is list)
        kind, *fields = _frozen(line)
        self._kinds[kind](*fields)

    def _file(self, name: str, text: str) -> None:
        require(type(name) is str and type(text) is str)
        self.store.files[name] = text
        self.store.nbytes += 200 + len(name) + len(text)

    def _pattern(self, width: int, text: str) -> None:
        data = base64.b64decode(text, validate=True)
        require(type(width) is int and width in WIDTHS and not len(data) % width and len(data) <= width * MOST_NUMBERS)
        self.store.patterns.add(width, data)

    def _recipe(self, replayer: str, arguments: Any) -> None:
        require(type(replayer) is str)
        self.store.add_recipe(replayer, arguments)

    def _stack(self, frames: Any) -> None:
        require(_is_list(frames) and len(frames) <= MOST_FRAMES)
        require(all(type(function) is str and below(site, self._sites) for function, site in frames))
        self.store.add_stack(frames)

    def _space(self, name: str, size: int, block: int | None, address: int | None, fill: int, undefined: bool) -> None:
        require(type(name) is str and below(size, LARGEST_SPACE + 1) and below(fill, 256) and type(undefined) is bool)
        require((block is None or below(block, MOST_BLOCKS)) and (address is None or below(address, 1 << 63)))
        log = self.store.add_space(name, size, block, fill, undefined)
        log.space = log.space._replace(address=address)

    def _label(self, position: int, *fields: Any) -> None:
        name, space, start, size, dtype, kind, shape = label = Label._make(fields)
        require(below(position, self._events + 1) and below(space, len(self.store.spaces)))
        require(type(name) is str and type(kind) is str and dtype in SPACE_TYPES)
        require(_is_near(start) and below(size, LARGEST_SPACE + 1) and type(shape) is tuple and len(shape) <= 64)
        require(all(below(extent, _FARTHEST) for extent in shape))
        earlier = self.store.spaces[space].labels.get(name)
        require(earlier is None or earlier[0][-1] <= position)
        self.store.add_label(position, label)

    def _write(
        self, space: int, time: int, kind: str, site: int, starts: Packed, size: int, content: Any, undefined: Any
    ) -> None:
        area = self._area(space, starts, size)
        low, high = area.extent()
        require(area.nbytes > 0 and low >= 0 and high <= self.store.spaces[space].space.size)
        require(below(time, 2 * self._events + 2) and time >= self._time and below(site, self._sites))
        require(kind in (INSTRUCTION, SCALAR, OUTSIDE, SPOILED, CHECKPOINT))
        require(kind != INSTRUCTION or time % 2 == 1)
        if type(content) is str:
            content = base64.b64decode(content, validate=True)
            require(len(content) == area.nbytes)
        else:
            self._check_derivation(*content)
        if type(undefined) is not bool:
            require(below(undefined, len(self.store.patterns.all)))
            require(len(self.store.patterns.all[undefined][1]) == -(-area.nbytes // 8))
        self._time = time
        self.store.add_write(time, (kind, site, starts, size, content, undefined), area, pages_of(area))

    def _check_derivation(self, recipe: int | None, checksum: int, inputs: Any) -> None:
        require(_is_list(inputs) and type(checksum) is int)
        require(len(inputs) == 1 if recipe is None else below(recipe, len(self.store.recipes)))
        total = 0
        for space, starts, size, count in inputs:
            total += self._area(space, starts, size).nbytes
            require(below(count, 1 << 31) and total <= LARGEST_AREA)
            self._writes_needed[space] = max(count, self._writes_needed.get(space, 0))

    def _entry(self, stack: int, changes: Any, facts: Any) -> None:
        require(below(stack, len(self.store.stacks)) and type(facts) is tuple)
        require(all(self._is_fact(fact) for fact in facts))
        self.store.add_entry(int(self._blocks[self.store.length]), stack, self._changes(changes), list(facts))

    def _is_fact(self, fact: Any) -> bool:
        kind, *fields = fact
        if kind in (READ, WROTE):
            role, space, starts, size, dtype, lanes = fields
            self._check_area(space, starts, size)
            return type(role) is str and dtype in SPACE_TYPES and (lanes is None or self._count(lanes) >= 0)
        if kind == RESULT:
            space, starts, size, dtype, shape, states = fields
            self._check_area(space, starts, size)
            return dtype in SPACE_TYPES and _is_shape(shape, 8 * LARGEST_AREA) and _are_states(states)
        if kind == SOURCES:
            role, first, count, step, among = fields
            for numbers in (first, count, 0 if among is None else among):
                self._count(numbers)
            return type(role) is str and _is_near(step)
        if kind == REPEATS:
            role, space, start, repeats, repeat_stride, blocks, block_stride, size = fields
            self._check_area(space, (start, repeats, repeat_stride, blocks, block_stride), size)
            return type(role) is str
        if kind == KEPT:
            role, states = fields
            return type(role) is str and _are_states(states)
        if kind == TOOK:
            role, event = fields
            return type(role) is str and below(event, self._events)
        if kind == STEERS:
            return [type(role) for role in fields] == [str]
        if kind == DERIVED:
            return len(fields) == 1 and below(fields[0], len(self.store.recipes))
        return kind == ROUGH and not fields

    def _changes(self, changes: Any) -> list[Change]:
        require(type(changes) is tuple)
        for depth, name, value in changes:
            require(type(name) is str and type(depth) is int and STATE <= depth < MOST_FRAMES)
            if value is not None and type(value) is not int:
                require(type(value) is str if depth == STATE else self._is_local(decode(value)))
        return list(changes)

    def _is_local(self, local: Any) -> bool:
        if type(local) is Value:
            return below(local.event, self._events)
        if type(local) is Place:
            return below(local.space, len(self.store.spaces))
        parts = local.fields.values() if type(local) is Record else local if type(local) is list else ()
        return all(self._is_local(part) for part in parts)

    def _end(self, block: int, core: int, stack: int, changes: Any) -> None:
        require(below(block, MOST_BLOCKS) and below(core, MOST_BLOCKS) and below(stack, len(self.store.stacks)))
        self.store.end_block(block, core, stack, self._changes(changes))

    def _finding(self, positions: Any) -> None:
        require(type(positions) is tuple and len(positions) > 0 and len(self.store.finding_positions) < self._findings)
        require(all(below(position, self._events + 1) for position in positions))
        self.store.finding_positions.append(sorted(positions))

    def _stop(self, kind: Any, message: str, block: int) -> None:
        store = self.store
        require(kind in _STOPS and type(message) is str and below(block, MOST_BLOCKS))
        require(store.length == self._events and len(store.finding_positions) == self._findings)
        require(all(count <= len(store.spaces[space]) for space, count in self._writes_needed.items()))
        store.close_chunk()
        store.stop, self.is_complete = Stop(kind, message, block), True

    def _area(self, space: int, starts: Packed, size: int) -> Area:
        self._check_area(space, starts, size)
        return self.store.patterns.area(space, starts, size)

    def _check_area(self, space: int, starts: Packed, size: int) -> None:
        require(below(space, len(self.store.spaces)) and below(size, LARGEST_AREA + 1))
        require(self._count(starts) * size <= LARGEST_AREA)

    def _count(self, packed: Any) -> int:
        """Of the numbers in a packed list."""
        if type(packed) is not tuple:
            require(_is_near(packed))
            return 1
        require(all(map(_is_near, packed)))
        if len(packed) == 2:
            require(packed[1] >= 0)
            width, data = self.store.patterns.all[packed[1]]
            return len(data) // width
        require(len(packed) % 2 == 1 and _is_shape(packed[1::2], MOST_NUMBERS))
        return math.prod(packed[1::2])


def require(condition: bool) -> None:
    if not condition:
        raise ValueError


def below(number: Any, limit: int) -> bool:
    return type(number) is int and 0 <= number < limit


def _is_list(item: Any) -> bool:
    return type(item) is tuple


def _is_near(number: Any) -> bool:
    return type(number) is int and -_FARTHEST < number < _FARTHEST


def _is_shape(shape: Any, most: int) -> bool:
    is_plain = type(shape) is tuple and len(shape) <= _MOST_AXES and all(below(each, most + 1) for each in shape)
    return is_plain and math.prod(each or 1 for each in shape) <= most


def _are_states(states: Any) -> bool:
    return type(states) is str and set(states) <= {ACTIVE, MASKED, TAIL}


def _frozen(items: list[Any]) -> tuple[Any, ...]:
    """With tuples for lists at every depth. The journal has no use for JSON's objects."""
    require(dict not in map(type, items))
    return tuple([_frozen(item) if type(item) is list else item for item in items])
