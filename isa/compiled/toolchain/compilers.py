"""The three kinds of compiler, and how each is told to make RISC-V code."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ....emulator.progress import Progress
from ....emulator.text import printable
from ..extra import require_extra
from .cache import Product, cached

ARCHITECTURE = "-march=rv64gcv_zfh_zba_zbb_zvfh"
_BEFORE_ZVFH = "-march=rv64gcv_zfh_zba_zbb"  # gcc 13 and clang 16 know no more.
_TARGET = "riscv64-linux-musl"
# ziglang builds its libraries for each CPU and -O that it links with, so it is always given these.
_LIBRARY_FLAGS = ("-target", _TARGET, "-mcpu=baseline_rv64", "-O2")
# At -O0 clang's quick register allocator makes every tail undisturbed, which would hide reliance on agnostic lanes.
_FOR_CLANG = ("-Qunused-arguments", "-mllvm", "-optimize-regalloc")
_SEPARATE_GLOBALS = ("-mllvm", "-enable-global-merge=false")  # So that each can have bounds of its own.
_QUIET_SECONDS = 10
_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")


class BuildError(ValueError):
    """The compiler or the linker refused the sources. The message holds what it wrote."""


class Compiler(NamedTuple):
    """The start of each command line. `identity` changes when the programs behind them do."""

    identity: tuple[object, ...]
    c: tuple[str, ...]
    cxx: tuple[str, ...]
    link_alone: tuple[str, ...]
    link_c: tuple[str, ...]
    link_cxx: tuple[str, ...]
    is_zig_linker: bool


def find_compiler(name: str | None, flags: Sequence[str]) -> Compiler:
    """ziglang's clang, or the one named. A clang borrows ziglang's C library unless it is given a --sysroot."""
    if name is None:
        zig = _zig()
        headers = os.path.join(os.path.dirname(zig), "lib", "include")
        return _with_zig_libraries((zig, "clang"), ("-isystem", headers, ARCHITECTURE, *_SEPARATE_GLOBALS))
    path = shutil.which(name)
    if path is None:
        raise BuildError(f"cannot find the compiler {name}")
    path = os.path.abspath(path)
    if "clang" not in _ask((path, "--version")):
        if not (machine := _ask((path, "-dumpmachine")).strip()).startswith("riscv"):
            raise BuildError(f"{name} compiles for {machine}; name a clang, or a gcc such as riscv64-linux-gnu-gcc")
        return _with_own_libraries((path, "-mabi=lp64d"))
    if any(flag.startswith("--sysroot") for flag in flags):
        return _with_own_libraries((path, "--target=riscv64-linux-gnu", *_FOR_CLANG))
    return _with_zig_libraries((path,), (_architecture((path, f"--target={_TARGET}")),))


def run_tool(command: Sequence[str], failure: str, slow: str = "", source: str = "", folder: str | None = None) -> str:
    """What a program wrote. If it fails, that follows `failure` in a `BuildError`. `slow` explains a long wait.

    ziglang spells its own files relative to any working `folder` above them, in its answers and in its cache's keys.
    """
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, cwd=folder) as tool,
        ThreadPoolExecutor(1) as listener,
        Progress(lambda: "building") as progress,
    ):
        try:
            answer = listener.submit(tool.communicate, os.fsencode(source))
            if slow and not progress.wait_for(answer, _QUIET_SECONDS):
                print(slow, file=sys.stderr, flush=True)
            progress.wait_for(answer)
            written, _ = answer.result()
        finally:
            tool.kill()
    lines = written.decode(errors="replace").expandtabs().splitlines()
    text = "\n".join(map(printable, lines))
    if tool.returncode:
        raise BuildError(f"{failure}\n{text}".rstrip())
    return text


def _zig() -> str:
    return str(require_extra("ziglang") / ("zig.exe" if os.name == "nt" else "zig"))


def _identity(program: str) -> tuple[object, ...]:
    status = os.stat(program)
    return os.path.realpath(program), status.st_size, status.st_mtime_ns, *map(os.environ.get, _SEARCH_PATHS)


def _ask(command: tuple[str, ...]) -> str:
    def answer() -> Product:
        with tempfile.TemporaryDirectory() as folder:
            return Product(b"", run_tool(command, f"{shlex.join(command)} failed", folder=folder), {})

    return cached(("answer", _identity(command[0]), command), answer).messages


def _architecture(start: tuple[str, ...]) -> str:
    try:
        _ask((*start, ARCHITECTURE, "-c", "-x", "c", "-", "-o", os.devnull))
    except BuildError:
        return _BEFORE_ZVFH
    return ARCHITECTURE


def _with_own_libraries(start: tuple[str, ...]) -> Compiler:
    start = (*start, _architecture(start), "-fno-pie")
    link = (*start, "-static")
    return Compiler(_identity(start[0]), start, start, (*link, "-nostdlib"), link, link, is_zig_linker=False)


def _with_zig_libraries(start: tuple[str, ...], flags: tuple[str, ...]) -> Compiler:
    """`zig cc` would rewrite -march and -O, turn asserts off and UBSan on. So it only links, and names its headers."""
    zig = _zig()
    words = _ask((zig, "c++", "-target", _TARGET, "-v", "-E", "-x", "c++", os.devnull))
    folders = re.findall(r"^ (.+)$", words.partition("<...> search starts here:")[2].partition("End of")[0], re.M)
    c_headers = [word for each in folders if "libc" in each.split(os.sep)[-3:] for word in ("-idirafter", each)]
    cxx_headers = [word for each in folders if "libcxx" in each.split(os.sep)[-2] for word in ("-isystem", each)]
    settings = [f"-D{each}" for each in re.findall(r"-D \"?(_LIBC[PX]\w+(?:=[^\s\"]+)?)", words)]
    start = (*start, f"--target={_TARGET}", "-fno-pie", "-nostdlibinc", *_FOR_CLANG, *c_headers)
    return Compiler(
        (*_identity(start[0]), *_identity(zig)),
        (*start, *flags),
        (*start, *cxx_headers, *settings, *flags),
        (zig, "ld.lld"),
        (zig, "cc", *_LIBRARY_FLAGS, "-g"),
        (zig, "c++", *_LIBRARY_FLAGS, "-g"),
        is_zig_linker=True,
    )
