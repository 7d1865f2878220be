"""An AscendC program, which is built for each architecture that runs it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from attrs import evolve

from ..calling.function import Function
from ..image import Image
from ..program import AnyPath, Program
from ..toolchain.compilers import BuildError
from .building import AscendRecipe
from .host.launching import kernels_of
from .host.main import HostMain
from .kernel import Kernel

_ARCHITECTURE_310P = 2002


class AscendProgram(Program):
    """`image` is the 910B's, unless the sources build only for the 310P."""

    def __init__(self, recipe: AscendRecipe) -> None:
        super().__init__(recipe.make(), recipe)
        self.recipe = recipe
        self._builds: dict[int, AscendProgram] = {recipe.architecture: self}
        self._functions: dict[str, Function] = {}

    @classmethod
    def of(cls, recipe: AscendRecipe) -> "AscendProgram":
        try:
            return cls(recipe)
        except BuildError as error:
            try:
                return cls(evolve(recipe, architecture=_ARCHITECTURE_310P))
            except BuildError:
                raise error from None

    def __getitem__(self, name: str) -> Any:
        if name == "main":
            return self.main()
        return Kernel(self, name, self.function_for(self.recipe.architecture, name))

    def __iter__(self) -> Iterator[str]:
        image = self.image
        kernels = {image.function_at(each.address) for each in kernels_of(image)}
        return iter(sorted(kernels | ({"main"} if self._has_start else set()))) if kernels else super().__iter__()

    def main(self, *, stdin: str | bytes | None = None, folders: AnyPath | Iterable[AnyPath] = ()) -> HostMain:
        plain = self._host.main(stdin=stdin, folders=folders)
        return HostMain(plain.image, plain.surroundings, plain.stdin, images_for=self._images_for)

    @cached_property
    def _host(self) -> Program:
        """The vendor's compiler builds the host's code without the device's macros.

        Sources that build only with them, as one meant for the device alone may, are taken as they are.
        """
        if self.recipe.tells_host_from_device:
            recipe = evolve(self.recipe, is_for_host=True)
            with suppress(BuildError):
                return Program(recipe.make({}), recipe)
        return Program(self.image, self.recipe)

    def _images_for(self, architecture: int) -> tuple[Image, Image]:
        program = self._build_for(architecture)
        return program._host.image, program.image

    def function_for(self, architecture: int, name: str) -> Function:
        program = self._build_for(architecture)
        if name not in program._functions:
            program._functions[name] = program._function(name)
        return program._functions[name]

    def _build_for(self, architecture: int) -> "AscendProgram":
        if architecture not in self._builds:
            self._builds[architecture] = AscendProgram(evolve(self.recipe, architecture=architecture))
        return self._builds[architecture]
