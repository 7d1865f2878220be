"""A TARGET that is a source or ELF file with a `main`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..emulator.text import printable
from ..isa.compiled import build
from ..isa.compiled.extra import MissingExtra
from ..isa.compiled.suffixes import is_elf, language_of

if TYPE_CHECKING:
    from ..isa.compiled.calling.main import Main
    from .targets import Request

_ALSO_COMPILED = (".elf", ".o", ".so", ".asc", ".cce")
_COMPILER_FLAG = re.compile(r"-(m(arch|cpu|tune|abi|rvv-[\w-]+)=|std=|W[a-z]|f(no-|\w+-)|l(m|stdc\+\+)$)")


def is_program(path: Path) -> bool:
    return bool(language_of(path)) or path.suffix.lower() in _ALSO_COMPILED or is_elf(path)


def main_of(request: "Request") -> "Main":
    """A flag that names a source file is one more source."""
    after = zip(request.flags, ["", *request.flags], strict=False)
    is_source = [bool(language_of(flag)) and flag[:1] not in "-@" and before != "-include" for flag, before in after]
    sources = [flag for flag, is_one in zip(request.flags, is_source, strict=True) if is_one]
    flags = [flag for flag, is_one in zip(request.flags, is_source, strict=True) if not is_one]
    for word in request.words:
        if _COMPILER_FLAG.match(word) or (language_of(word) and Path(word).is_file()):
            note = f"note: {word} is an argument of the program; to give it to the compiler, write --cflag={word}"
            print(printable(note), file=sys.stderr)
    stdin = None if request.stdin is None else request.stdin.read_bytes()
    try:
        program = build(request.target, *sources, flags=flags, compiler=request.compiler)
    except MissingExtra as missing:
        raise ValueError(str(missing)) from None
    main = program.main(stdin=stdin, folders=request.folders)
    return (
        program.main(stdin=stdin, folders=_working_folder()) if main.isa == "ascendc" and not request.folders else main
    )


def _working_folder() -> list[Path]:
    """Direct-launch programs keep their data in ./input and ./output. A whole home folder must be given on purpose."""
    here = Path.cwd().resolve()
    return [] if Path.home().resolve().is_relative_to(here) else [here]


def refuse_program_options(request: "Request") -> None:
    given = {"--cc": request.compiler, "--folder": request.folders, "--stdin": request.stdin}
    for option in [*request.flags, *(name for name, value in given.items() if value)]:
        advice = "; to pass it to the script, put it after --" * request.target.lower().endswith(".py")
        raise ValueError(f"{option} is for C, C++, assembly and ELF files{advice}")
