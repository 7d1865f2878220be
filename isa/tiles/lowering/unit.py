"""A core's unified buffer and pipes, as the tile layer uses them."""

from typing import NoReturn

import numpy as np

from ....emulator.core import fail
from ... import ascendc as asc
from ...ascendc.core.alu import Alu
from ...ascendc.core.state import VectorCore
from ...ascendc.core.storage import MemoryMap, home_of


class Unit:
    """Hands out the buffer, and keeps the pipes in program order. `purpose` names the tile in a finding."""

    def __init__(self, state: VectorCore) -> None:
        self._state = state
        self._chip = state.chip
        if "DataCopyPad" not in self._chip.type_pairs:
            message = f"tiles are copied with DataCopyPad, which {self._chip.name} lacks"
            fail("unsupported", message, 'run tile programs on a chip such as Machine("ascend910b")')
        self._home = None
        self.require_sole_use()
        # Select overwrites the scratch area at the buffer's end.
        self._capacity = self._chip.scratch_start
        self.memory = asc.LocalTensor(np.uint8, asc.TPosition.VECCALC, 0, self._capacity)
        self._home = home_of(self.memory)
        self._home.name = "tiles"
        self._home.label()
        self.purpose = ""
        self._taken: dict[int, int] = {}
        self._pipe: str | None = None

    def require_sole_use(self) -> None:
        """The kernel's own AscendC calls must have left the core as the lowering expects it."""
        state = self._state
        for other in state.part(MemoryMap).allocations():
            if other is not self._home:
                message = f"tiles need the whole unified buffer, but it holds {other}"
                fail("unsupported", message, "keep tile operations and your own AscendC buffers in separate kernels")
        if state.atomic or state.counter_mode or state.alu.saturates != Alu().saturates:
            message = "tile operations cannot run with a counter, atomic or saturation mode changed"
            fail("unsupported", message, "put the mode back first")

    def use(self, pipe: str) -> None:
        """Call before each instruction. A flag at every change of pipe orders all that came before with all after.

        Two vector instructions need a barrier between them only where the compiler does not order those.
        """
        if self._pipe not in (None, pipe):
            event = asc.HardEvent[f"{self._pipe}_{pipe}"]
            asc.SetFlag(event, asc.EVENT_ID0)
            asc.WaitFlag(event, asc.EVENT_ID0)
        elif self._pipe == pipe == "V" and not self._state.core.launch.options.auto_sync:
            asc.PipeBarrier(asc.PIPE_V)
        self._pipe = pipe

    def wait_for_all_cores(self) -> None:
        """SyncAll also lets every pipe finish."""
        asc.SyncAll()
        self._pipe = None

    def take(self, size: int) -> int:
        """The address of the first `size` free bytes."""
        start = next((start for start, room in self._holes() if room >= size), None)
        if start is None:
            self._overfull(size)
        self._taken[start] = size
        return start

    def give_back(self, start: int) -> None:
        del self._taken[start]

    def largest_hole(self) -> int:
        return max(room for _, room in self._holes())

    def _holes(self) -> list[tuple[int, int]]:
        holes, free_from = [], 0
        for start, size in sorted(self._taken.items()):
            holes.append((free_from, start - free_from))
            free_from = start + size
        return [*holes, (free_from, self._capacity - free_from)]

    def _overfull(self, size: int) -> NoReturn:
        message = (
            f"{self.purpose} does not fit the unified buffer\n"
            f"it needs {size} bytes in one piece while its other operands hold {sum(self._taken.values())}, "
            f"and {self._chip.name} has {self._capacity} for tiles"
        )
        fail("ub-capacity", message, "give SetVecTile a smaller shape; each row is padded to whole 32-byte blocks")


class Lease:
    """Bytes of the buffer, which go back when the last value that uses them is dropped."""

    __slots__ = ("_unit", "start")

    def __init__(self, unit: Unit, start: int) -> None:
        self._unit = unit
        self.start = start

    def __del__(self) -> None:
        self._unit.give_back(self.start)
