"""The clock of a Python RVV kernel, which has neither registers nor scalar instructions.

Its calls are cut into `excerpts`, given registers by `allocation` and made into instructions by `compilation`. Those
are timed by the model of compiled code. Each step is remembered, so a loop that has settled repeats none of them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from attrs import Factory, frozen

from ...events import Pending, Schedule, Timed
from ..accounts import NO_ACCOUNT, Account
from .allocation import REGISTERS, Group, Home, admit, place
from .compilation import Compiled, Loop, compile_excerpt
from .excerpts import Excerpt, Occurrence, occurrences
from .scoreboard import Scoreboard
from .work import VectorWork

_MOST_REMEMBERED = 50_000  # Events.
_WAITS = ("unit", "dependency")
_new = tuple.__new__  # Twice as quick as a named tuple's own.


@frozen(eq=False)
class _Translation:
    """What an excerpt comes to, after a given past.

    homes: those of its departures. holders: the value that it last put in each register.
    timings: from each state of the pipeline, the next state, the cycles until then, and the events' times from now.
    """

    compiled: Compiled
    homes: tuple[Home, ...]
    holders: dict[int, int]
    timings: dict[object, tuple[Any, int, list[Any]]] = Factory(dict)


class IntrinsicCore:
    def __init__(self, compiled: Scoreboard, vlen: int) -> None:
        self._compiled = compiled
        self.warm = compiled.warm
        self._vlen = vlen
        self._number = self._accesses = self._last_start = 0
        self._loop = Loop()
        self._addresses: list[int | None] = []
        self._holders: dict[int, int] = {}
        self._translations: dict[tuple[object, ...], _Translation] = {}
        self._accounts: dict[tuple[int, ...], tuple[Account, object]] = {}
        self._remembered = 0

    @property
    def finish_time(self) -> int:
        return self._compiled.finish_time

    def advance(self, events: list[Pending]) -> list[Timed]:
        if self._remembered + len(self._accounts) > _MOST_REMEMBERED:
            self._translations, self._accounts, self._remembered = {}, {}, 0
        found = occurrences(events, self._number, self._accesses)
        self._number, self._accesses = self._number + len(events), events[-1][3][-1]
        homes = admit(_groups_of(found[0].arrivals, events), self._holders)
        times: list[Timed] = []
        for occurrence in found:
            translation = self._translate(occurrence, homes)
            homes = translation.homes
            for register, value in translation.holders.items():
                self._holders[register] = occurrence.first + value if value >= 0 else occurrence.arrivals[~value]
            times += self._time(translation, occurrence)
            self._last_start = times[-1][0]
        return times

    def _translate(self, occurrence: Occurrence, homes: tuple[Home, ...]) -> _Translation:
        addresses = self._addresses + [span and span[0] for span in occurrence.memory]
        # Each address is named for the place where it first occurs.
        starts = tuple(map(dict[int | None, int | None]({None: None}).setdefault, addresses, count()))
        key = (occurrence.excerpt, homes, self._loop, starts)
        if (known := self._translations.get(key)) is None:
            known = self._translations[key] = self._work_out(occurrence.excerpt, homes, starts)
        self._loop, self._addresses = known.compiled.loop, [addresses[at] for at in known.compiled.addresses]
        return known

    def _work_out(self, excerpt: Excerpt, homes: tuple[Home, ...], starts: Sequence[int | None]) -> _Translation:
        self._remembered += len(excerpt.calls)
        operands = [call.operands for call in excerpt.calls]
        placings, homes, holders = place(operands, excerpt.sources, homes, excerpt.departures)
        return _Translation(compile_excerpt(excerpt, placings, self._loop, starts, self._vlen), homes, holders)

    def _time(self, translation: _Translation, occurrence: Occurrence) -> list[Timed]:
        board, (code, marks, _, _) = self._compiled, translation.compiled
        if board.heeds_addresses:
            code = code.copy()
            for (_, _, own, _), span in zip(marks, occurrence.memory, strict=True):
                if span and own is not None:
                    operation, _, _, work, _, _ = code[own]
                    code[own] = (operation, 0, "", _new(VectorWork, (*work[:4], span)), (), None)
            return self._times_of_calls(translation.compiled, board.advance(code))
        now, state = board.position
        key = (state, self._last_start - now)
        if (known := translation.timings.get(key)) is None:
            self._remembered += len(marks)
            times: Any = self._times_of_calls(translation.compiled, board.advance(code))
            later, state = board.position
            known = translation.timings[key] = (state, later - now, [(a - now, b - now, c) for a, b, c in times])
        board.position = now + known[1], known[0]
        return [(now + start, now + end, account) for start, end, account in known[2]]

    def _times_of_calls(self, compiled: Compiled, timed: Any) -> list[Timed]:
        times: list[Timed] = []
        accounts, start = self._accounts, self._last_start
        for first, spills_from, own, live in compiled.marks:
            if own is None:
                times.append((start, start, NO_ACCOUNT))
                continue
            start, end, account = timed[own]
            # The compiled model keeps one object for each distinct outcome, so identities make a quick key.
            if first == own:
                key = (id(account), live)
            elif first + 1 == own and timed[first][2] is NO_ACCOUNT:
                key = (id(account), live, id(timed[first][1]))
            else:
                added = [each[1] if each[2] is NO_ACCOUNT else each[2] for each in timed[first:own]]
                key = (id(account), live, spills_from - first, *map(id, added))
            if (known := accounts.get(key)) is None:
                whole = _with_added(account, live, timed[first:spills_from], timed[spills_from:own])
                known = accounts[key] = (whole, timed[first : own + 1])
            times.append((start, end, known[0]))
        return times


def _groups_of(values: list[int], events: list[Pending]) -> dict[int, Group]:
    """The registers that each value takes, as its first use shows."""
    wanted, groups = set(values), dict[int, Group]()
    for event in events:
        if len(groups) == len(wanted):
            break
        call, _, sources, _, _ = event[3]
        if not wanted.isdisjoint(sources):
            for value, group in zip(sources, call.operands.sources, strict=True):
                if value in wanted:
                    groups.setdefault(value, group)
    return groups


def _with_added(account: Account, live: int, loop: Sequence[Timed], spills: Sequence[Timed]) -> Account:
    """An instruction's account, with the time of those that were put before it."""
    stalls = defaultdict[str, float](float)
    for each in _accounts(loop):
        stalls["loop"] += min(each.busy, 1)
        for cause, lost in each.stalls:
            stalls[cause if cause in _WAITS else "loop"] += lost
    waits = defaultdict[str, float](float)
    for each in (*_accounts(spills), account):
        for cause, lost in each.stalls:
            (waits if cause in _WAITS else stalls)[cause] += lost
    # A wait counts as the spills' doing for as long as they keep a unit busy.
    for each in _accounts(spills):
        stalls["spill"] += min(each.busy, 1)
        owed = max(0, each.busy - 1)
        for cause, lost in waits.items():
            blamed = min(lost, owed)
            waits[cause], stalls["spill"], owed = lost - blamed, stalls["spill"] + blamed, owed - blamed
    for cause, lost in waits.items():
        stalls[cause] += lost
    if spills:
        account = account._replace(
            advice=f"lower LMUL or keep fewer vectors: {live} registers are live, of {REGISTERS}"
        )
    return account._replace(stalls=tuple(each for each in stalls.items() if each[1]), live_registers=live)


def _accounts(timed: Sequence[Timed]) -> Iterator[Account]:
    for _, end, account in timed:
        yield from (each[2] for each in end.times) if isinstance(end, Schedule) else [account]
