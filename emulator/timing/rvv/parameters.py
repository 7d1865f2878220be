"""The tables of an RVV chip file that describe its timing. docs/chips.md explains each key."""

from typing import Literal

from attrs import asdict, field, frozen
from attrs.validators import le, optional

from ...chips.base import not_negative, positive, rate

_LONGEST_QUEUE, _LONGEST_WINDOW = 256, 1024


@frozen(kw_only=True)
class Terms:
    """Cycles, as the sum of these terms. A beat is one datapath's width of data."""

    fixed: float = field(default=0, validator=not_negative)
    per_beat: float = field(default=0, validator=not_negative)
    per_beat_squared: float = field(default=0, validator=not_negative)
    per_element: float = field(default=0, validator=not_negative)
    per_halving: float = field(default=0, validator=not_negative)


@frozen(kw_only=True)
class Cost(Terms):
    """An instruction holds one of `units` units for the sum of the terms. Its first results come after `latency`."""

    latency: int = field(validator=positive)
    units: Literal[1, 2] = 1
    blocking: bool = False
    at_sew_16: float = field(default=1, validator=positive)
    at_sew_64: float = field(default=1, validator=positive)


@frozen(kw_only=True)
class Costs:
    """One entry for each class of instruction that the definitions name."""

    integer: Cost
    logic: Cost
    shift: Cost
    move: Cost
    multiply: Cost
    divide: Cost
    float: Cost
    multiply_add: Cost
    float_divide: Cost
    compare: Cost
    convert: Cost
    reduce: Cost
    float_reduce: Cost
    widening_float_reduce: Cost
    ordered_reduce: Cost
    mask: Cost
    to_scalar: Cost
    slide_down: Cost
    gather: Cost
    compress: Cost
    load: Cost
    store: Cost
    first_fault_load: Cost
    strided_load: Cost
    strided_store: Cost
    indexed_load: Cost
    indexed_store: Cost
    segment_load: Cost
    segment_store: Cost
    strided_segment_load: Cost
    strided_segment_store: Cost
    field_by_field: Cost

    def most_units(self, of_memory: bool) -> int:
        """How many units the core has, for loads and stores or for the rest."""
        costs = asdict(self, recurse=False).items()
        return max(cost.units for name, cost in costs if name.endswith(("load", "store", "field")) == of_memory)


@frozen(kw_only=True)
class VectorUnit:
    datapath_bits: int | None = field(default=None, validator=optional(positive))
    cost_follows: Literal["lmul", "vl"]
    chaining: bool
    waits_for_destination: bool = False
    queue: int = field(validator=[positive, le(_LONGEST_QUEUE)])
    overlap: int = field(default=0, validator=not_negative)
    masked_units: Literal[1, 2] = 2
    widens_at_full_rate: bool = False
    most_fast_fields: int = field(default=8, validator=positive)
    masked_access: int = field(default=0, validator=not_negative)
    alignment_bytes: int = field(default=1, validator=positive)
    misaligned_load: Terms = Terms()
    misaligned_store: Terms = Terms()


@frozen(kw_only=True)
class ScalarCost:
    """The result comes after `latency` cycles. Its unit can start one every `busy` cycles."""

    latency: int = field(validator=positive)
    busy: float = field(default=1, validator=not_negative)


@frozen(kw_only=True)
class ScalarCore:
    issue_width: int = field(validator=positive)
    window: int = field(default=0, validator=[not_negative, le(_LONGEST_WINDOW)])
    taken_branch: int = field(default=0, validator=not_negative)
    alu: ScalarCost
    branch: ScalarCost
    multiply: ScalarCost
    divide: ScalarCost
    load: ScalarCost
    store: ScalarCost
    float: ScalarCost
    multiply_add: ScalarCost
    double: ScalarCost
    float_divide: ScalarCost
    double_divide: ScalarCost
    convert: ScalarCost
    configure: ScalarCost
    system: ScalarCost


@frozen(kw_only=True)
class Level:
    """A cache, or main memory. Rates are in bytes a cycle."""

    read: float = field(validator=rate)
    write: float = field(validator=rate)
    copy: float | None = field(default=None, validator=optional(rate))
    write_back: float | None = field(default=None, validator=optional(rate))
    misaligned_write: float | None = field(default=None, validator=optional(rate))
    latency: int = field(default=0, validator=not_negative)
    stream_latency: int = field(default=0, validator=not_negative)
    run_ahead: int = field(default=0, validator=not_negative)


@frozen(kw_only=True)
class Cache(Level):
    kib: int = field(validator=positive)


@frozen(kw_only=True)
class Memory:
    line_bytes: Literal[16, 32, 64, 128, 256] = 64
    misses_in_flight: int = field(validator=positive)
    vectors_fill_l1: bool = True
    l1: Cache
    l2: Cache | None = None
    l3: Cache | None = None
    main: Level

    @property
    def levels(self) -> dict[str, Level]:
        """By name, the nearest first."""
        named = {"L1": self.l1, "L2": self.l2, "L3": self.l3, "memory": self.main}
        return {name: level for name, level in named.items() if level is not None}
