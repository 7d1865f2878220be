"""The commands that run a TARGET and print what came of it."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from .options import listed, takes_target
from .status import finish

if TYPE_CHECKING:
    from ..targets import Request


@takes_target()
def run(request: "Request") -> None:
    """Run a kernel: its result, cycles and findings.

    \b
    lanescope run saxpy --vlen 256
    lanescope run avgpool2d images.npy --window 3,3 -o pooled.npy
    lanescope run my_script.py its arguments
    lanescope run prog.c -O3 -DN=100
    """
    from ..summary import show_summary
    from ..targets import open_target

    outcome = open_target(request)
    show_summary(outcome, request.quiet)
    finish(outcome.is_clean)


@takes_target()
def trace(
    request: "Request",
    lanes: Annotated[bool, Option("--lanes", help="Show the lanes that each instruction wrote.")] = False,
    name: Annotated[str | None, Option("--name", metavar="NAMES", help="Only these instructions: vfadd,vle*")] = None,
    line: Annotated[str | None, Option(metavar="LINES", help="Only these source lines: 14,20-25 or add.py:14")] = None,
    core: Annotated[str | None, Option(metavar="CORES", help="Only these cores: 0,2-3")] = None,
    pipe: Annotated[str | None, Option(metavar="PIPES", help="Only these pipes.")] = None,
    events: Annotated[str | None, Option("--range", metavar="EVENTS", help="Only these events: 0-99 or 500-")] = None,
    limit: Annotated[int | None, Option(metavar="N", min=0, help="Show at most this many events of each run.")] = None,
    number: Annotated[int | None, Option("--run", metavar="N", min=1, help="Only this one of a script's runs.")] = None,
) -> None:
    """Run a kernel and list every instruction.

    \b
    lanescope trace saxpy --lanes
    lanescope trace avgpool2d --name vfadd --limit 20
    lanescope trace my_script.py --save run.trace
    """
    from attrs import evolve

    from ..listing import show_listing
    from ..selection import Selection
    from ..targets import open_target

    selection = Selection.parse(name, line, core, pipe, events, limit)
    outcome = open_target(evolve(request, record="values" if lanes else "events"))
    if number is not None:
        outcome.keep_only(number)
    show_listing(outcome, selection, lanes, request.quiet)
    finish(outcome.is_clean)


@takes_target("vlen", "vl_rule", "agnostic", "out", "save")
def check(
    request: "Request",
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
) -> None:
    """Rerun a kernel on other machines, and show where its outputs first differ.

    \b
    lanescope check softmax
    lanescope check my_script.py --vlens 128,256,512 --skip partial_sums
    """
    from ..checking.command import references_from, show_check
    from ..checking.compare import Tolerance
    from ..checking.matrix import numbers_in
    from ..checking.sweep import Plan
    from ..checking.workers import Workers

    matrix = numbers_in("--vlens", vlens), numbers_in("--block-counts", block_counts)
    references, names = references_from(expect or []), (listed(skip), listed(compare))
    plan = Plan(*matrix, references, Tolerance(rtol, atol), *names, Workers(jobs=jobs))
    finish(show_check(request, plan))
