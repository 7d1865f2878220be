"""The command that says where a TARGET's cycles went."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from .options import listed, takes_target
from .status import finish

if TYPE_CHECKING:
    from ..targets import Request


@takes_target("out")
def profile(
    request: "Request",
    against: Annotated[list[str] | None, Option(metavar="TARGET", help="Compare with another target.")] = None,
    chips: Annotated[list[str] | None, Option("--chips", metavar="CHIPS", help="Compare these chips, or all.")] = None,
    vary: Annotated[
        list[str] | None, Option(metavar="NAME=VALUES", help="Tabulate a parameter or a macro: lmul=1,2,4,8")
    ] = None,
    perfetto: Annotated[Path | None, Option(metavar="FILE", help="Write a timeline for Perfetto's viewer.")] = None,
    lines: Annotated[int, Option(metavar="N", min=0, help="Show this many source lines.")] = 10,
    number: Annotated[int | None, Option("--run", metavar="N", min=1, help="Which of a script's runs to show.")] = None,
) -> None:
    """Show where the cycles went, and what to try.

    \b
    lanescope profile my_script.py --perfetto run.pftrace
    lanescope profile saxpy 2.0 x.npy y.npy --chip spacemit-x60 --vary lmul=1,2,4,8
    lanescope profile prog.c --chips all
    lanescope profile after.py --against before.trace
    """
    from ..profile.command import Wishes, show_profile

    finish(show_profile(request, Wishes(against or [], listed(chips), vary or [], perfetto, lines, number)))
