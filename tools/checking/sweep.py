"""The course of a check: the user's own machine first, then the others, then a closer look at the first fault."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from attrs import evolve, field, frozen

from ...emulator.arguments import kernel_name
from ...emulator.capture import Call
from ...emulator.chips import Chip
from ...emulator.launch import Options
from ...emulator.machine import DEFAULT_STEP_LIMIT
from .compare import Tolerance
from .matrix import ascend_settings, distance, own_setting, rvv_settings, within_contract
from .outputs import Outputs
from .report import Cell, Diagnosis, Difference, Gap, Place, Report, Setting, Step
from .rerun import Job, Rerun, Subject
from .snapshot import Snapshot, classes_kept, freeze
from .values import arrays_in, enclosed_values, named_arguments, takes_machine
from .workers import Workers

# Once one run has ended, a run that takes this many times as long is taken to be running away.
_RUNAWAY_FACTOR, _RUNAWAY_MARGIN = 200, 50_000
_LIBRARY = __name__.partition(".")[0] + ".kernels."


@frozen
class Plan:
    """The choices of a check, as `check` documents them. With `doubts_own`, the call's own machine is no baseline."""

    vlens: Any = None
    block_counts: Any = None
    references: dict[str, Any] = field(factory=dict)
    tolerance: Tolerance = field(factory=Tolerance)
    skip: tuple[str, ...] = ()
    compare: tuple[str, ...] = ()
    workers: Workers = field(factory=Workers)
    doubts_own: bool = False


@frozen(eq=False)
class Case:
    """A call, frozen before it ran."""

    name: str
    chip: Chip
    options: Options
    blocks: int
    snapshot: Snapshot
    parameters: list[str]
    operands: list[str]
    is_host: bool
    is_library: bool

    @classmethod
    def of(cls, call: Call, may_be_host: bool = False) -> "Case":
        function: Callable[..., Any] = call.kernel
        is_host = may_be_host and takes_machine(function)
        named = named_arguments(function, call.args, is_host)
        everything = named | {name: each for name, each in enclosed_values(function).items() if name not in named}
        operands = arrays_in(everything)
        snapshot = freeze(Subject(function, call.args, operands, is_host))
        is_library = (getattr(getattr(function, "func", function), "__module__", None) or "").startswith(_LIBRARY)
        blocks = call.chip.cores if is_host else call.blocks
        facts = (list(named), list(operands), is_host, is_library)
        return cls(kernel_name(function), call.chip, call.options, blocks, snapshot, *facts)

    def job(self, options: Options, setting: Setting, **wanted: Any) -> Job:
        return Job(self.snapshot, self.chip, options, setting, **wanted)


def sweep(case: Case, plan: Plan) -> Report:
    reruns, notes = _rerun_all(case, plan)
    clean = {setting: each for setting, each in reruns.items() if each is not None and each.is_clean}
    with classes_kept(case.snapshot):
        inputs = case.snapshot.thaw().operands
    outputs = Outputs(inputs, list(clean.values()), plan.references, plan.tolerance, plan.skip, plan.compare)
    wrong = {setting: outputs.against_reference(each) for setting, each in clean.items()}
    own = own_setting(case.options, case.blocks)
    baseline = min(clean, key=lambda setting: (bool(wrong[setting]), setting != own), default=None)
    if plan.doubts_own and own in clean:
        unlike = [setting for setting, each in clean.items() if outputs.against(clean[own], each)]
        baseline = min(unlike, key=lambda setting: distance(setting, own), default=baseline)
    if baseline is not None:
        wrong = {setting: wrong[setting] + outputs.against(clean[baseline], each) for setting, each in clean.items()}
    cells = tuple(_cell(setting, each, wrong.get(setting, [])) for setting, each in reruns.items())

    diagnosis, gaps = None, [gap for each in clean.values() for gap in each.gaps]
    if first := next((cell for cell in cells if cell.differences), None):
        right = [cell.setting for cell in cells if cell.verdict == "ok"]
        other = min(right, key=lambda setting: distance(setting, first.setting), default=None)
        differences = first.differences
        if other is not None and not differences[0].is_from_reference:
            differences = outputs.against(clean[other], clean[first.setting]) or differences
            other = other if differences is not first.differences else baseline
        index = outputs.flat_index(clean[first.setting], differences[0])
        diagnosis, gaps = _diagnose(case, plan, first.setting, other, differences[0], index)
    if case.snapshot.live:
        kind = type(case.snapshot.live[0]).__name__
        notes.append(f"the kernel uses a {kind}, which cannot be copied, so the reruns shared it, in this process")
    shown = tuple(gap for gap in gaps if not outputs.is_left_out(gap.name))
    return Report(case.name, case.chip.name, cells, baseline, diagnosis, shown, (*notes, *outputs.notes))


def _rerun_all(case: Case, plan: Plan) -> tuple[dict[Setting, Rerun | None], list[str]]:
    """Each setting's rerun, or None if it was not worth making, and notes on the choice of settings."""
    own, options, notes = own_setting(case.options, case.blocks), case.options, []
    is_rvv = options.vlen is not None
    if is_rvv:
        settings = rvv_settings(options.vlen, plan.vlens)
    else:
        settings = ascend_settings(case.chip, case.blocks, plan.block_counts)
    leader = own if own in settings else settings[0]
    [first] = plan.workers.run([case.job(options, leader, finds_gaps=True)])
    if not is_rvv and plan.block_counts is None and not case.is_host:
        names = case.parameters, case.operands
        settings, reason = within_contract(settings, own, *names, first.asks_block_count, case.is_library)
        if reason and (first.is_clean or first.asks_block_count):
            notes.append(f"not all block counts were tried: {reason}")
    others = [setting for setting in settings if setting != leader]
    if any(finding.code == "step-limit" for finding in first.findings):
        others = []
        notes.append("the first run never ended, so no other was made")
    elif first.is_clean and options.step_limit == DEFAULT_STEP_LIMIT:
        limit = _RUNAWAY_FACTOR * (first.instructions + first.accesses) + _RUNAWAY_MARGIN
        options = evolve(options, step_limit=min(limit, DEFAULT_STEP_LIMIT))
    rest = plan.workers.run([case.job(options, setting) for setting in others])
    return dict.fromkeys(settings) | {leader: first} | dict(zip(others, rest, strict=True)), notes


def _cell(setting: Setting, outcome: Rerun | None, differences: list[Difference]) -> Cell:
    if outcome is None:
        return Cell(setting, "skipped")
    if outcome.is_clean:
        verdict = "differs" if differences else "ok"
    else:
        verdict = "died" if outcome.has_died else "error" if outcome.errors else "raised"
    problem = None if verdict == "error" else outcome.problem
    return Cell(setting, verdict, outcome.instructions, outcome.findings, tuple(differences), problem)


def _diagnose(
    case: Case, plan: Plan, setting: Setting, other: Setting | None, difference: Difference, index: int
) -> tuple[Diagnosis, list[Gap]]:
    pair = [each for each in (setting, other) if each is not None]
    element = (difference.name, index)
    reruns = plan.workers.run([case.job(case.options, each, element=element) for each in pair])
    diagnosis = Diagnosis(setting, other, difference)
    ours, theirs = reruns[0].story, reruns[1].story if other else None
    if ours is None:
        return diagnosis, []
    is_unwritten = ours.is_followed and ours.store is None
    store = theirs.store if is_unwritten and theirs else ours.store
    if store is not None:
        diagnosis = evolve(diagnosis, stored_at=Place(*store.site), block=store.block if setting.blocks else None)
    parting = _parting(ours.steps, theirs.steps) if theirs else None
    rounded = () if is_unwritten else ours.rounded
    diagnosis = evolve(diagnosis, is_unwritten=is_unwritten, parting=parting, rounded=rounded)
    if ours.store and theirs and not theirs.store and not difference.is_from_reference:
        return evolve(diagnosis, is_unwritten_on_other=True), list(reruns[1].gaps)
    return diagnosis, list(reruns[0].gaps)


def _parting(ours: list[Step], theirs: list[Step]) -> tuple[Step | None, Step | None] | None:
    def course(step: Step | None) -> Any:
        return step and (step.name, step.place, step.granted, step.operands)

    return next(((one, other) for one, other in zip_longest(ours, theirs) if course(one) != course(other)), None)
