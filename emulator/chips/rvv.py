"""The schema of an RVV chip file."""

from collections.abc import Collection
from typing import Literal

from attrs import field, frozen

from ..timing import TimingModel
from ..timing.rvv.intrinsics import IntrinsicCore
from ..timing.rvv.scoreboard import Scoreboard
from .base import Chip, not_negative, positive

DEFAULT_VLEN = 128
SMALLEST_VLEN, LARGEST_VLEN = 64, 65536


@frozen(kw_only=True)
class Cost:
    """An instruction holds its pipe for the sum of these terms, and its first results come after `latency`.

    A beat is one datapath's width of data. `per_beat_squared` is for crossbars, where any lane may read any other.
    """

    latency: int = field(validator=positive)
    fixed: float = field(default=0, validator=not_negative)
    per_beat: float = field(default=0, validator=not_negative)
    per_beat_squared: float = field(default=0, validator=not_negative)
    per_element: float = field(default=0, validator=not_negative)


@frozen(kw_only=True)
class Costs:
    """One entry for each class of instruction that the definitions name."""

    configure: Cost
    integer: Cost
    logic: Cost
    multiply: Cost
    divide: Cost
    float: Cost
    float_divide: Cost
    compare: Cost
    convert: Cost
    reduce: Cost
    float_reduce: Cost
    ordered_reduce: Cost
    mask: Cost
    to_scalar: Cost
    slide: Cost
    gather: Cost
    compress: Cost
    load: Cost
    store: Cost
    strided: Cost
    indexed: Cost
    segment: Cost


@frozen(kw_only=True)
class ScalarCost:
    """The result comes after `latency` cycles. The next instruction of this class waits `busy` cycles."""

    latency: int = field(validator=positive)
    busy: int = field(default=0, validator=not_negative)


@frozen(kw_only=True)
class ScalarCosts:
    """For compiled code. The defaults are nominal: a plain core that issues one instruction a cycle."""

    issue_width: int = field(default=1, validator=positive)
    alu: ScalarCost = ScalarCost(latency=1)
    branch: ScalarCost = ScalarCost(latency=1, busy=1)
    multiply: ScalarCost = ScalarCost(latency=3, busy=1)
    divide: ScalarCost = ScalarCost(latency=20, busy=20)
    load: ScalarCost = ScalarCost(latency=3, busy=1)
    store: ScalarCost = ScalarCost(latency=1, busy=1)
    float: ScalarCost = ScalarCost(latency=4, busy=1)
    float_divide: ScalarCost = ScalarCost(latency=20, busy=20)
    system: ScalarCost = ScalarCost(latency=1, busy=1)


@frozen(kw_only=True, eq=False)
class RvvChip(Chip):
    vlen: int | None = None
    extensions: list[Literal["zvfh", "zvfbfmin", "zvfbfwma"]]
    datapath_bits: int | None = None
    cost_follows: Literal["lmul", "vl"]
    chaining: bool
    costs: Costs
    scalar: ScalarCosts = ScalarCosts()

    def __attrs_post_init__(self) -> None:
        if self.vlen is not None:
            _check_vlen(self.vlen)
        if self.datapath_bits is not None and self.datapath_bits < 8:
            raise ValueError(f"datapath_bits must be at least 8, not {self.datapath_bits}")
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

    def timing_model(self, vlen: int | None, resident: int, start: int) -> TimingModel:
        return IntrinsicCore(self.compiled_timing_model(vlen), self.choose_vlen(vlen))

    def compiled_timing_model(self, vlen: int | None) -> TimingModel:
        """The clock for machine code, which has registers and scalar instructions."""
        return Scoreboard(self, self.choose_vlen(vlen))


def _check_vlen(vlen: int) -> None:
    if not SMALLEST_VLEN <= vlen <= LARGEST_VLEN or vlen.bit_count() != 1:
        raise ValueError(f"vlen must be a power of two from {SMALLEST_VLEN} to {LARGEST_VLEN}, not {vlen}")
