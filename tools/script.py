"""Running a user's script as `python` would, and collecting the runs that it makes."""

import os
import runpy
import sys
import threading
import traceback
from contextlib import chdir, redirect_stdout
from pathlib import Path

from ..emulator import KernelError, Run, UsageError
from ..emulator.capture import capture_runs
from ..emulator.launch import Record
from .places import place

_OUR_FOLDERS = tuple(
    os.path.join(Path(__file__).parents[1], folder, "") for folder in ("emulator", "isa", "kernels", "tools")
)
_MOST_FRAMES = 6


def run_script(path: Path, words: list[str], record: Record, quiet: bool) -> tuple[list[Run], str | None]:
    """The script's runs, and how it failed if it did. With `quiet`, what it prints goes to standard error."""
    _check_syntax(path)
    argv, search_path = sys.argv, sys.path
    sys.argv, sys.path = [str(path), *words], [str(path.resolve().parent), *sys.path]
    threads = set(threading.enumerate())
    failure = None
    with capture_runs(record) as runs, chdir("."), redirect_stdout(sys.stderr if quiet else sys.stdout):
        try:
            runpy.run_path(str(path.absolute()), run_name="__main__")
            for thread in set(threading.enumerate()) - threads:
                # An idle pool's workers end only when Python does.
                if not thread.daemon and not thread.name.startswith("ThreadPoolExecutor"):
                    thread.join()
        except BrokenPipeError:
            raise
        except KernelError as error:
            if error.run not in runs:  # It was made in another process.
                runs.append(error.run)
        except SystemExit as stop:
            if stop.code not in (None, 0):
                reason = f" with status {stop.code}" if isinstance(stop.code, int) else f": {stop.code}"
                failure = f"error: {path} exited{reason}"
        except UsageError as error:
            failure = str(error)
        except Exception as error:
            failure = _describe(path, error)
        finally:
            sys.argv, sys.path = argv, search_path
    return runs, failure


def _check_syntax(path: Path) -> None:
    try:
        compile(path.read_bytes(), path, "exec", dont_inherit=True)
    except SyntaxError as error:
        where = f"\n  {path}:{error.lineno}  {(error.text or '').strip()}" if error.lineno else ""
        raise ValueError(f"{path} is not valid Python: {error.msg}{where}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid Python: {error}") from None


def _describe(path: Path, error: Exception) -> str:
    """The exception and the user's own lines that led to it, innermost first."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith((*_OUR_FOLDERS, "<frozen", runpy.__file__))]
    lines = [f"  {place(frame.filename, frame.lineno or 0)}  {frame.line}" for frame in own[::-1][:_MOST_FRAMES]]
    return "\n".join([f"error: {path} raised {traceback.format_exception_only(error)[0].strip()}", *lines])
