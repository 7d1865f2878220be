"""Running a user's script as `python` would, and collecting the runs that it makes."""

import runpy
import sys
import threading
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any

from ..emulator import KernelError, Run, UsageError
from ..emulator.capture import Call, capture_runs
from ..emulator.launch import Record
from .exceptions import describe_exception


def run_script(
    path: Path,
    words: list[str],
    record: Record,
    quiet: bool,
    options: dict[str, Any],
    before: Callable[[Call], None] | None = None,
) -> tuple[list[Run], str | None]:
    """The script's runs, and how it failed if it did. With `quiet`, what it prints goes to standard error.

    `options` and `before` are those of `capture_runs`.
    """
    _check_syntax(path)
    argv, search_path = sys.argv, sys.path
    sys.argv, sys.path = [str(path), *words], [str(path.resolve().parent), *sys.path]
    threads = set(threading.enumerate())
    failure = None
    with (
        capture_runs(record, options, before) as runs,
        chdir("."),
        redirect_stdout(sys.stderr if quiet else sys.stdout),
    ):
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
            failure = f"error: {path} raised {describe_exception(error)}"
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
