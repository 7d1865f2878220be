"""One line on the terminal that says how long work is getting on, and is gone when it ends.

The line is drawn to the right of the cursor, which stays where it was, so what has been printed is never touched.
Whatever Python sends to standard output or standard error rubs it out first.
"""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Self

from .text import printable

if TYPE_CHECKING:
    from concurrent.futures import Future

PATIENCE = 1.5  # Seconds before any line is shown.
INTERVAL = 0.25  # Seconds between two drawings, and of silence before one.

_ERASE = "\x1b[K"
_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"
_NO_WRAP, _WRAP = "\x1b[?7l", "\x1b[?7h"


class Progress:
    """Call `tick` often inside its `with` block. Only that draws, so nothing moves while pdb has the terminal."""

    def __init__(self, describe: Callable[[], str]) -> None:
        self._describe = describe
        self._started = time.monotonic()
        self._due = self._started + PATIENCE

    def __enter__(self) -> Self:
        return self

    def tick(self) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + INTERVAL
            if _has_terminal():
                _line.show(self, f"{self._describe()} ({now - self._started:.0f} s){_line.hint}")

    def wait_for(self, future: "Future[Any]", seconds: float = math.inf) -> bool:
        """Tick until it is done, and say whether it is."""
        from concurrent.futures import wait

        deadline = time.monotonic() + seconds
        while not future.done() and time.monotonic() < deadline:
            wait([future], INTERVAL)
            self.tick()
        return future.done()

    def __exit__(self, *_: object) -> None:
        _line.release(self)


@contextmanager
def hinting(hint: str) -> Iterator[None]:
    """Add a sentence to any line that is shown inside."""
    _line.hint = f". {hint}"
    try:
        yield
    finally:
        _line.hint = ""


def _has_terminal() -> bool:
    """pytest, notebooks and full-screen applications put streams of their own in place. Workers share one."""
    if sys.stderr is None or sys.stderr is not sys.__stderr__ or not os.isatty(2):
        return False
    from multiprocessing import parent_process

    from rich.console import Console

    console = Console(stderr=True)
    return console.is_interactive and not console.legacy_windows and parent_process() is None and _is_in_foreground()


def _is_in_foreground() -> bool:
    with suppress(OSError):  # The terminal is not the one that controls this process.
        return sys.platform == "win32" or os.tcgetpgrp(2) == os.getpgrp()
    return True


class _Line:
    """There is one, which nested work and threads share."""

    def __init__(self) -> None:
        self.hint = ""
        self._lock = threading.RLock()
        self._users: set[Progress] = set()
        self._watched: list[Any] = []
        self._is_shown = False
        self._last_output = 0.0

    def show(self, user: Progress, text: str) -> None:
        with self._lock:
            if not self._users:
                self._watch_output()
            self._users.add(user)
            # What went into a pipe may still be on its way to this terminal.
            if time.monotonic() - self._last_output >= INTERVAL:
                self._is_shown = True
                _send(f"{_ERASE}{_SAVE_CURSOR}{_NO_WRAP} {printable(text)}{_WRAP}{_RESTORE_CURSOR}")

    def release(self, user: Progress) -> None:
        if user in self._users:
            with self._lock:
                self._users.remove(user)
                self._erase()
                while self._watched and not self._users:
                    buffer = self._watched.pop()
                    del buffer.write, buffer.flush

    def _erase(self) -> None:
        if self._is_shown:
            _send(_ERASE)
            self._is_shown = False

    def _watch_output(self) -> None:
        """At the streams' buffers, since a logger or `input` goes round any stand-in for `sys.stdout`."""
        self._last_output = time.monotonic()
        for stream in list[Any]([sys.stdout, sys.__stdout__, sys.stderr]):
            with suppress(AttributeError, ValueError):  # It holds only text, or it is closed.
                buffer = stream.buffer
                if buffer not in self._watched and (buffer.isatty() or not buffer.seekable()):
                    buffer.write, buffer.flush = self._after_erasing(buffer.write), self._after_erasing(buffer.flush)
                    self._watched.append(buffer)

    def _after_erasing(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def erase_and_call(*args: Any) -> Any:
            with self._lock:
                self._erase()
                self._last_output = time.monotonic()
            return method(*args)

        return erase_and_call


def _send(text: str) -> None:
    with suppress(OSError):  # A terminal that has gone is no reason to stop the work.
        os.write(2, text.encode("ascii", "backslashreplace"))


_line = _Line()
