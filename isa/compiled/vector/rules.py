"""The rules that make a word legal under a vtype. Numbers in brackets are sections of the specification."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

from ...rvv.encodings import OP_V, UNMASKED_BIT, VS2_FIELD, Encoding, encoding_of
from ...rvv.flow import Flow
from ...rvv.prototypes import Prototype, rows_of
from ...rvv.table import APART
from ...rvv.types import ELEN, MOST_REGISTERS, VectorType
from .registers import REGISTERS
from .vtype import Vtype
from .words import OP_CRYPTO

# These reach lane 0 of a single register (16.1, 16.2).
_IGNORING_LMUL = ("vmv.x.s", "vmv.s.x", "vfmv.f.s", "vfmv.s.f")
# Extensions that Lanescope does not model, by the funct3 and funct6 of their words.
_NOT_MODELLED = {
    ((0, 3, 4), (0b000001, 0b010100, 0b010101, 0b110101)): "Zvbb",
    ((2, 6), (0b001100, 0b001101)): "Zvbc",
}
_ZVBB_UNARY, _ZVBB_UNARY_CODES = (2, 0b010010), (0b01000, 0b01001, 0b01010, 0b01100, 0b01101, 0b01110)
_OTHER_REGISTER = "choose another destination register"


class IllegalError(Exception):
    """Its arguments are the rule that is broken, and what to do about it."""


class Operand(NamedTuple):
    """A vector operand: the name of its field, its first register and its type."""

    field: str
    first: int
    type: VectorType

    @property
    def per_field(self) -> int:
        return max(1, int(self.type.lmul))

    @property
    def stop(self) -> int:
        return self.first + self.per_field * self.type.fields

    def overlaps(self, other: "Operand") -> bool:
        return self.first < other.stop and other.first < self.stop

    def __str__(self) -> str:
        registers = f"v{self.first}" + (f"-v{self.stop - 1}" if self.stop > self.first + 1 else "")
        return "the mask v0" if self.field == "v0" else f"{self.field} ({registers})"


@cache
def prototype_under(encoding: Encoding, vtype: Vtype) -> Prototype:
    """The row's types under this vtype. There are none if an operand would be too wide, too narrow or too long."""
    sew = encoding.element_bits or vtype.sew
    ratio = sew if encoding.name in _IGNORING_LMUL else vtype.ratio
    fitting = rows_of(encoding.stem, lambda base: base.ratio == ratio and (base.is_mask or base.sew == sew))
    prototype = min(fitting, key=lambda each: each.base.element.is_float, default=None)
    if prototype is None:
        raise _why_no_types(encoding, vtype, sew)
    return prototype


def _why_no_types(encoding: Encoding, vtype: Vtype, sew: int) -> IllegalError:
    example = next(rows_of(encoding.stem, lambda base: base.sew == sew), None)
    if example is None:
        usable = sorted({each.base.sew for each in rows_of(encoding.stem)})
        if encoding.is_float and sew < usable[0]:
            rule = f"there are no {sew}-bit floats (13)"
        elif sew < usable[0]:
            rule = "its source would have elements of fewer than 8 bits (11.3)"
        elif "bf16" in encoding.name:
            rule = "bfloat16 has 16 bits (Zvfbfmin)"
        else:
            rule = f"an operand would have {2 * sew}-bit elements, and ELEN is {ELEN} (10.2, 10.3)"
        return IllegalError(rule, f"set SEW to {' or '.join(map(str, usable))}")
    widest = max(example.vector_types, key=lambda each: each.sew)
    if widest.sew > MOST_REGISTERS * vtype.ratio:
        rule = f"its {widest.sew}-bit operand would have EMUL = {widest.sew // vtype.ratio}, and 8 is the most (5.2)"
    else:
        emul, fields = max(1, sew // vtype.ratio), example.base.fields
        rule = f"{fields} fields with EMUL = {emul} need {fields * emul} registers, and 8 is the most (7.8)"
    return IllegalError(rule, "use a smaller LMUL")


def check_registers(prototype: Prototype, destination: Operand | None, sources: list[Operand]) -> None:
    """`sources` includes the mask, as field `v0`."""
    for operand in [destination, *sources] if destination else sources:
        if operand.first % operand.per_field:
            size = operand.per_field
            rule = f"{operand.field} is a group of {size} registers, and v{operand.first} is no multiple of {size}"
            raise IllegalError(f"{rule} (3.4.2)", f"use v0, v{size}, v{2 * size} and so on")
        if operand.stop > REGISTERS:
            raise IllegalError(f"the fields of {operand} run past v31 (7.8)", "start at a lower register")
    # A reduction writes one element, after it has read everything (14).
    if destination is not None and prototype.instruction.flow is not Flow.FOLDED:
        for source in sources:
            if source.field != "vd" and destination.overlaps(source):
                _check_overlap(prototype, destination, source)


def check_source_widths(sources: list[Operand]) -> None:
    for one, other in combinations(sources, 2):
        if one.overlaps(other) and one.type.sew != other.type.sew:
            rule = f"{one} and {other} read one register with two element widths, {one.type.sew} and {other.type.sew}"
            raise IllegalError(f"{rule} (5.2)", "copy one of them to another register")


def _check_overlap(prototype: Prototype, destination: Operand, source: Operand) -> None:
    overlap = f"the destination {destination} overlaps {source}"
    written, read = destination.type, source.type
    if source.field == "v0" and not written.is_mask:
        raise IllegalError(f"{overlap}, which only a mask or a reduction's result may (5.3)", _OTHER_REGISTER)
    if prototype.mnemonic in APART:
        raise IllegalError(
            f"{overlap}, which {prototype.mnemonic} forbids ({APART[prototype.mnemonic]})", _OTHER_REGISTER
        )
    if written.fields > 1:
        raise IllegalError(f"{overlap}, which an indexed segment load forbids (7.8.3)", _OTHER_REGISTER)
    if written.sew < read.sew and destination.first != source.first:
        rule = "a narrower destination may overlap only the lowest-numbered part of a source"
    elif written.sew > read.sew and read.lmul < 1:
        rule = "a wider destination may not overlap a source whose EMUL is below 1"
    elif written.sew > read.sew and destination.stop != source.stop:
        rule = "a source may overlap only the highest-numbered part of a wider destination"
    else:
        return
    raise IllegalError(f"{overlap}: {rule} (5.2)", _OTHER_REGISTER)


def why_reserved(bits: int) -> str:
    """For a word with a vector opcode that is no instruction."""
    if bits & 0x7F == OP_V and (near := encoding_of(bits & ~VS2_FIELD)) is not None:
        return f"the vs2 field of {near.name} must be 0"
    if (near := encoding_of(bits ^ UNMASKED_BIT)) is not None:
        return f"{near.name} {'always reads v0, so vm must be 0' if bits & UNMASKED_BIT else 'has no masked form'}"
    return "RVV 1.0 has no instruction with this encoding"


def extension_not_modelled(bits: int) -> str | None:
    funct3, funct6 = bits >> 12 & 0b111, bits >> 26
    if bits & 0x7F != OP_V:
        return "Zvk (vector cryptography)" if bits & 0x7F == OP_CRYPTO and funct3 == 2 else None
    if (funct3, funct6) == _ZVBB_UNARY and bits >> 15 & 0b11111 in _ZVBB_UNARY_CODES:
        return "Zvbb"
    return next((name for (forms, codes), name in _NOT_MODELLED.items() if funct3 in forms and funct6 in codes), None)
