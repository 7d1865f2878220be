"""M, multiplication and division. Neither a zero divisor nor an overflow traps."""

from ..flow import mixed, mixed_word, multiplied
from ..integer_forms import Compute

# fmt: off
ROWS = [
    Compute("mul",    "0000001 rs2 rs1 000 rd 0110011", "rs1 * rs2", multiplied,
            "The low half of a product.", "multiply"),
    Compute("mulh",   "0000001 rs2 rs1 001 rd 0110011", "signed(rs1) * signed(rs2) >> 64", mixed,
            "The high half of a signed product.", "multiply"),
    Compute("mulhsu", "0000001 rs2 rs1 010 rd 0110011", "signed(rs1) * rs2 >> 64", mixed,
            "The high half of signed times unsigned.", "multiply"),
    Compute("mulhu",  "0000001 rs2 rs1 011 rd 0110011", "rs1 * rs2 >> 64", mixed,
            "The high half of an unsigned product.", "multiply"),
    Compute("mulw",   "0000001 rs2 rs1 000 rd 0111011", "word(rs1 * rs2)", multiplied,
            "Multiply words.", "multiply"),

    Compute("div",    "0000001 rs2 rs1 100 rd 0110011", "trunc_div(signed(rs1), signed(rs2))", mixed,
            "Divide, rounding towards zero. A zero divisor gives -1.", "divide"),
    Compute("divu",   "0000001 rs2 rs1 101 rd 0110011", "trunc_div(rs1, rs2)", mixed,
            "Divide, unsigned. A zero divisor gives all ones.", "divide"),
    Compute("rem",    "0000001 rs2 rs1 110 rd 0110011", "trunc_rem(signed(rs1), signed(rs2))", mixed,
            "The remainder, which has the dividend's sign. A zero divisor gives the dividend.", "divide"),
    Compute("remu",   "0000001 rs2 rs1 111 rd 0110011", "trunc_rem(rs1, rs2)", mixed,
            "The remainder, unsigned. A zero divisor gives the dividend.", "divide"),
    Compute("divw",   "0000001 rs2 rs1 100 rd 0111011", "word(trunc_div(word(rs1), word(rs2)))", mixed_word,
            "Divide words, rounding towards zero.", "divide"),
    Compute("divuw",  "0000001 rs2 rs1 101 rd 0111011", "word(trunc_div(unsigned_word(rs1), unsigned_word(rs2)))",
            mixed_word, "Divide unsigned words.", "divide"),
    Compute("remw",   "0000001 rs2 rs1 110 rd 0111011", "trunc_rem(word(rs1), word(rs2))", mixed_word,
            "The remainder of words.", "divide"),
    Compute("remuw",  "0000001 rs2 rs1 111 rd 0111011", "word(trunc_rem(unsigned_word(rs1), unsigned_word(rs2)))",
            mixed_word, "The remainder of unsigned words.", "divide"),
]
# fmt: on
