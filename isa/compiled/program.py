"""`build`, and the program that it gives."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...emulator.text import did_you_mean
from .extra import require_extra
from .image import MISSING_SECTION, Image
from .suffixes import language_of

if TYPE_CHECKING:
    from .calling.function import Function
    from .calling.main import Main
    from .toolchain.recipe import Recipe

AnyPath = str | os.PathLike[str]

_WANTED = "__lanescope_wanted"
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w:]*(<[\w:<>,*+\- ]*>)?")
_MOST_NAMES_SHOWN = 12


class NoSuchFunction(KeyError):
    def __str__(self) -> str:
        return self.args[0]


class Program:
    """Linked code. `program["name"]` is a kernel for `Machine.run`, and iterating gives the names."""

    def __init__(self, image: Image, recipe: "Recipe") -> None:
        self.image = image
        self._recipe = recipe

    def __getitem__(self, name: str) -> Any:
        """A function by its symbol, or as C++ spells it: "ops::add", "add<2048>" or "scale(float *, int)"."""
        return self.main() if name == "main" and self._has_start else self._function(name)

    def _function(self, name: str) -> "Function":
        from .calling.function import Function

        if not isinstance(name, str):
            raise TypeError(f"a function's name is a string, not {type(name).__name__}")
        if addresses := self._addresses.get(_key(name)):
            return Function(self.image, name.partition("(")[0].strip(), tuple(addresses))
        if found := self._with_address_taken(name):
            return Function(found[0], name, found[1:])
        raise NoSuchFunction(self._why_not(name))

    def __iter__(self) -> Iterator[str]:
        image = self.image
        own = [each for each in image.functions if each.is_global and self._is_defined(each.address)]
        users = [each for each in own if image.is_user_code(each.address)]
        return iter(sorted({image.debug.name_at(each.address) or each.name for each in users or own}))

    def main(self, *, stdin: str | bytes | None = None, folders: AnyPath | Iterable[AnyPath] = ()) -> "Main":
        """The whole program as a kernel: `machine.run(program.main(), "word", ...)` gives its exit status.

        stdin: what it reads, in place of Python's standard input.
        folders: the only places where it may open, make and remove files.
        """
        from .calling.main import Main
        from .system.files import Surroundings

        if not self._has_start:
            how = "call one from Python, with lanescope.isa.compiled.build(...)[name]"
            raise ValueError(f"{self.image.name} has no `main` or `_start`{self._listing()}; {how}")
        paths = [Path(each) for each in ([folders] if isinstance(folders, str | os.PathLike) else folders)]
        for path in paths:
            if not path.is_dir():
                raise ValueError(f"{path} is not a folder")
        surroundings = Surroundings(tuple(path.resolve() for path in paths))
        return Main(self.image, surroundings, stdin.encode() if isinstance(stdin, str) else stdin)

    def __repr__(self) -> str:
        return f"<Program {self.image.name}{self._listing(': ')}>"

    @property
    def _has_start(self) -> bool:
        symbols = self.image.symbols
        if "main" in symbols and self._is_defined(symbols["main"]):
            return True
        calls_main = "start_main" in symbols or "__libc_start_main" in symbols
        return bool(self.image.code_at(self.image.entry, 2)) and not (
            calls_main and self._recipe.sources and not self.image.is_user_code(self.image.entry)
        )

    def _is_defined(self, address: int) -> bool:
        return address not in self.image.layout.sections.get(MISSING_SECTION, ())

    @cached_property
    def _addresses(self) -> dict[str, list[int]]:
        """By each way to name a function. A static one is left out: the compiler may have changed how it is called."""
        from .calling.function import target_at

        image, overloads, exact = self.image, defaultdict[str, list[int]](list), {}
        public = {each.address for each in image.functions if each.is_global and self._is_defined(each.address)}
        for address in public & image.debug.functions.keys():
            target = target_at(image, address, "")
            for name in {target.name, target.spelled}:
                overloads[_key(name)].append(address)
        templates = defaultdict[str, list[int]](list)
        for name, addresses in overloads.items():
            if name.endswith(">"):
                templates[name.partition("<")[0]] += addresses
        for name, address in image.symbols.items():
            is_label = image.code_at(address, 1) and image.debug.is_assembly_at(address)
            if (address in public or is_label) and _key(name) not in overloads:
                exact[_key(name)] = [address]
        return {
            name: sorted({*templates.get(name, ()), *overloads.get(name, ())}) for name in (*templates, *overloads)
        } | exact

    def _with_address_taken(self, name: str) -> tuple[Image, int] | None:
        """Builds again with a line that takes the address, to keep a static function or instantiate a template."""
        from .toolchain.compilers import BuildError

        sources = self._recipe.sources if _PLAIN_NAME.fullmatch(name) and self._recipe.still_gives(self.image) else []
        addition = f"__attribute__((used, retain)) void *{_WANTED} = (void *)&{name};"
        for source in (each for each in sources if language_of(each) in ("c", "c++")):
            with suppress(BuildError):
                image = self._recipe.make({source: addition})
                at = image.symbols[_WANTED]
                [segment] = [each for each in image.segments if 0 <= at - each.address < each.size]
                address = int.from_bytes(segment.data[at - segment.address :][:8], "little")
                if image.code_at(address, 2) and address not in image.layout.sections.get(MISSING_SECTION, ()):
                    return image, address
        return None

    def _why_not(self, name: str) -> str:
        image = self.image
        address = image.symbols.get(name)
        if not image.symbols:
            return f"{image.name} is stripped, so its functions have no names"
        if address is not None and not self._is_defined(address):
            return f"{image.name} declares `{name}`, but no source defines it"
        if address is not None and not image.code_at(address, 1):
            return f"`{name}` is a variable of {image.name}, not a function"
        if address is not None or name in map(image.debug.name_at, image.debug.functions):
            why = "the compiler may have changed how it is called; remove `static`, or give `build` the sources"
            return f"`{name}` is a static function of {image.name}, so {why}"
        if overloads := self._addresses.get(_key(name.partition("(")[0])):
            from .calling.function import target_at

            spelled = ", ".join(target_at(image, each, name).spelled for each in overloads)
            return f"{image.name} has no `{name}`, but has {spelled}"
        inner = [each for each in self if each.endswith(f"::{name}")]
        hint = f"; did you mean {' or '.join(inner)}?" if inner else did_you_mean(name, self)
        return f"{image.name} has no function `{name}`{hint or self._listing()}"

    def _listing(self, opening: str = ", only ") -> str:
        names = list(self)
        if len(names) > _MOST_NAMES_SHOWN:
            names[_MOST_NAMES_SHOWN:] = ["..."]
        return opening + ", ".join(names) if names else ""


def _key(name: str) -> str:
    """Compilers differ in spaces, and in whether they write 2048 or 2048UL."""
    return re.sub(r"\s+", "", re.sub(r"\b(\d+)[uUlL]+\b", r"\1", name)).replace("(void)", "()")


def build(
    *paths: AnyPath,
    flags: str | Iterable[str] = (),
    compiler: AnyPath | None = None,
    tiling: Any = None,
    tiling_key: int | None = None,
    dtypes: Mapping[str, Any] | None = None,
) -> Program:
    """Compile and link C, C++, AscendC and assembly files, or load one static ELF file. May raise `BuildError`.

    flags: for the compiler, after the default `-O2 -g`.
    compiler: a clang or a RISC-V gcc, in place of ziglang's clang.

    The rest is what the host's side of an AscendC operator would tell its kernel.

    tiling: the struct of GET_TILING_DATA, if the source registers none: the header that defines it with
        BEGIN_TILING_DATA_DEF, its name in the source, or its fields as a structured dtype or a dictionary.
    tiling_key: the key for TILING_KEY_IS.
    dtypes: the NumPy type of each parameter, by name. "x" gives DTYPE_X and ORIG_DTYPE_X.
    """
    require_extra("elftools")
    from .ascend.recognising import is_ascendc
    from .toolchain.recipe import Recipe

    if not paths:
        raise ValueError("build needs a source file or an ELF file")
    words = shlex.split(flags) if isinstance(flags, str) else map(os.fspath, flags)
    recipe = Recipe(tuple(map(os.fsdecode, paths)), tuple(words), None if compiler is None else os.fspath(compiler))
    recipe.check_inputs()
    if not is_ascendc(recipe.sources, recipe.flags):
        if any(each is not None for each in (tiling, tiling_key, dtypes)):
            raise ValueError("tiling, tiling_key and dtypes are for AscendC, and no source includes kernel_operator.h")
        return Program(recipe.make(), recipe)
    from .ascend.building import AscendRecipe
    from .ascend.operator_project import OperatorProject
    from .ascend.program import AscendProgram

    project = OperatorProject.of(tiling, tiling_key, dtypes, recipe.flags)
    return AscendProgram.of(AscendRecipe(recipe.paths, recipe.flags, recipe.compiler, project))
