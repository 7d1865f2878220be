"""How AscendC sources are compiled."""

import re

from attrs import frozen

from ....emulator.chips.ascend import ARCHITECTURE_910B
from ..image import Image
from ..toolchain.compilers import BuildError, Compiler
from ..toolchain.recipe import Recipe
from .generator.refused import reasons_in
from .header import include_folders
from .operator_project import OperatorProject, advice_on
from .recognising import INCLUDE_FOLDER, user_files, without_comments
from .stand_ins import advice_on_acl, stand_in_flags
from .tiling_keys import require_tested_key

# fmt: off
_FLAGS = (
    "-std=c++17", "-march=rv64gc_zfh_zba_zbb",
    # Kernels pun types freely, and fill narrow fields from wide variables.
    "-fno-strict-aliasing", "-Wno-c++11-narrowing",
    # The vendor's clang is older, and accepts `queue.template FreeTensor(x)`.
    "-Wno-missing-template-arg-list-after-template-kw",
    "-ffp-contract=off", "-fno-math-errno",
    # Each call stays on its own line, though another branch makes one like it, and is decoded only once.
    "-mllvm", "-enable-tail-merge=false", "-mllvm", "-simplifycfg-sink-common=false",
    "-mllvm", "-simplifycfg-hoist-common=false", "-fno-unroll-loops", "-fno-optimize-sibling-calls",
    # The code that lays out a trap's arguments would keep small functions from being inlined.
    "-mllvm", "-inlinehint-threshold=2000",
)
# fmt: on
# So that an offset from null, or one in the unified buffer that is taken for a pointer, finds nothing to land in.
_HIGH_IMAGE = "--image-base=0x40000000"
# What the compiler writes before the reason for a refusal.
_REFUSED_CALL = re.compile(r"call to '[^'\n]*lanescope::[^'\n]*' declared with 'error' attribute: ")
_DEVICE_MACRO = re.compile(r"\b__(NPU_ARCH|CCE_AICORE|DAV_\w+)__\b")


@frozen
class AscendRecipe(Recipe):
    project: OperatorProject
    architecture: int = ARCHITECTURE_910B
    is_for_host: bool = False

    @property
    def tells_host_from_device(self) -> bool:
        """Whether the sources test a macro that only the device's build defines."""
        texts = map(without_comments, user_files(self.paths, self.flags).values())
        return any(map(_DEVICE_MACRO.search, texts))

    def make(self, additions: dict[str, str] | None = None) -> Image:
        try:
            image = super().make(additions)
        except BuildError as error:
            text = _REFUSED_CALL.sub("", str(error))
            notes = filter(None, (advice_on(text), advice_on_acl(text), *reasons_in(text)))
            raise BuildError("\nhelp: ".join([text, *notes])) from None
        require_tested_key(image.symbols)
        return image

    def tools(self) -> Compiler:
        tools = super().tools()
        return tools._replace(link_alone=(*tools.link_alone, _HIGH_IMAGE)) if tools.is_zig_linker else tools

    def compiler_flags(self) -> tuple[str, ...]:
        folders, texts = include_folders(), user_files(self.paths, self.flags)
        return (
            *_FLAGS,
            *(() if self.is_for_host else _architecture_macros(self.architecture)),
            *(f"-I{each}" for each in folders),
            # Debug information then tells our lines from the user's, wherever the cache is.
            *(f"-fdebug-prefix-map={each}={INCLUDE_FOLDER}" for each in folders),
            *("-include", "lanescope/qualifiers.h"),
            *self.project.flags("\n".join(map(without_comments, texts.values())), self.flags),
            *stand_in_flags(texts),
            *self.flags,
        )


def _architecture_macros(architecture: int) -> list[str]:
    family = architecture // 10
    core = "__DAV_C220_VEC__" if architecture >= ARCHITECTURE_910B else "__DAV_M200__"
    return [f"-D__NPU_ARCH__={architecture}", f"-D__CCE_AICORE__={family}", f"-D{core}"]
