"""Which machines to try."""

import re
from collections.abc import Iterable
from itertools import product
from typing import Any, get_args

from ...emulator import Machine
from ...emulator.chips import Chip
from ...emulator.launch import Agnostic, Options, VlRule
from ...emulator.machine import checked_blocks
from .report import Setting

# At 4096 bits even one register has more byte lanes than an 8-bit index can number.
VLENS = (128, 256, 512, 1024, 2048, 4096)
BLOCK_COUNTS = (1, 2, 3, 4, 7, 8)

_HOST_TILING = re.compile(
    r"tiling|per_?(block|core)|(block|core)s?_?(len|size|num|dim|count)|^(num_?|n_?)?blocks$", re.I
)
_SCRATCH = re.compile(r"scratch|workspace|(?<![a-z])(tmp|temp|temporary|work)(?![a-z])")


def is_scratch(name: str) -> bool:
    return bool(_SCRATCH.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def numbers_in(option: str, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(word) for word in text.split(",")]
    except ValueError:
        raise ValueError(f"{option} takes whole numbers with commas between them, not {text!r}") from None


def require_options_of(chip: Chip, vlens: Any, block_counts: Any) -> None:
    if vlens is not None and chip.isa != "rvv":
        raise ValueError(f"vlens is an RVV option, and {chip.name} runs {chip.isa}")
    if block_counts is not None and chip.isa == "rvv":
        raise ValueError(f"block_counts is an Ascend option, and {chip.name} runs {chip.isa}")


def own_setting(options: Options, blocks: int) -> Setting:
    return Setting(blocks=blocks) if options.vlen is None else Setting(options.vlen, options.vl_rule, options.agnostic)


def rvv_settings(own_vlen: int | None, vlens: Iterable[int] | None) -> list[Setting]:
    chosen = {*VLENS, own_vlen or VLENS[0]} if vlens is None else _listed("vlens", vlens)
    valid = sorted({Machine("rvv", vlen=vlen).vlen or 0 for vlen in chosen})
    return [Setting(*each) for each in product(valid, get_args(VlRule), get_args(Agnostic))]


def ascend_settings(chip: Chip, own_blocks: int, counts: Iterable[int] | None) -> list[Setting]:
    usual = {own_blocks, chip.cores, *(count for count in BLOCK_COUNTS if count <= chip.cores)}
    chosen = usual if counts is None else _listed("block_counts", counts)
    return [Setting(blocks=count) for count in sorted({checked_blocks(chip, count) for count in chosen})]


def within_contract(
    settings: list[Setting],
    own: Setting,
    parameters: list[str],
    arrays: list[str],
    asks_block_count: bool,
    is_library: bool,
) -> tuple[list[Setting], str | None]:
    """The block counts that a kernel can be expected to cope with, and the reason if that is not all of them."""
    if is_library:
        return [own], "a library operator picks its own number of blocks"
    if not asks_block_count:
        return [own], "the kernel never calls GetBlockNum"
    if tiling := next(filter(_HOST_TILING.search, parameters), None):
        return [own], f"`{tiling}` looks like tiling that the host computed for this number of blocks"
    if scratch := next(filter(is_scratch, arrays), None):
        fewer = [each for each in settings if (each.blocks or 0) <= (own.blocks or 0)]
        return fewer, f"`{scratch}` may have no room for more blocks" if fewer != settings else None
    return settings, None


def distance(one: Setting, other: Setting) -> tuple[int, int]:
    """Machines that differ in one thing make the clearest comparison, above all if they have one VLEN."""
    size, other_size = (each.vlen or each.blocks or 0 for each in (one, other))
    unlike = (size != other_size) + (one.vl_rule != other.vl_rule) + (one.agnostic != other.agnostic)
    return unlike, abs(size - other_size)


def _listed(name: str, numbers: Any) -> list[Any]:
    listed = list(numbers) if isinstance(numbers, Iterable) else [numbers]
    if not listed or None in listed:
        raise ValueError(f"{name} must list at least one number")
    return listed
