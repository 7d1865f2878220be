"""What `lanescope run` prints: each run's cost, result and findings."""

import math
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from attrs import asdict

from ..emulator import Run
from .library_call import LibraryCall, describe, outputs_of
from .places import with_short_paths
from .targets import Outcome
from .terminal import complain, say, say_diagnostic, say_json, say_wrapped, width

MOST_VALUES_IN_TEXT = 60
MOST_VALUES_IN_JSON = 10_000


def show_summary(outcome: Outcome, as_json: bool) -> None:
    call = outcome.call
    if as_json:
        runs = [run_facts(run) | (_call_facts(call, run) if call else {}) for run in outcome.runs]
        say_json(outcome_facts(outcome) | {"runs": runs})
        return
    # Standard output is a program's own, so that it can be piped or compared.
    with redirect_stdout(sys.stderr if outcome.is_program else sys.stdout):
        for run in outcome.runs:
            say_headline(run)
            if call:
                _say_call(call, run)
            say_findings(run)
        say_ending(outcome)


def run_facts(run: Run) -> dict[str, Any]:
    facts = {name: getattr(run, name) for name in ("kernel", "chip", "options", "instructions", "cycles", "caveat")}
    return facts | {"findings": [asdict(finding) for finding in run.findings]}


def outcome_facts(outcome: Outcome) -> dict[str, Any]:
    facts = {"clean": outcome.is_clean, "failure": outcome.failure, "written": [str(path) for path in outcome.written]}
    return facts | ({"exit_status": outcome.exit_status} if outcome.is_program else {})


def machine_of(chip: str, options: dict[str, int | str]) -> str:
    settings = [f"VLEN {options['vlen']}"] if "vlen" in options else []
    if options.get("blocks", 1) != 1:
        settings.append(f"{options['blocks']} blocks")
    return f"{chip} ({', '.join(settings)})" if settings else chip


def say_headline(run: Run) -> None:
    cost = ", ".join([tally(run.instructions, "instruction"), tally(run.cycles, "cycle")])
    verdict = tally(len(run.findings), "finding") if run.findings else "no findings"
    if run.options.get("side") == "host":
        say(f"host code of {run.kernel}: {verdict}", "bold")
        return
    say(f"{run.kernel} on {machine_of(run.chip, run.options)}: {cost}, {verdict}", "bold")
    say_caveats([run.caveat])


def say_caveats(caveats: Iterable[str]) -> None:
    for caveat in dict.fromkeys(filter(None, caveats)):
        say_wrapped(f"note: {caveat}", indent=" " * 6)


def tally(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say_findings(run: Run) -> None:
    for finding in run.findings:
        say_diagnostic(str(with_short_paths(finding)))


def say_ending(outcome: Outcome) -> None:
    for path in outcome.written:
        say(f"wrote {path}")
    if outcome.failure:
        print(end="", flush=True)  # Keeps the order of the two streams where they go to one file.
        complain(outcome.failure)
    elif not outcome.runs:
        say("The script ran no kernel: it never called Machine.run.")


def describe_difference(largest: float) -> str:
    if math.isnan(largest):
        return "differs: one of the two has a NaN where the other has none"
    return "equal" if largest == 0 else f"differs by at most {largest:.1e}"


def _say_call(call: LibraryCall, run: Run) -> None:
    arguments = " ".join(f"{name}={text}" for name, text in call.describe_arguments().items())
    say_wrapped(f"{'sample' if call.uses_sample else 'input':6}  {arguments}", indent=" " * 8)
    if run.result is None:
        return
    outputs = outputs_of(run.result)
    for number, array in enumerate(outputs, 1):
        say(f"result  {describe(array)}" + f" ({number} of {len(outputs)})" * (len(outputs) > 1))
        say(" " * 8 + np.array2string(array, width(), 4, prefix=" " * 8, threshold=MOST_VALUES_IN_TEXT, edgeitems=2))
    say(f"NumPy   {describe_difference(call.compare(run.result)[1])}")


def _call_facts(call: LibraryCall, run: Run) -> dict[str, Any]:
    facts = {"sample": call.uses_sample, "arguments": call.describe_arguments()}
    if run.result is None:
        return facts | {"results": [], "difference_from_numpy": None}
    results = [
        {
            "dtype": array.dtype.name,
            "shape": array.shape,
            "values": array.tolist() if array.size <= MOST_VALUES_IN_JSON else None,
        }
        for array in outputs_of(run.result)
    ]
    return facts | {"results": results, "difference_from_numpy": call.compare(run.result)[1]}
