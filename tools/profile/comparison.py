"""Several profiles side by side."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from ...emulator import KernelError, Run
from ...emulator.capture import capture_runs
from ..library_call import describe
from .analysis import profile_of
from .groups import place_of
from .report import Profile
from .text import BLANK, ROOM, Styled, duration, plain_text, share, table, wrapped

MOST_VARIANTS = 256
_MOST_COLUMNS = 4
_MOST_LINES = 6
_LONGEST_LABEL = 30
_LONGEST_HEADING = 13


@frozen(repr=False)
class Comparison:
    """`profiles` and `refused`, which has why some variants could not run, go by label. `str` gives the table."""

    profiles: dict[str, Profile]
    refused: dict[str, str] = field(factory=dict)

    @property
    def best(self) -> str | None:
        """The label of the quickest run that drew no error. Chips' clocks differ, so this goes by time."""
        sound = [label for label, each in self.profiles.items() if not each.errors]
        return min(sound, key=self._time, default=None)

    def _time(self, label: str) -> float:
        profile = self.profiles[label]
        has_clocks = all(each.microseconds is not None for each in self.profiles.values())
        return profile.microseconds or 0 if has_clocks else profile.cycles

    def _relative(self, label: str) -> float | None:
        best = self.best
        is_comparable = best is not None and self._time(best) and not self.profiles[label].errors
        return self._time(label) / self._time(best or "") if is_comparable else None

    def as_dict(self) -> dict[str, Any]:
        """The same facts in plain lists and dictionaries."""
        runs = [
            {"label": label, "relative": self._relative(label)} | each.as_dict()
            for label, each in self.profiles.items()
        ]
        return {"best": self.best, "runs": runs, "refused": self.refused}

    def __str__(self) -> str:
        return plain_text(comparison_lines(self))

    __repr__ = __str__


def compare(runs: Mapping[str, Run] | Iterable[Run]) -> Comparison:
    """Profile runs side by side: a dictionary of them by label, or a list, whose labels are made from what differs."""
    if isinstance(runs, Mapping):
        return Comparison({str(label): profile_of(run) for label, run in runs.items()})
    profiles = list(map(profile_of, runs))
    return Comparison(dict(zip(labels_of(profiles), profiles, strict=True)))


def tabulate(function: Callable[..., Any], /, **values: Iterable[Any]) -> Comparison:
    """Call `function` with each combination of some keywords' values, and compare the runs that it makes.

    A combination for which it raises `ValueError` is listed as refused, and one that draws an error is marked.
    """
    profiles, refused = {}, {}
    for setting in combinations(values):
        label = " ".join(f"{name}={describe(value)}" for name, value in setting.items())
        with capture_runs("events", {"finds_gaps": True}) as runs:
            try:
                function(**setting)
            except KernelError:
                pass
            except ValueError as error:
                refused[label] = str(error)
                continue
        if not runs:
            raise ValueError(f"with {label}, the function ran no kernel: it never called Machine.run")
        for number, run in enumerate(runs, 1):
            profiles[unused(label + f" #{number}" * (len(runs) > 1), profiles)] = profile_of(run)
    require_a_run(profiles, refused)
    return Comparison(profiles, refused)


def combinations(values: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    lists = {}
    for name, each in values.items():
        if isinstance(each, str) or not isinstance(each, Iterable):
            raise ValueError(f"{name} must be a list of the values to try, not {each!r}")
        lists[name] = list(itertools.islice(each, MOST_VARIANTS + 1))
    rows = list(itertools.islice(itertools.product(*lists.values()), MOST_VARIANTS + 1))
    if not lists or not rows:
        raise ValueError("there is nothing to tabulate: give some values to try, such as lmul=[1, 2, 4, 8]")
    if len(rows) > MOST_VARIANTS:
        raise ValueError(f"that is more than the limit of {MOST_VARIANTS} variants")
    return [dict(zip(lists, row, strict=True)) for row in rows]


def require_a_run(profiles: dict[str, Profile], refused: dict[str, str]) -> None:
    if refused and not profiles:
        raise ValueError(next(iter(refused.values())))


def unused(label: str, taken: Mapping[str, Any]) -> str:
    return next(each for n in itertools.count(1) if (each := label + f" ({n})" * (n > 1)) not in taken)


def labels_of(profiles: Sequence[Profile]) -> list[str]:
    """What tells each from the others, or else its number as well."""
    traits = [
        (
            each.kernel,
            each.chip,
            f"VLEN {each.options.get('vlen')}" * (each.chip == "rvv"),
            f"{blocks} blocks" * (blocks != 1),
        )
        for each in profiles
        for blocks in [each.options.get("blocks", 1)]
    ]
    differing = [index for index, column in enumerate(zip(*traits, strict=True)) if len(set(column)) > 1]
    labels = [" ".join(filter(None, (each[index] for index in differing))) or each[0] for each in traits]
    return labels if len(set(labels)) == len(labels) else [f"#{n} {each}" for n, each in enumerate(labels, 1)]


def comparison_lines(comparison: Comparison, room: int = ROOM) -> Iterator[Styled]:
    profiles = comparison.profiles
    headings = "run", "cycles", "time", "relative", "lanes", "advice"
    yield from table(headings, [_row(comparison, label) for label in profiles], "<>>>><", room)
    for label, reason in comparison.refused.items():
        yield from wrapped("refused: ", f"{label}: {' '.join(reason.splitlines())}", room)
    for chip, caveat in {each.chip: each.caveat for each in profiles.values() if each.caveat}.items():
        yield from wrapped("note: ", f"on {chip}, {caveat}", room)
    is_short = 1 < len(profiles) <= _MOST_COLUMNS
    if is_short:
        yield BLANK
        yield from _side_by_side(profiles, room)
    for label, profile in profiles.items():
        if profile.bottleneck and (is_short or label == comparison.best):
            yield BLANK
            is_best = label == comparison.best
            text = f"{label}{' (the quickest)' * is_best}: {profile.bottleneck}"
            yield from wrapped("", text, room, "bold" if is_best else "")


def _row(comparison: Comparison, label: str) -> list[str]:
    profile, relative = comparison.profiles[label], comparison._relative(label)
    verdict = f"error: {', '.join(profile.errors)}" if profile.errors else ""
    return [
        _shortened(label, _LONGEST_LABEL),
        f"{profile.cycles:,}",
        duration(profile.microseconds) if profile.microseconds else "-",
        "-" if relative is None else f"{relative:.2f}",
        "-" if profile.lanes is None else f"{profile.lanes:.0%}",
        profile.bottleneck.kind if profile.bottleneck else verdict,
    ]


def _shortened(label: str, room: int) -> str:
    """Labels mostly differ at their ends."""
    return label if len(label) <= room else f"...{label[3 - room :]}"


def _measures(profile: Profile) -> dict[tuple[int, str], str]:
    """By section and name."""
    measures = {(0, "instructions"): f"{profile.instructions:,}"}
    if profile.registers:
        measures[0, "vector registers"] = str(profile.registers.live)
    if profile.cores.available > 1:
        measures[0, "cores"] = str(len(profile.cores.cycles))
    if profile.roofline:
        measures[0, "share of the roof"] = share(profile.roofline.attained, 1)
    measures |= {(1, f"busy: {pipe.name}"): share(pipe.busy, profile.cycles) for pipe in profile.pipes}
    for cause in dict.fromkeys(each.cause for each in profile.stalls):
        measures[2, f"stalled: {cause}"] = f"{sum(each.cycles for each in profile.stalls if each.cause == cause):,}"
    return measures


def _side_by_side(profiles: dict[str, Profile], room: int) -> list[Styled]:
    measures = list(map(_measures, profiles.values()))
    keys = sorted(dict.fromkeys(key for each in measures for key in each), key=lambda key: key[0])
    rows = [[key[1], *(each.get(key, "-") for each in measures)] for key in keys]
    cycles = [{(line.file, line.line): line.cycles for line in each.lines} for each in profiles.values()]
    most = {place: max(each.get(place, 0) for each in cycles) for lines in cycles for place in lines}
    for place in sorted(filter(most.get, most), key=lambda place: -most[place])[:_MOST_LINES]:
        rows.append([f"at {place_of(*place)}", *(f"{each[place]:,}" if place in each else "-" for each in cycles)])
    longest = max(_LONGEST_HEADING, (room - _LONGEST_LABEL) // len(profiles) - 2)
    rows.insert(0, ["", *(_shortened(label, longest) for label in profiles)])
    left = room - sum(max(map(len, column)) + 2 for column in list(zip(*rows, strict=True))[1:])
    headings, *rows = [[_shortened(name, max(left, _LONGEST_HEADING)), *cells] for name, *cells in rows]
    return table(headings, rows, "<" + ">" * len(profiles))
