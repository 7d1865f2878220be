"""An AscendC program, which is built for each architecture that runs it."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve

from ..calling.function import Function
from ..image import Image
from ..program import Program
from ..toolchain.compilers import BuildError
from .building import AscendRecipe
from .kernel import Kernel

KERNEL_SECTION = ".kernels"  # Where `__global__` puts a function.
_ARCHITECTURE_310P = 2002


class AscendProgram(Program):
    """`image` is the 910B's, unless the sources build only for the 310P."""

    def __init__(self, recipe: AscendRecipe) -> None:
        super().__init__(recipe.make(), recipe)
        self.recipe = recipe
        self._builds = {recipe.architecture: self}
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
        if name == "main" and self._has_start:
            return self.main()
        return Kernel(self, name, self.function_for(self.recipe.architecture, name))

    def __iter__(self) -> Iterator[str]:
        image = self.image
        section = image.layout.sections.get(KERNEL_SECTION, ())
        kernels = {image.function_at(each.address) for each in image.functions if each.address in section}
        return iter(sorted(kernels | ({"main"} if self._has_start else set()))) if kernels else super().__iter__()

    def image_for(self, architecture: int) -> Image:
        return self._build_for(architecture).image

    def function_for(self, architecture: int, name: str) -> Function:
        program = self._build_for(architecture)
        if name not in program._functions:
            program._functions[name] = program._function(name)
        return program._functions[name]

    def _build_for(self, architecture: int) -> "AscendProgram":
        if architecture not in self._builds:
            self._builds[architecture] = AscendProgram(evolve(self.recipe, architecture=architecture))
        return self._builds[architecture]
