"""The schema of an Ascend chip file."""

import tomllib
from collections.abc import Collection, Iterable
from functools import cache, cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any, ClassVar

from attrs import field, frozen

from ..text import did_you_mean
from ..timing import TimingModel
from ..timing.accounts import Peaks
from ..timing.ascend.core import PipedCore
from ..timing.ascend.vector import REPEAT_BYTES
from .ascend_timing import Timing
from .base import Chip, not_negative, positive

LARGEST_BUFFER = 1 << 24
ARCHITECTURE_910B = 2201
ANY_TYPE = "any"
TYPE_NAMES = (
    {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64", "s4": "int4", "bool": "bool"}
    | {f"s{bits}": f"int{bits}" for bits in (8, 16, 32, 64)}
    | {f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)}
)
ROUND_MODES = ("NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD")

# The NumPy names of a call's source and destination types.
TypePair = tuple[str, str]


@frozen(kw_only=True, eq=False)
class AscendChip(Chip):
    """`calls` gives each call's types: "f16", "f16>f32" from source to destination, or "any". None: no such call."""

    most_blocks: ClassVar[int] = 65535

    architecture: int = field(validator=positive)
    ub_bytes: int = field(validator=positive)
    scratch_start: int = field(validator=not_negative)
    event_ids: int = field(validator=positive)
    most_buffers: int = field(validator=positive)
    most_buffers_per_position: int = field(validator=positive)
    system_counter_mhz: float = field(validator=positive)
    system_workspace_bytes: int = field(validator=not_negative)
    calls: dict[str, list[str]]
    casts: dict[str, list[str]]
    timing: Timing

    def __attrs_post_init__(self) -> None:
        if self.ub_bytes % 32 or self.ub_bytes > LARGEST_BUFFER:
            raise ValueError(f"ub_bytes must be a multiple of 32 and at most {LARGEST_BUFFER}, not {self.ub_bytes}")
        _check_names("calls", self.calls, _known_calls())
        _check_names("timing.vector", self.timing.vector, _known_calls() | _known_entries("vector"))
        for table in ("calls", "latency"):
            _check_names(f"timing.scalar.{table}", getattr(self.timing.scalar, table), _known_entries("scalar", table))
        for pair, modes in self.casts.items():
            _check_names(f"casts.{pair}", modes, ROUND_MODES)
        self.type_pairs  # noqa: B018 - reading it checks the spelling of every type

    @property
    def features(self) -> Collection[str]:
        return self.type_pairs

    @property
    def is_310p_family(self) -> bool:
        """Whether calls take the 310P's variant, where its manual or headers differ from the 910B's."""
        return self.architecture < ARCHITECTURE_910B

    @cached_property
    def cast_modes(self) -> dict[TypePair, list[str]]:
        return {_type_pair("casts", pair): modes for pair, modes in self.casts.items() if modes}

    @cached_property
    def type_pairs(self) -> dict[str, list[TypePair]]:
        """The types of each call that this chip has. A call that takes any has the one pair ("any", "any")."""
        listed = {name: [_type_pair(f"calls.{name}", pair) for pair in pairs] for name, pairs in self.calls.items()}
        return {name: pairs for name, pairs in (listed | {"Cast": list(self.cast_modes)}).items() if pairs}

    def peaks(self, vlen: int | None, resident: int) -> Peaks:
        timing, memory = self.timing, self.timing.memory
        ways = timing.load, timing.store
        l2 = min(memory.l2_mixed_bytes_per_cycle, resident * sum(each.bytes_per_cycle for each in ways))
        loads = min(memory.bytes_per_cycle, resident * timing.load.sustained_bytes_per_cycle)
        operations = resident * REPEAT_BYTES / 4 / timing.vector["default"].wide
        caveat = "" if timing.measured else "there are no measurements of this chip, so its cycles rest on the 910B1's"
        return Peaks(self.clock_mhz, operations, (("L2", l2), ("global memory", loads)), caveat)

    def timing_model(self, vlen: int | None, resident: int, start: int) -> TimingModel:
        return PipedCore(self.timing, resident, start)


def _type_pair(key: str, text: str) -> TypePair:
    if text == ANY_TYPE:
        return ANY_TYPE, ANY_TYPE
    source, arrow, destination = text.partition(">")
    destination = destination if arrow else source
    _check_names(key, (source, destination), TYPE_NAMES)
    return TYPE_NAMES[source], TYPE_NAMES[destination]


def _check_names(key: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in sorted(set(names).difference(known)):
        raise ValueError(f"{key}: {name!r} is unknown{did_you_mean(name, known)}")


@cache
def _reference() -> dict[str, Any]:
    """The 910B's file names every call, also those that it lacks, and every other cost."""
    return tomllib.loads(Path(__file__).with_name("ascend910b.toml").read_text(encoding="utf-8"))


def _known_calls() -> set[str]:
    return {*_reference()["calls"], "Cast"}


def _known_entries(*path: str) -> set[str]:
    return set(reduce(getitem, path, _reference()["timing"]))
