"""Gives the values of a Python kernel registers, as a compiler would, from where each is last used.

Events are seen a batch at a time, so memory stays flat. A value that a whole batch never uses is not counted as
live in it. A compiler would have saved such a value outside the loop, at next to no cost.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count, islice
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


class Home(NamedTuple):
    """Where a live value is. A group has one register number, whatever its size, and 0 while it is spilled.

    is_saved: whether memory has a copy. was_restored: whether it was, or took the place of one that was.
    """

    group: Group
    register: int
    is_saved: bool
    was_restored: bool = False


# The registers read and written, how many are live (saved ones too), and what must run first.
Placed = tuple[tuple[int, ...], tuple[int, ...], int, tuple[Upkeep, ...]]


def admit(groups: dict[int, Group], holders: dict[int, int]) -> tuple[Home, ...]:
    """Homes for the values that a batch inherits. `holders` has the value last put in each register.

    Those needed soonest are taken to be in registers, and where they were left if that is known.
    """
    left_in = {value: register for register, value in holders.items() if value in groups}
    taken = set(left_in.values())
    free = (register for register in count(FIRST_V) if register not in taken)
    homes, held = list[Home](), 0
    for value, group in groups.items():
        if held + group.size <= REGISTERS:
            held += group.size
            homes.append(Home(group, left_in.get(value) or next(free), is_saved=False))
        else:
            homes.append(Home(group, 0, is_saved=True))
    return tuple(homes)


def place(
    operands: list[Operands], sources: Sequence[int], arrivals: tuple[Home, ...], departures: Sequence[int]
) -> tuple[list[Placed], tuple[Home, ...], dict[int, int]]:
    """Each call's registers, the homes of the departures, and the value last put in each register.

    Values are numbered as in an `Excerpt`. Aligned groups always fit if their sizes add up to 32.
    """
    allocator = _Allocator(operands, sources, arrivals, departures)
    return allocator.place(), tuple(map(allocator.home_of, departures)), allocator.holders


class _Allocator:
    def __init__(
        self, operands: list[Operands], sources: Sequence[int], arrivals: tuple[Home, ...], departures: Sequence[int]
    ) -> None:
        remaining = iter(sources)
        self._uses = [(each, [] if each.is_view else list(islice(remaining, len(each.sources)))) for each in operands]
        self._departures = departures
        self._last = {value: number for number, (_, used) in enumerate(self._uses) for value in used}
        self._last |= dict.fromkeys(departures, len(operands))
        homes = {~number: home for number, home in enumerate(arrivals)}
        self._groups = {value: home.group for value, home in homes.items()}  # Of every live value.
        self._registers = {value: home.register for value, home in homes.items() if home.register}
        self._saved = {value for value, home in homes.items() if home.is_saved}
        self._homeless = {value for value, home in homes.items() if home.was_restored}
        self.holders: dict[int, int] = {}
        taken, most = set(self._registers.values()), 2 * REGISTERS + len(arrivals) + len(operands)
        self._free = [each for each in range(FIRST_V, FIRST_V + most) if each not in taken]  # A size may be 0.
        self._held = sum(home.group.size for home in arrivals if home.register)
        self._spilled = sum(home.group.size for home in arrivals if not home.register)
        self._upkeep: list[Upkeep] = []
        self._uses_of: dict[int, list[tuple[int, int]]] = {}

    def home_of(self, value: int) -> Home:
        return Home(self._groups[value], self._registers.get(value, 0), value in self._saved, value in self._homeless)

    def place(self) -> list[Placed]:
        placed: list[Placed] = []
        last, groups, registers, free, holders = self._last, self._groups, self._registers, self._free, self.holders
        for number, (operands, sources) in enumerate(self._uses):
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
                self.holders[register] = value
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

    def _next_use(self, value: int, after: int) -> tuple[int, int]:
        """The call, and the place among its sources."""
        if not self._uses_of:
            self._uses_of = defaultdict(list)
            for number, sources in enumerate([*(used for _, used in self._uses), self._departures]):
                for position, source in enumerate(sources):
                    self._uses_of[source].append((number, position))
        uses = self._uses_of[value]
        return uses[bisect_left(uses, (after + 1, 0))]
