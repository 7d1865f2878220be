"""Stops a kernel that loops on `p[i]` and issues no instruction, which the count of instructions would never do."""

import numpy as np

from .core import BATCH, Core, running_core
from .memory import Buffer
from .undefined import MemoryMarks


class CountedMarks(MemoryMarks):
    """Every access to global memory consults the marks, scalar ones included, so this is where they are counted."""

    def __init__(self) -> None:
        super().__init__()
        self.accesses = 0
        self._instructions = 0
        self._idle_since = 0

    def concern(self, buffer: Buffer) -> bool:
        self._count()
        return super().concern(buffer)

    def clear(self, buffer: Buffer, positions: slice | np.ndarray) -> None:
        self._count()
        super().clear(buffer, positions)

    def _count(self) -> None:
        self.accesses += 1
        if not self.accesses % BATCH and (core := running_core()) is not None:
            self._check_progress(core)

    def _check_progress(self, core: Core) -> None:
        core.drain()
        if core.launch.instructions > self._instructions:
            self._instructions, self._idle_since = core.launch.instructions, self.accesses
            return
        limit = core.launch.options.step_limit
        if self.accesses - self._idle_since > limit:
            message = f"the kernel is still running after {limit} scalar loads and stores with no instruction between"
            core.fail("step-limit", message, "look for a loop that never ends, or raise `step_limit`")
        core.end_turn()  # Another block may be about to write what this one polls.
