"""What an instruction set tells the journal."""

import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import CodeType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..dtypes import name_of
from ..memory import Buffer
from .areas import Area, Numbers
from .entries import DERIVED, KEPT, READ, REPEATS, RESULT, ROUGH, SOURCES, STATE, STEERS, TOOK, WROTE, changes_between
from .frames import Frames
from .keeper import Keeper
from .mirror import Write
from .records import Footprint, Label, Local, Recipe
from .spaces import INSTRUCTION, OUTSIDE, SCALAR, SPOILED

if TYPE_CHECKING:
    from ..core import Core

Type = np.dtype | str
_SCALARS_REMEMBERED = 256
_LARGEST_STORE = 1 << 20  # A larger one is kept in parts, each of which fits a line of a trace file.


class Journal:
    """One block's way to the journal. Calls speak of the instruction now running, and `core.emit` seals them.

    A `role` is an operand's name, and a `dtype` a NumPy type, its name, or "bit" for a mask in a register or buffer.
    Operands that an `Operation` lists as values need no call. An object of an instruction set says how it shows among
    the locals with a method `_recorded_as(self, journal)`, which gives a `Place`, `Value`, `Text` or `Record`.
    """

    def __init__(self, core: "Core", keeper: Keeper, boundary: CodeType) -> None:
        self.on_close: Callable[[], None] | None = None  # A last chance to `set` state when the block ends.
        # The locals of compiled code, innermost frame first. It is called once for each event, and when the code fails.
        self.guest_locals: Callable[[], list[dict[str, Local]]] | None = None
        self._core = core
        self._keeper = keeper
        self._pack = keeper.store.patterns.pack
        self._frames = Frames(self, core, keeper, boundary)
        self._facts: list[tuple[Any, ...]] = []
        self._writes: list[Write] = []
        self._state: dict[str, int | str] = {}
        self._state_changes: dict[str, int | str | None] = {}
        self._coming_state: dict[str, int | str | None] = {}
        self._coming_labels: list[Label] = []
        self._locals: list[dict[str, Any]] = []
        self._scalars = OrderedDict[int, tuple[np.generic, int, Area | None]]()
        self._storing_as = ""
        self._has_looked = False

    @property
    def position(self) -> int:
        """The number in the whole run of the instruction now running."""
        return self._keeper.store.length

    # Spaces

    def private(self, name: str, size: int, live: np.ndarray | None = None, undefined: bool = False) -> int:
        """Make a space of this block's own, and give its number. `live` is the uint8 array that holds it, if any.

        It starts as `live` is now, or as zeros.
        """
        return self._keeper.add_private(name, size, self._core.block, live, undefined)

    def space_of(self, buffer: Buffer, undefined: bool = False, address: int | None = None) -> int:
        """The space of a buffer's whole allocation, in which the buffer is labelled, from byte `buffer.start`.

        The first call keeps the bytes, so it must come before a write. That has happened for the kernel's arguments
        and for pointers among its locals. `undefined` counts only then. `address` is that of the buffer.
        """
        return self._keeper.space_of(buffer, undefined, address)

    def area(self, buffer: Buffer, starts: int | np.ndarray, size: int) -> Area:
        """An area of global memory, from offsets in a buffer."""
        return Area(self._keeper.space_of(buffer), starts + buffer.start, size)

    def label(
        self, name: str, space: int, start: int, size: int, dtype: Type = "", already: bool = False, kind: str = ""
    ) -> None:
        """Name some bytes, in place of what the name meant in that space. Size 0 ends it. `already` is as for `set`."""
        label = Label(name, space, int(start), int(size), name_of(dtype), kind)
        if already:
            self._keeper.store.add_label(self.position, label)
        else:
            self._coming_labels.append(label)

    def look_around(self) -> None:
        """Notice what NumPy has written. `emit` does this too, but by then a store may have covered it up."""
        if not self._has_looked and self._core.guest is None:
            self._keeper.watch()
        self._has_looked = True

    # Effects

    def read(self, role: str, area: Area, dtype: Type, lanes: Numbers | None = None) -> None:
        """Note an operand, before its bytes are overwritten. `lanes` numbers its elements, if not 0, 1, 2..."""
        self._keeper.catch_up(self._keeper.mirrors[area.space], area)
        numbered = None if lanes is None else self._pack(lanes)
        self._facts.append((READ, role, area.space, self._pack(area.starts), int(area.size), name_of(dtype), numbered))

    def wrote(
        self,
        role: str,
        area: Area,
        dtype: Type,
        undefined: np.ndarray | bool | None = None,
        *,
        data: bytes | np.ndarray | None = None,
        lanes: Numbers | None = None,
        copy_of: Area | None = None,
        recipe: Recipe | None = None,
    ) -> None:
        """Note a write that has just been made. `data` is its bytes, needed only for a space that has no live array.

        `undefined` is nonzero for each undefined byte, or one truth for all. `lanes` says which lane of the result
        each element is, if not 0, 1, 2... The journal may keep `copy_of` or `recipe` in place of the bytes. They mean
        memory as it was just before this write, and what they take from global memory must have been `read`.
        """
        starts, numbered = self._pack(area.starts), None if lanes is None else self._pack(lanes)
        self._facts.append((WROTE, role, area.space, starts, int(area.size), name_of(dtype), numbered))
        if write := self._keeper.apply(area, starts, data, undefined, copy_of or recipe):
            self._writes.append(write)

    def stored(self, area: Area, undefined: np.ndarray | bool | None = None, data: bytes | None = None) -> None:
        """Note a write just made that is no instruction's: a scalar store, a system call's, or an argument's."""
        if self._storing_as:
            self.wrote(self._storing_as, area, f"uint{8 * area.size}", lanes=-1)
        elif isinstance(area.starts, int) and area.size > _LARGEST_STORE:
            for start in range(0, area.size, _LARGEST_STORE):
                part = slice(start, min(start + _LARGEST_STORE, area.size))
                marks = undefined[part] if isinstance(undefined, np.ndarray) else undefined
                self.stored(Area(area.space, area.starts + start, part.stop - start), marks, data and data[part])
        else:
            self._between(SCALAR, area, undefined, data)

    def spoil(self, area: Area) -> None:
        """Make bytes undefined without writing them."""
        self._between(SPOILED, area, True, self._keeper.mirrors[area.space].holds(area))

    def _between(self, kind: str, area: Area, undefined: np.ndarray | bool | None, data: bytes | None) -> None:
        write = self._keeper.apply(area, self._pack(area.starts), data, undefined, area if kind == SPOILED else None)
        if write and self._writes:  # It must not overtake them.
            self._writes.append(write)
        elif write:
            self._keeper.log([write], kind, self._core.site_number())
            self._keeper.settle()

    @contextmanager
    def storing_as(self, role: str) -> Iterator[None]:
        """Count the scalar stores made inside as writes of the running instruction."""
        self._storing_as = role
        try:
            yield
        finally:
            self._storing_as = ""

    def set(self, name: str, value: int | str | None, already: bool = False) -> None:
        """Change the machine state that tools show; None removes a name. Setting it again costs nothing to keep.

        The change shows once the instruction has run, or if `already`, from before it: use that between instructions.
        """
        if not already:
            self._coming_state[name] = value
        elif self._state.get(name) != value:
            if value is None:
                del self._state[name]
            else:
                value = self._state[name] = str(value) if isinstance(value, str) else int(value)
            self._state_changes[name] = value

    def update(self, state: Mapping[str, int | str | None], already: bool = False) -> None:
        """`set` for each of several names."""
        for name, value in state.items():
            if self._state.get(name) != value or name in self._coming_state:
                self.set(name, value, already)

    def result_in(self, area: Area, dtype: Type, shape: tuple[int, ...] = (), states: str = "") -> None:
        """Make `event.lanes` what this area holds after the instruction, so that no copy of them is kept.

        It counts if `emit` is given no lanes. Without it they are then the last write. `states` is as for `Lanes`.
        """
        extents = tuple(map(int, shape))
        self._facts.append(
            (RESULT, area.space, self._pack(area.starts), int(area.size), name_of(dtype), extents, states)
        )

    def repeats(self, footprint: Footprint) -> None:
        self._facts.append((REPEATS, footprint.role, *map(int, footprint[1:])))

    # Where lanes come from. Unless told, an active lane i comes from lane i of each operand, or from its only lane.

    def came_from(
        self, role: str, first: Numbers, count: Numbers = 1, step: int = 1, among: np.ndarray | None = None
    ) -> None:
        """Active result lane i comes from `count[i]` lanes of an operand, `step` apart, starting at lane `first[i]`.

        An integer stands for every result lane. A negative `first`, or none because it is short, is no source.
        If `among` is given, only the lanes that it lists count. Several calls for one role add up.
        """
        chosen = None if among is None else self._pack(among)
        self._facts.append((SOURCES, role, self._pack(first), self._pack(count), int(step), chosen))

    def kept(self, role: str, states: str) -> None:
        """Result lanes in these states ("m", "t" or both) are undisturbed: the same lanes of an operand."""
        self._facts.append((KEPT, role, states))

    def steers(self, role: str) -> None:
        """Say that an operand chose among values, as a mask, an index or an address does."""
        self._facts.append((STEERS, role))

    def derive_sources(self, replayer: str, arguments: Any) -> None:
        """Leave the sources to be worked out when asked for, by `replayer.sources(arguments, effects, lane)`.

        That gives a list of `Source`, or None for those that the other calls describe. See `Recipe`.
        """
        self._facts.append((DERIVED, self._keeper.recipe_number(replayer, arguments)))

    def roughly(self) -> None:
        """Say that the lane sources are a guess, or more than the true ones."""
        self._facts.append((ROUGH,))

    def gave(self, scalar: Any, loaded_from: Area | None = None) -> None:
        """Note the scalar that the instruction, or a scalar load, hands to Python. Only NumPy's can be known again."""
        if isinstance(scalar, np.number):
            self._scalars[id(scalar)] = (scalar, self.position, loaded_from)
            if len(self._scalars) > _SCALARS_REMEMBERED:
                self._scalars.popitem(last=False)

    def took(self, role: str, scalar: Any) -> None:
        """If something recently `gave` this very object, it becomes an operand.

        That is the one lane of an event, or an element of memory that has not been written since it was loaded.
        """
        if id(scalar) not in self._scalars:
            return
        self._scalars.move_to_end(id(scalar))
        _, position, area = self._scalars[id(scalar)]
        if area is None:
            self.took_from(role, position)
        elif (mirror := self._keeper.mirrors.get(area.space)) and mirror.contains(area):
            self._keeper.catch_up(mirror, area)
            writer = mirror.log.last_writer(area, self.position) if mirror.log.has_writes_after(position) else None
            if mirror.holds(area) == scalar.tobytes() and (writer is None or writer.position <= position):
                self.read(role, area, scalar.dtype)

    def took_from(self, role: str, event: int) -> None:
        """Make the lanes of the event at this `position` an operand."""
        self._facts.append((TOOK, role, event))

    # For the core

    def open(self, arguments: tuple[Any, ...] | list[Any]) -> None:
        """Keep the first contents of the arrays that the kernel is given."""
        for argument in arguments:
            if isinstance(buffer := getattr(argument, "_buffer", None), Buffer):
                self.space_of(buffer)
                self.open(buffer.targets or [])

    def seal(self) -> None:
        keeper, store = self._keeper, self._keeper.store
        self.look_around()
        self._has_looked = False
        stack, found = self._frames.at(sys._getframe(2))
        if store.continues(self._core.block):
            changes = changes_between(self._locals, found)
            if self._state_changes:
                changes += [(STATE, name, value) for name, value in self._state_changes.items()]
        else:
            changes = self._everything(found)
        if self._writes:
            keeper.log(self._writes, INSTRUCTION)
        store.add_entry(self._core.block, stack, changes, self._facts)
        self._locals, self._state_changes, self._facts, self._writes = found, {}, [], []

    def follow_up(self) -> None:
        """The sealed event has been queued, so an exception can no longer leave the journal ahead of the trace."""
        self._take_effect()
        self._keeper.settle()
        self._keeper.raise_held_interrupt()

    def pause(self) -> None:
        """Other blocks are about to run, and may see what an unfinished instruction has written."""
        self._flush()
        self._has_looked = False
        self._keeper.raise_held_interrupt()
        self._keeper.check_size(self._core)

    def close(self, error: BaseException | None) -> None:
        """The block has ended, by returning or by `error`."""
        self._flush()
        if error is None:
            self._take_effect()
        if self.on_close is not None:
            self.on_close()
        stack, found = self._frames.where_raised(error)
        self._keeper.end_block(self._core, error, stack, self._everything(found))

    def _flush(self) -> None:
        self._keeper.log(self._writes, OUTSIDE)
        self._writes = []

    def _take_effect(self) -> None:
        if self._coming_state:
            for name, value in self._coming_state.items():
                self.set(name, value, already=True)
            self._coming_state = {}
        if self._coming_labels:
            for label in self._coming_labels:
                self._keeper.store.add_label(self.position, label)
            self._coming_labels = []

    def _everything(self, found: list[dict[str, Any]]) -> list[tuple[int, str, Any]]:
        return changes_between([], found) + [(STATE, name, value) for name, value in self._state.items()]
