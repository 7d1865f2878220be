"""`lanescope profile`: run each variant of a target, and print one profile or a comparison."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from pathlib import Path

from attrs import evolve, frozen

from ...emulator import Run
from ...emulator.capture import capture_runs
from ...emulator.chips import builtin_chips, load_chip
from ...emulator.files import check_destination, paths_for
from ...emulator.text import counted
from ..library_call import option_for
from ..programs import is_program
from ..summary import outcome_facts, run_facts, say_ending, say_findings
from ..targets import Outcome, Request, kernel_named, open_target
from ..terminal import say, say_json, width
from .analysis import profile_of
from .comparison import Comparison, combinations, comparison_lines, labels_of, require_a_run, unused
from .perfetto import write_perfetto
from .report import Profile
from .text import Styled, profile_lines

_MOST_IN_FULL = 3
_WIDEST = 120


@frozen
class Wishes:
    """The command's own options. `run` picks one of a script's runs."""

    against: list[str]
    chips: tuple[str, ...]
    vary: list[str]
    perfetto: Path | None
    lines: int
    run: int | None


def show_profile(request: Request, wishes: Wishes) -> bool:
    """Whether every run was clean. A variant that was refused is the call's fault, once the others have been shown."""
    variants = list(_variants(request, wishes))
    _check_files(request, wishes, len(variants))
    outcomes, refused = dict[str, Outcome](), dict[str, str]()
    for label, variant in variants:
        try:
            outcomes[unused(label, outcomes)] = _run(variant, wishes.run, is_one_of_many=len(variants) > 1)
        except ValueError as error:
            if len(variants) == 1 or not (wishes.vary or wishes.chips):
                raise
            refused[label] = str(error)
    comparison = Comparison(_profiles(outcomes), refused)
    require_a_run(comparison.profiles, refused)
    whole = _together(list(outcomes.values()))
    if wishes.perfetto:
        for run, path in zip(whole.runs, paths_for(wishes.perfetto, len(whole.runs)), strict=True):
            write_perfetto(run, path)
            whole.written.append(path)
    if request.quiet:
        runs = zip(comparison.as_dict()["runs"], map(_findings, whole.runs), strict=True)
        say_json(outcome_facts(whole) | comparison.as_dict() | {"runs": [facts | more for facts, more in runs]})
    else:
        _say(comparison, whole, wishes, is_one_call=len(variants) == 1)
    if refused and wishes.chips != ("all",):
        raise ValueError(f"{len(refused)} of {counted(len(variants), 'variant')} could not run")
    return whole.is_clean


def _variants(request: Request, wishes: Wishes) -> Iterator[tuple[str, Request]]:
    values = _values_in(wishes.vary)
    if wishes.chips and "chip" in request.machine:
        raise ValueError("give --chip or --chips, not both")
    targets = [request.target, *wishes.against]
    for target in targets:
        if (wishes.chips or "vlen" in values) and target.lower().endswith(".py"):
            raise ValueError(
                f"{target} makes its own machines, so its chip and VLEN cannot be set from here; "
                "give it an option such as --machine, and use --vary machine=A,B"
            )
        first = evolve(request, target=target, record="events")
        if target != request.target and _is_trace(target):
            yield target, Request(target, [], {}, "events", [], None, request.quiet)
            continue
        chips = _chips_for(target, wishes.chips)
        for setting in combinations({"--chip": chips or [""]} | values):
            chip = setting.pop("--chip")
            variant = evolve(first, machine=first.machine | ({"chip": chip} if chip else {}))
            for name, value in setting.items():
                variant = _with(variant, name, value)
            words = [target * (len(targets) > 1), chip, *(f"{name}={value}" for name, value in setting.items())]
            yield " ".join(filter(None, words)), variant


def _values_in(options: list[str]) -> dict[str, list[str]]:
    values = {}
    for option in options:
        name, _, listed = option.partition("=")
        # A value in brackets may hold commas of its own.
        values[name] = [each.strip() for each in re.findall(r"\s*\([^)]*\)|\s*\[[^]]*]|[^,]+", listed) if each.strip()]
        if not re.fullmatch(r"[A-Za-z_][\w-]*", name) or not values[name]:
            raise ValueError(f"--vary takes a name and its values, such as lmul=1,2,4,8, not {option!r}")
    if len(values) < len(options):
        raise ValueError("--vary names the same parameter twice; list its values with commas")
    return values


def _chips_for(target: str, chips: tuple[str, ...]) -> list[str]:
    if chips != ("all",):
        for chip in chips:
            load_chip(chip)  # A slip in a name is refused before anything runs.
        return list(dict.fromkeys(chips))
    entry = kernel_named(target)
    return [chip for chip in builtin_chips() if entry is None or load_chip(chip).isa in entry.chips]


def _is_trace(target: str) -> bool:
    return not (kernel_named(target) or is_program(Path(target)) or target.lower().endswith(".py"))


def _with(request: Request, name: str, value: str) -> Request:
    """A name is VLEN, a program's macro, or an option of a library kernel or a script."""
    if name == "vlen":
        if not value.isdecimal():
            raise ValueError(f"vlen must be a number of bits, not {value!r}")
        return evolve(request, machine=request.machine | {"vlen": int(value)})
    if kernel_named(request.target):
        return evolve(request, words=[*request.words, f"{option_for(name)}={value}"])
    if is_program(Path(request.target)):
        others = [flag for flag in request.flags if flag.partition("=")[0] != f"-D{name}"]
        return evolve(request, flags=[*others, f"-D{name}={value}"])
    return evolve(request, words=[*request.words, f"--{name}", value])


def _check_files(request: Request, wishes: Wishes, variants: int) -> None:
    if request.save and variants > 1:
        raise ValueError("--save keeps one variant; leave out --against, --chips and --vary")
    if (path := wishes.perfetto) is not None:
        check_destination(path)
        others = [request.target, *wishes.against, *request.words, *([request.save] if request.save else [])]
        if (
            path.suffix.lower() in (".py", ".npy")
            or is_program(path)
            or path.resolve() in {Path(each).resolve() for each in others}
        ):
            raise ValueError(f"--perfetto needs a file of its own, such as run.pftrace, not {path}")


def _run(request: Request, number: int | None, is_one_of_many: bool) -> Outcome:
    # What many variants print would bury the table.
    with capture_runs(options={"finds_gaps": True}), redirect_stdout(sys.stderr if is_one_of_many else sys.stdout):
        outcome = open_target(request)
    if number is not None and not _is_trace(request.target):
        outcome.keep_only(number)
    return outcome


def _profiles(outcomes: dict[str, Outcome]) -> dict[str, Profile]:
    profiles: dict[str, Profile] = {}
    for label, outcome in outcomes.items():
        own = list(map(profile_of, outcome.runs))
        for name, profile in zip(labels_of(own), own, strict=True):
            profiles[unused(label if label and len(own) == 1 else f"{label} {name}".strip(), profiles)] = profile
    return profiles


def _together(outcomes: list[Outcome]) -> Outcome:
    if len(outcomes) == 1:
        return outcomes[0]
    failures = dict.fromkeys(each.failure for each in outcomes if each.failure)
    return Outcome([run for each in outcomes for run in each.runs], failure="\n".join(failures) or None)


def _findings(run: Run) -> dict[str, object]:
    return {"findings": run_facts(run)["findings"]}


def _say(comparison: Comparison, whole: Outcome, wishes: Wishes, is_one_call: bool) -> None:
    room, count = min(width(), _WIDEST), len(whole.runs)
    if is_one_call and count <= _MOST_IN_FULL:
        for index, (run, profile) in enumerate(zip(whole.runs, comparison.profiles.values(), strict=True)):
            _say_lines([("", "")] * bool(index))
            _say_lines(profile_lines(profile, room, wishes.lines))
            _say_lines([("", "")] * bool(run.findings))
            say_findings(run)
        if whole.call and whole.call.uses_sample:
            say("\nThis was the kernel's small sample. Pass .npy files of a realistic size.")
    elif count:
        _say_lines(comparison_lines(comparison, room))
        if wishes.vary and count > 1 and len({(each.instructions, each.cycles) for each in whole.runs}) == 1:
            say("\nEvery variant ran alike. Does the target use the name that --vary gives it?")
        if is_one_call:
            say(f"\nAdd --run N for the whole profile of one of these {count} runs.")
    say_ending(whole)


def _say_lines(lines: Iterable[Styled]) -> None:
    for text, style in lines:
        say(text, style)
