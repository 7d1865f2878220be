"""The system calls for files. Every path goes through `Files.reach`."""

import errno
import os
import stat
import struct
from typing import Any

from ..scalar.arithmetic import signed
from .files import error
from .request import Request, answers

_MOST_PIECES = 1024
_EMPTY_PATH, _REMOVE_FOLDER = 0x1000, 0x200
_F_GETFD, _F_SETFD, _F_GETFL = 1, 2, 3
_TERMINAL_REPLIES = {0x5401: bytes(36), 0x5413: struct.pack("<4H", 24, 80, 0, 0)}  # TCGETS and TIOCGWINSZ


@answers("openat")
def _open(request: Request) -> int:
    return request.files.open(request.path(0), request.integer(2))


@answers("close")
def _close(request: Request) -> int:
    request.files.close(request.integer(0))
    return 0


def _pieces(request: Request) -> list[Any]:
    """The address and size of each buffer."""
    if not request.name.endswith("v"):
        return [(request.word(1), request.word(2))]
    if not 0 <= request.integer(2) <= _MOST_PIECES:
        raise error(errno.EINVAL)
    return list(struct.iter_unpack("<2Q", request.get(request.word(1), 16 * request.integer(2))))


@answers("read", "readv")
def _read(request: Request) -> int:
    pieces, done = _pieces(request), 0
    data = request.files.read(request.integer(0), sum(request.room(*piece) for piece in pieces))
    for address, size in pieces:
        request.put(address, data[done : done + size])
        done += size
    return len(data)


@answers("write", "writev")
def _write(request: Request) -> int:
    return request.files.write(request.integer(0), b"".join(request.get(*piece) for piece in _pieces(request)))


@answers("pread64", "pwrite64")
def _at_offset(request: Request) -> int:
    file, [(address, size)] = request.files.file(request.integer(0)).fileno(), _pieces(request)
    offset = signed(request.word(3), 64)
    if request.name == "pwrite64":
        return os.pwrite(file, request.get(address, size), offset)
    data = os.pread(file, request.room(address, size), offset)
    return request.put(address, data) or len(data)


@answers("lseek")
def _seek(request: Request) -> int:
    return os.lseek(request.files.file(request.integer(0)).fileno(), signed(request.word(1), 64), request.integer(2))


@answers("ftruncate")
def _truncate(request: Request) -> int:
    os.ftruncate(request.files.file(request.integer(0)).fileno(), signed(request.word(1), 64))
    return 0


@answers("ioctl")
def _control_terminal(request: Request) -> int:
    """Output always passes for a terminal. The C library then prints each line at once, and so before any fault."""
    number, reply = request.integer(0), _TERMINAL_REPLIES.get(request.integer(1))
    if not request.files.is_stream(number) or not number or reply is None:
        raise error(errno.ENOTTY)
    return request.put(request.word(2), reply)


@answers("fcntl")
def _control_file(request: Request) -> int:
    number, command = request.integer(0), request.integer(1)
    if command == _F_GETFL:
        file = None if request.files.is_stream(number) else request.files.file(number)
        return (2 if file.readable() else 1) * file.writable() if file else min(number, 1)
    return 0 if command in (_F_GETFD, _F_SETFD) else request.refuse(f"with command {command}")


@answers("fstat", "newfstatat")
def _describe(request: Request) -> int:
    """Only the kind and the size: the rest would tell of the host, and differ from run to run."""
    is_open = request.name == "fstat" or (request.integer(3) & _EMPTY_PATH and not request.text(1))
    if is_open and request.files.is_stream(request.integer(0)):
        kind, size = stat.S_IFCHR, 0
    else:
        files = request.files
        status = os.stat(files.file(request.integer(0)).fileno() if is_open else files.reach(request.path(0)))
        kind, size = stat.S_IFMT(status.st_mode), status.st_size
    record = struct.pack("<16x2I24xqi4xq56x", kind | 0o644, 1, size, 4096, -(-size // 512))
    return request.put(request.word(1 if request.name == "fstat" else 2), record)


@answers("faccessat", "faccessat2")
def _may_access(request: Request) -> int:
    path = request.files.reach(request.path(0))
    return 0 if os.access(path, request.integer(2) & 7) else -errno.EACCES if path.exists() else -errno.ENOENT


@answers("mkdirat")
def _make_folder(request: Request) -> int:
    request.files.reach(request.path(0)).mkdir()
    return 0


@answers("unlinkat")
def _remove(request: Request) -> int:
    (os.rmdir if request.integer(2) & _REMOVE_FOLDER else os.unlink)(request.files.entry(request.path(0)))
    return 0


@answers("renameat2")
def _rename(request: Request) -> int:
    if request.integer(4):
        request.refuse("with flags")
    os.replace(request.files.entry(request.path(0)), request.files.entry(request.path(2)))
    return 0
