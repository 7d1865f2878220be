"""The command that opens a TARGET in the debugger."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from .options import takes_target
from .status import CALL_AT_FAULT, finish

if TYPE_CHECKING:
    from ..targets import Request


@takes_target("as_json")
def debug(
    request: "Request",
    number: Annotated[int | None, Option("--run", metavar="N", min=1, help="Which of a script's runs to open.")] = None,
) -> None:
    """Step through a kernel, forwards and backwards.

    If standard input is not a terminal, commands are read from it, named as in gdb. The command `help` lists them.

    \b
    lanescope debug saxpy
    lanescope debug my_script.py --run 2
    printf 'break vfmacc\\ncontinue\\nprint vx\\n' | lanescope debug my_script.py
    """
    from ..debugger.debugger import Debugger
    from ..debugger.session import choose_run, record_target, run_commands

    has_terminal = all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))
    outcome = record_target(request)
    debugger = Debugger(choose_run(outcome, number, may_ask=has_terminal))
    if has_terminal:
        from ..tui.app import DebuggerApp

        DebuggerApp(debugger).run()
    elif not run_commands(debugger, sys.stdin or ()):
        raise Exit(CALL_AT_FAULT)
    finish(outcome.is_clean)
