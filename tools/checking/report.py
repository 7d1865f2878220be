"""What `check` finds, as data."""

from typing import Any, Literal

from attrs import asdict, frozen

from ...emulator import Finding, gaps

Verdict = Literal["ok", "differs", "error", "raised", "died", "skipped"]


@frozen
class Setting:
    """One machine of the matrix: `vlen`, `vl_rule` and `agnostic` on RVV, or `blocks` on Ascend."""

    vlen: int | None = None
    vl_rule: str | None = None
    agnostic: str | None = None
    blocks: int | None = None

    def __str__(self) -> str:
        if self.blocks is not None:
            return "1 block" if self.blocks == 1 else f"{self.blocks} blocks"
        return f"VLEN {self.vlen} ({self.vl_rule}, {self.agnostic})"


@frozen
class Place:
    file: str
    line: int
    source: str


@frozen
class Difference:
    """The first of `count` elements of the output `name` that differ. `index` is empty for a lone value."""

    name: str
    index: tuple[int, ...]
    value: Any
    expected: Any
    count: int
    size: int
    tolerance: float
    is_from_reference: bool


@frozen
class Cell:
    """The outcome on one machine. `problem` describes an exception or a dead worker."""

    setting: Setting
    verdict: Verdict
    instructions: int = 0
    findings: tuple[Finding, ...] = ()
    differences: tuple[Difference, ...] = ()
    problem: str | None = None


@frozen
class Step:
    """An instruction of one run. On RVV, `requested` and `granted` are its vl; on Ascend it has `operands`."""

    number: int
    name: str
    place: Place
    requested: int | None = None
    granted: int | None = None
    operands: str = ""


@frozen
class Rounded:
    """An instruction that rounded by `mode`, or whose `lanes` were clamped or wrapped."""

    number: int
    name: str
    place: Place
    mode: str | None
    lanes: tuple[int, ...]


@frozen
class Diagnosis:
    """Why the first differing cell differs. `other` is the nearest machine whose cell is ok.

    `stored_at` is the last store to the element. If `is_unwritten`, it is where `other` stores it.
    `parting` has the first instruction at which the two runs part, as each ran it; None for a run that had ended.
    """

    setting: Setting
    other: Setting | None
    difference: Difference
    stored_at: Place | None = None
    block: int | None = None
    is_unwritten: bool = False
    is_unwritten_on_other: bool = False
    parting: tuple[Step | None, Step | None] | None = None
    rounded: tuple[Rounded, ...] = ()


@frozen
class Gap(gaps.Gap):
    """Elements that one machine left untouched."""

    setting: Setting

    def __str__(self) -> str:
        return f"{super().__str__()} on {self.setting}"


@frozen(repr=False)
class Report:
    """True if the kernel passed. `str(report)` is what `lanescope check` prints."""

    kernel: str
    chip: str
    cells: tuple[Cell, ...]
    baseline: Setting | None
    diagnosis: Diagnosis | None
    gaps: tuple[Gap, ...]
    notes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return all(cell.verdict == "ok" for cell in self.cells)

    @property
    def findings(self) -> list[Finding]:
        """Those of all cells, one for each code and line."""
        every = [finding for cell in self.cells for finding in cell.findings]
        firsts = {(each.code, each.file, each.line): each for each in reversed(every)}
        return [firsts[key] for key in dict.fromkeys((each.code, each.file, each.line) for each in every)]

    def as_dict(self) -> dict[str, Any]:
        """The same facts in plain lists and dictionaries."""
        return {"passed": self.passed} | asdict(self)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        from .text import plain_text

        return plain_text(self)

    __repr__ = __str__
