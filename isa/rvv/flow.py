"""How undefined bits flow through an instruction.

A value's undefined bits are kept as planes: for each origin, an array like the value's with those bits set. The rules
here take the planes of the operands, and give those of what the instruction's shape returns.
"""

from collections.abc import Callable
from enum import Enum, auto
from itertools import product
from typing import Any

import numpy as np

from ...emulator.undefined import Origin
from .step import Step

Planes = dict[Origin, np.ndarray]
Evaluate = Callable[[list[Any]], Any]


class Flow(Enum):
    LANE = auto()  # One undefined bit spoils its whole lane, as in arithmetic.
    CARRY = auto()  # An undefined bit spoils those above it in its lane, as in an integer product.
    SUM = auto()  # As CARRY, but only as far as a carry or borrow can really reach.
    BITS = auto()  # Bits are moved or combined one by one, so a defined 0 can `and` an undefined bit away.
    STEERED = auto()  # As BITS, but the last operand is an index, a shift or a choice, and spoils its lane.
    RUNNING = auto()  # A count or search along a mask. Each lane depends on which of those before it are active.
    FIRST = auto()  # As RUNNING, and an undefined bit may be the first set one unless a defined one comes before.
    PACKED = auto()  # As BITS, but the last operand spoils everything that is packed from its lane on.
    FOLDED = auto()  # Any active lane spoils the one result, or in a bitwise reduction or a sum some of its bits.


def raw(lanes: np.ndarray) -> np.ndarray:
    return lanes if lanes.dtype == bool else lanes.view(f"u{lanes.itemsize}")


def whole_lanes(chosen: np.ndarray, like: np.ndarray) -> np.ndarray:
    """A plane for the array `like`, with every bit set in the chosen lanes."""
    plane = np.zeros(like.shape, raw(like).dtype)
    plane[...] = chosen
    return plane if plane.dtype == bool else -plane


def add_plane(planes: Planes, origin: Origin, bits: np.ndarray) -> None:
    if np.count_nonzero(bits):
        planes[origin] = planes[origin] | bits if origin in planes else bits


def propagate(
    flow: Flow, evaluate: Evaluate, step: Step, operands: list[Any], sources: list[Planes], result: np.ndarray
) -> Planes:
    """`evaluate` runs the instruction on other operands. It is called only for flows whose instructions set no flag."""
    planes: Planes = {}
    if flow in (Flow.CARRY, Flow.SUM):
        for origin, bits in (plane for source in sources for plane in source.items()):
            widened = _in_active_lanes(step, bits).astype(raw(result).dtype)
            add_plane(planes, origin, widened | -widened)
        if flow is Flow.SUM and planes:
            reach = _reach_in_sum(evaluate, step, operands, sources, result)
            return {origin: bits & reach for origin, bits in planes.items()}
        return planes
    spoiling = sources if flow is Flow.LANE else sources[-1:] if flow is Flow.STEERED else []
    for source in spoiling:
        for origin, bits in source.items():
            add_plane(planes, origin, whole_lanes(_in_active_lanes(step, bits) != 0, result))
    if flow is Flow.FIRST and sources[0]:
        surely_set = step.active_part(operands[0] & ~np.logical_or.reduce(list(sources[0].values())))
        for origin, bits in sources[0].items():
            add_plane(planes, origin, step.active_part(bits) & (np.cumsum(surely_set) == 0))
    moved = sources[:1] if flow is Flow.PACKED else sources[: len(sources) - len(spoiling)]
    if any(moved):
        _by_trial(evaluate, operands, moved, planes)
    if flow is Flow.RUNNING:  # A count may be anything between the two that were tried.
        return {origin: whole_lanes(bits != 0, result) for origin, bits in planes.items()}
    return planes


def _in_active_lanes(step: Step, bits: np.ndarray) -> np.ndarray:
    """The plane of a scalar register stands for every lane."""
    return step.active_part(bits if bits.ndim else np.full(step.vl, bits))


def _reach_in_sum(
    evaluate: Evaluate, step: Step, operands: list[Any], sources: list[Planes], result: np.ndarray
) -> np.ndarray:
    """A carry is in doubt only where it differs between the operands' least and greatest values."""
    reach, extremes = np.zeros_like(raw(result)), []
    for operand, source in zip(operands, sources, strict=True):
        if not source:
            extremes.append([operand])
            continue
        bits = np.bitwise_or.reduce(list(source.values()))
        reach |= _in_active_lanes(step, bits)
        extremes.append([each.view(operand.dtype) for each in (raw(operand) & ~bits, raw(operand) | bits)])
    if np.count_nonzero(-reach & ~reach):  # Most often whole lanes are undefined, and there is no more to find.
        for trial in product(*extremes):
            reach |= raw(evaluate(list(trial))) ^ raw(result)
    return reach


def _by_trial(evaluate: Evaluate, operands: list[Any], sources: list[Planes], planes: Planes) -> None:
    """Flip one plane at a time, with all other undefined bits at 0 and then at 1. What changes depends on it."""
    marked = {id(operand): source for operand, source in zip(operands, sources, strict=False) if source}

    def outcome(background: bool, flipped: tuple[int, Origin] | None = None) -> np.ndarray:
        trial = list(operands)
        for index, operand in enumerate(operands[: len(sources)]):
            for origin, bits in marked.get(id(operand), {}).items():
                # A value passed twice flips in both places, so `vxor(x, x)` is defined.
                is_set = background != (flipped == (id(operand), origin))
                trial[index] = (raw(trial[index]) | bits if is_set else raw(trial[index]) & ~bits).view(operand.dtype)
        return as_lanes(evaluate(trial))

    for background in (False, True):
        usual = raw(outcome(background))
        for key, source in marked.items():
            for origin in source:
                add_plane(planes, origin, usual ^ raw(outcome(background, (key, origin))))


def as_lanes(result: Any) -> np.ndarray:
    """A scalar result as one lane."""
    return np.array([result % (1 << 64)], np.uint64) if isinstance(result, int) else np.atleast_1d(result)
