"""The `lanescope` command. Each command imports what it needs when it runs, so that `--help` answers at once."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer import Argument, Option

CLEAN, KERNEL_AT_FAULT, CALL_AT_FAULT = 0, 1, 2
INTERRUPTED = 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
    epilog="Start with `lanescope demo`, then `lanescope trace saxpy --lanes`.\n\n"
    "Exit status: 0 clean, 1 the kernel is at fault, 2 the call is.",
)

# Options that a command does not know belong to the target: a library kernel's, or a script's.
_TAKES_TARGET = {"ignore_unknown_options": True}

Target = Annotated[str, Argument(metavar="TARGET", help="A library kernel's name, a Python script or a saved trace.")]
Words = Annotated[
    list[str] | None,
    Argument(
        metavar="ARGS",
        help="A kernel's .npy files and options (see `lanescope explain KERNEL`), or a script's arguments. "
        "Those after -- are never taken as Lanescope's own.",
    ),
]
Chip = Annotated[str | None, Option("--chip", metavar="CHIP", help="A chip from `lanescope list`, or a chip file.")]
Vlen = Annotated[int | None, Option(metavar="BITS", help="VLEN of the generic chip rvv.  [default: 128]")]
VlRule = Annotated[str | None, Option(metavar="RULE", help="How vsetvl splits the last strips: max or balanced.")]
Agnostic = Annotated[str | None, Option(metavar="FILL", help="What agnostic lanes hold: ones, undisturbed or random.")]
StepLimit = Annotated[int | None, Option(metavar="N", help="Stop a kernel after this many instructions.")]
Ignore = Annotated[list[str] | None, Option(metavar="CODE", help="Leave out warnings with this code. May be repeated.")]
NoAutoSync = Annotated[bool, Option("--no-auto-sync", help="Switch off the AscendC compiler's synchronisation.")]
Out = Annotated[list[Path] | None, Option("--out", "-o", metavar="FILE", help="Write the result as a .npy file.")]
Save = Annotated[Path | None, Option(metavar="FILE", help="Save the whole trace, to open later as a TARGET.")]
Json = Annotated[bool, Option("--json", help="Print the same facts as JSON.")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lanescope {version('lanescope')}")
        raise typer.Exit


@app.callback()
def lanescope(
    _: Annotated[bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """Run RISC-V Vector and AscendC kernels, and see what every instruction did to every lane."""


@app.command()
def demo(as_json: Json = False) -> None:
    """Run a few kernels and compare each with NumPy."""
    with _reporting():
        from .demo import show_demo

        _finish(show_demo(as_json))


@app.command("list")
def list_(
    what: Annotated[str | None, Argument(metavar="kernels|chips", help="List only these.")] = None,
    as_json: Json = False,
) -> None:
    """List the library's kernels and the chips."""
    with _reporting():
        from .inventory import show_inventory

        show_inventory(what, as_json)


@app.command(context_settings=_TAKES_TARGET)
def run(
    target: Target,
    words: Words = None,
    chip: Chip = None,
    vlen: Vlen = None,
    vl_rule: VlRule = None,
    agnostic: Agnostic = None,
    step_limit: StepLimit = None,
    ignore: Ignore = None,
    no_auto_sync: NoAutoSync = False,
    out: Out = None,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Run a kernel: its result, cycles and findings.

    \b
    lanescope run saxpy --vlen 256
    lanescope run avgpool2d images.npy --window 3,3 -o pooled.npy
    lanescope run my_script.py its arguments
    """
    with _reporting():
        from .summary import show_summary
        from .targets import Request, open_target

        machine = _machine(chip, step_limit, ignore, no_auto_sync, vlen=vlen, vl_rule=vl_rule, agnostic=agnostic)
        outcome = open_target(Request(target, words or [], machine, "none", out or [], save, as_json))
        show_summary(outcome, as_json)
        _finish(outcome.is_clean)


@app.command(context_settings=_TAKES_TARGET)
def trace(
    target: Target,
    words: Words = None,
    lanes: Annotated[bool, Option("--lanes", help="Show the lanes that each instruction wrote.")] = False,
    name: Annotated[str | None, Option("--name", metavar="NAMES", help="Only these instructions: vfadd,vle*")] = None,
    line: Annotated[str | None, Option(metavar="LINES", help="Only these source lines: 14,20-25 or add.py:14")] = None,
    core: Annotated[str | None, Option(metavar="CORES", help="Only these cores: 0,2-3")] = None,
    pipe: Annotated[str | None, Option(metavar="PIPES", help="Only these pipes.")] = None,
    events: Annotated[str | None, Option("--range", metavar="EVENTS", help="Only these events: 0-99 or 500-")] = None,
    limit: Annotated[int | None, Option(metavar="N", min=0, help="Show at most this many events of each run.")] = None,
    chip: Chip = None,
    vlen: Vlen = None,
    vl_rule: VlRule = None,
    agnostic: Agnostic = None,
    step_limit: StepLimit = None,
    ignore: Ignore = None,
    no_auto_sync: NoAutoSync = False,
    out: Out = None,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Run a kernel and list every instruction.

    \b
    lanescope trace saxpy --lanes
    lanescope trace avgpool2d --name vfadd --limit 20
    lanescope trace my_script.py --save run.trace
    """
    with _reporting():
        from .listing import show_listing
        from .selection import Selection
        from .targets import Request, open_target

        selection = Selection.parse(name, line, core, pipe, events, limit)
        machine = _machine(chip, step_limit, ignore, no_auto_sync, vlen=vlen, vl_rule=vl_rule, agnostic=agnostic)
        record = "values" if lanes else "events"
        outcome = open_target(Request(target, words or [], machine, record, out or [], save, as_json))
        show_listing(outcome, selection, lanes, as_json)
        _finish(outcome.is_clean)


@app.command(context_settings=_TAKES_TARGET)
def check(
    target: Annotated[str, Argument(metavar="TARGET", help="A library kernel's name or a Python script.")],
    words: Words = None,
    vlens: Annotated[
        str | None, Option(metavar="BITS", help="The VLENs to try: 128,256  [default: 128 to 4096]")
    ] = None,
    block_counts: Annotated[str | None, Option(metavar="COUNTS", help="The numbers of blocks to try: 1,2,8")] = None,
    expect: Annotated[list[str] | None, Option(metavar="NAME=FILE", help="An output's right values, as .npy.")] = None,
    rtol: Annotated[float | None, Option(metavar="X", help="Relative tolerance for floats.")] = None,
    atol: Annotated[float | None, Option(metavar="X", help="Absolute tolerance for floats.")] = None,
    skip: Annotated[list[str] | None, Option(metavar="NAME", help="An array, or `result`, that may differ.")] = None,
    compare: Annotated[list[str] | None, Option(metavar="NAME", help="Compare it, scratch though it seems.")] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Processes to use.  [default: one for each core]")] = None,
    chip: Chip = None,
    step_limit: StepLimit = None,
    ignore: Ignore = None,
    no_auto_sync: NoAutoSync = False,
    as_json: Json = False,
) -> None:
    """Rerun a kernel on other machines, and show where its outputs first differ.

    \b
    lanescope check softmax
    lanescope check my_script.py --vlens 128,256,512 --skip partial_sums
    """
    with _reporting():
        from .checking.command import references_from, show_check
        from .checking.compare import Tolerance
        from .checking.matrix import numbers_in
        from .checking.sweep import Plan
        from .checking.workers import Workers

        matrix = numbers_in("--vlens", vlens), numbers_in("--block-counts", block_counts)
        references, names = references_from(expect or []), (_words(skip), _words(compare))
        plan = Plan(*matrix, references, Tolerance(rtol, atol), *names, Workers(jobs=jobs))
        _finish(show_check(target, words or [], _machine(chip, step_limit, ignore, no_auto_sync), plan, as_json))


@app.command()
def explain(
    name: Annotated[str, Argument(metavar="NAME", help="Such as vslideup, DataCopyPad or avgpool2d.")],
) -> None:
    """Explain an instruction or a library kernel."""
    with _reporting():
        from .explain import show_explanation

        show_explanation(name)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    app(prog_name="lanescope")


def _machine(
    chip: str | None, step_limit: int | None, ignore: list[str] | None, no_auto_sync: bool, **others: Any
) -> dict[str, Any]:
    """The options of `Machine` that were given."""
    options = {"chip": chip, "step_limit": step_limit, "ignore": _words(ignore) or None, **others}
    options["auto_sync"] = False if no_auto_sync else None
    return {name: value for name, value in options.items() if value is not None}


def _words(repeated: list[str] | None) -> tuple[str, ...]:
    """An option may be repeated, or list its values with commas."""
    return tuple(word.strip() for each in repeated or [] for word in each.split(","))


def _finish(is_clean: bool) -> NoReturn:
    raise typer.Exit(CLEAN if is_clean else KERNEL_AT_FAULT)


@contextmanager
def _reporting() -> Iterator[None]:
    """Turn a bad call into one message and its exit status."""
    try:
        try:
            yield
        finally:
            print(end="", flush=True)  # Unlike sys.stdout.flush(), this copes with a closed standard output.
    except BrokenPipeError:
        # The reader has seen enough. Python flushes once more on exit, and must find somewhere to write.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(CLEAN) from None
    except KeyboardInterrupt as interrupt:
        _refuse(next(iter(getattr(interrupt, "__notes__", [])), "interrupted"), INTERRUPTED)
    except MemoryError:
        _refuse("there is not enough memory for this run")
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        _refuse(str(error))


def _refuse(message: str, status: int = CALL_AT_FAULT) -> NoReturn:
    from .terminal import complain

    complain(f"error: {message}")
    raise typer.Exit(status)
