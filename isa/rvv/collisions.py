"""Lanes of one store that write the same address."""

import numpy as np

from ...emulator.findings import Related
from ...emulator.memory import Buffer
from ...emulator.text import spans
from .step import Step


def note_gather(step: Step, buffer: Buffer, positions: np.ndarray) -> None:
    step.state.recent_gathers.append((buffer.allocation, buffer.start + positions, step.state.core.site()))


def check_collisions(step: Step, buffer: Buffer, positions: np.ndarray, rows: np.ndarray) -> None:
    """Warn where an update is lost, or the chip may choose the outcome. Storing one value twice is harmless."""
    order = np.argsort(positions, kind="stable")
    gaps = np.diff(positions[order])
    collides = gaps < rows.shape[1]
    if not collides.any():
        return
    reads = [
        site
        for allocation, gathered, site in step.state.recent_gathers
        if allocation is buffer.allocation and np.array_equal(gathered, buffer.start + positions)
    ]
    if reads:
        outcome, related = "all but one of their updates are lost", (Related.at(reads[-1], "they read it here"),)
        help = "give each lane an element of its own, such as a histogram for each lane, and combine those afterwards"
    else:
        collides &= (gaps != 0) | (rows[order[1:]] != rows[order[:-1]]).any(axis=1)
        if step.name.startswith("vsox") or not collides.any():
            return
        outcome, related = "a chip may keep any of their values", ()
        help = "mask all but one of them off, or use the ordered store vsoxei, which keeps the last"
    address = positions[order[collides.argmax() + 1]]
    lanes = spans("lane", step.lane_numbers()[abs(positions - address) < rows.shape[1]])
    message = f"{lanes} of {step.name} write element {address // buffer.dtype.itemsize} of {buffer.describe()}"
    step.state.core.report("colliding-lanes", f"{message}\n{outcome}", help, related=related)
