"""Which files are sources, and which are already built. Telling needs no compiler."""

import os
from pathlib import Path

ELF_MAGIC = b"\x7fELF"
ASCEND_SUFFIXES = (".asc", ".cce")
_LANGUAGES = {
    "c": (".c", ".h"),
    "c++": (".cc", ".cp", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", *ASCEND_SUFFIXES),
    "assembler-with-cpp": (".s", ".sx", ".asm"),
}


def language_of(path: str | os.PathLike[str]) -> str | None:
    """As the compiler's -x names it."""
    suffix = Path(path).suffix
    if suffix == ".s":
        return "assembler"
    return next((language for language, suffixes in _LANGUAGES.items() if suffix.lower() in suffixes), None)


def is_elf(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(ELF_MAGIC)) == ELF_MAGIC
