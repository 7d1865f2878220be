"""A run's arithmetic and traffic, against what its cores can do at best."""

from ...emulator.timing.accounts import Peaks
from ...emulator.timing.pipes import LOAD
from .groups import Group, Timeline, places_in
from .report import Roofline

_PEAK_BITS = 32
_NOTABLE_MISSES = 0.1


def roofline_of(timeline: Timeline) -> Roofline | None:
    peaks, groups = timeline.recording.peaks, [each for core in timeline.by_core.values() for each in core]
    operations = sum(each.times * each.account.operations for each in groups)
    moved = sum(each.times * each.account.moved for each in groups)
    if not (peaks and peaks.operations and peaks.bandwidths and (operations or moved)):
        return None
    peak = peaks.operations * _PEAK_BITS / _mean_bits(timeline)
    level, level_bytes, traffic = _binding_level(timeline, peaks, groups)
    arithmetic = operations / peak
    shortest = max(arithmetic, traffic)
    if not shortest:
        return None
    bound = "memory" if traffic > arithmetic else "arithmetic"
    roof, attained = operations / shortest, shortest / timeline.total
    return Roofline(operations, moved, peak, dict(peaks.bandwidths), level, level_bytes, bound, roof, attained)


def _binding_level(timeline: Timeline, peaks: Peaks, groups: list[Group]) -> tuple[str, int, float]:
    """A level of memory, the bytes that pass through it, and the fewest cycles that they take.

    A trace does not say where each byte lay. It is inferred to be the slowest level that could have kept up.
    """
    moved = sum(each.times * each.account.moved for each in groups)
    (nearest, rate), *further = peaks.bandwidths
    if timeline.has_queues:
        # The cache is empty at launch. It takes the stores, but what is loaded comes from behind it.
        far, took = sum(each.times * each.account.moved for each in groups if each.pipe == LOAD), timeline.total
    else:
        far = moved if timeline.stalled("cache-miss") >= _NOTABLE_MISSES else 0
        took = min(timeline.total, sum(each.busy for each in groups if each.account.moved))
    levels = [(name, far, far / rate) for name, rate in further if rate and far / rate <= took]
    return max([(nearest, moved, moved / rate if rate else 0), *levels], key=lambda each: each[2])


def _mean_bits(timeline: Timeline) -> float:
    """The width of the lanes worked on. A chip does more operations a cycle on narrow ones."""
    working = {each: each.times * each.account.operations for each in timeline.groups if each.account.operations}
    total = sum(working.values())
    return sum(_bits(timeline, each) * count for each, count in working.items()) / total if total else _PEAK_BITS


def _bits(timeline: Timeline, group: Group) -> int:
    sew = group.operation.settings.get("sew")
    if not timeline.has_queues:
        return sew if isinstance(sew, int) and sew > 0 else _PEAK_BITS
    return 8 * max((size for _, _, size in places_in(timeline.example(group)).values()), default=_PEAK_BITS // 8)
