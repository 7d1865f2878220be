"""`lanescope check TARGET`."""

import functools
from pathlib import Path
from typing import Any

from attrs import evolve

from ...emulator import Machine
from ...emulator.capture import Call
from ...emulator.machine import setup_of
from ...isa.compiled.system.files import read_standard_input
from ...kernels.catalogue import Entry
from ..array_files import load_array
from ..library_call import LibraryCall
from ..programs import is_program, main_of, refuse_program_options
from ..script import run_script
from ..targets import Request, check_runnable, kernel_named, program_machine, script_options
from ..terminal import complain, say, say_diagnostic, say_json
from .api import require_names
from .report import Report
from .sweep import Case, Plan, sweep
from .text import report_lines
from .values import RESULT, is_within
from .workers import Workers


def references_from(pairs: list[str]) -> dict[str, Any]:
    references = {}
    for pair in pairs:
        name, has_name, path = pair.partition("=")
        references[name if has_name else RESULT] = load_array(Path(path if has_name else pair))
    return references


def show_check(request: Request, plan: Plan) -> bool:
    """Whether every kernel passed."""
    failure, path, as_json = None, Path(request.target), request.quiet
    if entry := kernel_named(request.target):
        refuse_program_options(request)
        checks = _library_checks(entry, request.words, request.machine, plan)
    elif is_program(path):
        checks = [_program_check(request, plan)]
    else:
        refuse_program_options(request)
        cases, failure = _script_cases(path, request.words, request.machine, as_json)
        checks = [(case, _plan_for(case, plan)) for case in cases]
    if checks:
        _require_use_of_options([case for case, _ in checks], plan)
    elif not failure:
        raise ValueError("there is nothing to check: the script never called Machine.run")
    reports: list[Report] = []
    for case, own_plan in checks:
        reports.append(sweep(case, own_plan))
        if not as_json:
            _say_report(reports[-1], is_first=len(reports) == 1)
    is_clean = all(reports) and not failure
    if as_json:
        say_json({"clean": is_clean, "failure": failure, "checks": [report.as_dict() for report in reports]})
    elif failure:
        complain(failure)
    return is_clean


def _say_report(report: Report, is_first: bool) -> None:
    headline, *rest = report_lines(report)
    say(headline if is_first else f"\n{headline}", "bold")
    say_diagnostic("\n".join(rest))
    print(end="", flush=True)


def _library_checks(entry: Entry, words: list[str], machine: dict[str, Any], plan: Plan) -> list[tuple[Case, Plan]]:
    """The whole operator is rerun, on each chip that has it, with NumPy's result as the reference."""
    call = LibraryCall.parse(entry, words)
    chips = [machine["chip"]] if "chip" in machine else _chips_for(entry, plan, call)
    operator = functools.partial(entry.operator, **call.arguments)
    cases = []
    for chip in chips:
        options: dict[str, Any] = machine | {"chip": chip}
        chosen = Machine(**options, record="none", strict=False)
        call.run(chosen)  # Bad operands are the call's fault, and the operator names them.
        cases.append(Case.of(Call(*setup_of(chosen), operator, (), 1), may_be_host=True))
    references = plan.references or {RESULT: entry.expected(call.arguments)}
    plan = evolve(plan, references=references, tolerance=evolve(plan.tolerance, least=entry.tolerance))
    return [(case, plan) for case in cases]


def _chips_for(entry: Entry, plan: Plan, call: LibraryCall) -> list[str]:
    """A sample suits every chip. The user's arrays go where `lanescope run` would send them."""
    asked = [isa for isa, option in (("rvv", plan.vlens), ("ascendc", plan.block_counts)) if option]
    chips = [entry.chips[isa] for isa in asked if isa in entry.chips]
    if chips or call.uses_sample:
        return chips or list(entry.chips.values())
    return [entry.chips.get("rvv") or entry.chips["ascendc"]]


def _program_check(request: Request, plan: Plan) -> tuple[Case, Plan]:
    """Every rerun gets the standard input that a first run took. Reruns that share folders take turns."""
    main, taken = main_of(request), bytearray()
    machine = program_machine(request, "none", main)
    if main.isa == "ascendc":
        raise ValueError(
            f"{request.target} chooses its own blocks, so there is no other machine to try: `lanescope run` makes "
            "every check. To try other block counts, launch its kernel from a Python script and check that"
        )

    def read(size: int) -> bytes:
        taken.extend(data := read_standard_input(size))
        return data

    if main.stdin is None:
        machine.run(evolve(main, surroundings=main.surroundings._replace(read=read, write=len)), *request.words)
        main = evolve(main, stdin=bytes(taken))
    case = Case.of(Call(*setup_of(machine), main, tuple(request.words), 1))
    return case, evolve(plan, workers=Workers(jobs=1)) if request.folders else plan


def _script_cases(path: Path, words: list[str], machine: dict[str, Any], quiet: bool) -> tuple[list[Case], str | None]:
    check_runnable(path)
    if path.suffix.lower() != ".py":
        raise ValueError(f"{path} is no Python script; check reruns a kernel, and a saved trace does not hold one")
    cases: list[Case] = []
    _, failure = run_script(
        path, words, "none", quiet, script_options(machine), lambda call: cases.append(Case.of(call))
    )
    return cases, failure


def _plan_for(case: Case, plan: Plan) -> Plan:
    """A script's kernels need not all have the array that a reference names."""
    names = [*case.operands, RESULT]
    own = {name: value for name, value in plan.references.items() if any(is_within(each, name) for each in names)}
    return evolve(plan, references=own)


def _require_use_of_options(cases: list[Case], plan: Plan) -> None:
    isas = {case.chip.isa for case in cases}
    if plan.vlens and "rvv" not in isas:
        raise ValueError("--vlens is for RVV, and no kernel here runs on it")
    if plan.block_counts and "ascendc" not in isas:
        raise ValueError("--block-counts is for Ascend, and no kernel here runs on it")
    require_names(plan, [name for case in cases for name in case.operands])
