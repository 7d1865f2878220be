"""Turns the calls of a Python RVV kernel into the instructions that a compiler would make of them.

All that is added here is an estimate:

- A loop ends a pass when a call comes round again. That costs a count, a branch, and an addition for each address
  that the pass used. A repeat with no memory access, vsetvl or scalar result in it is taken to be unrolled.
- A change of vl, SEW or LMUL costs a vsetvli, and each `p[i]` a scalar load.
- Values are given registers by `allocation`, which adds spills and copies.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from attrs import frozen

from ...events import Operation, Pending, Stretch
from .allocation import Operands, Placed, Upkeep
from .excerpts import Excerpt
from .work import CONFIGURE, SET_TYPE, Demand, ScalarStep, ScalarWork, VectorWork

# The scalar registers of the imagined loop.
_COUNT, _LENGTH, _RESULT, _TOTAL, _ADDRESS, _LOADED, _FIRST_POINTER = range(5, 12)
_POINTERS = 16
_SPILL_SLOT = 1 << 31  # Below every array.
_LONGEST_STRETCH = 16


@frozen(eq=False)
class Call:
    """One intrinsic. An event's work is (call, vl, its sources' values, memory, scalar accesses so far).

    demand: None if it is no instruction.
    sew, ratio: the vtype that it needs, with 0 for a part that does not matter.
    role: "configure", "to_scalar", "memory" or "compute".
    """

    demand: Demand | None
    operands: Operands
    sew: int
    ratio: int
    role: str


class Loop(NamedTuple):
    """Where the imagined loop stands between two excerpts.

    seen: every site that has run. fixed: those of this pass up to its last effect. unrolled: those since.
    counted: how many counters this pass has moved on already. accesses: scalar ones that await an instruction.
    """

    vtype: tuple[int, int, int] = (0, 0, 0)
    seen: frozenset[int] = frozenset()
    fixed: frozenset[int] = frozenset()
    unrolled: frozenset[int] = frozenset()
    counted: int = 0
    has_result: bool = False
    has_loaded: bool = False
    accesses: int = 0


# Where in the code a call's loop work, its spills and its own instruction begin, and how many registers are live.
Mark = tuple[int, int, int | None, int]


class Compiled(NamedTuple):
    """`addresses` are those of the pass that is under way at the end. The code lacks the calls' own."""

    code: list[Pending]
    marks: list[Mark]
    loop: Loop
    addresses: tuple[int, ...]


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


_INSTRUCTION = Operation("estimated", "vector")  # The scoreboard asks only whether an event is a stretch.
_RETYPE = _event(_INSTRUCTION, VectorWork(SET_TYPE, 0, (), ()))
_RECONFIGURE = _event(_INSTRUCTION, VectorWork(CONFIGURE, 0, (_LENGTH,), ()))
_RECONFIGURE_BY_RESULT = _event(_INSTRUCTION, VectorWork(CONFIGURE, 0, (_RESULT,), ()))
# A spill slot lies a multiple of vlenb into the frame: read vlenb, scale it, add sp, add the rest of the frame.
_FIND_SLOT = _scalars([_alu(_ADDRESS), *[_alu(_ADDRESS, _ADDRESS)] * 3])


def compile_excerpt(
    excerpt: Excerpt, placings: list[Placed], loop: Loop, starts: Sequence[int | None], vlen: int
) -> Compiled:
    """`starts` has the addresses that this pass has used so far, then each call's. Only their likeness matters."""
    code: list[Pending] = []
    marks: list[Mark] = []
    (vl_now, sew_now, ratio_now), seen, _, _, counted, has_result, has_loaded, accesses = loop
    fixed, unrolled, fresh = set(loop.fixed), set(loop.unrolled), set[int]()
    carried = len(starts) - len(placings)
    addresses: Any = set(starts[:carried])
    calls = zip(excerpt.calls, excerpt.sites, excerpt.lengths, excerpt.scalar_accesses, starts[carried:], strict=True)
    for (call, site, vl, before_it, address), (reads, writes, live, upkeep) in zip(calls, placings, strict=True):
        first, role = len(code), call.role
        accesses += before_it
        if call.demand is None and not upkeep:
            marks.append((0, 0, None, live))
            continue
        if site in fixed:
            code.append(_end_of_pass(len(addresses) + has_loaded + 1, counted, has_result))
            fixed, unrolled, addresses, counted, has_result, has_loaded = set(), set(), set(), 0, False, False
        elif role == "compute" and (addresses or has_loaded) and not counted and (site in seen or site in fresh):
            # Compilers do the counting while the loads are on their way.
            counted = len(addresses) + has_loaded + 1
            code.append(_early_counting(counted))
        unrolled.add(site)
        fresh.add(site)
        if accesses:
            stretches, rest = divmod(accesses, _LONGEST_STRETCH)
            code += [_loads(_LONGEST_STRETCH)] * stretches + [_loads(rest)] * (rest > 0)
            accesses = 0
            if not has_loaded:  # Loads are hoisted together, so only the first of a pass is waited for.
                has_loaded, reads = True, (*reads, _LOADED)
        if role == "configure":
            # The compiler picks whichever SEW suits the next instruction.
            vl_now, sew_now, ratio_now, reads, writes = vl, 0, call.ratio, (_COUNT,), (_LENGTH,)
        elif call.ratio and (vl != vl_now or call.ratio != ratio_now or (sew_now and call.sew not in (0, sew_now))):
            keeps_vl = vl == 1 or (vl, call.ratio) == (vl_now, ratio_now)  # Or has it as a constant.
            by_result = has_result and vl != vl_now
            code.append(_RETYPE if keeps_vl else _RECONFIGURE_BY_RESULT if by_result else _RECONFIGURE)
            vl_now, sew_now, ratio_now = vl, call.sew, call.ratio
        elif call.sew:
            sew_now = call.sew
        if role != "compute":
            fixed |= unrolled
            unrolled.clear()
            if role == "to_scalar":
                has_result, writes = True, (_RESULT,)
            elif address is not None and len(addresses) + has_loaded < _POINTERS:
                addresses.add(address)
        spills_from = len(code)
        for each in upkeep:
            code += _instructions_for(each, vlen)
            spills_from += each.kind == "copy" and spills_from == len(code) - 1
        if call.demand is None:
            marks.append((0, 0, None, live))
            continue
        marks.append((first, spills_from, len(code), live))
        code.append(_event(_INSTRUCTION, VectorWork(call.demand, vl, reads, writes)))
    sites = seen if fresh <= seen else seen | fresh, frozenset(fixed), frozenset(unrolled)
    loop = Loop((vl_now, sew_now, ratio_now), *sites, counted, has_result, has_loaded, accesses)
    return Compiled(code, marks, loop, tuple(sorted(addresses)))


def _instructions_for(upkeep: Upkeep, vlen: int) -> list[Pending]:
    size = vlen // upkeep.demand.ratio
    work = VectorWork(upkeep.demand, size, upkeep.reads, upkeep.writes)
    if upkeep.kind == "copy":
        return [_event(_INSTRUCTION, work)]
    return [_FIND_SLOT, _event(_INSTRUCTION, work._replace(memory=(_SPILL_SLOT, _SPILL_SLOT + size)))]
