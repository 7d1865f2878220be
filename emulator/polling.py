"""Stops a kernel that loops on `p[i]` and issues no instruction, which the count of instructions would never do."""

from .core import BATCH, Core
from .launch import Launch


class ScalarAccesses:
    """One run's count of loads and stores through plain pointers."""

    def __init__(self, launch: Launch) -> None:
        self.total = 0
        self._instructions = 0
        self._idle_since = 0

    def count(self, core: Core) -> None:
        self.total += 1
        if self.total % BATCH:
            return
        core.drain()
        if core.launch.instructions > self._instructions:
            self._instructions, self._idle_since = core.launch.instructions, self.total
            return
        limit = core.launch.options.step_limit
        if self.total - self._idle_since > limit:
            message = f"the kernel is still running after {limit} scalar loads and stores with no instruction between"
            core.fail("step-limit", message, "look for a loop that never ends, or raise `step_limit`")
        core.end_turn()  # Another block may be about to write what this one polls.
