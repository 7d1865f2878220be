"""Zba (addresses), Zbb (basic bit manipulation), Zbs (single bits) and Zicond (conditional zero)."""

from ..flow import bitwise, carried, chosen, counted, shifted
from ..integer_forms import Compute

# fmt: off
ROWS = [
    Compute("sh1add",    "0010000 rs2 rs1 010 rd 0110011", "rs1 * 2 + rs2", carried, "Index 2-byte elements."),
    Compute("sh2add",    "0010000 rs2 rs1 100 rd 0110011", "rs1 * 4 + rs2", carried, "Index 4-byte elements."),
    Compute("sh3add",    "0010000 rs2 rs1 110 rd 0110011", "rs1 * 8 + rs2", carried, "Index 8-byte elements."),
    Compute("add.uw",    "0000100 rs2 rs1 000 rd 0111011", "unsigned_word(rs1) + rs2", carried,
            "Add an unsigned word."),
    Compute("sh1add.uw", "0010000 rs2 rs1 010 rd 0111011", "unsigned_word(rs1) * 2 + rs2", carried,
            "Index 2-byte elements by an unsigned word."),
    Compute("sh2add.uw", "0010000 rs2 rs1 100 rd 0111011", "unsigned_word(rs1) * 4 + rs2", carried,
            "Index 4-byte elements by an unsigned word."),
    Compute("sh3add.uw", "0010000 rs2 rs1 110 rd 0111011", "unsigned_word(rs1) * 8 + rs2", carried,
            "Index 8-byte elements by an unsigned word."),
    Compute("slli.uw",   "000010 uimm[5:0] rs1 001 rd 0011011", "unsigned_word(rs1) << imm", bitwise,
            "Shift an unsigned word left."),

    Compute("andn",   "0100000 rs2 rs1 111 rd 0110011", "rs1 & ~rs2", bitwise, "And with the complement."),
    Compute("orn",    "0100000 rs2 rs1 110 rd 0110011", "rs1 | ~rs2", bitwise, "Or with the complement."),
    Compute("xnor",   "0100000 rs2 rs1 100 rd 0110011", "~(rs1 ^ rs2)", bitwise, "Set the bits that agree."),
    Compute("min",    "0000101 rs2 rs1 100 rd 0110011", "min(signed(rs1), signed(rs2))", chosen, "The lesser."),
    Compute("minu",   "0000101 rs2 rs1 101 rd 0110011", "min(rs1, rs2)", chosen, "The lesser, unsigned."),
    Compute("max",    "0000101 rs2 rs1 110 rd 0110011", "max(signed(rs1), signed(rs2))", chosen, "The greater."),
    Compute("maxu",   "0000101 rs2 rs1 111 rd 0110011", "max(rs1, rs2)", chosen, "The greater, unsigned."),

    Compute("clz",    "0110000 00000 rs1 001 rd 0010011", "64 - rs1.bit_length()", counted, "Count leading zeros."),
    Compute("ctz",    "0110000 00001 rs1 001 rd 0010011", "trailing_zeros(rs1, 64)", counted, "Count trailing zeros."),
    Compute("cpop",   "0110000 00010 rs1 001 rd 0010011", "rs1.bit_count()", counted, "Count ones."),
    Compute("clzw",   "0110000 00000 rs1 001 rd 0011011", "32 - unsigned_word(rs1).bit_length()", counted,
            "Count a word's leading zeros."),
    Compute("ctzw",   "0110000 00001 rs1 001 rd 0011011", "trailing_zeros(rs1, 32)", counted,
            "Count a word's trailing zeros."),
    Compute("cpopw",  "0110000 00010 rs1 001 rd 0011011", "unsigned_word(rs1).bit_count()", counted,
            "Count a word's ones."),

    Compute("sext.b", "0110000 00100 rs1 001 rd 0010011", "signed(rs1, 8)", bitwise, "Sign-extend a byte."),
    Compute("sext.h", "0110000 00101 rs1 001 rd 0010011", "signed(rs1, 16)", bitwise, "Sign-extend 16 bits."),
    Compute("zext.h", "0000100 00000 rs1 100 rd 0111011", "rs1 & 0xFFFF", bitwise, "Zero-extend 16 bits."),
    Compute("orc.b",  "0010100 00111 rs1 101 rd 0010011", "fill_nonzero_bytes(rs1)", bitwise,
            "Turn each nonzero byte to all ones."),
    Compute("rev8",   "0110101 11000 rs1 101 rd 0010011", "reverse_bytes(rs1)", bitwise, "Reverse the bytes."),

    Compute("rol",    "0110000 rs2 rs1 001 rd 0110011", "rotate_right(rs1, -rs2, 64)", shifted, "Rotate left."),
    Compute("ror",    "0110000 rs2 rs1 101 rd 0110011", "rotate_right(rs1, rs2, 64)", shifted, "Rotate right."),
    Compute("rori",   "011000 uimm[5:0] rs1 101 rd 0010011", "rotate_right(rs1, imm, 64)", bitwise, "Rotate right."),
    Compute("rolw",   "0110000 rs2 rs1 001 rd 0111011", "word(rotate_right(rs1, -rs2, 32))", shifted,
            "Rotate a word left."),
    Compute("rorw",   "0110000 rs2 rs1 101 rd 0111011", "word(rotate_right(rs1, rs2, 32))", shifted,
            "Rotate a word right."),
    Compute("roriw",  "0110000 uimm[4:0] rs1 101 rd 0011011", "word(rotate_right(rs1, imm, 32))", bitwise,
            "Rotate a word right."),

    Compute("bclr",   "0100100 rs2 rs1 001 rd 0110011", "rs1 & ~(1 << (rs2 & 63))", shifted, "Clear one bit."),
    Compute("bext",   "0100100 rs2 rs1 101 rd 0110011", "rs1 >> (rs2 & 63) & 1", shifted, "Extract one bit."),
    Compute("binv",   "0110100 rs2 rs1 001 rd 0110011", "rs1 ^ 1 << (rs2 & 63)", shifted, "Invert one bit."),
    Compute("bset",   "0010100 rs2 rs1 001 rd 0110011", "rs1 | 1 << (rs2 & 63)", shifted, "Set one bit."),
    Compute("bclri",  "010010 uimm[5:0] rs1 001 rd 0010011", "rs1 & ~(1 << imm)", bitwise, "Clear one bit."),
    Compute("bexti",  "010010 uimm[5:0] rs1 101 rd 0010011", "rs1 >> imm & 1", bitwise, "Extract one bit."),
    Compute("binvi",  "011010 uimm[5:0] rs1 001 rd 0010011", "rs1 ^ 1 << imm", bitwise, "Invert one bit."),
    Compute("bseti",  "001010 uimm[5:0] rs1 001 rd 0010011", "rs1 | 1 << imm", bitwise, "Set one bit."),

    Compute("czero.eqz", "0000111 rs2 rs1 101 rd 0110011", "0 if rs2 == 0 else rs1", bitwise, "Zero if rs2 is zero."),
    Compute("czero.nez", "0000111 rs2 rs1 111 rd 0110011", "0 if rs2 != 0 else rs1", bitwise,
            "Zero unless rs2 is zero."),
]
# fmt: on
