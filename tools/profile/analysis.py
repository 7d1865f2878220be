"""From a run to its profile."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from ...emulator import Run
from ...emulator.journal.loading import MOST_BLOCKS
from ...emulator.timing.accounts import CAUSES
from ..checking.matrix import is_scratch
from .ascend_advice import AscendAdviser
from .groups import Group, Timeline, lane_use, totals
from .registers import registers_of
from .report import Advice, Cores, Line, Pipe, Profile, Stall
from .roofline import roofline_of
from .rvv_advice import RvvAdviser

# At its end a kernel waits for all that it has started. That time is the work's, and no stall.
_CLEANING_UP = ("Destroy", "FreeAllEvent")


def profile_of(run: Run) -> Profile:
    """Where a run's cycles went, and what to try. The run needs its events, which a machine records by default."""
    require_events(run)
    recording, timeline = run.trace._recording, Timeline(run)
    errors = list(dict.fromkeys(each.code for each in run.findings if each.severity == "error"))
    registers, roofline, cores = registers_of(timeline), roofline_of(timeline), _cores(timeline)
    advice: list[Advice] = []
    if run.cycles and any(timeline.busy.values()) and not errors:
        advice = (AscendAdviser(timeline, cores) if timeline.has_queues else RvvAdviser(timeline, registers)).advice()
    clock = recording.peaks and recording.peaks.clock_mhz
    return Profile(
        *(run.kernel, run.chip, run.options, run.instructions, run.cycles),
        microseconds=run.cycles / clock if clock else None,
        caveat=run.caveat,
        errors=errors,
        advice=advice,
        lines=_lines(timeline),
        pipes=_pipes(timeline),
        stalls=_stalls(timeline),
        lanes=lane_use(timeline.groups),
        registers=registers,
        roofline=roofline,
        cores=cores,
        gaps=recording.gaps and [gap for gap in recording.gaps if not is_scratch(gap.name)],
    )


def require_events(run: Run) -> None:
    if not isinstance(run, Run):
        raise TypeError(f"a profile is made of a Run, such as machine.run gives, not of {type(run).__name__}")
    if run.instructions and not run.trace:
        raise ValueError(f'{run.kernel} ran with record="none", which keeps nothing to profile; use record="events"')


def _lines(timeline: Timeline) -> list[Line]:
    by_line = defaultdict[tuple[str, int], list[Group]](list)
    for group in timeline.groups:
        by_line[group.site[:2]].append(group)
    lines = []
    for (file, line), groups in by_line.items():
        stalls = {cause: round(sum(each.stalled(cause) for each in lost)) for cause, lost in _by_cause(groups).items()}
        cost = sum(each.cycles for each in groups), sum(each.times for each in groups)
        lines.append(Line(file, line, groups[0].site.source, *cost, lane_use(groups), stalls))
    return sorted(lines, key=lambda each: (-each.cycles, each.file, each.line))


def _pipes(timeline: Timeline) -> list[Pipe]:
    counts = totals(timeline.groups, lambda each: each.pipe, lambda each: each.times)
    cycles = totals(timeline.groups, lambda each: each.pipe, lambda each: each.cycles)
    pipes = timeline.busy.items()
    return [Pipe(name, int(counts.get(name, 0)), int(cycles.get(name, 0)), round(busy)) for name, busy in pipes]


def _by_cause(groups: Iterable[Group]) -> dict[str, list[Group]]:
    by_cause = defaultdict[str, list[Group]](list)
    for group in groups:
        for cause in () if group.name in _CLEANING_UP else dict(group.account.stalls):
            by_cause[cause].append(group)
    return by_cause


def _stalls(timeline: Timeline) -> list[Stall]:
    stalls = []
    for pipe in timeline.busy:
        for cause, groups in _by_cause(each for each in timeline.groups if each.pipe == pipe).items():
            if cycles := round(sum(each.stalled(cause) for each in groups)):
                worst = timeline.worst(lambda each, cause=cause: each.stalled(cause), groups)
                signal = timeline.signal_of(worst) if cause == "flag" else None
                why = f"waiting for {signal.pipe}, in {worst.name}" if signal else CAUSES[cause]
                stalls.append(Stall(cause, pipe, cycles, why, *worst.site[:2]))
    return sorted(stalls, key=lambda each: -each.cycles)


def _cores(timeline: Timeline) -> Cores:
    """A core that ran no instruction is in no event."""
    blocks, available = timeline.run.options.get("blocks"), timeline.recording.cores
    launched = min(blocks, available, MOST_BLOCKS) if isinstance(blocks, int) else 1
    cores = range(max(launched, max(timeline.finishes, default=0) + 1))
    working = [timeline.working.get(core, 0) for core in cores]
    finishes = [timeline.run.cycles if core == timeline.slowest else timeline.finishes.get(core, 0) for core in cores]
    return Cores(available, timeline.slowest, finishes, max(working) / fmean(working) if any(working) else 1.0)
