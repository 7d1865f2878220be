"""What the cores of one run share."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from attrs import evolve, frozen

from .batch_lines import Spool
from .chips import Chip
from .events import Pending, Stretch, Timed
from .findings import Finding, Related
from .journal.keeper import Keeper
from .memory import AddressSpace
from .recorder import Recorder
from .sites import UNKNOWN_SITE, Site
from .trace import Recording
from .undefined import MemoryMarks

if TYPE_CHECKING:
    from .access_log import AccessLog
    from .run import Run

T = TypeVar("T")

VlRule = Literal["max", "balanced"]
Agnostic = Literal["ones", "undisturbed", "random"]
Record = Literal["none", "events", "values"]

STEP_OF_A_STRETCH = 8  # This many of its instructions take about as long to run as any other does.


@frozen
class Options:
    """A machine's options, as `Machine` documents them. `vlen` is None on a chip that has none.

    Only tools set `finds_gaps`, which follows every access to the arguments and so slows the run.
    """

    vlen: int | None
    vl_rule: VlRule
    agnostic: Agnostic
    record: Record
    strict: bool
    step_limit: int
    ignore: frozenset[str]
    auto_sync: bool
    finds_gaps: bool = False


class Launch:
    """One run in progress. Nothing outlives it but the `Run`."""

    def __init__(self, chip: Chip, options: Options, blocks: int, spool: Spool | None = None) -> None:
        self.chip = chip
        self.options = options
        self.blocks = blocks
        self.resident = min(blocks, chip.cores)
        self.addresses = AddressSpace(spacious=chip.isa == "ascendc")
        self.array_bytes = 0  # Of all the arguments together.
        self.marks = MemoryMarks()
        self.access_log: AccessLog | None = None
        self.block_count_was_read = False
        self.is_host = False  # The run is a program's host code, and its kernels' runs are its `launches`.
        self.launches: list[Run] = []
        self.recording = Recording()
        self.recording.sites.append(UNKNOWN_SITE)
        self.recording.peaks, self.recording.cores = chip.peaks(options.vlen, self.resident), chip.cores
        self.spool = spool
        self._recorder = Recorder(self.recording, options.record == "values", spool)
        self.keeper = Keeper(self.recording) if options.record == "values" else None
        self.instructions = 0
        self.steps = 0  # As `instructions`, but those of a stretch count in groups.
        self.cycles = 0
        self.finished_blocks = 0
        self._shared: dict[Any, Any] = {}
        self._findings: dict[tuple[Any, ...], Finding] = {}
        self._finding_counts = Counter[tuple[Any, ...]]()
        self._finding_positions = defaultdict[tuple[Any, ...], array](lambda: array("i"))
        self._site_numbers: dict[tuple[int, int] | Site, int] = {}
        self._seen_code: list[CodeType] = []

    def shared(self, kind: Callable[["Launch"], T]) -> T:
        """This run's one instance of some state that lies between cores, such as their barriers."""
        if kind not in self._shared:
            self._shared[kind] = kind(self)
        return self._shared[kind]

    def blocks_to_share_work(self) -> int:
        """`blocks`, for a kernel that divides its work by it and so should be right for any number."""
        self.block_count_was_read = True
        return self.blocks

    def site_number(self, frame: FrameType) -> int:
        # Hashing a code object and asking a frame for its line are both slow; these two reads are not.
        key = (id(frame.f_code), frame.f_lasti)
        number = self._site_numbers.get(key)
        if number is None:
            self._seen_code.append(frame.f_code)  # Keeps its id from being reused.
            number = self._site_numbers[key] = len(self.recording.sites)
            self.recording.sites.append(Site.of(frame))
        return number

    def number_of_site(self, site: Site) -> int:
        """For compiled code, which has no frames."""
        number = self._site_numbers.setdefault(site, len(self.recording.sites))
        if number == len(self.recording.sites):
            self.recording.sites.append(site)
        return number

    def add_finding(self, finding: Finding, block: int | None = None, callers: tuple[Related, ...] = ()) -> None:
        if finding.code in self.options.ignore:
            return
        key = (finding.code, finding.file, finding.line, *((each.file, each.line) for each in finding.related[:1]))
        if key not in self._findings:
            self._findings[key] = self._in_context(evolve(finding, related=finding.related + callers), block)
        self._finding_counts[key] += 1
        self._note_position(key)

    def add_last_finding(self, finding: Finding, block: int | None = None) -> None:
        """The finding that ends a run comes last and keeps its own words, whatever its line drew before."""
        self._findings[finding.code, finding.file, -1] = self._in_context(finding, block)
        self._finding_counts[finding.code, finding.file, -1] = 1
        self._note_position((finding.code, finding.file, -1))

    def _note_position(self, key: tuple[Any, ...]) -> None:
        if self.keeper is not None:
            positions, now = self._finding_positions[key], self.keeper.store.length
            if not positions or positions[-1] != now:
                positions.append(now)

    def _in_context(self, finding: Finding, block: int | None) -> Finding:
        """Limits differ from machine to machine, so a finding says which one it speaks of."""
        context = [f"in block {block} of {self.blocks}"] if block is not None and self.blocks > 1 else []
        if self.options.vlen is not None:
            context.append(f"on {self.chip.name} with VLEN {self.options.vlen}")
        elif self.chip.name not in finding.message:
            context.append(f"on {self.chip.name}")
        return evolve(finding, message=f"{finding.message}\n{', '.join(context)}") if context else finding

    def close_recording(self) -> None:
        """Call this when the run is over, however it ended."""
        self._recorder.flush()
        if self.keeper is not None:
            positions = [self._finding_positions[key] for key in self._findings]
            self.keeper.finish(list(self._findings.values()), positions, self.recording.sites)

    def findings(self) -> list[Finding]:
        return [evolve(finding, count=self._finding_counts[key]) for key, finding in self._findings.items()]

    def record(self, core: int, block: int, events: list[Pending], times: Sequence[Timed]) -> None:
        stretches = [len(event[0].steps) for event in events if type(event[0]) is Stretch]
        length = len(events) + sum(stretches) - len(stretches)
        self.steps += len(events) + sum((each - 1) // STEP_OF_A_STRETCH for each in stretches)
        self.instructions += length
        if self.options.record != "none":
            self._recorder.add((core, block, length), events, times)
