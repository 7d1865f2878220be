"""Settings that outlast the call that made them, and so reach calls or kernels that did not ask for them."""

from ....emulator.findings import Related
from ....emulator.sites import Site
from ..core.instruction import Instruction
from ..core.state import ALL_LANES, VectorCore

_CODE = "sticky-state"


class Mode:
    """Where a mode was last switched on, and the last call that ran under it."""

    def __init__(self, name: str, way_back: str) -> None:
        self._name, self._way_back = name, way_back
        self._switch: tuple[str, Site] | None = None
        self._last_use: tuple[str, Site] | None = None

    def switched_on(self, op: Instruction) -> None:
        self._switch, self._last_use = (op.name, op.state.core.site()), None

    def used(self, op: Instruction) -> None:
        self._last_use = op.name, op.state.core.site()

    def report_left_on(self, state: VectorCore) -> None:
        assert self._switch is not None
        (name, site), use = self._switch, self._last_use
        message = f"{name}: {self._name} is still on when the kernel ends, so the next kernel on this core inherits it"
        related = (Related.at(use[1], f"{use[0]} was the last call to run in that mode"),) if use else ()
        state.core.report(_CODE, message, f"call {self._way_back} after the last call that needs it", site, related)


class StickyState:
    """`chosen_mask` is what the kernel last put in the mask register on purpose, with SetVectorMask or ResetMask."""

    def __init__(self, state: VectorCore) -> None:
        self._state = state
        self.counter = Mode("counter mode", "SetMaskNorm and ResetMask")
        self.atomic = Mode("atomic mode", "SetAtomicNone")
        self.chosen_mask = ALL_LANES
        state.at_exit.append(self._report_modes)

    def counted(self, op: Instruction) -> None:
        """For a call in counter mode. What it takes for a count was not meant as the bits of a later mask."""
        self.counter.used(op)
        self.chosen_mask = ALL_LANES

    def check_inherited_mask(self, op: Instruction, lanes: int, named: int | None) -> None:
        """For a call that uses the mask register as it stands. `named` is the mask argument that it ignores.

        The vendor's manual has such a call follow SetVectorMask. A partial mask that another call left behind
        counts as meant only if it is the one that was chosen, or the one that this call names.
        """
        every_lane = (1 << lanes) - 1
        held = self._state.mask & every_lane
        if held in (every_lane, self.chosen_mask & every_lane) or (named and held == named & every_lane):
            return
        message = f"{op.title}: it sets no mask, and inherits one with only {held.bit_count()} of {lanes} lanes on"
        related = (Related.at(self._state.mask_site, f"this call left {held:#x} in the mask register"),)
        help = "call SetVectorMask or ResetMask just before it, or let it set its own mask"
        self._state.core.report(_CODE, message, help, related=related)

    def _report_modes(self) -> None:
        if self._state.counter_mode:
            self.counter.report_left_on(self._state)
        if self._state.atomic is not None:
            self.atomic.report_left_on(self._state)
