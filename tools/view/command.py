"""What `lanescope view` does."""

from pathlib import Path

from ...emulator.text import counted
from ..debugger.session import choose_run, record_target
from ..selection import Selection
from ..targets import Request
from ..terminal import say, say_diagnostic
from .page import write_page


def write_target(request: Request, path: Path, events: str | None, number: int | None) -> bool:
    """Returns whether the target ran clean."""
    spans = Selection.parse(None, None, None, None, events, None).numbers
    if len(spans) > 1:
        raise ValueError("a page holds one stretch of a run; give --range one span, such as 500-999")
    _check_destination(path, request)
    outcome = record_target(request)
    run = choose_run(outcome, number, may_ask=False)
    window = write_page(run, path, spans[0] if spans else None)
    for finding in run.findings:
        say_diagnostic(str(finding))
    held = counted(len(window), "instruction")
    if len(window) < len(run.trace):
        held = f"instructions {window.start:,} to {window.stop - 1:,} of {len(run.trace):,}; --range picks others"
    say(f"wrote {path} ({held})")
    return outcome.is_clean


def _check_destination(path: Path, request: Request) -> None:
    """Before a run that may be long. The suffix keeps a slip from replacing a script, an array or a trace."""
    if path.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{path} exists and is not a web page; give a name such as run.html")
    if request.save and request.save.resolve() == path.resolve():
        raise ValueError("--out and --save must each name a file of their own")
