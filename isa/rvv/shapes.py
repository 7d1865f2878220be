"""Shapes: which lanes a definition is shown, and where its results go. Masks and tails are dealt with only here.

A shape gives the new values of the destination's active lanes, in order, and `write_back` puts them in place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .step import Step

Definition = Callable[..., Any]
Shape = Callable[[Definition, Step, list[Any]], Any]


def on_active_lanes(compute: Definition, step: Step, operands: list[Any]) -> Any:
    """The definition sees only the active lanes, so no other lane can raise a flag or touch memory."""
    if not step.vl or (step.active is not None and not np.count_nonzero(step.active)):
        return np.empty(0, step.dtype)
    return compute(step, *[step.active_part(each) if type(each) is np.ndarray else each for each in operands])


def across_lanes(compute: Definition, step: Step, operands: list[Any]) -> np.ndarray:
    """The definition sees whole sources and gives the first vl lanes. The mask picks among those."""
    return step.active_part(compute(step, *operands))


def reducing(compute: Definition, step: Step, operands: list[Any]) -> np.ndarray:
    """The definition folds the active lanes of vs2 into lane 0 of vs1. All other lanes are tail (14)."""
    vs2, vs1 = operands
    values = step.active_part(vs2)
    step.active = None
    if not values.size:
        return vs1[: min(step.vl, 1)]
    return np.array([compute(step, values, vs1[0])], step.dtype)


def as_given(compute: Definition, step: Step, operands: list[Any]) -> Any:
    """The definition sees whole sources, and gives a scalar or just the lanes to be written."""
    return compute(step, *operands)


def write_back(
    step: Step, values: np.ndarray, previous: np.ndarray | None, keeps_tail: bool, keeps_masked: bool
) -> np.ndarray:
    """All lanes of the destination: `values` in the active ones, and elsewhere what the policy says (3.4.3)."""
    active = step.active
    if active is None and values.shape[-1] == step.vlmax:
        return values
    length = values.shape[-1] if active is None else active.size
    if previous is not None and keeps_tail and active is None:
        lanes = previous.copy()  # No lane is agnostic. Drawing a random fill would change the later ones.
    else:
        lanes = step.state.agnostic_lanes(step.type, previous)
    if previous is not None and keeps_tail:
        lanes[..., length:] = previous[..., length:]
    if previous is not None and keeps_masked:
        lanes[..., :length] = previous[..., :length]
    if active is None:
        lanes[..., :length] = values
    else:
        lanes[..., :length][..., active] = values
    return lanes
