"""The undefined bits of two vectors that are interleaved by arithmetic.

RVV has no instruction for it, so compilers compute x + y, widened, and then add y * (2^SEW - 1). That puts x in the
low half of each lane and y in the high half, and neither half depends on the other.
"""

import numpy as np

from .flow import Planes, add_plane
from .state import Term
from .step import Lanes, Step


def note_sum(step: Step, operands: list[Lanes], sources: list[Planes], result: np.ndarray) -> None:
    """For a `vwaddu.vv` of undefined lanes."""
    if step.active is None:
        terms = [_up_to_vl(step, *term) for term in zip(operands, sources, strict=True)]
        step.state.recent_sums.append((result.tobytes(), terms))


def interleaved_planes(step: Step, operands: list[Lanes], sources: list[Planes]) -> Planes | None:
    """For a `vwmaccu.vx`. None unless it completes an interleaving."""
    vd, rs1, vs2 = operands
    if step.active is not None or sources[1] or rs1 != np.iinfo(vs2.dtype).max:
        return None
    high = _up_to_vl(step, vs2, sources[2])
    for total, terms in reversed(step.state.recent_sums):
        if total != vd[: step.vl].tobytes() or high not in terms:
            continue
        planes: Planes = {}
        for (_, marks), shift in ((terms[1 - terms.index(high)], 0), (high, 8 * vs2.itemsize)):
            for origin, bits in marks.items():
                add_plane(planes, origin, np.frombuffer(bits, vs2.dtype).astype(vd.dtype) << shift)
        return planes
    return None


def _up_to_vl(step: Step, lanes: np.ndarray, planes: Planes) -> Term:
    marks = {origin: bits[: step.vl].tobytes() for origin, bits in planes.items() if bits[: step.vl].any()}
    return lanes[: step.vl].tobytes(), marks
