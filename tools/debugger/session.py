"""`lanescope debug` around the debugger: recording the target, choosing a run, and reading commands from a script."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import typer
from attrs import evolve
from rich.text import Text

from ...emulator import Run
from ...emulator.capture import capture_runs
from ...emulator.progress import hinting
from ..summary import say_headline, tally
from ..targets import Outcome, Request, open_target
from ..terminal import complain, is_terminal, paint, say, width
from .commands import Commands
from .debugger import Debugger

PROMPT = "(lanescope) "
_SCRIPT_WIDTH = 120
_MOST_RUNS_LISTED = 20


def record_target(request: Request) -> Outcome:
    """Ctrl-C ends the recording, and leaves what there is of it."""
    runs: list[Run] = []
    try:
        with capture_runs() as runs, _commands_kept_back(), hinting("Ctrl-C opens the debugger"):
            outcome = open_target(evolve(request, record="values"))
    except KeyboardInterrupt:
        if not runs:
            raise
        outcome = Outcome(runs, failure=f"{request.target} was interrupted")
    for path in outcome.written:
        say(f"wrote {path}")
    if outcome.failure:
        print(end="", flush=True)
        complain(outcome.failure)
    if not outcome.runs and outcome.failure:
        raise typer.Exit(1)
    if not outcome.runs:
        raise ValueError(f"{request.target} ran no kernel: it never called Machine.run")
    return outcome


@contextmanager
def _commands_kept_back() -> Iterator[None]:
    """A target that reads its standard input must not swallow the commands, and pdb would find none to read."""
    commands, hook = sys.stdin, sys.breakpointhook
    if commands is not None and not commands.isatty():
        sys.stdin = io.TextIOWrapper(io.BytesIO())
        say_once = cache(lambda: complain("Passing over breakpoint(): standard input holds this debugger's commands."))
        sys.breakpointhook = lambda *_, **__: say_once()
    try:
        yield
    finally:
        sys.stdin, sys.breakpointhook = commands, hook


def choose_run(outcome: Outcome, number: int | None, may_ask: bool) -> Run:
    """Unless told or answered, the first run that went wrong, or else the first."""
    runs = outcome.runs
    if number is None and len(runs) > 1:
        usual = next((at for at, run in enumerate(runs, 1) if _trouble(run)), 1)
        for at, run in enumerate(runs, 1):
            if at <= _MOST_RUNS_LISTED or at == usual:
                say(f"run {at}: {run.kernel} on {run.chip}, {tally(run.instructions, 'instruction')}{_trouble(run)}")
        number = typer.prompt(f"Which of the {len(runs)} runs", usual, type=int) if may_ask else usual
        say(f"Opening run {number} of {len(runs)}; --run N chooses another.")
    return outcome.numbered(1 if number is None else number)


def _trouble(run: Run) -> str:
    journal = run.trace._recording.journal
    errors = [finding.code for finding in run.findings if finding.severity == "error"]
    ending = [journal.stop.kind] if journal is not None and journal.stop.kind != "finished" else []
    return "".join(f", {each}" for each in (errors or ending)[:1])


def run_commands(debugger: Debugger, script: Iterable[str]) -> bool:
    """Print each command and its answer. A bad one does not end the script, but makes the result False."""
    commands, is_sound = Commands(debugger, width() if is_terminal() else _SCRIPT_WIDTH), True
    if isinstance(script, io.TextIOWrapper):
        script.reconfigure(errors="replace")
    say_headline(debugger.run)
    _say_lines(commands.opening())
    for number, text in enumerate(script, 1):
        text = text.removeprefix("\ufeff").strip()
        if not text or text.startswith("#"):
            continue
        say(PROMPT + text, "dim")
        try:
            _say_lines(commands.execute(text))
        except ValueError as error:
            print(end="", flush=True)
            complain(f"error: line {number}: {error}")
            is_sound = False
        if commands.has_quit:
            break
    return is_sound


def _say_lines(lines: list[Text]) -> None:
    for text in lines:
        edges = sorted({edge for span in text.spans for edge in (span.start, span.end)})
        pieces = [(piece.plain, str(piece.spans[-1].style) if piece.spans else "") for piece in text.divide(edges)]
        print("".join(paint(*piece) for piece in pieces).rstrip())
    print(end="", flush=True)  # Another program may be waiting for the answer before it asks more.
