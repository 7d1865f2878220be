"""RV64I, the base integer instructions. A name that ends in `w` works on the low 32 bits."""

from ..flow import bitwise, carried, carried_word, equated, shifted
from ..integer_forms import Branch, Compute, Jump
from ..memory_forms import Load, Store

# fmt: off
ROWS = [
    Compute("lui",   "imm[31:12] rd 0110111", "imm", bitwise,
            "Load a constant's upper 20 bits.", syntax="rd, upper"),
    Compute("auipc", "imm[31:12] rd 0010111", "pc + imm", bitwise,
            "Add a constant's upper 20 bits to this instruction's address.", syntax="rd, upper"),

    Compute("addi",  "imm[11:0] rs1 000 rd 0010011", "rs1 + imm", carried, "Add a constant."),
    Compute("slti",  "imm[11:0] rs1 010 rd 0010011", "signed(rs1) < imm", bitwise, "1 if below a constant."),
    Compute("sltiu", "imm[11:0] rs1 011 rd 0010011", "rs1 < imm % 2**64", bitwise, "1 if below a constant, unsigned."),
    Compute("xori",  "imm[11:0] rs1 100 rd 0010011", "rs1 ^ imm", bitwise, "Exclusive or with a constant."),
    Compute("ori",   "imm[11:0] rs1 110 rd 0010011", "rs1 | imm", bitwise, "Or with a constant."),
    Compute("andi",  "imm[11:0] rs1 111 rd 0010011", "rs1 & imm", bitwise, "And with a constant."),
    Compute("addiw", "imm[11:0] rs1 000 rd 0011011", "word(rs1 + imm)", carried_word, "Add a constant to a word."),

    Compute("slli",  "000000 uimm[5:0] rs1 001 rd 0010011", "rs1 << imm", bitwise, "Shift left."),
    Compute("srli",  "000000 uimm[5:0] rs1 101 rd 0010011", "rs1 >> imm", bitwise, "Shift right, bringing in zeros."),
    Compute("srai",  "010000 uimm[5:0] rs1 101 rd 0010011", "signed(rs1) >> imm", bitwise,
            "Shift right, copying the sign."),
    Compute("slliw", "0000000 uimm[4:0] rs1 001 rd 0011011", "word(rs1 << imm)", bitwise, "Shift a word left."),
    Compute("srliw", "0000000 uimm[4:0] rs1 101 rd 0011011", "word(unsigned_word(rs1) >> imm)", bitwise,
            "Shift a word right, bringing in zeros."),
    Compute("sraiw", "0100000 uimm[4:0] rs1 101 rd 0011011", "word(rs1) >> imm", bitwise,
            "Shift a word right, copying the sign."),

    Compute("add",   "0000000 rs2 rs1 000 rd 0110011", "rs1 + rs2", carried, "Add. Overflow wraps."),
    Compute("sub",   "0100000 rs2 rs1 000 rd 0110011", "rs1 - rs2", carried, "Subtract. Overflow wraps."),
    Compute("slt",   "0000000 rs2 rs1 010 rd 0110011", "signed(rs1) < signed(rs2)", bitwise, "1 if less, else 0."),
    Compute("sltu",  "0000000 rs2 rs1 011 rd 0110011", "rs1 < rs2", bitwise, "1 if less, unsigned, else 0."),
    Compute("xor",   "0000000 rs2 rs1 100 rd 0110011", "rs1 ^ rs2", bitwise, "Exclusive or."),
    Compute("or",    "0000000 rs2 rs1 110 rd 0110011", "rs1 | rs2", bitwise, "Or."),
    Compute("and",   "0000000 rs2 rs1 111 rd 0110011", "rs1 & rs2", bitwise, "And."),
    Compute("sll",   "0000000 rs2 rs1 001 rd 0110011", "rs1 << (rs2 & 63)", shifted, "Shift left."),
    Compute("srl",   "0000000 rs2 rs1 101 rd 0110011", "rs1 >> (rs2 & 63)", shifted, "Shift right, bringing in zeros."),
    Compute("sra",   "0100000 rs2 rs1 101 rd 0110011", "signed(rs1) >> (rs2 & 63)", shifted,
            "Shift right, copying the sign."),

    Compute("addw",  "0000000 rs2 rs1 000 rd 0111011", "word(rs1 + rs2)", carried_word, "Add words."),
    Compute("subw",  "0100000 rs2 rs1 000 rd 0111011", "word(rs1 - rs2)", carried_word, "Subtract words."),
    Compute("sllw",  "0000000 rs2 rs1 001 rd 0111011", "word(rs1 << (rs2 & 31))", shifted, "Shift a word left."),
    Compute("srlw",  "0000000 rs2 rs1 101 rd 0111011", "word(unsigned_word(rs1) >> (rs2 & 31))", shifted,
            "Shift a word right, bringing in zeros."),
    Compute("sraw",  "0100000 rs2 rs1 101 rd 0111011", "word(rs1) >> (rs2 & 31)", shifted,
            "Shift a word right, copying the sign."),

    Jump("jal",  "imm[20|10:1|11|19:12] rd 1101111", "pc + imm", "Jump, or call.", "rd, target"),
    Jump("jalr", "imm[11:0] rs1 000 rd 1100111", "(rs1 + imm) & ~1", "Jump, call or return through a register.",
         "rd, imm(rs1)"),

    Branch("beq",  "imm[12|10:5] rs2 rs1 000 imm[4:1|11] 1100011", "rs1 == rs2", equated, "Branch if equal."),
    Branch("bne",  "imm[12|10:5] rs2 rs1 001 imm[4:1|11] 1100011", "rs1 != rs2", equated, "Branch if not equal."),
    Branch("blt",  "imm[12|10:5] rs2 rs1 100 imm[4:1|11] 1100011", "signed(rs1) < signed(rs2)", bitwise,
           "Branch if less."),
    Branch("bge",  "imm[12|10:5] rs2 rs1 101 imm[4:1|11] 1100011", "signed(rs1) >= signed(rs2)", bitwise,
           "Branch if greater or equal."),
    Branch("bltu", "imm[12|10:5] rs2 rs1 110 imm[4:1|11] 1100011", "rs1 < rs2", bitwise, "Branch if less, unsigned."),
    Branch("bgeu", "imm[12|10:5] rs2 rs1 111 imm[4:1|11] 1100011", "rs1 >= rs2", bitwise,
           "Branch if greater or equal, unsigned."),

    Load("lb",  "imm[11:0] rs1 000 rd 0000011", "int8", "Load a byte, and extend its sign."),
    Load("lh",  "imm[11:0] rs1 001 rd 0000011", "int16", "Load 16 bits, and extend their sign."),
    Load("lw",  "imm[11:0] rs1 010 rd 0000011", "int32", "Load 32 bits, and extend their sign."),
    Load("ld",  "imm[11:0] rs1 011 rd 0000011", "int64", "Load 64 bits."),
    Load("lbu", "imm[11:0] rs1 100 rd 0000011", "uint8", "Load a byte, and extend it with zeros."),
    Load("lhu", "imm[11:0] rs1 101 rd 0000011", "uint16", "Load 16 bits, and extend them with zeros."),
    Load("lwu", "imm[11:0] rs1 110 rd 0000011", "uint32", "Load 32 bits, and extend them with zeros."),

    Store("sb", "imm[11:5] rs2 rs1 000 imm[4:0] 0100011", "int8", "Store the low byte."),
    Store("sh", "imm[11:5] rs2 rs1 001 imm[4:0] 0100011", "int16", "Store the low 16 bits."),
    Store("sw", "imm[11:5] rs2 rs1 010 imm[4:0] 0100011", "int32", "Store the low 32 bits."),
    Store("sd", "imm[11:5] rs2 rs1 011 imm[4:0] 0100011", "int64", "Store 64 bits."),
]
# fmt: on
