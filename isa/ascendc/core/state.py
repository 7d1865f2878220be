"""The registers and the buffer of one Ascend vector core."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from ....emulator.chips.ascend import AscendChip
from ....emulator.core import ArchitecturalState, Core
from ....emulator.memory import UNDEFINED_BYTE
from ....emulator.sites import UNKNOWN_SITE
from .alu import Alu
from .flags import Flags
from .order import Order

if TYPE_CHECKING:
    from ..journal.recorder import Recorder

BLOCK_BYTES = 32
BLOCKS_PER_REPEAT = 8
REPEAT_BYTES = BLOCK_BYTES * BLOCKS_PER_REPEAT
MASK_BITS = 128
ALL_LANES = (1 << MASK_BITS) - 1

T = TypeVar("T")


def whole_blocks(size: int) -> int:
    """`size` bytes, rounded up to whole blocks."""
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES


class VectorCore(ArchitecturalState):
    isa = "ascendc"
    example_chip = "ascend910b"

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.chip = cast(AscendChip, core.launch.chip)
        self.ub = np.full(self.chip.ub_bytes, UNDEFINED_BYTE, np.uint8)
        self._mask = ALL_LANES
        self.mask_site = UNKNOWN_SITE
        self.counter_mode = False
        self.alu = Alu()
        self.atomic: str | None = None
        self.atomic_type = np.dtype(np.float32)
        self.pad_value: np.generic | None = None
        # What the last SetDeqScale gave: a half, one 64-bit setting, or the tensor that holds a table of settings.
        self.dequant_scale: Any = None
        self.order = Order(core)
        self.flags = Flags(core, self.order, self.chip.event_ids)
        self.at_exit: list[Callable[[], None]] = []
        self._parts: dict[Any, Any] = {}
        self.recorder: Recorder | None = None
        if core.journal is not None:
            from ..journal import recorder  # It imports every call, and they import this module.

            self.recorder = recorder.Recorder(self, core.journal)

    @property
    def mask(self) -> int:
        """The mask register. Unless it is all ones, `mask_site` is the line that wrote it."""
        return self._mask

    @mask.setter
    def mask(self, bits: int) -> None:
        self._mask = bits
        if bits != ALL_LANES:
            self.mask_site = self.core.site()

    def part(self, kind: Callable[["VectorCore"], T]) -> T:
        """This core's one instance of some state that a single family of calls keeps, made on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return self._parts[kind]

    def reset_modes(self) -> None:
        """What InitSocState and a new TPipe do."""
        self.atomic = None
        if not self.chip.is_310p_family:
            self.mask, self.counter_mode = ALL_LANES, False

    def finish(self) -> None:
        while self.at_exit:
            self.at_exit.pop()()
        self.flags.report_leftovers()
