"""What all blocks agree on: the steps of the program, the memory between them, and where they wait for each other.

A step stores one value in global memory. The first block to reach it enters it here, and the others follow.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ....emulator.core import fail
from ....emulator.launch import Launch
from ....emulator.memory import UNDEFINED_BYTE, Buffer
from ....emulator.pointers import Pointer
from ..windows import Shape, Window

LARGEST_WORKSPACE = 1 << 34
SAME_PROGRAM = "run the same tile operations on the same tensors in every block; the tile layer shares out the work"

_READ, _WRITTEN = 1, 2


class Step(NamedTuple):
    reads: list[Window]
    written: Window
    tile: Shape


class Ledger:
    def __init__(self, launch: Launch) -> None:
        self._is_shared = launch.blocks > 1
        self.steps: list[Step] = []
        self.waits: list[bool] = []
        self.blocks_started = 0
        self.steps_at_exit: int | None = None
        self._workspaces: list[Pointer] = []
        self._marks: dict[int, np.ndarray] = {}

    def workspace(self, number: int, shape: Shape, dtype: np.dtype) -> Pointer:
        """Global memory for an intermediate tensor, the same in every block."""
        size = math.prod(shape) * dtype.itemsize
        if size > LARGEST_WORKSPACE:
            fail("bad-argument", f"a workspace of {size} bytes is beyond the limit of {LARGEST_WORKSPACE}")
        if number == len(self._workspaces):
            memory = np.full(size, UNDEFINED_BYTE, np.uint8).view(dtype)
            self._workspaces.append(Pointer(Buffer.of(memory, f"workspace{number}"), 0, dtype))
        return self._workspaces[number]

    def enter(self, number: int, step: Step) -> None:
        if number == len(self.steps):
            self.steps.append(step)
            self.waits.append(self._is_shared and self._must_wait(step))
        elif step != self.steps[number]:
            fail("bad-argument", "this step differs from one block to another", SAME_PROGRAM)

    def _must_wait(self, step: Step) -> bool:
        """Whether, since the last wait, another core may have written what this step uses, or read what it writes."""
        depends = self._marks_of(step.written).any() or any(
            self._marks_of(window).max() >= _WRITTEN for window in step.reads
        )
        if depends:
            self._marks.clear()
        for window in step.reads:
            self._marks_of(window)[...] = _READ
        self._marks_of(step.written)[...] = _WRITTEN
        return bool(depends)

    def _marks_of(self, window: Window) -> np.ndarray:
        key = id(window.allocation)
        if key not in self._marks:
            low, high = byte_bounds(window.allocation)
            self._marks[key] = np.zeros(high - low, np.uint8)
        return window.marks_in(self._marks[key])
