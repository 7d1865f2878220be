"""Carries undefined bits between lanes and the memory that an instruction has just touched."""

import numpy as np

from .flow import Planes, raw
from .step import Step


def mark_stored(step: Step, source: Planes) -> None:
    """`source` has the planes of the value that was stored."""
    if step.touched is None:
        return
    core = step.state.core
    buffer, positions, marks = step.touched.buffer, step.touched.bytes(), core.launch.marks
    marks.clear(buffer, positions)
    so_far = np.zeros(positions.size, np.uint8)  # A byte of memory has one origin, so the last takes all the blame.
    for origin, bits in source.items():
        stored = step.active_part(bits)
        # The bits that pad a stored mask to a whole byte are exempt.
        data = np.packbits(stored, bitorder="little") if step.type.is_mask else np.ascontiguousarray(stored.T)
        undefined = data.view(np.uint8).ravel()
        so_far |= undefined
        for pattern in set(so_far[undefined != 0].tolist()):
            marks.mark(
                buffer, positions[(so_far == pattern) & (undefined != 0)], origin, core.site(), step.name, pattern
            )


def loaded_planes(step: Step, result: np.ndarray) -> Planes:
    assert step.touched is not None
    core, planes = step.state.core, {}
    for origin, bits in core.launch.marks.read_bits(step.touched.buffer, step.touched.bytes(), core).items():
        if step.type.is_mask:
            planes[origin] = np.unpackbits(bits, count=step.vl, bitorder="little").view(bool)
        else:
            planes[origin] = bits.view(raw(result).dtype).reshape(result.shape[::-1]).T
    return planes
