"""Linux's system calls, as far as a program with one thread needs them. Those for files are in file_calls.py."""

import errno
import os
import struct
from typing import TYPE_CHECKING

from ..scalar.registers import A0, A7
from . import file_calls  # noqa: F401
from .files import error
from .numbers import NAMES
from .request import HANDLERS, Request, answers

if TYPE_CHECKING:
    from ..hart import Hart
    from .process import Process

STACK_BYTES = 8 << 20
_MAP_SHARED, _MAP_FIXED, _MAP_ANONYMOUS = 1, 0x10, 0x20
_FUTEX_WAKE = 1
_RLIMIT_STACK = 3
# riscv_hwprobe's keys for the base behaviour, and for the extensions: F and D, C, V, Zba, Zbb, Zbs, Zfh and Zvfh.
_PROBED = {3: 1, 4: 0x3F | 1 << 27 | 1 << 30}
# With one thread, no signals and no page protection, these have nothing to do.
_FIXED_ANSWERS = {
    **dict.fromkeys(["set_robust_list", "rt_sigaction", "rt_sigprocmask", "sigaltstack", "sched_yield"], 0),
    **dict.fromkeys(["mprotect", "madvise", "fsync", "fdatasync", "nanosleep", "clock_nanosleep"], 0),
    **dict.fromkeys(["set_tid_address", "getpid", "gettid", "getuid", "geteuid", "getgid", "getegid"], 1000),
    **dict.fromkeys(["rseq", "mremap", "statx"], -38),  # ENOSYS, after which libraries find another way.
    "readlinkat": -errno.EINVAL,
}


class Exit(BaseException):
    def __init__(self, status: int) -> None:
        self.status = status


def answer(process: "Process", hart: "Hart") -> None:
    number = hart.use(A7, "choose the system call")
    request = Request(process, hart, NAMES.get(number, f"number {number}"))
    result = _FIXED_ANSWERS.get(request.name)
    try:
        result = HANDLERS.get(request.name, Request.refuse)(request) if result is None else result
    except BrokenPipeError:  # Nobody reads the output any longer.
        raise
    except OSError as refusal:
        result = -(refusal.errno or errno.EIO)
    hart.write(A0, result)


@answers("exit", "exit_group")
def _exit(request: Request) -> int:
    raise Exit(request.hart.use(A0, "are the exit status", 0xFF) & 0xFF)


@answers("kill", "tkill", "tgkill")
def _signal(request: Request) -> int:
    number = request.integer(2 if request.name == "tgkill" else 1)
    request.hart.core.fail("trap", f"the program raises signal {number}{', as abort does' * (number == 6)}")


@answers("futex")
def _futex(request: Request) -> int:
    return 0 if request.integer(1) & 0x7F == _FUTEX_WAKE else request.refuse("to wait for another thread")


@answers("brk")
def _move_break(request: Request) -> int:
    return request.process.heap.move_break(request.word(0))


@answers("mmap")
def _map(request: Request) -> int:
    heap, size, flags = request.process.heap, request.word(1), request.integer(3)
    if flags & _MAP_FIXED:
        address = request.word(0)
        buffer, offset = heap.pages_at(address) or request.refuse("at a fixed address")
        if offset + size > buffer.bytes.size or not flags & _MAP_ANONYMOUS:
            request.refuse("at a fixed address")
        return request.put(address, bytes(size)) or address
    if flags & _MAP_SHARED and not flags & _MAP_ANONYMOUS and request.integer(2) & 2:
        request.refuse("to write to a file")
    file = None if flags & _MAP_ANONYMOUS else request.files.file(request.integer(4))
    address = size and heap.map_pages(size)
    if not address:
        raise error(errno.ENOMEM if size else errno.EINVAL)
    if file is not None:
        request.put(address, os.pread(file.fileno(), size, request.word(5)))
    return address


@answers("munmap")
def _unmap(request: Request) -> int:
    request.process.heap.unmap_pages(request.word(0), request.word(1))
    return 0


def _nanoseconds(request: Request) -> int:
    """Every clock counts the cycles of the run."""
    core = request.hart.core
    core.drain()
    return int(1000 * core.timing.finish_time / core.launch.chip.clock_mhz)


@answers("clock_gettime")
def _time(request: Request) -> int:
    return request.put(request.word(1), struct.pack("<2q", *divmod(_nanoseconds(request), 10**9)))


@answers("clock_getres")
def _resolution(request: Request) -> int:
    return request.word(1) and request.put(request.word(1), struct.pack("<2q", 0, 1))


@answers("gettimeofday", "getrusage")
def _microseconds(request: Request) -> int:
    time = struct.pack("<2q", *divmod(_nanoseconds(request) // 1000, 10**6))
    if request.name == "getrusage":
        return request.put(request.word(1), time.ljust(144, b"\0"))
    return request.word(0) and request.put(request.word(0), time)


@answers("getrandom")
def _random(request: Request) -> int:
    size = request.room(request.word(0), request.word(1))
    return request.put(request.word(0), request.process.random.randbytes(size)) or size


@answers("uname")
def _name_system(request: Request) -> int:
    words = (b"Linux", b"lanescope", b"6.6.0", b"", b"riscv64", b"")
    return request.put(request.word(0), b"".join(word.ljust(65, b"\0") for word in words))


@answers("prlimit64")
def _limit(request: Request) -> int:
    if request.word(2):
        request.refuse("to change a limit")
    limit = STACK_BYTES if request.integer(1) == _RLIMIT_STACK else -1
    return request.put(request.word(3), struct.pack("<2q", limit, limit))


@answers("sched_getaffinity")
def _one_processor(request: Request) -> int:
    return request.put(request.word(2), struct.pack("<Q", 1)) or 8


@answers("sysinfo")
def _describe_memory(request: Request) -> int:
    return request.put(request.word(0), struct.pack("<32x2Q56xI4x", 4 << 30, 4 << 30, 1))


@answers("riscv_hwprobe")
def _probe(request: Request) -> int:
    first = request.word(0)
    for address in range(first, first + 16 * request.word(1), 16):
        (key,) = struct.unpack("<q", request.get(address, 8))
        request.put(address, struct.pack("<2q", key if key in _PROBED else -1, _PROBED.get(key, 0)))
    return 0


@answers("riscv_flush_icache")
def _fetch_again(request: Request) -> int:
    request.hart.forget_translations()
    return 0
