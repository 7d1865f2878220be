"""A core's vector and floating-point CSRs, and the choices that the specification leaves to a machine."""

from collections import Counter, deque
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...emulator.chips.rvv import RvvChip
from ...emulator.core import ArchitecturalState, Core
from ...emulator.findings import Finding
from ...emulator.polling import ScalarAccesses
from ...emulator.sites import Site
from ...emulator.timing.rvv.intrinsics import IntrinsicCore
from ...emulator.undefined import Origin
from ..numerics.accrued_flags import AccruedFlags
from ..numerics.fixed_unit import FixedUnit
from ..numerics.float_unit import FloatUnit
from ..numerics.rounding import Rounding
from .types import VectorType

if TYPE_CHECKING:
    from .step import Step

VILL = 1 << 63

# The bytes of an operand, and of each plane of its undefined bits.
Term = tuple[bytes, dict[Origin, bytes]]


class FloatState:
    """frm and fflags, which a core with no vector unit has too."""

    def __init__(self) -> None:
        self.frm = 0  # May be a reserved value, which `floats` cannot hold. Write it with `set_frm`.
        self.floats = FloatUnit(AccruedFlags(), Rounding.NEAREST_EVEN)

    def set_frm(self, frm: int) -> None:
        self.frm = frm
        if frm <= Rounding.NEAREST_AWAY:
            self.floats = self.floats.rounding_by(Rounding(frm))


class VectorState(ArchitecturalState, FloatState):
    isa = "rvv"
    example_chip = "rvv"

    def __init__(self, core: Core) -> None:
        ArchitecturalState.__init__(self, core)
        FloatState.__init__(self)
        chip, options = core.launch.chip, core.launch.options
        assert isinstance(chip, RvvChip)
        if isinstance(core.timing, IntrinsicCore):
            core.timing.warm(core.launch.array_bytes)
        self.vlen = chip.choose_vlen(options.vlen)
        self.extensions = frozenset(chip.extensions)
        self.vl = 0
        self.vtype = VILL
        self.vstart = 0  # Nothing interrupts an instruction, so only compiled code that writes it changes it.
        self.fixed = FixedUnit()
        self.token = object()  # Marks this run's values without keeping the run alive.
        self.steps: dict[object, Step] = {}  # For each intrinsic that may take its short path, the one that it reuses.
        self.recent_gathers = deque[tuple[np.ndarray, np.ndarray, Site]](maxlen=8)
        self.recent_sums = deque[tuple[bytes, list[Term]]](maxlen=16)
        self.scalar_accesses = core.launch.shared(ScalarAccesses)
        self.held_findings = Counter[Finding]()
        self._balanced = options.vl_rule == "balanced"
        self._agnostic = options.agnostic
        self._all_ones: dict[VectorType, np.ndarray] = {}

    def finish(self) -> None:
        for finding in self.held_findings.elements():
            self.core.launch.add_finding(finding)

    def grant(self, avl: int, vlmax: int) -> int:
        """The vl for a request of `avl` elements (6.3)."""
        if avl <= vlmax:
            return avl
        return (avl + 1) // 2 if self._balanced and avl < 2 * vlmax else vlmax

    def agnostic_lanes(self, of: VectorType, previous: np.ndarray | None = None) -> np.ndarray:
        """A new array of what agnostic lanes hold. `previous` is what the register held, if that is known."""
        ones = self._all_ones.get(of)
        if ones is None:
            ones = self._all_ones[of] = _all_ones(of, self.vlen)
        if self._agnostic == "ones":
            return ones.copy()
        if self._agnostic == "undisturbed":
            return np.zeros_like(ones) if previous is None else previous.copy()
        noise = self._random.integers(2 if of.is_mask else 256, size=ones.nbytes, dtype=np.uint8)
        return noise.view(ones.dtype).reshape(ones.shape)

    @cached_property
    def _random(self) -> "np.random.Generator":
        return np.random.default_rng(0)


def _all_ones(of: VectorType, vlen: int) -> np.ndarray:
    if of.is_mask:
        return np.ones(of.shape(vlen), bool)
    return np.full(of.shape(vlen), -1, f"i{of.sew // 8}").view(of.element.dtype)
