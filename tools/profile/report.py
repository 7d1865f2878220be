"""A profile, as data."""

from typing import Any

from attrs import asdict, frozen

from ...emulator.gaps import Gap


@frozen
class Advice:
    """What holds a run up, and what to try. `kind` is a stable name for the remedy. `line` is 0 if none is to blame."""

    kind: str
    problem: str
    remedy: str
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.problem}; {self.remedy}."


@frozen
class Line:
    """A source line's share of the cycles. `lanes` is the part of the lanes paid for that it used."""

    file: str
    line: int
    source: str
    cycles: int
    instructions: int
    lanes: float | None
    stalls: dict[str, int]


@frozen
class Pipe:
    """`cycles` is its instructions' share of the run, and `busy` how long it worked, hidden behind others or not."""

    name: str
    instructions: int
    cycles: int
    busy: int


@frozen
class Stall:
    """The cycles that one pipe lost for one reason, and the line that lost the most of them."""

    cause: str
    pipe: str
    cycles: int
    why: str
    file: str
    line: int


@frozen
class Registers:
    """`live` is the most vector registers needed at once, of 32. `spills` counts the instructions that likely save or
    restore one, and is None for a Python kernel, whose `spill_cycles` are an estimate."""

    live: int
    spills: int | None
    spill_cycles: int
    file: str
    line: int


@frozen
class Roofline:
    """Totals of all cores, against their peaks for each cycle. `roof` is the most operations a cycle that this many
    for each byte allow, and `bound` says whether "memory" or "arithmetic" sets it. `level` is the level of memory
    that binds most, and `level_bytes` the bytes that pass through it."""

    operations: int
    bytes: int
    peak_operations: float
    peak_bytes: dict[str, float]
    level: str
    level_bytes: int
    bound: str
    roof: float
    attained: float


@frozen
class Cores:
    """`cycles` says when each core finished. `imbalance` is the longest working time over the mean."""

    available: int
    slowest: int
    cycles: list[int]
    imbalance: float


@frozen(repr=False)
class Profile:
    """Where a run's cycles went. `str(profile)` is what `lanescope profile` prints.

    `lines`, `pipes`, `stalls` and `lanes` are those of the slowest core. `advice` starts with the bottleneck, and is
    empty if the run drew an error. `gaps` is None if the run did not look for them.
    """

    kernel: str
    chip: str
    options: dict[str, int | str]
    instructions: int
    cycles: int
    microseconds: float | None
    caveat: str
    errors: list[str]
    advice: list[Advice]
    lines: list[Line]
    pipes: list[Pipe]
    stalls: list[Stall]
    lanes: float | None
    registers: Registers | None
    roofline: Roofline | None
    cores: Cores
    gaps: list[Gap] | None

    @property
    def bottleneck(self) -> Advice | None:
        return self.advice[0] if self.advice else None

    def as_dict(self) -> dict[str, Any]:
        """The same facts in plain lists and dictionaries."""
        return {"bottleneck": self.bottleneck and str(self.bottleneck)} | asdict(self)

    def __str__(self) -> str:
        from .text import plain_text, profile_lines

        return plain_text(profile_lines(self))

    __repr__ = __str__
