"""How a command ends: its exit status, and one message for a bad call."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

CLEAN, KERNEL_AT_FAULT, CALL_AT_FAULT = 0, 1, 2
INTERRUPTED = 130


def finish(is_clean: bool) -> NoReturn:
    raise typer.Exit(CLEAN if is_clean else KERNEL_AT_FAULT)


@contextmanager
def reporting() -> Iterator[None]:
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
    from ..terminal import complain

    complain(f"error: {message}")
    raise typer.Exit(status)
