"""From a word to its row of the table, and to assembly text."""

import re
from functools import cache, lru_cache

from .arithmetic import ALL
from .definition import Definition, Instruction
from .encoding import REGISTERS, Operands
from .float_form import ROUNDING_NAMES, Float
from .instructions import COMPRESSED, DEFINITIONS
from .instructions.compressed import Compressed
from .registers import CSR_NAMES, NAMES

_WORD = re.compile(r"[\w.]+")
_ORDERS = ("", ".rl", ".aq", ".aqrl")


def decode(word: int, pc: int) -> Instruction | None:
    """None unless `word` is a scalar instruction. A compressed one has 16 bits, and is given as its expansion."""
    match _row_of(word):
        case None:
            return None
        case Compressed() as row, operands:
            name, *arguments = _WORD.findall(row.expansion)
            known = {register: NAMES.index(register) for register in ("zero", "ra", "sp")} | {"0": 0} | operands
            order = ({"target": "imm", "upper": "imm"}.get(each, each) for each in DEFINITIONS[name].shown_operands)
            expanded = dict(zip(order, (known[each] for each in arguments), strict=True))
            return Instruction(DEFINITIONS[name], expanded, word, pc)
        case Definition() as row, operands:
            return Instruction(row, operands, word, pc)


def disassemble(word: int, pc: int) -> str | None:
    """As llvm-objdump prints it without aliases, or None if `word` is no scalar instruction."""
    if (found := _row_of(word)) is None:
        return None
    row, operands = found
    syntax = row.syntax
    if isinstance(row, Float) and row.never_rounds and not operands["rm"]:
        syntax = syntax.removesuffix(", rm")
    text = _WORD.sub(lambda name: operand_text(name[0], operands, pc), syntax)
    return f"{row.name}{_ORDERS[operands.get('order', 0)]} {text}".rstrip()


def operand_text(name: str, operands: Operands, pc: int) -> str:
    match name:
        case _ if name in REGISTERS:
            return NAMES[operands[name]]
        case "imm":
            return str(operands["imm"])
        case "upper":
            return str(operands["imm"] >> 12 & 0xFFFFF)
        case "target":
            return hex(pc + operands["imm"] & ALL)
        case "rm":
            return ROUNDING_NAMES[operands["rm"]]
        case "csr":
            return CSR_NAMES.get(operands["csr"], str(operands["csr"]))
        case "pred" | "succ":
            return "".join(kind for place, kind in enumerate("iorw") if operands[name] & 8 >> place) or "0"
    return name


@lru_cache(maxsize=1 << 16)
def _row_of(word: int) -> tuple[Definition | Compressed, Operands] | None:
    for row in _candidates(word & 0x7F if word & 3 == 3 else word & 3):
        if row.encoding.matches(word):
            operands = row.encoding.operands(word)
            return (row, operands) if row.allows(operands) else None
    return None


@cache
def _candidates(opcode: int) -> list[Definition | Compressed]:
    """Where two encodings overlap, the one with more fixed bits wins."""
    rows, mask = (DEFINITIONS.values(), 0x7F) if opcode & 3 == 3 else (COMPRESSED, 3)
    matching = [row for row in rows if row.encoding.match & mask == opcode]
    return sorted(matching, key=lambda row: -row.encoding.mask.bit_count())
