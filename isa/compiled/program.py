"""`build`, and the program that it gives."""

import os
import shlex
from collections.abc import Iterable

from .image import Image

Path = str | os.PathLike[str]


class Program:
    def __init__(self, image: Image) -> None:
        self.image = image


def build(*paths: Path, flags: str | Iterable[str] = (), compiler: Path | None = None) -> Program:
    from .toolchain.recipe import Recipe

    words = shlex.split(flags) if isinstance(flags, str) else flags
    return Program(Recipe(tuple(map(os.fspath, paths)), tuple(words), compiler and os.fspath(compiler)).make())
