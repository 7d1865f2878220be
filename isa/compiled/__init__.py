"""C, C++, assembly and ELF files, run as machine code."""

from .program import Program, build
from .toolchain.compilers import BuildError

__all__ = ["BuildError", "Program", "build"]
