"""Tells the journal what each call reads and writes, and how to run it again."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ....emulator.journal import Area, Grid, Journal
from ....emulator.journal import Recipe as Rewrite
from ....emulator.journal.areas import Numbers, element_bits
from ....emulator.memory import UNDEFINED_BYTE, Buffer
from ..core.instruction import Instruction
from ..core.registers import Register
from ..core.state import VectorCore
from ..core.storage import Region, home_of, type_name
from ..core.table import Form
from ..undefined.data import FILLER, Data
from ..undefined.shadow import Shadow
from .display import Display
from .layout import active_lanes, area_of, every_lane, footprint_of, lane_states, meet
from .recipes import Modes, Recipe

_REPLAYER = "ascendc"
_NO_LANES = -1
# A write of fewer bytes is cheaper to keep than to compute again.
_SMALLEST_RECIPE = 512
_SCALARS_REMEMBERED = 1024


class _Entry:
    """What has been seen of the coming event. `fetched` is the array that its last read gave.

    `result` has the arguments of `Journal.result_in`, and `shape` is that of the last operand that had repeats.
    """

    def __init__(self) -> None:
        self.roles: list[str] = []
        self.reads: list[Area] = []
        self.fetched: np.ndarray | None = None
        self.writes: list[Area] = []
        self.scalars: list[tuple[Instruction, str, Any]] = []
        self.registers: dict[str, Register] = {}
        self.result: tuple[Area, str, tuple[int, ...], str] | None = None
        self.shape: tuple[int, ...] = ()
        self.is_copy = False
        self.inputs_are_intact = True
        self.reads_own_writes = False


class Recorder:
    """One block's. A core has one only with `record="values"`."""

    def __init__(self, state: VectorCore, journal: Journal) -> None:
        self._state, self._journal = state, journal
        self._ub = journal.private("ub", state.ub.size, live=state.ub, undefined=True)
        self.display = Display(state, journal, self._ub)
        self._register_spaces: dict[str, int] = {}
        self._entry = _Entry()
        self._call: tuple[Instruction, Recipe] | None = None
        self._text = ""
        self._scalars = OrderedDict[int, tuple[Any, int]]()  # By id: the object, and the event that gave it.

    def begin(self, op: Instruction, form: Form, arguments: dict[str, Any]) -> None:
        """`op` is a call that can be run again, and has not yet changed anything."""
        self._call, self._text = (op, Recipe(op.name, form, op.chip.architecture, Modes.of(self._state), arguments)), ""

    def end(self, op: Instruction) -> None:
        """`op` is about to emit its event."""
        entry = self._entry
        # A high-level call takes scalars too, but its steps have the events.
        for role, scalar in [(role, scalar) for taker, role, scalar in entry.scalars if taker is op]:
            if known := self._scalars.get(id(scalar)):
                self._journal.took_from(role, known[1])
            else:
                self._journal.took(role, scalar)
        for register in entry.registers.values():
            self._wrote_register(register)
        if entry.result is not None:
            self._journal.result_in(*entry.result)
            self._tell_sources(op, entry.result)
        self._entry, self._call = _Entry(), None
        self.display.modes()

    # Memory

    def read(self, region: Region, values: np.ndarray | None) -> None:
        if not region.nbytes:
            return
        area, home, entry = self._area(region), home_of(region.tensor), self._entry
        self._read(region.name, area, _type_of(region), self._lanes(region))
        entry.fetched = values
        entry.reads_own_writes |= any(meet(area, each) for each in entry.writes)
        # What lies in an array's slack is not what the allocation holds there.
        entry.inputs_are_intact &= not isinstance(home, Buffer) or region.extent()[1] <= home.bytes.size

    def will_write(self, region: Region) -> None:
        if isinstance(home := home_of(region.tensor), Buffer):
            self._journal.space_of(home)
            self._journal.look_around()

    def wrote(self, op: Instruction, region: Region, data: Data | None) -> None:
        """`data` is None if the region was written in parts."""
        if not region.nbytes:
            return
        area, entry, dtype = self._area(region), self._entry, _type_of(region)
        entry.inputs_are_intact = entry.inputs_are_intact and not any(
            meet(write, read) for write in entry.writes for read in entry.reads
        )
        is_moved = data is not None and data.values is entry.fetched
        copy_of, recipe = entry.reads[-1] if is_moved and entry.inputs_are_intact else None, None
        is_slow = data is None and region.swept is not None  # It ran a repeat at a time, and a step may not take long.
        is_worth_it = area.nbytes >= _SMALLEST_RECIPE and not is_moved and not is_slow
        if is_worth_it and entry.inputs_are_intact and self._can_rerun(op):
            recipe = Rewrite(_REPLAYER, (self._recipe_text(), len(entry.writes)), tuple(entry.reads))
        lanes = _NO_LANES if region.is_by_product else self._lanes(region)
        undefined = None if data is not None and data.marks is None else self._undefined(region, data)
        self._journal.wrote(region.name, area, dtype, undefined, lanes=lanes, copy_of=copy_of, recipe=recipe)
        entry.writes.append(area)
        if region.swept is not None:
            sweep = region.swept[0]
            states = lane_states(sweep.lanes, sweep.repeats, sweep.mask, sweep.count)
            entry.result = every_lane(region, self._ub), dtype, entry.shape, states
        elif not region.is_by_product:
            entry.result = area, dtype, entry.shape if op.is_lanewise else (), ""
        entry.is_copy = is_moved and len(entry.reads) == 1 and not entry.shape

    @contextmanager
    def as_one(self, op: Instruction, written: Region, read: Sequence[Region]) -> Iterator[None]:
        """The accesses made inside count as these."""
        for region in read:
            self.read(region, None)
        op.recorder = None
        try:
            yield
        except BaseException:  # A fault has ended the run after some of the parts.
            self.stored(Region("", written.tensor, self._state.ub.size, -written.tensor._offset))
            raise
        op.recorder = self
        self.wrote(op, written, None)

    def stored(self, region: Region) -> None:
        """A write to the unified buffer that belongs to no event."""
        self._journal.stored(self._area(region), self._undefined(region, None))

    def spoiled(self, region: Region) -> None:
        if region.nbytes:
            self._journal.spoil(self._area(region))

    # Registers and scalars

    def kept(self, register: Register) -> None:
        self._entry.registers[register.name] = register

    def recalled(self, register: Register) -> None:
        if register.name not in self._entry.registers:
            self._read(register.name, *self._held_in(register), None)
            self._entry.fetched = None

    def gave(self, handed_over: Any, dtype: np.dtype) -> None:
        """The kernel gets the first element of the event's last read."""
        area = self._entry.reads[-1]
        self._journal.result_in(area._replace(size=dtype.itemsize), dtype)
        # Python has one object for each small integer, so there a literal could not be told from this one.
        if not isinstance(handed_over, int) or not -5 <= handed_over <= 256:
            self._remember(handed_over, self._journal.position)

    def took(self, op: Instruction, role: str, scalar: Any, converted: np.generic) -> None:
        """If a recent event `gave` this very object, that event's result is an operand."""
        self._entry.scalars.append((op, role, scalar))
        if known := self._scalars.get(id(scalar)):
            self._remember(converted, known[1])

    def _remember(self, scalar: Any, event: int) -> None:
        if not isinstance(scalar, np.bool_):  # There are only two of those.
            self._scalars[id(scalar)] = scalar, event
            if len(self._scalars) > _SCALARS_REMEMBERED:
                self._scalars.popitem(last=False)

    def _wrote_register(self, register: Register) -> None:
        """A reduction's register continues the lanes of its result, so that `why` can ask about it."""
        entry, data, (area, dtype) = self._entry, register.data, self._held_in(register)
        lanes: Numbers | None = _NO_LANES
        if data is not None and entry.result is None:
            lanes, entry.result = None, (area, dtype, (), "")
        elif data is not None and entry.result is not None and not register.holds_bits:
            lanes = Grid(8 * entry.result[0].nbytes // element_bits(entry.result[1]), ((data.values.size, 1),))
        raw = bytes([UNDEFINED_BYTE]) * area.size if data is None else data.values.tobytes()
        undefined = data is None or (data.marks is not None and data.byte_marks())
        self._journal.wrote(register.name, area, dtype, undefined, data=raw, lanes=lanes)
        self.display.register(register, area, dtype)

    def _held_in(self, register: Register) -> tuple[Area, str]:
        name, data = register.name, register.data
        if name not in self._register_spaces:
            unset = np.full(register.size, UNDEFINED_BYTE, np.uint8)
            self._register_spaces[name] = self._journal.private(name, register.size, unset, undefined=True)
        area = Area(self._register_spaces[name], 0, register.size if data is None else data.values.nbytes)
        return area, "bit" if register.holds_bits else "uint8" if data is None else type_name(data.values.dtype)

    # What the journal is told

    def _tell_sources(self, op: Instruction, result: tuple[Area, str, tuple[int, ...], str]) -> None:
        entry, (area, _, _, states) = self._entry, result
        if op.is_lanewise or entry.is_copy or not entry.reads:
            if states or not isinstance(area.starts, int):
                self._journal.derive_sources(_REPLAYER, None)
        elif self._can_rerun(op):
            self._journal.derive_sources(_REPLAYER, self._recipe_text())
        else:
            for role in dict.fromkeys(entry.roles):
                self._journal.came_from(role, 0, 8 * max(each.nbytes for each in entry.reads))
            self._journal.roughly()

    def _can_rerun(self, op: Instruction) -> bool:
        return self._call is not None and self._call[0] is op and not self._entry.reads_own_writes

    def _recipe_text(self) -> str:
        assert self._call is not None
        self._text = self._text or self._call[1].text()
        return self._text

    def _read(self, role: str, area: Area, dtype: str, lanes: Numbers | None) -> None:
        self._journal.read(role, area, dtype, lanes)
        self._entry.roles.append(role)
        self._entry.reads.append(area)

    def _area(self, region: Region) -> Area:
        if isinstance(home := home_of(region.tensor), Buffer):
            return area_of(region, self._journal.space_of(home), home.start)
        return area_of(region, self._ub, 0)

    def _lanes(self, region: Region) -> Numbers | None:
        """Note the repeats of a swept operand, and give the lanes that its elements are if some are masked."""
        if region.swept is None:
            return None
        self._journal.repeats(footprint_of(region, self._ub))
        sweep = region.swept[0]
        self._entry.shape = sweep.repeats, sweep.lanes
        return None if sweep.mask is None else active_lanes(sweep.lanes, sweep.repeats, sweep.mask)

    def _undefined(self, region: Region, data: Data | None) -> np.ndarray:
        if data is None:
            return self._state.part(Shadow).is_undefined(region.addresses())
        marks = data.byte_marks().reshape(-1)
        return (marks != 0) & (marks & FILLER == 0) if isinstance(home_of(region.tensor), Buffer) else marks != 0


def _type_of(region: Region) -> str:
    return "bit" if region.holds_bits else type_name(region.tensor.dtype)
