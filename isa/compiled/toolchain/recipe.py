"""What a program is built from, and the building of it."""

import os
import sys
from pathlib import Path

from attrs import frozen

from ..image import Image, image_of
from ..suffixes import is_elf, language_of
from .compilers import Compiler, find_compiler
from .compiling import compile_file
from .linking import link

_MOST_ELF_BYTES = 1 << 30


@frozen
class Recipe:
    """The arguments of `build`."""

    paths: tuple[str, ...]
    flags: tuple[str, ...]
    compiler: str | None

    @property
    def sources(self) -> list[str]:
        return [path for path in self.paths if language_of(path) and not is_elf(path)]

    def check_inputs(self) -> None:
        for path in self.paths:
            _check_input(path)

    def tools(self) -> Compiler:
        return find_compiler(self.compiler, self.flags)

    def compiler_flags(self) -> tuple[str, ...]:
        return self.flags

    def make(self, additions: dict[str, str] | None = None) -> Image:
        """`additions` is code to put at the end of some sources. Without it, warnings go to standard error."""
        self.check_inputs()
        if self.sources != list(self.paths):
            return self._ready_made()
        compiler, flags = self.tools(), self.compiler_flags()
        products = [compile_file(compiler, path, flags, (additions or {}).get(path, "")) for path in self.paths]
        products.append(link(compiler, [product.data for product in products], self.flags))
        for product in products:
            if product.messages and additions is None:
                print(product.messages, file=sys.stderr)
        return image_of(products[-1].data, os.path.basename(self.paths[0]))

    def still_gives(self, image: Image) -> bool:
        """Whether the sources are as they were."""
        try:
            return self.make({}).elf == image.elf
        except (OSError, ValueError):
            return False

    def _ready_made(self) -> Image:
        path = next(path for path in self.paths if path not in self.sources)
        if len(self.paths) > 1 or self.flags or self.compiler:
            raise ValueError(f"{path} is already built, so it takes no other files, flags or compiler")
        if os.path.getsize(path) > _MOST_ELF_BYTES:
            raise ValueError(f"{path} is too large: an ELF file may have {_MOST_ELF_BYTES} bytes")
        return image_of(Path(path).read_bytes(), os.path.basename(path))


def _check_input(path: str) -> None:
    if not os.path.exists(path):
        raise FileNotFoundError(f"{path}: no such file")
    if not os.path.isfile(path):
        raise ValueError(f"{path} is not a file")
    suffix = Path(path).suffix.lower()
    if not language_of(path) and not is_elf(path):
        expected = "" if suffix == ".elf" else ", nor named as a source is (.c, .cpp, .cc, .asc, .S, .s)"
        raise ValueError(f"{path} is not an ELF file{expected}")
