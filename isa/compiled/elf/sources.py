"""Which source files are the user's, and what their lines say."""

import os
import re
from pathlib import Path

from ....emulator.sites import Site

_MOST_BYTES = 16 << 20
# Debug information may name any file of the host, and only source code is to be shown.
_SOURCE = re.compile(
    r"\.(asc|cce|c|cc|cp|cpp|cxx|c\+\+|h|hh|hpp|hxx|inc|inl|ipp|tcc|tpp|def|s|sx|asm)(\.in)?$", re.IGNORECASE
)
_LIBRARY = re.compile(
    r"""
    /lib/(libc|libcxx|libcxxabi|libunwind|compiler_rt|std|c)/ | /lib/(c|compiler_rt)\.zig | /(ziglang|zig[^/]*)/lib/
    | /lib(64)?/(clang|gcc|gcc-cross)/ | /riscv64-[\w-]+/(sys-)?include/ | /sysroot/usr/include/ | ^/usr/include/
    | /(newlib|libgloss|libgcc|libstdc\+\+-v3|sysdeps)/ | /(glibc|musl)-\d[\d.]*/
    | /isa/compiled/(toolchain|ascend/include)/ | \.text\.build$
    """,
    re.VERBOSE,
)


def is_library(path: str) -> bool:
    """Inferred from the folders in which compilers and C libraries keep their files."""
    return _LIBRARY.search(path.replace(os.sep, "/")) is not None


class Sources:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}

    def load(self, path: str) -> None:
        """Read a file now, since it may be edited or gone by the time that a line is wanted."""
        if path not in self._lines:
            self._texts[path] = _read_text(Path(path))
            self._lines[path] = self._texts[path].split("\n")

    def text_of(self, path: str) -> str:
        return self._texts.get(path, "")

    def site(self, path: str, line: int) -> Site:
        lines = self._lines.get(path, [])
        return Site(path, line, lines[line - 1].strip() if 0 < line <= len(lines) else "")


def _read_text(path: Path) -> str:
    try:
        if _SOURCE.search(path.resolve().name) and path.is_file() and path.stat().st_size <= _MOST_BYTES:
            return path.read_text("utf-8-sig", "replace")
    except (OSError, ValueError):
        pass
    return ""
