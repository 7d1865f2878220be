"""Takes instruction words apart, and spells them as llvm-objdump does without aliases."""

from typing import NamedTuple

from ....emulator.timing.rvv.work import FIRST_F
from ...rvv.encodings import LOAD_FP, OP_V, STORE_FP, WIDTH_CODES, encoding_of, field_of
from ..scalar.registers import NAMES
from .vtype import Vtype

VECTOR_CSRS = {
    0x008: "vstart",
    0x009: "vxsat",
    0x00A: "vxrm",
    0x00F: "vcsr",
    0xC20: "vl",
    0xC21: "vtype",
    0xC22: "vlenb",
}
OP_CRYPTO = 0b1110111
_SYSTEM, _CONFIGURE = 0b1110011, 0b111
_CSR_NAMES = {1: "csrrw", 2: "csrrs", 3: "csrrc", 5: "csrrwi", 6: "csrrsi", 7: "csrrci"}


class Word(NamedTuple):
    """An instruction's mnemonic, and the text of each operand under the name of its field."""

    bits: int
    name: str
    operands: dict[str, str]

    def field(self, operand: str) -> int:
        return field_of(self.bits, operand)

    @property
    def immediate_vtype(self) -> int:
        return _immediate_vtype(self.bits, self.name)

    def __str__(self) -> str:
        return f"{self.name} {', '.join(self.operands.values())}"


def has_vector_opcode(bits: int) -> bool:
    opcode = bits & 0x7F
    return opcode in (OP_V, OP_CRYPTO) or (opcode in (LOAD_FP, STORE_FP) and bits >> 12 & 0b111 in WIDTH_CODES.values())


def parse(bits: int) -> Word | None:
    """None for a word that is no vector instruction, or a reserved one."""
    opcode, funct3 = bits & 0x7F, bits >> 12 & 0b111
    if opcode == _SYSTEM and funct3 in _CSR_NAMES and bits >> 20 in VECTOR_CSRS:
        source = "uimm" if _CSR_NAMES[funct3].endswith("i") else "rs1"
        operands = _texts(bits, "rd") | {"csr": VECTOR_CSRS[bits >> 20]} | _texts(bits, source)
        return Word(bits, _CSR_NAMES[funct3], operands)
    if opcode == OP_V and funct3 == _CONFIGURE:
        return _configuration(bits)
    encoding = encoding_of(bits) if has_vector_opcode(bits) else None
    if encoding is None:
        return None
    mask = {"vm": "v0.t"} if encoding.is_masked(bits) else {}
    return Word(bits, encoding.name, _texts(bits, *encoding.syntax) | mask)


def disassemble(word: int) -> str | None:
    """None if `word` is no vector instruction."""
    parsed = parse(word)
    return None if parsed is None else str(parsed)


def _configuration(bits: int) -> Word | None:
    if bits >> 30 == 0b10:
        return None if bits >> 25 & 0b11111 else Word(bits, "vsetvl", _texts(bits, "rd", "rs1", "rs2"))
    name, length = ("vsetivli", "uimm") if bits >> 31 else ("vsetvli", "rs1")
    vtype = _immediate_vtype(bits, name)
    return Word(bits, name, _texts(bits, "rd", length) | {"vtype": str(Vtype.of(vtype) or vtype)})


def _immediate_vtype(bits: int, name: str) -> int:
    return bits >> 20 & (0x3FF if name == "vsetivli" else 0x7FF)


def _texts(bits: int, *operands: str) -> dict[str, str]:
    return {operand: _text(operand, field_of(bits, operand)) for operand in operands}


def _text(operand: str, number: int) -> str:
    match operand[0]:
        case "v":
            return f"v{number}"
        case "r":
            return NAMES[number]
        case "f":
            return NAMES[FIRST_F + number]
        case "(":
            return f"({NAMES[number]})"
        case _:
            return str(number)
