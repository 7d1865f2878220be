"""A program's open files: its three streams, and regular files inside the folders that it was given.

A method raises `OSError` to answer with an error number.
"""

import errno
import io
import os
import stat
import sys
from codecs import getincrementaldecoder
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ....emulator.text import printable

MOST_OPEN_FILES = 256
# Linux's numbers, which the host's need not be.
_ACCESS = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_RDWR)
_OPEN_FLAGS = {0o100: os.O_CREAT, 0o200: os.O_EXCL, 0o1000: os.O_TRUNC, 0o2000: os.O_APPEND}
_ALWAYS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)


class Surroundings(NamedTuple):
    """All of the host that a program can reach. Without `read` or `write` it has Python's standard input or output."""

    folders: tuple[Path, ...] = ()
    read: Callable[[int], bytes] | None = None
    write: Callable[[bytes], object] | None = None


def error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def read_standard_input(size: int) -> bytes:
    source: Any = sys.stdin
    if source is None:
        return b""
    return source.buffer.read1(size) if hasattr(getattr(source, "buffer", None), "read1") else source.read(1).encode()


class Files:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._open: dict[int, io.FileIO | int] = {0: 0, 1: 1, 2: 2}
        self._decoders = {number: getincrementaldecoder("utf-8")("replace") for number in (1, 2)}
        self._refused: set[str] = set()
        self._is_mid_line = False

    def is_stream(self, number: int) -> bool:
        if number not in self._open:
            raise error(errno.EBADF)
        return isinstance(self._open[number], int)

    def file(self, number: int) -> io.FileIO:
        if self.is_stream(number):
            raise error(errno.ESPIPE)
        file = self._open[number]
        assert not isinstance(file, int)
        return file

    def reach(self, name: str) -> Path:
        """Where `name` leads once links are followed, if that is inside a folder that was given."""
        if not name:
            raise error(errno.ENOENT)
        path = Path(os.path.realpath(name))
        # `realpath` gives up at a loop of links, and may then leave others unfollowed.
        if self._allows(path) and not any(each.is_symlink() for each in (path, *path.parents)):
            return path
        self._explain_refusal(name)
        raise error(errno.EACCES)

    def entry(self, name: str) -> Path:
        """As `reach`, for a call that acts on a link itself. A folder that was given is no entry of its own."""
        folder, last = os.path.split(name.rstrip("/"))
        if last in ("", ".", ".."):
            raise error(errno.EINVAL)
        return self.reach(folder or ".") / last

    def open(self, name: str, flags: int) -> int:
        path = self.reach(name)
        if path.exists() and not stat.S_ISREG(path.stat().st_mode):
            raise error(errno.EISDIR if path.is_dir() else errno.EACCES)
        if len(self._open) >= MOST_OPEN_FILES:
            raise error(errno.EMFILE)
        host_flags = _ALWAYS | _ACCESS[flags & 3] | sum(host for bit, host in _OPEN_FLAGS.items() if flags & bit)
        number = next(each for each in count() if each not in self._open)
        self._open[number] = io.FileIO(os.open(path, host_flags, 0o666), ("r", "w", "r+", "r+")[flags & 3])
        return number

    def close(self, number: int) -> None:
        if not self.is_stream(number):
            self.file(number).close()
        del self._open[number]

    def close_all(self) -> None:
        for number in list(self._open):
            self.close(number)
        # Where both streams go to one terminal or file, a report starts on a line of its own.
        with suppress(OSError, ValueError, AttributeError):
            if self._is_mid_line and os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno()):
                print(file=sys.stderr)

    def read(self, number: int, size: int) -> bytes:
        if not self.is_stream(number):
            return os.read(self.file(number).fileno(), size)
        if number:
            raise error(errno.EBADF)
        return (self._surroundings.read or read_standard_input)(size) if size else b""

    def write(self, number: int, data: bytes) -> int:
        if not self.is_stream(number):
            return os.write(self.file(number).fileno(), data)
        if not number:
            raise error(errno.EBADF)
        if self._surroundings.write is None:
            self._print(number, data)
        elif number == 1:
            self._surroundings.write(data)
        return len(data)

    def _print(self, number: int, data: bytes) -> None:
        """A notebook's streams take only text."""
        stream: Any = sys.stdout if number == 1 else sys.stderr
        self._is_mid_line = not data.endswith(b"\n") if data else self._is_mid_line
        if hasattr(stream, "buffer"):
            stream.flush()
            stream.buffer.write(data)
            stream.buffer.flush()
        elif stream is not None:
            stream.write(self._decoders[number].decode(data))

    def _allows(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._surroundings.folders)

    def _explain_refusal(self, name: str) -> None:
        """Once for each folder, since `tmpfile` alone tries a hundred names."""
        if (folder := os.path.dirname(name)) not in self._refused and self._surroundings.write is None:
            self._refused.add(folder)
            how = "give one with --folder, or program.main(folders=...)"
            print(printable(f"note: {name} is in no folder that the program was given; {how}"), file=sys.stderr)
