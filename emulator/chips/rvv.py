"""The schema of an RVV chip file."""

from collections.abc import Collection
from typing import Literal

from attrs import frozen

from ..timing import TimingModel
from ..timing.accounts import Peaks
from ..timing.rvv.costs import datapath_bits
from ..timing.rvv.intrinsics import IntrinsicCore
from ..timing.rvv.parameters import Costs, Memory, ScalarCore, VectorUnit
from ..timing.rvv.scoreboard import Scoreboard
from .base import Chip

DEFAULT_VLEN = 128
SMALLEST_VLEN, LARGEST_VLEN = 64, 65536


@frozen(kw_only=True, eq=False)
class RvvChip(Chip):
    vlen: int | None = None
    extensions: list[Literal["zvfh", "zvfbfmin", "zvfbfwma"]]
    scalar: ScalarCore
    vector: VectorUnit
    costs: Costs
    memory: Memory | None = None

    def __attrs_post_init__(self) -> None:
        if self.vlen is not None:
            _check_vlen(self.vlen)
        if self.cores != 1:
            raise ValueError("cores must be 1: an RVV kernel runs on one core")

    @property
    def features(self) -> Collection[str]:
        return self.extensions

    def choose_vlen(self, requested: int | None) -> int:
        if requested is None:
            return self.vlen or DEFAULT_VLEN
        if self.vlen not in (None, requested):
            raise ValueError(f'{self.name} has VLEN {self.vlen}; for vlen={requested} use the generic chip "rvv"')
        _check_vlen(requested)
        return requested

    def peaks(self, vlen: int | None, resident: int) -> Peaks:
        width, costs = datapath_bits(self, self.choose_vlen(vlen)), self.costs
        lanes = width / 32
        fused = costs.multiply_add
        operations = 2 * lanes * fused.units / max(1, fused.per_beat + fused.per_element * lanes)
        if self.memory is None:
            return Peaks(self.clock_mhz, operations, (("L1", width / 8 / (costs.load.per_beat or 1)),))
        levels = self.memory.levels.items()
        return Peaks(self.clock_mhz, operations, tuple((name, max(at.read, at.write)) for name, at in levels))

    def timing_model(self, vlen: int | None, resident: int, start: int) -> TimingModel:
        return IntrinsicCore(self.compiled_timing_model(vlen), self.choose_vlen(vlen))

    def compiled_timing_model(self, vlen: int | None) -> Scoreboard:
        """The clock for machine code, which has registers and scalar instructions."""
        return Scoreboard(self, self.choose_vlen(vlen))


def _check_vlen(vlen: int) -> None:
    if not SMALLEST_VLEN <= vlen <= LARGEST_VLEN or vlen.bit_count() != 1:
        raise ValueError(f"vlen must be a power of two from {SMALLEST_VLEN} to {LARGEST_VLEN}, not {vlen}")
