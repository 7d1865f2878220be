"""The schema of the `timing` table in an Ascend chip file. Times are in cycles. docs/chips.md explains each key."""

from typing import Any

from attrs import Attribute, field, frozen

from .base import not_negative, positive, rate

MOST_PASSES = 8
MOST_BANK_GROUPS = 64
SMALLEST_BANK = 1024


def _table(_: Any, attribute: "Attribute[Any]", entries: dict[str, Any]) -> None:
    if "default" not in entries:
        raise ValueError(f"{attribute.name} needs an entry named `default`")


def _table_of_cycles(instance: Any, attribute: "Attribute[Any]", entries: dict[str, int]) -> None:
    _table(instance, attribute, entries)
    for name, cycles in entries.items():
        positive(instance, attribute.evolve(name=f"{attribute.name}.{name}"), cycles)


@frozen(kw_only=True)
class VectorCost:
    narrow: float = field(validator=rate)
    wide: float = field(validator=rate)
    drain: int = field(validator=not_negative)
    fixed: int = field(default=0, validator=not_negative)
    part_block: int = field(default=0, validator=not_negative)
    passes: int = 1

    def __attrs_post_init__(self) -> None:
        if not 1 <= self.passes <= MOST_PASSES:
            raise ValueError(f"passes must be from 1 to {MOST_PASSES}, not {self.passes}")


@frozen(kw_only=True)
class Banks:
    groups: int
    per_group: int = field(validator=positive)
    bank_bytes: int = field(validator=positive)
    write_lag: int = field(validator=not_negative)

    def __attrs_post_init__(self) -> None:
        if not 8 <= self.groups <= MOST_BANK_GROUPS:
            raise ValueError(f"groups must be from 8 to {MOST_BANK_GROUPS}, not {self.groups}")
        if self.bank_bytes % 32 or self.bank_bytes < SMALLEST_BANK:
            raise ValueError(f"bank_bytes must be a multiple of 32 and at least {SMALLEST_BANK}, not {self.bank_bytes}")


@frozen(kw_only=True)
class CopyCost:
    latency: int = field(validator=not_negative)
    bytes_per_cycle: float = field(validator=rate)
    sustained_bytes_per_cycle: float = field(validator=rate)
    per_row: float = field(validator=not_negative)


@frozen(kw_only=True)
class Memory:
    """Bandwidths are of all cores together."""

    line_bytes: int = field(validator=positive)
    l2_bytes: int = field(validator=positive)
    l2_bytes_per_cycle: float = field(validator=rate)
    l2_mixed_bytes_per_cycle: float = field(validator=rate)
    bytes_per_cycle: float = field(validator=rate)
    write_back_bytes_per_cycle: float = field(validator=rate)
    same_address: float = field(validator=not_negative)


@frozen(kw_only=True)
class ScalarCosts:
    vector_call: int = field(validator=positive)
    counted_call: int = field(validator=positive)
    calls: dict[str, int] = field(validator=_table_of_cycles)
    access: int = field(validator=positive)
    python_around_access: int = field(validator=not_negative)
    cache_bytes: int = field(validator=positive)
    cache_line_bytes: int = field(validator=positive)
    issue_width: int = field(validator=positive)
    latency: dict[str, int] = field(validator=_table_of_cycles)


@frozen(kw_only=True, eq=False)
class Timing:
    """`measured` is false where the figures are borrowed."""

    measured: bool
    flag: int = field(validator=not_negative)
    counter_mode: int = field(validator=not_negative)
    shortest_vector: int = field(validator=positive)
    shortest_copy: int = field(validator=positive)
    load: CopyCost
    store: CopyCost
    memory: Memory
    scalar: ScalarCosts
    banks: Banks
    vector: dict[str, VectorCost] = field(validator=_table)
