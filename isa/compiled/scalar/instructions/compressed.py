"""C, the compressed instructions. Each is a 16-bit spelling of an ordinary one."""

from ..encoding import Encoding, Operands


class Compressed:
    """The encoding is reserved if the operand named by `nonzero` is zero."""

    def __init__(self, assembly: str, encoding: str, expansion: str, nonzero: str = "") -> None:
        self.name, _, self.syntax = assembly.partition(" ")
        self.encoding = Encoding(encoding)
        self.expansion = expansion
        self._nonzero = nonzero

    def allows(self, operands: Operands) -> bool:
        return operands.get(self._nonzero) != 0


# fmt: off
COMPRESSED = [
    Compressed("c.unimp",               "000 00000000 000 00", "unimp"),
    Compressed("c.addi4spn rd, sp, imm", "000 uimm[5:4|9:6|2|3] rd' 00", "addi rd, sp, imm", nonzero="imm"),
    Compressed("c.fld fd, imm(rs1)",    "001 uimm[5:3] rs1' uimm[7:6] fd' 00", "fld fd, imm(rs1)"),
    Compressed("c.lw rd, imm(rs1)",     "010 uimm[5:3] rs1' uimm[2|6] rd' 00", "lw rd, imm(rs1)"),
    Compressed("c.ld rd, imm(rs1)",     "011 uimm[5:3] rs1' uimm[7:6] rd' 00", "ld rd, imm(rs1)"),
    Compressed("c.fsd fs2, imm(rs1)",   "101 uimm[5:3] rs1' uimm[7:6] fs2' 00", "fsd fs2, imm(rs1)"),
    Compressed("c.sw rs2, imm(rs1)",    "110 uimm[5:3] rs1' uimm[2|6] rs2' 00", "sw rs2, imm(rs1)"),
    Compressed("c.sd rs2, imm(rs1)",    "111 uimm[5:3] rs1' uimm[7:6] rs2' 00", "sd rs2, imm(rs1)"),

    Compressed("c.nop",                 "000 0 00000 00000 01", "addi zero, zero, 0"),
    Compressed("c.addi rd, imm",        "000 imm[5] rd imm[4:0] 01", "addi rd, rd, imm"),
    Compressed("c.addiw rd, imm",       "001 imm[5] rd imm[4:0] 01", "addiw rd, rd, imm", nonzero="rd"),
    Compressed("c.li rd, imm",          "010 imm[5] rd imm[4:0] 01", "addi rd, zero, imm"),
    Compressed("c.addi16sp sp, imm",    "011 imm[9] 00010 imm[4|6|8:7|5] 01", "addi sp, sp, imm", nonzero="imm"),
    Compressed("c.lui rd, upper",       "011 imm[17] rd imm[16:12] 01", "lui rd, imm", nonzero="imm"),
    Compressed("c.srli rd, imm",        "100 uimm[5] 00 rd' uimm[4:0] 01", "srli rd, rd, imm"),
    Compressed("c.srai rd, imm",        "100 uimm[5] 01 rd' uimm[4:0] 01", "srai rd, rd, imm"),
    Compressed("c.andi rd, imm",        "100 imm[5] 10 rd' imm[4:0] 01", "andi rd, rd, imm"),
    Compressed("c.sub rd, rs2",         "100 0 11 rd' 00 rs2' 01", "sub rd, rd, rs2"),
    Compressed("c.xor rd, rs2",         "100 0 11 rd' 01 rs2' 01", "xor rd, rd, rs2"),
    Compressed("c.or rd, rs2",          "100 0 11 rd' 10 rs2' 01", "or rd, rd, rs2"),
    Compressed("c.and rd, rs2",         "100 0 11 rd' 11 rs2' 01", "and rd, rd, rs2"),
    Compressed("c.subw rd, rs2",        "100 1 11 rd' 00 rs2' 01", "subw rd, rd, rs2"),
    Compressed("c.addw rd, rs2",        "100 1 11 rd' 01 rs2' 01", "addw rd, rd, rs2"),
    Compressed("c.j target",            "101 imm[11|4|9:8|10|6|7|3:1|5] 01", "jal zero, imm"),
    Compressed("c.beqz rs1, target",    "110 imm[8|4:3] rs1' imm[7:6|2:1|5] 01", "beq rs1, zero, imm"),
    Compressed("c.bnez rs1, target",    "111 imm[8|4:3] rs1' imm[7:6|2:1|5] 01", "bne rs1, zero, imm"),

    Compressed("c.slli rd, imm",        "000 uimm[5] rd uimm[4:0] 10", "slli rd, rd, imm"),
    Compressed("c.fldsp fd, imm(sp)",   "001 uimm[5] fd uimm[4:3|8:6] 10", "fld fd, imm(sp)"),
    Compressed("c.lwsp rd, imm(sp)",    "010 uimm[5] rd uimm[4:2|7:6] 10", "lw rd, imm(sp)", nonzero="rd"),
    Compressed("c.ldsp rd, imm(sp)",    "011 uimm[5] rd uimm[4:3|8:6] 10", "ld rd, imm(sp)", nonzero="rd"),
    Compressed("c.jr rs1",              "100 0 rs1 00000 10", "jalr zero, 0(rs1)", nonzero="rs1"),
    Compressed("c.mv rd, rs2",          "100 0 rd rs2 10", "add rd, zero, rs2", nonzero="rs2"),
    Compressed("c.ebreak",              "100 1 00000 00000 10", "ebreak"),
    Compressed("c.jalr rs1",            "100 1 rs1 00000 10", "jalr ra, 0(rs1)"),
    Compressed("c.add rd, rs2",         "100 1 rd rs2 10", "add rd, rd, rs2"),
    Compressed("c.fsdsp fs2, imm(sp)",  "101 uimm[5:3|8:6] fs2 10", "fsd fs2, imm(sp)"),
    Compressed("c.swsp rs2, imm(sp)",   "110 uimm[5:2|7:6] rs2 10", "sw rs2, imm(sp)"),
    Compressed("c.sdsp rs2, imm(sp)",   "111 uimm[5:3|8:6] rs2 10", "sd rs2, imm(sp)"),
]
# fmt: on
