"""Object files to a static program, with as little of the C and C++ libraries as it needs."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..elf.layout import linkage_of
from ..image import MISSING_SECTION
from .cache import Product, cached, digest
from .compilers import BuildError, Compiler, run_tool
from .compiling import assemble_text, compile_file, is_for_the_linker
from .red_zones import with_red_zones

_RUNTIME = Path(__file__).with_name("runtime")
_RUNTIME_FLAGS = ("-march=rv64gc", "-g0", "-ffreestanding", "-fno-stack-protector")
# C++ objects name these even if nothing is ever thrown or cast, and then they are never reached.
_UNREACHED = re.compile(r"__gxx_personality|_Unwind_Resume|__cxa_(begin|end)_catch|_ZSt9terminatev|_ZTVN10__cxxabiv1")
_OF_THE_CXX_LIBRARY = re.compile(r"_Z(T[A-Z])?N?K?S[a-z]|_ZT[IS]P?K?[a-z]$|_Z[nd][wal]|__cxa_|__dynamic_cast")
_MAYBE_STD = re.compile(r"S[tabsiod]|__gnu_cxx|__cxxabiv1|^_Z[ndT]")
_UNDEFINED = re.compile(r"undefined (?:symbol: |reference to `)([\w.$]+)")
_FIRST_LINK = "Building the {} library for RISC-V. This takes a few minutes, the first time only"


def link(compiler: Compiler, objects: list[bytes], flags: Sequence[str]) -> Product:
    """Without a `main`, a name that nothing defines goes in `MISSING_SECTION`, and is an error only if reached."""
    flags = [flag for flag in flags if flag not in ("-lm", "-lc", "-lstdc++", "-lc++", "-static")]
    if compiler.is_zig_linker:
        flags = [flag for flag in flags if is_for_the_linker(flag)]
    cxx, bare = (compile_file(compiler, str(_RUNTIME / name), _RUNTIME_FLAGS).data for name in ("cxx.c", "bare.c"))
    names_files = any(map(is_for_the_linker, flags))

    def make() -> Product:
        product = _link(compiler, list(map(with_red_zones, objects)), cxx, bare, flags)
        return product._replace(watched=None if names_files else {})

    recipe = [digest(path.read_bytes()) for path in sorted(Path(__file__).parent.glob("*.py"))]
    return cached((compiler, recipe, flags, [digest(each) for each in (*objects, cxx, bare)]), make)


def _link(compiler: Compiler, objects: list[bytes], cxx: bytes, bare: bytes, flags: Sequence[str]) -> Product:
    defined, needed = _linkage(objects)
    wanted = {name for name in needed - _linkage([cxx, bare])[0] if not _UNREACHED.match(name)}
    needs_cxx = any(map(_OF_THE_CXX_LIBRARY.match, wanted))
    has_linker_flags = any(map(is_for_the_linker, flags))
    if not (needs_cxx or has_linker_flags or any(not name.startswith("_Z") for name in wanted)):
        command, support, libraries = compiler.link_alone, [cxx, bare], []
    else:
        command, support = (compiler.link_cxx, []) if needs_cxx else (compiler.link_c, [cxx])
        libraries = [*(["-lstdc++"] if needs_cxx and not compiler.is_zig_linker else []), "-lm"]
        libraries += ["-nostartfiles"] if "_start" in defined else []
    slow = _FIRST_LINK.format("C++" if needs_cxx else "C") if compiler.is_zig_linker else ""
    may_lack = set() if {"main", "_start"} & defined else wanted
    missing = {"main"} - defined | (set() if needs_cxx else set(filter(_UNREACHED.match, needed)))
    if not has_linker_flags:  # The linker would name these as C++ spells them.
        missing |= {name for name in may_lack if name.startswith("_Z") and not (needs_cxx and _MAYBE_STD.search(name))}
    while True:
        table = assemble_text(compiler, _table_of_names(defined, missing)).data
        try:
            return _run_linker(command, [*objects, *support, table], [*flags, *libraries], slow)
        except BuildError as error:
            named = may_lack.intersection(_UNDEFINED.findall(str(error)))
            if named <= missing:
                raise
            missing |= named


def _linkage(objects: Iterable[bytes]) -> tuple[set[str], set[str]]:
    defined, needed = (set[str]().union(*names) for names in zip(*map(linkage_of, objects), strict=True))
    return defined, needed - defined


def _table_of_names(defined: set[str], missing: set[str]) -> str:
    """Keeps the linker from dropping functions that only Python will call, and gives missing names an address."""
    lines = ['.section .kept, "awR", @progbits']
    lines += [f'.reloc ., R_RISCV_NONE, "{name}"' for name in sorted(defined)]
    lines += [".quad 0", f'.section {MISSING_SECTION}, "axR", @progbits', ".balign 16"]
    for name in sorted(missing):
        lines += [f'.globl "{name}"', f'.type "{name}", @function', f'"{name}": .zero 256', f'.size "{name}", 256']
    return "\n".join([*lines, '.section .note.GNU-stack, "", @progbits', ""])


def _run_linker(command: Sequence[str], objects: list[bytes], flags: Sequence[str], slow: str) -> Product:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.o") for number in range(len(objects))]
        for path, data in zip(paths, objects, strict=True):
            path.write_bytes(data)
        output = Path(folder, "program")
        words = [*command, *map(str, paths), *flags, "-o", str(output)]
        may_name_files = any(not flag.startswith(("-l", "-nostartfiles")) for flag in flags)
        messages = run_tool(words, "cannot link the program:", slow, folder=None if may_name_files else folder)
        return Product(output.read_bytes(), messages, {})
