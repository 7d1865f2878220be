"""Which chip has which call, for which types. `python -m lanescope.isa.ascendc.core.support` prints the docs' page."""

from collections import defaultdict
from functools import cache

from ....emulator.chips import builtin_chips, load_chip
from ....emulator.chips.ascend import ANY_TYPE, TYPE_NAMES, AscendChip
from .exports import public_modules, public_names
from .refusals import HOST_FUNCTIONS, ON_THE_HOST, lacking_forms, refused_names
from .table import CALLS, Call

_SHORT_NAMES = {long: short for short, long in TYPE_NAMES.items()}
# The chip files do not list high-level calls. They take half and float, except these.
_HIGH_LEVEL_TYPES = {
    "Arange": "f16 f32 s32 s16",
    "AscendAntiQuant": "s8>f16 s8>bf16 s4>f16 s4>bf16",
    "AscendDequant": "s32>f16 s32>f32 s32>bf16",
    "AscendQuant": "f16>s8 f32>s8",
    "Broadcast": "f16 f32 s8 u8",
    "Power": "f16 f32 s32",
    "ReduceMean": "f32",
    "Xor": "s16 u16",
}
_NOT_ON_310P = {"bf16", "s4"}
_TYPED = ("LocalTensor", "DTypeLike")
_INTRODUCTION = """\
# AscendC calls by chip and type

<!-- Generated: python -m lanescope.isa.ascendc.core.support > docs/ascendc-support.md -->

f16 is `half`, f32 `float` and bf16 `bfloat16_t`; s and u are signed and unsigned integers. `a>b` goes from a source
type to a destination type. "yes" marks a call that does not depend on an element type. A chip may lack some forms of
a call. `lanescope explain NAME` gives the forms, and the [manual](ascendc.md) the rules.
"""


def chip_families() -> dict[str, AscendChip]:
    """One chip for each set of built-in chips that offer the same calls, under all their names."""
    alike: dict[str, list[AscendChip]] = defaultdict(list)
    for chip in map(load_chip, sorted(builtin_chips())):
        if isinstance(chip, AscendChip):
            alike[repr((chip.architecture, chip.calls, chip.casts))].append(chip)
    newest_first = sorted(alike.values(), key=lambda chips: -chips[0].architecture)
    return {", ".join(chip.name for chip in chips): chips[0] for chips in newest_first}


@cache
def high_level_calls() -> frozenset[str]:
    modules = [module for module in public_modules() if ".composites." in module.__name__]
    calls = [CALLS[name] for module in modules for name in module.__all__ if name in CALLS]
    # The rest work out sizes and tilings from plain numbers.
    return frozenset(
        call.name for call in calls if any(each.kind.python in _TYPED for each in call.forms[0].parameters)
    )


def offer(call: Call, chip: AscendChip) -> str:
    pairs = call.types_on(chip)
    if pairs is None:
        return "no"
    if call.listed_as in high_level_calls():
        listed = _HIGH_LEVEL_TYPES.get(call.listed_as, "f16 f32").split()
        return " ".join(each for each in listed if not (chip.is_310p_family and _NOT_ON_310P & {*each.split(">")}))
    return " ".join(map(_spell, pairs)) if pairs and (ANY_TYPE, ANY_TYPE) not in pairs else "yes"


def cast_modes(chip: AscendChip) -> dict[str, str]:
    return {">".join(map(_SHORT_NAMES.__getitem__, pair)): " ".join(modes) for pair, modes in chip.cast_modes.items()}


def _spell(pair: tuple[str, str]) -> str:
    return ">".join(_SHORT_NAMES[name] for name in dict.fromkeys(pair))


def _table(*rows: list[str]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def support_page() -> str:
    chips = chip_families()
    calls = [
        [f"`{name}`", *(offer(call, chip) for chip in chips.values()), ", ".join(f"`{old}`" for old in call.old_names)]
        for name, call in sorted(CALLS.items())
        if call.renamed_to is None
    ]
    modes = [cast_modes(chip) for chip in chips.values()]
    pairs = dict.fromkeys(pair for each in modes for pair in each)
    casts = [[pair, *(each.get(pair, "no") for each in modes)] for pair in pairs]
    by_reason: dict[str, list[str]] = defaultdict(list)
    for name, reason in refused_names(public_names()).items():
        by_reason[reason].append(f"`{name}`")
    by_reason[ON_THE_HOST].append(f"{HOST_FUNCTIONS}, unless listed above")
    refused = [[", ".join(names), reason] for reason, names in by_reason.items()]
    return "\n".join(
        [
            _INTRODUCTION,
            "## Calls\n",
            _table(["Call", *chips, "Old names"], *calls),
            "## Rounding modes of Cast\n",
            _table(["Conversion", *chips], *casts),
            "## Refused by name\n",
            _table(["Names", "Each of them"], *refused),
            "## Forms that are missing\n",
            "".join(f"- {note}\n" for name in sorted(CALLS) for note in lacking_forms(name)),
        ]
    )


if __name__ == "__main__":
    print(support_page(), end="")
