"""Encodings, written as the specification draws them: from the highest bit to the lowest.

    imm[12|10:5] rs2 rs1 000 imm[4:1|11] 1100011

`rd`, `rs1` and `rs2` are integer registers, and `fd`, `fs1`, `fs2` and `fs3` floating-point ones. With a prime, a
register has three bits and is one of numbers 8 to 15. `imm` is signed and `uimm` is not. A dot may be either bit.
"""

from typing import NamedTuple

from ....emulator.timing.rvv.work import FIRST_F
from .arithmetic import signed

DESTINATIONS = ("rd", "fd")
SOURCES = ("rs1", "rs2", "fs1", "fs2", "fs3")
REGISTERS = DESTINATIONS + SOURCES
_WIDTHS = dict.fromkeys(REGISTERS, 5) | {"rm": 3, "csr": 12, "order": 2, "pred": 4, "succ": 4}

Operands = dict[str, int]


class _Piece(NamedTuple):
    """`width` bits at `position` in the word, which belong at `shift` in an operand."""

    operand: str
    position: int
    width: int
    shift: int


class Encoding:
    def __init__(self, text: str) -> None:
        self.text = text
        self.mask = self.match = self.bits = 0
        self._pieces: list[_Piece] = []
        self._bases: Operands = {}
        self._sign_width = 0
        for token in reversed(text.split()):
            self._add(token)
        assert self.bits in (16, 32), text

    @property
    def operand_names(self) -> frozenset[str]:
        return frozenset(self._bases)

    def matches(self, word: int) -> bool:
        return word & self.mask == self.match

    def operands(self, word: int) -> Operands:
        found = dict(self._bases)
        for operand, position, width, shift in self._pieces:
            found[operand] += (word >> position & (1 << width) - 1) << shift
        if self._sign_width:
            found["imm"] = signed(found["imm"], self._sign_width)
        return found

    def _add(self, token: str) -> None:
        name, _, ranges = token.rstrip("]'").partition("[")
        if ranges:
            for span in reversed(ranges.split("|")):
                high, _, low = span.partition(":")
                self._add_piece("imm", int(high) - int(low or high) + 1, int(low or high))
                if name == "imm":
                    self._sign_width = max(self._sign_width, int(high) + 1)
        elif name in _WIDTHS:
            short = token.endswith("'")
            self._add_piece(name, 3 if short else _WIDTHS[name], 0)
            self._bases[name] = 8 * short + FIRST_F * name.startswith("f")
        else:
            self.mask |= int(token.replace("0", "1").replace(".", "0"), 2) << self.bits
            self.match |= int(token.replace(".", "0"), 2) << self.bits
            self.bits += len(token)

    def _add_piece(self, operand: str, width: int, shift: int) -> None:
        self._pieces.append(_Piece(operand, self.bits, width, shift))
        self._bases[operand] = 0
        self.bits += width
