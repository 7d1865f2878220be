"""The command that writes a TARGET as a web page."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from .options import takes_target
from .status import finish

if TYPE_CHECKING:
    from ..targets import Request


@takes_target("out", "as_json")
def view(
    request: "Request",
    page: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The page to write.")] = Path("run.html"),
    events: Annotated[str | None, Option("--range", metavar="EVENTS", help="Only these events: 0-99 or 500-")] = None,
    number: Annotated[int | None, Option("--run", metavar="N", min=1, help="Which of a script's runs to show.")] = None,
) -> None:
    """Write a run as one offline web page.

    \b
    lanescope view saxpy -o saxpy.html
    lanescope view my_script.py --run 2 --range 5000-5999
    """
    from ..view.command import write_target

    finish(write_target(request, page, events, number))
