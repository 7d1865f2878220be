"""One source file to one object file."""

import os
import re
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from ..suffixes import ELF_MAGIC, language_of
from .cache import Product, cached, digests_of
from .compilers import BuildError, Compiler, run_tool

_FOR_THE_LINKER = ("-l", "-L", "-Wl,", "-static", "-fuse-ld")
_HEADER_FOLDER = re.compile(r"(?:-I|-iquote|-isystem)(.*)", re.DOTALL)
_ASSEMBLER_INPUT = re.compile(rb"\.(include|incbin)\s+\\?\"")  # The compiler does not list what these read.


def is_for_the_linker(flag: str) -> bool:
    return flag.startswith(_FOR_THE_LINKER)


def header_folders(flags: Sequence[str]) -> list[str]:
    named = ((_HEADER_FOLDER.match(flag), after) for flag, after in zip(flags, [*flags[1:], ""], strict=False))
    return [match[1] or after for match, after in named if match]


def compile_file(compiler: Compiler, path: str, flags: Sequence[str], addition: str = "") -> Product:
    """`addition` is compiled as if it stood at the end of the file."""
    language = language_of(path)
    assert language is not None
    try:
        return _compile(compiler, path, language, flags, addition)
    except BuildError as error:
        if not path.endswith(".C"):  # That is C++ to gcc, and C to a system that ignores case.
            raise
        try:
            return _compile(compiler, path, "c++", flags, addition)
        except BuildError:
            raise error from None


def assemble_text(compiler: Compiler, text: str) -> Product:
    command = [*compiler.c, "-x", "assembler", "-c", "-"]

    def make() -> Product:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "out.o")
            run_tool([*command, "-o", str(output)], "cannot assemble the program's table of names:", source=text)
            return Product(output.read_bytes(), "", {})

    return cached((compiler.identity, command, text), make)


def _compile(compiler: Compiler, path: str, language: str, flags: Sequence[str], addition: str) -> Product:
    start = compiler.cxx if language == "c++" else compiler.c
    flags = [flag for flag in flags if not is_for_the_linker(flag) and _suits(flag, language)]
    inputs = ["-include", path, "-"] if addition else [path]
    command = [*start, "-O2", "-g", "-fdata-sections", *flags, "-c", "-x", language, *inputs]

    def make() -> Product:
        began = time.time_ns()
        with tempfile.TemporaryDirectory() as folder:
            output, listing = Path(folder, "out.o"), Path(folder, "out.d")
            outputs = ["-o", str(output), "-MD", "-MT", "out", "-MF", str(listing)]
            messages = run_tool([*command, *outputs], f"cannot compile {path}:", source=addition)
            data = output.read_bytes() if output.exists() else b""
            if not data.startswith(ELF_MAGIC):
                raise BuildError(f"compiling {path} gave no object code; leave out flags such as -E, -S and -flto")
            read = {path, *_listed_files(listing)}
        is_unsure = any(
            os.stat(each).st_mtime_ns in range(began, time.time_ns())
            or _ASSEMBLER_INPUT.search(Path(each).read_bytes())
            for each in read
        )
        return Product(data, messages, None if is_unsure else digests_of(read | _rivals(path, read, flags)))

    responses = digests_of(flag[1:] for flag in flags if flag.startswith("@"))
    return cached((compiler.identity, os.getcwd(), command, addition, responses), make)


def _suits(flag: str, language: str) -> bool:
    """One list of flags serves C and C++ files, and each refuses the other's -std."""
    return not flag.startswith("-std=") or ("++" in flag) == (language == "c++")


def _listed_files(listing: Path) -> list[str]:
    """The inputs of a rule in make's syntax. Plain assembly gets none."""
    rule = os.fsdecode(listing.read_bytes()).removeprefix("out:") if listing.exists() else ""
    words = re.findall(r"(?:\\ |\S)+", rule)
    paths = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    return [path for path in paths if os.path.isfile(path)]


def _rivals(source: str, read: set[str], flags: Sequence[str]) -> set[str]:
    """Where a new header would be found before one that was read."""
    folders = [os.path.dirname(source), *header_folders(flags)]
    names = {os.path.basename(path) for path in read}
    names |= {os.path.relpath(path, each) for path in read for each in folders if each and path.startswith(each)}
    return {os.path.join(folder, name) for folder in folders for name in names}
