"""`lanescope explain` for RVV: an instruction's meaning, its intrinsics and a worked example."""

import textwrap

from .binding import advice_on, overloads_like
from .overloads import overloaded_name
from .prototypes import Prototype, prototypes_like
from .worked_example import worked_example

_WIDTH = 100
_VARIANTS = {
    "_m": "masked",
    "_tu": "keeps the tail of vd",
    "_tum": "masked, keeps the tail",
    "_tumu": "masked, keeps the tail and the masked-off lanes",
    "_mu": "masked, keeps the masked-off lanes",
    "_rm": "takes a rounding mode, and comes before the others",
}
_ASSEMBLY_ALIASES = {"vsetvli": "vsetvl", "vsetivli": "vsetvl"}
# The intrinsics have no immediate forms. The compiler picks one for a small constant.
_IMMEDIATE_FORMS = {"_vi": "_vx", "_wi": "_wx", "_vim": "_vxm", "_v_i": "_v_x"}


def explain(name: str) -> str:
    """`name` is a mnemonic, with or without its form, or an intrinsic. Raises `LookupError` if it is neither."""
    meant = _meant_by(name)
    in_one_definition: dict[str, list[Prototype]] = {}
    for prototype in sorted(meant, key=_strangeness):
        in_one_definition.setdefault(prototype.instruction.meaning, []).append(prototype)
    return "\n\n".join(_describe(prototypes) for prototypes in in_one_definition.values())


def _meant_by(given: str) -> list[Prototype]:
    name = given.lower().removeprefix("__riscv_").replace(".", "_")
    name = _ASSEMBLY_ALIASES.get(name, name)
    for immediate, scalar in _IMMEDIATE_FORMS.items():
        if name.endswith(immediate):
            name = name.removesuffix(immediate) + scalar
    family = prototypes_like(name)
    if name in family:
        return [family[name]]
    found = [each for each in family.values() if name in (each.mnemonic, each.stem)] or overloads_like(name).get(name)
    if not found:
        raise LookupError(f"RVV has no intrinsic {given}{advice_on(name)}")
    return found


def _strangeness(prototype: Prototype) -> tuple[object, ...]:
    """Orders prototypes so that the one which makes the plainest example comes first."""
    base = prototype.base
    sew = 8 if "fixed-point" in prototype.instruction.chapter else 32  # Narrow lanes show saturation.
    return prototype.variant, base.sew != sew, base.ratio < 8, base.lmul != 1, base.fields, base.kind != "i"


def _describe(prototypes: list[Prototype]) -> str:
    first = prototypes[0]
    relatives = [
        each
        for each in prototypes_like(first.name).values()
        if each.mnemonic == first.mnemonic and each.instruction.compute is first.instruction.compute
    ]
    one_of_each_form = {each.stem: each for each in reversed(prototypes)}
    variants = {each.variant for each in relatives}
    elements = sorted({each.base.element for each in relatives}, key=lambda each: (each.kind, each.bits))
    overloaded = dict.fromkeys(filter(None, (overloaded_name(each) for each in one_of_each_form.values())))
    lines = [
        f"{first.mnemonic} (RVV 1.0: {first.instruction.chapter})",
        textwrap.fill(first.instruction.meaning, _WIDTH),
        "",
        *(f"  {one_of_each_form[stem].declaration()}" for stem in sorted(one_of_each_form)),
        "",
        f"Element types: {' '.join(map(str, elements))}",
        *([f"Overloaded as: {', '.join(sorted(overloaded))}"] if overloaded else []),
        *(["Suffixes:"] if len(variants) > 1 else []),
        *(f"  {suffix:6} {meaning}" for suffix, meaning in _VARIANTS.items() if suffix in variants),
        "",
        *worked_example(first),
    ]
    return "\n".join(lines)
