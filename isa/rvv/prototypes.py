"""Every C prototype that the table implies. They are spelled out a family at a time, when first asked for."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from .flow import Flow
from .forms import Form
from .instructions import INSTRUCTIONS
from .shapes import across_lanes
from .table import Instruction, Policy
from .types import SIZE, UNSIGNED_INT, CType, VectorType, mask_type

Parameters = tuple[tuple[str, CType], ...]

EVERY_LANE = sys.maxsize
_EXTENSION_OF_ELEMENT = {"float16": "zvfh", "bfloat16": "zvfbfmin"}


class Prototype(NamedTuple):
    """`stem` is the name up to its types, and `variant` what follows them: `vfadd_vv`, `f32m1`, `_rm_tu`."""

    name: str
    stem: str
    variant: str
    mnemonic: str
    instruction: Instruction
    form: Form
    base: VectorType
    result: CType | None
    operands: Parameters
    policy: Policy
    rounding: str | None

    @property
    def has_passthrough(self) -> bool:
        """Whether a `vd` is passed only to supply the undisturbed lanes."""
        return (self.policy.keeps_tail or self.policy.keeps_masked) and "vd" not in self.form.operands

    @property
    def parameters(self) -> Parameters:
        before: list[tuple[str, CType]] = [("vm", mask_type(self.base.ratio))] if self.policy.masked else []
        if self.has_passthrough and self.result:
            before.append(("vd", self.result))
        after = [(self.rounding, UNSIGNED_INT)] if self.rounding else []
        if self.instruction.takes_vl:
            after.append(("vl", SIZE))
        return (*before, *self.operands, *after)

    @property
    def vector_types(self) -> list[VectorType]:
        return [each for _, each in (*self.parameters, ("", self.result)) if isinstance(each, VectorType)]

    @property
    def assembly_name(self) -> str:
        if self.instruction.cost == "configure":
            return "vsetvli"
        return self.mnemonic if self.instruction.cost is None else self.stem.replace("_", ".")

    @property
    def extensions(self) -> frozenset[str]:
        """Those that a chip needs for it."""
        needed = [_EXTENSION_OF_ELEMENT.get(each.element.numpy_name) for each in self.vector_types]
        return frozenset(filter(None, [self.instruction.extension, *needed]))

    def reach(self, parameter: str) -> int | None:
        """How many of a source's lanes can matter, or None for vl. Undefined ones further on need no tracking."""
        instruction = self.instruction
        if instruction.cost is None or (parameter == "vd" and self.policy.keeps_tail):
            return EVERY_LANE
        if parameter == "vs1" and (instruction.flow is Flow.FOLDED or not instruction.takes_vl):
            return 1
        return EVERY_LANE if parameter == "vs2" and instruction.shape is across_lanes else None

    def declaration(self) -> str:
        parameters = ", ".join(f"{c_type.c_name} {name}".replace("* ", "*") for name, c_type in self.parameters)
        return f"{self.result.c_name if self.result else 'void'} {self.name}({parameters})"


def family_of(name: str) -> str:
    """What is left of a name's first word without its numbers: `vlseg3e8_v_u8m1x3` is of family `vlsege`."""
    return re.sub(r"\{.*?\}|\d", "", name).partition("_")[0]


_ROWS: dict[str, list[Instruction]] = {}
for _instruction in INSTRUCTIONS:
    _ROWS.setdefault(family_of(_instruction.mnemonic), []).append(_instruction)
FAMILIES = {family: rows for family, rows in _ROWS.items() if rows[0].has_intrinsic}


def rows_of(stem: str, fits: Callable[[VectorType], bool] = lambda _: True) -> Iterator[Prototype]:
    """The plainest prototype of an instruction for each base type that `fits`, whether or not C has a name for it."""
    for instruction in _ROWS.get(family_of(stem), ()):
        for form in instruction.forms:
            for base in filter(fits, instruction.types) if stem.endswith(f"_{form.name}") else ():
                prototype = next(_variants(instruction, form, base), None)
                if prototype is not None and prototype.stem == stem:
                    yield prototype


def prototypes_like(name: str) -> dict[str, Prototype]:
    """All prototypes in the family of `name`, by their own names."""
    family = family_of(name)
    return _prototypes_in(family) if family in FAMILIES else {}


def all_prototypes() -> Iterator[Prototype]:
    for family in FAMILIES:
        yield from _prototypes_in(family).values()


@cache
def _prototypes_in(family: str) -> dict[str, Prototype]:
    return {
        prototype.name: prototype
        for instruction in FAMILIES[family]
        for form in instruction.forms
        for base in instruction.types
        for prototype in _variants(instruction, form, base)
    }


def _variants(instruction: Instruction, form: Form, base: VectorType) -> Iterator[Prototype]:
    result = form.result(base) if form.result else None
    operands = tuple((name, c_type) for name, relation in form.operands.items() if (c_type := relation(base)))
    if len(operands) < len(form.operands) or (form.result and not result):
        return
    types = {"base": base, "result": result, **dict(operands)}
    mnemonic = instruction.mnemonic.format_map(types)
    stem = f"{mnemonic}_{form.name}" if form.name else mnemonic
    typed = f"{stem}_{form.suffix.format_map(types)}"
    # A float intrinsic rounds by frm as it stands, unless it is an `_rm` one. A fixed-point one is always told how.
    roundings = {"": None, "_rm": "frm"} if instruction.rounding == "frm" else {"": instruction.rounding}
    for infix, rounding in roundings.items():
        for policy in instruction.policies:
            variant = infix + policy.suffix
            yield Prototype(
                typed + variant, stem, variant, mnemonic, instruction, form, base, result, operands, policy, rounding
            )
