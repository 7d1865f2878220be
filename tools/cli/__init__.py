"""The `lanescope` command. Each command imports what it needs when it runs, so that `--help` answers at once."""

import io
import sys
from typing import Annotated

import typer
from typer import Option

from . import debug, learn, profile, reference, running, view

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

app.command()(reference.demo)
app.command("list")(reference.list_)
for _command in (running.run, running.trace, profile.profile, running.check, debug.debug, view.view):
    app.command(context_settings=_TAKES_TARGET)(_command)
app.command()(reference.explain)
app.command()(learn.learn)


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


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    app(prog_name="lanescope")
