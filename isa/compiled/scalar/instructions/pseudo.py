"""The assembler's own mnemonics, and what each stands for. Only `explain` needs them."""

_CONDITIONS = {"eq": "beq rs, zero", "ne": "bne rs, zero", "le": "bge zero, rs"}
_CONDITIONS |= {"ge": "bge rs, zero", "lt": "blt rs, zero", "gt": "blt zero, rs"}
_MIRRORED = {"bgt": "blt", "ble": "bge", "bgtu": "bltu", "bleu": "bgeu"}
_SIGNS = {"fmv": "fsgnj", "fneg": "fsgnjn", "fabs": "fsgnjx"}
_FLOAT_CSRS = {"csr": "fcsr", "rm": "frm", "flags": "fflags"}

PSEUDO = {
    "nop": "addi zero, zero, 0",
    "li rd, constant": "addi rd, zero, constant; a larger constant takes lui, addiw and slli as well",
    "lla rd, symbol": "auipc rd, upper; addi rd, rd, lower",
    "la rd, symbol": "lla rd, symbol; position-independent code loads the address from a table instead",
    "mv rd, rs": "addi rd, rs, 0",
    "not rd, rs": "xori rd, rs, -1",
    "neg rd, rs": "sub rd, zero, rs",
    "negw rd, rs": "subw rd, zero, rs",
    "sext.w rd, rs": "addiw rd, rs, 0",
    "zext.b rd, rs": "andi rd, rs, 255",
    "zext.w rd, rs": "add.uw rd, rs, zero",
    "seqz rd, rs": "sltiu rd, rs, 1",
    "snez rd, rs": "sltu rd, zero, rs",
    "sltz rd, rs": "slt rd, rs, zero",
    "sgtz rd, rs": "slt rd, zero, rs",
    "sgt rd, rs1, rs2": "slt rd, rs2, rs1",
    "sgtu rd, rs1, rs2": "sltu rd, rs2, rs1",
    "j target": "jal zero, target",
    "jr rs": "jalr zero, 0(rs)",
    "ret": "jalr zero, 0(ra)",
    "call symbol": "auipc ra, upper; jalr ra, lower(ra)",
    "tail symbol": "auipc t1, upper; jalr zero, lower(t1)",
    "csrr rd, csr": "csrrs rd, csr, zero",
    **{f"b{name}z rs, target": f"{test}, target" for name, test in _CONDITIONS.items()},
    **{f"{name} rs1, rs2, target": f"{real} rs2, rs1, target" for name, real in _MIRRORED.items()},
    **{f"{name}.{size} fd, fs": f"{real}.{size} fd, fs, fs" for name, real in _SIGNS.items() for size in "hsd"},
    **{f"fg{test}.{size} rd, fs1, fs2": f"fl{test}.{size} rd, fs2, fs1" for test in "te" for size in "hsd"},
    **{f"csr{action} csr, rs": f"csrr{action} zero, csr, rs" for action in "wsc"},
    **{f"csr{action}i csr, imm": f"csrr{action}i zero, csr, imm" for action in "wsc"},
    **{f"rd{counter} rd": f"csrrs rd, {counter}, zero" for counter in ("cycle", "time", "instret")},
    **{f"fr{name} rd": f"csrrs rd, {csr}, zero" for name, csr in _FLOAT_CSRS.items()},
    **{f"fs{name} rd, rs": f"csrrw rd, {csr}, rs" for name, csr in _FLOAT_CSRS.items()},
    **{f"fs{name}i rd, imm": f"csrrwi rd, {_FLOAT_CSRS[name]}, imm" for name in ("rm", "flags")},
}
