"""Gives the values of a Python kernel registers, as a compiler would, from where each is last used.

Events are seen a batch at a time, so memory stays flat. A value that a whole batch never uses is not counted as
live in it. A compiler would have saved such a value outside the loop, at next to no cost.
"""

from bisect import bisect_right
from collections import defaultdict
from heapq import heappop, heappush
from typing import NamedTuple

from attrs import frozen

from .work import FIRST_V, Demand

REGISTERS = 32


@frozen(eq=False)
class Group:
    """The registers that a value takes, and the whole-register instructions that save, restore and copy them."""

    size: int
    save: tuple[Demand, ...]
    restore: tuple[Demand, ...]
    copy: tuple[Demand, ...]


@frozen(eq=False)
class Operands:
    """What an intrinsic asks of the register file.

    tied: which source the instruction overwrites with its result, if one.
    apart: whether the result may not take the registers of a source.
    is_view: whether the result is only its one source under another type, or a part of it.
    """

    sources: tuple[Group, ...]
    result: Group | None
    tied: int | None = None
    apart: bool = False
    is_view: bool = False


class Upkeep(NamedTuple):
    """An instruction that the compiler would have to add. `kind` is "save", "restore" or "copy"."""

    kind: str
    demand: Demand
    reads: tuple[int, ...]
    writes: tuple[int, ...]


# The registers read and written, how many are live (saved ones too), and what must run first.
Placed = tuple[tuple[int, ...], tuple[int, ...], int, tuple[Upkeep, ...]]
# An intrinsic's operands, and the numbers of the events that made its sources.
Use = tuple[Operands, list[int]]


class Allocator:
    """A group has one register number, whatever its size. Aligned groups always fit if their sizes add up to 32."""

    def __init__(self) -> None:
        self._first = 0
        self._views: dict[int, int] = {}
        self._holders: dict[int, int] = {}

    def place(self, uses: list[Use]) -> list[Placed]:
        first = self._first
        self._first += len(uses)
        if self._views or any(operands.is_view for operands, _ in uses):
            uses = self._through_views(uses, first)
        return _Batch(uses, first, self._holders).place()

    def _through_views(self, uses: list[Use], first: int) -> list[Use]:
        earlier, views = self._views, {}

        def viewed(value: int) -> int:
            if value in earlier:
                views[value] = earlier[value]
            return views.get(value, value)

        direct = []
        for number, (operands, sources) in enumerate(uses, first):
            if operands.is_view:
                views[number] = viewed(sources[0])
            direct.append((operands, [] if operands.is_view else list(map(viewed, sources))))
        self._views = views
        return direct


class _Batch:
    def __init__(self, uses: list[Use], first: int, holders: dict[int, int]) -> None:
        """`holders` has the value last put in each register, and is kept up to date."""
        self._uses, self._first, self._holders = uses, first, holders
        self._last = {value: number for number, (_, sources) in enumerate(uses, first) for value in sources}
        self._groups: dict[int, Group] = {}  # Of every live value.
        self._registers: dict[int, int] = {}  # Of those that are not spilled.
        self._saved: set[int] = set()
        self._homeless: set[int] = set()  # Values that were restored, and those computed in their place.
        self._free = list(range(FIRST_V, FIRST_V + 2 * REGISTERS + len(uses)))  # An undefined value has size 0.
        self._held = self._spilled = 0
        self._upkeep: list[Upkeep] = []
        self._uses_of: dict[int, list[int]] = {}
        self._admit_earlier_values()

    def _admit_earlier_values(self) -> None:
        """Those needed soonest are taken to be in registers, and where they were left if that is known."""
        earlier = {value for value in self._last if value < self._first}
        left_in = {value: register for register, value in self._holders.items() if value in earlier}
        self._free = [register for register in self._free if register not in left_in.values()]
        for operands, sources in self._uses:
            if len(self._groups) == len(earlier):
                break
            for value, group in zip(sources, operands.sources, strict=False):
                if value in earlier and value not in self._groups:
                    self._groups[value] = group
                    if self._held + group.size <= REGISTERS:
                        self._held += group.size
                        self._registers[value] = left_in.pop(value, 0) or heappop(self._free)
                    else:
                        self._spilled += group.size
                        self._saved.add(value)
        for register in left_in.values():
            heappush(self._free, register)

    def place(self) -> list[Placed]:
        placed: list[Placed] = []
        last, groups, registers, free, holders = self._last, self._groups, self._registers, self._free, self._holders
        for number, (operands, sources) in enumerate(self._uses, self._first):
            if self._spilled:
                self._restore(sources, number)
            reads: tuple[int, ...] = ()
            before, released = self._held, []
            for value in sources:
                reads += (registers[value],)
            for value in sources:
                if last[value] == number and value in registers:
                    released.append(registers.pop(value))
                    self._held -= groups.pop(value).size
            result, writes, needed = operands.result, (), before
            if result is not None and not operands.is_view:
                needed = (before if operands.apart else self._held) + result.size
                if needed < before:
                    needed = before
                elif needed > REGISTERS:
                    needed -= self._make_room(needed - REGISTERS, sources, number)
                if operands.tied is not None and reads[operands.tied] in released:
                    released.remove(register := reads[operands.tied])
                    if sources[operands.tied] in self._homeless:
                        self._homeless.add(number)
                elif released and not operands.apart:
                    register = released.pop()
                else:
                    register = heappop(free)
                    if operands.tied is not None and not released:
                        reads = self._copy(reads, operands.tied, result, register)
                writes, holders[register] = (register,), number
                if number in last:
                    groups[number], registers[number] = result, register
                    self._held += result.size
                else:
                    released.append(register)
            for register in released:
                heappush(free, register)
            upkeep: tuple[Upkeep, ...] = ()
            if self._upkeep:
                upkeep, self._upkeep = tuple(self._upkeep), []
            placed.append((reads, writes, needed + self._spilled, upkeep))
        return placed

    def _copy(self, reads: tuple[int, ...], tied: int, group: Group, register: int) -> tuple[int, ...]:
        """The instruction would overwrite a value that is still needed."""
        self._upkeep += (Upkeep("copy", each, (reads[tied],), (register,)) for each in group.copy)
        return (*reads[:tied], register, *reads[tied + 1 :])

    def _restore(self, sources: list[int], number: int) -> None:
        for value in sources:
            if value not in self._registers:
                group = self._groups[value]
                self._make_room(self._held + group.size - REGISTERS, sources, number)
                register = self._registers[value] = heappop(self._free)
                self._holders[register] = value
                self._homeless.add(value)
                self._held += group.size
                self._spilled -= group.size
                self._upkeep += (Upkeep("restore", each, (), (register,)) for each in group.restore)

    def _make_room(self, wanted: int, in_use: list[int], number: int) -> int:
        """Spill the values that are needed latest, and give the number of registers freed.

        A compiler makes one choice for all passes of a loop, so a variable that was spilled before goes first.
        """
        freed = 0
        while freed < wanted and (others := [value for value in self._registers if value not in in_use]):
            value = max(others, key=lambda each: (each in self._homeless, self._next_use(each, number)))
            group, register = self._groups[value], self._registers.pop(value)
            if value not in self._saved:  # Values never change, so one copy in memory serves for good.
                self._saved.add(value)
                self._upkeep += (Upkeep("save", each, (register,), ()) for each in group.save)
            heappush(self._free, register)
            freed += group.size
        self._held -= freed
        self._spilled += freed
        return freed

    def _next_use(self, value: int, after: int) -> int:
        if not self._uses_of:
            self._uses_of = defaultdict(list)
            for number, (_, sources) in enumerate(self._uses, self._first):
                for source in sources:
                    self._uses_of[source].append(number)
        uses = self._uses_of[value]
        return uses[bisect_right(uses, after)]
