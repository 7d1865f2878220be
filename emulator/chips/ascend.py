"""The schema of an Ascend chip file."""

import tomllib
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar

from attrs import field, frozen

from ..text import did_you_mean
from ..timing import TimingModel
from ..timing.pipes import PipedCore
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


@frozen(kw_only=True)
class VectorCost:
    """Cycles for each repeat of 16-bit lanes and of wider ones, and from the last repeat until all is written."""

    narrow: float = field(validator=not_negative)
    wide: float = field(validator=not_negative)
    drain: int = field(validator=not_negative)


@frozen(kw_only=True)
class CopyCost:
    """A copy holds its pipe for its bytes, but at least `per_row` cycles a row, and is done `latency` later."""

    latency: int = field(validator=not_negative)
    bytes_per_cycle: float = field(validator=positive)
    per_row: float = field(validator=not_negative)


@frozen(kw_only=True)
class Timing:
    """`measured` is false where the figures are borrowed. `vector` goes by call, and must have a `default`."""

    measured: bool
    issue: int = field(validator=positive)
    scalar_access: int = field(validator=positive)
    shortest_vector: int = field(validator=positive)
    memory_bytes_per_cycle: float = field(validator=positive)
    load: CopyCost
    store: CopyCost
    vector: dict[str, VectorCost]

    def __attrs_post_init__(self) -> None:
        if "default" not in self.vector:
            raise ValueError("vector needs an entry named `default`")
        _check_names("vector", self.vector.keys() - {"default"}, _known_calls())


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
def _known_calls() -> frozenset[str]:
    """The 910B's file names every call, also those that it lacks."""
    text = Path(__file__).with_name("ascend910b.toml").read_text(encoding="utf-8")
    return frozenset(tomllib.loads(text)["calls"]) | {"Cast"}
