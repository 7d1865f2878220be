"""The clock of a Python RVV kernel, which has neither registers nor scalar instructions.

Its calls are turned into the instructions that a compiler would make of them, and those are timed by the model of
compiled code. All that is added here is an estimate:

- A loop ends a pass when a call comes round again. That costs a count, a branch, and an addition for each address
  that the pass used. A repeat with no memory access, vsetvl or scalar result in it is taken to be unrolled.
- A change of vl, SEW or LMUL costs a vsetvli, and each `p[i]` a scalar load.
- Values are given registers by `allocation`, which adds spills and copies.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from attrs import frozen

from ...events import Operation, Pending, Schedule, Stretch, Timed
from ..accounts import NO_ACCOUNT, Account
from .allocation import REGISTERS, Allocator, Operands, Upkeep
from .scoreboard import Scoreboard
from .work import CONFIGURE, SET_TYPE, Demand, ScalarStep, ScalarWork, VectorWork

# The scalar registers of the imagined loop.
_COUNT, _LENGTH, _RESULT, _TOTAL, _ADDRESS, _LOADED, _FIRST_POINTER = range(5, 12)
_POINTERS = 16
_SPILL_SLOT = 1 << 31  # Below every array.
_LONGEST_STRETCH = 16
_MOST_REMEMBERED = 10_000
_WAITS = ("unit", "dependency")
_new = tuple.__new__  # Twice as quick as a named tuple's own.


@frozen(eq=False)
class Call:
    """One intrinsic. An event's work is (call, vl, the events that made its sources, memory, scalar accesses so far).

    demand: None if it is no instruction.
    sew, ratio: the vtype that it needs, with 0 for a part that does not matter.
    role: "configure", "to_scalar", "memory" or "compute".
    """

    demand: Demand | None
    operands: Operands
    sew: int
    ratio: int
    role: str


def _event(operation: Operation | Stretch, work: Any) -> Pending:
    return operation, 0, "", work, (), None


def _scalars(steps: Sequence[ScalarStep]) -> Pending:
    return _event(Stretch(()), ScalarWork(tuple(steps)))


def _alu(result: int, *sources: int) -> ScalarStep:
    return ScalarStep("alu", sources, (result,))


def _counting(counters: int) -> list[ScalarStep]:
    """The first is the loop's own count, and the others are addresses."""
    return [_alu(each, each, _LENGTH) for each in (_COUNT, *range(_FIRST_POINTER, _FIRST_POINTER + counters - 1))]


@cache
def _early_counting(counters: int) -> Pending:
    return _scalars(_counting(counters))


@cache
def _end_of_pass(counters: int, counted: int, has_result: bool) -> Pending:
    """A scalar result is used at the latest here."""
    use = [_alu(_TOTAL, _TOTAL, _RESULT)] * has_result
    return _scalars([*use, *_counting(counters)[counted:], ScalarStep("jump", (_COUNT,), ())])


@cache
def _loads(count: int) -> Pending:
    return _scalars([ScalarStep("load", (), (_LOADED,))] * count)


_SET_LENGTH, _ACCESS, _MOVE = Operation("vsetvli", "scalar"), Operation("spill", "memory"), Operation("vmv", "vector")
_RETYPE = _event(_SET_LENGTH, VectorWork(SET_TYPE, 0, (), ()))
_RECONFIGURE = _event(_SET_LENGTH, VectorWork(CONFIGURE, 0, (_LENGTH,), ()))
_RECONFIGURE_BY_RESULT = _event(_SET_LENGTH, VectorWork(CONFIGURE, 0, (_RESULT,), ()))
# A spill slot lies a multiple of vlenb into the frame: read vlenb, scale it, add sp, add the rest of the frame.
_FIND_SLOT = _scalars([_alu(_ADDRESS), *[_alu(_ADDRESS, _ADDRESS)] * 3])


class IntrinsicCore:
    def __init__(self, compiled: Scoreboard, vlen: int) -> None:
        self._compiled = compiled
        self.warm = compiled.warm
        self._vlen = vlen
        self._allocator = Allocator()
        self._number = self._accesses = self._last_start = 0
        self._vtype = (0, 0, 0)
        self._last_ran: dict[int, int] = {}
        self._pass_began, self._last_effect = 0, -1
        self._addresses: set[int] = set()
        self._counted, self._has_result = 0, False
        self._accounts: dict[tuple[int, ...], tuple[Account, object]] = {}

    @property
    def finish_time(self) -> int:
        return self._compiled.finish_time

    def advance(self, events: list[Pending]) -> list[Timed]:
        code, marks = self._compile(events)
        timed: Any = self._compiled.advance(code)
        times: list[Timed] = []
        accounts, start = self._accounts, self._last_start
        if len(accounts) > _MOST_REMEMBERED:
            accounts.clear()
        for first, spills_from, own, live in marks:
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
        self._last_start = start
        return times

    def _compile(self, events: list[Pending]) -> tuple[list[Pending], list[tuple[int, int, int | None, int]]]:
        """The instructions; and for each event, where its loop work, its spills and itself begin, and what is live."""
        code: list[Pending] = []
        marks: list[tuple[int, int, int | None, int]] = []
        placings = self._allocator.place([(event[3][0].operands, event[3][2]) for event in events])
        last_ran, addresses, number = self._last_ran, self._addresses, self._number
        vl_now, sew_now, ratio_now = self._vtype
        for (operation, site, _, work, _, _), (reads, writes, live, upkeep) in zip(events, placings, strict=True):
            call, vl, _, memory, accesses = work
            number += 1
            if call.demand is None and not upkeep:
                marks.append((0, 0, None, live))
                continue
            first, role = len(code), call.role
            ran = last_ran.get(site, -1)
            if self._pass_began <= ran <= self._last_effect:
                code.append(_end_of_pass(len(addresses) + 1, self._counted, self._has_result))
                self._pass_began, self._counted, self._has_result = number, 0, False
                addresses.clear()
            elif role == "compute" and addresses and not self._counted and ran >= 0:
                # Compilers do the counting while the loads are on their way.
                self._counted = len(addresses) + 1
                code.append(_early_counting(self._counted))
            last_ran[site] = number
            if accesses != self._accesses:
                stretches, rest = divmod(accesses - self._accesses, _LONGEST_STRETCH)
                code += [_loads(_LONGEST_STRETCH)] * stretches + [_loads(rest)] * (rest > 0)
                self._accesses = accesses
                if _LOADED not in addresses:  # Loads are hoisted together, so only the first of a pass is waited for.
                    addresses.add(_LOADED)
                    reads += (_LOADED,)
            if role == "configure":
                # The compiler picks whichever SEW suits the next instruction.
                vl_now, sew_now, ratio_now, reads, writes = vl, 0, call.ratio, (_COUNT,), (_LENGTH,)
            elif call.ratio and (vl != vl_now or call.ratio != ratio_now or (sew_now and call.sew not in (0, sew_now))):
                keeps_vl = vl == 1 or (vl, call.ratio) == (vl_now, ratio_now)  # Or has it as a constant.
                by_result = self._has_result and vl != vl_now
                code.append(_RETYPE if keeps_vl else _RECONFIGURE_BY_RESULT if by_result else _RECONFIGURE)
                vl_now, sew_now, ratio_now = vl, call.sew, call.ratio
            elif call.sew:
                sew_now = call.sew
            if role != "compute":
                self._last_effect = number
                if role == "to_scalar":
                    self._has_result, writes = True, (_RESULT,)
                elif memory and len(addresses) < _POINTERS:
                    addresses.add(memory[0])
            spills_from = len(code)
            for each in upkeep:
                code += self._instructions_for(each)
                spills_from += each.kind == "copy" and spills_from == len(code) - 1
            if call.demand is None:
                marks.append((0, 0, None, live))
                continue
            marks.append((first, spills_from, len(code), live))
            code.append((operation, 0, "", _new(VectorWork, (call.demand, vl, reads, writes, memory)), (), None))
        self._number, self._vtype = number, (vl_now, sew_now, ratio_now)
        return code, marks

    def _instructions_for(self, upkeep: Upkeep) -> list[Pending]:
        size = self._vlen // upkeep.demand.ratio
        work = VectorWork(upkeep.demand, size, upkeep.reads, upkeep.writes)
        if upkeep.kind == "copy":
            return [_event(_MOVE, work)]
        return [_FIND_SLOT, _event(_ACCESS, work._replace(memory=(_SPILL_SLOT, _SPILL_SLOT + size)))]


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
