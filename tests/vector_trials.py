"""Single instruction words on random registers, run both by Lanescope and by QEMU."""

import subprocess
from typing import NamedTuple

import numpy as np
from lanescope.isa.rvv.encodings import FIELDS, OP_V, Encoding

# A trial is an array of bytes: these 64-bit numbers, the 32 registers, and then memory.
HEADER = ("stub", "vtype", "avl", "scalar", "float", "fcsr", "vcsr", "vstart", "rd", "fd", "vl", "trapped")
REGISTERS_AT = 8 * len(HEADER)
MEMORY_REGISTERS = 320  # Its size, in registers. The address is that of its middle.
_A0, _A1, _A2, _FA0, _FA1 = 10, 11, 12, 10, 11

_HARNESS = """
.option norvc
.macro groups op
    .irp n, 0, 8, 16, 24
    \\op v\\n, (t2)
    add t2, t2, t1
    .endr
.endm
.text
.globl trial, _start
.type trial, @function
trial:
    mv t6, a0
    csrr t0, vlenb
    slli t1, t0, 3
    addi t2, t6, {registers}
    groups vl8re8.v
    li a0, {memory} / 2
    mul a0, a0, t0
    add a0, a0, t2
    ld t2, {avl}(t6); ld t3, {vtype}(t6); vsetvl zero, t2, t3
    ld t2, {fcsr}(t6); csrw fcsr, t2
    ld t2, {vcsr}(t6); csrw vcsr, t2
    ld t2, {vstart}(t6); csrw vstart, t2
    ld a1, {scalar}(t6); ld a2, {rd}(t6); fld fa0, {float}(t6); fld fa1, {fd}(t6)
    ld t2, {stub}(t6); lla t3, stubs; add t2, t2, t3; jr t2
done:
    csrrw t2, vstart, zero; sd t2, {vstart}(t6)
    csrr t2, fcsr; sd t2, {fcsr}(t6)
    csrr t2, vcsr; sd t2, {vcsr}(t6)
    csrr t2, vtype; sd t2, {vtype}(t6)
    csrr t2, vl; sd t2, {vl}(t6)
    sd a2, {rd}(t6); fsd fa1, {fd}(t6)
    addi t2, t6, {registers}
    groups vs8r.v
    ret

// For QEMU: answer each trial on standard input, and note a SIGILL in it.
_start:
    li a0, 4; lla a1, action; li a2, 0; li a3, 8; li a7, 134; ecall
    csrr s1, vlenb; li t0, 32 + {memory}; mul s1, s1, t0; addi s1, s1, {registers}
1:  li a0, 0; lla a1, record; mv a2, s1; li a7, 63; ecall
    bne a0, s1, 2f
    lla a0, record; call trial
    li a0, 1; lla a1, record; mv a2, s1; li a7, 64; ecall
    j 1b
2:  li a7, 93; ecall
on_sigill:
    sd a0, {trapped}(t6)
    ld t0, 176(a2); addi t0, t0, 4; sd t0, 176(a2)
    ret
.data
.balign 8
action: .quad on_sigill, 4, 0
.bss
.balign 64
record: .zero 65536
.text
stubs:
"""


class Trial(NamedTuple):
    word: int
    data: np.ndarray


def header_of(data):
    return data[:REGISTERS_AT].view([(name, "u8") for name in HEADER])[0]


def program_text(words):
    places = {name: 8 * index for index, name in enumerate(HEADER)}
    stubs = "".join(f".word {word:#x}; j done\n" for word in words)
    return _HARNESS.format(registers=REGISTERS_AT, memory=MEMORY_REGISTERS, **places) + stubs


def random_word(encoding: Encoding, rng):
    """Register numbers lean towards the aligned, so that many words are legal and many only just fail."""
    word = encoding.pattern | int(rng.integers(1 << 32)) & ~encoding.fixed
    choices = {"(rs1)": [_A0], "rs1": [0, *[_A1] * 7], "rs2": [0, *[_A1] * 7], "rd": [0, *[_A2] * 7]}
    choices |= {"fs1": [_FA0], "fd": [_FA1]}
    vectors = range(0, 32, int(rng.choice([1, 2, 4, 8, 8, 8]))) if rng.random() < 0.8 else range(8)
    for operand in (each for each in encoding.syntax if each not in ("v0", "imm", "uimm")):
        number = int(rng.choice(choices.get(operand, vectors)))
        word = word & ~(31 << FIELDS[operand]) | number << FIELDS[operand]
    return word


def random_configuration(rng):
    """A vsetvli, vsetivli or vsetvl, with any vtype."""
    rd, rs1, vtype = int(rng.choice([0, _A2])), int(rng.choice([0, _A1])), random_vtype(rng)
    upper = [vtype << 20 | rs1 << 15, 3 << 30 | vtype << 20 | int(rng.integers(32)) << 15]
    upper.append(1 << 31 | _A1 << 20 | rs1 << 15)
    return upper[rng.integers(3)] | 7 << 12 | rd << 7 | OP_V


def random_csr_access(rng):
    csr, funct3 = (
        int(rng.choice([0x008, 0x009, 0x00A, 0x00F, 0xC20, 0xC21, 0xC22])),
        int(rng.choice([1, 2, 3, 5, 6, 7])),
    )
    return csr << 20 | int(rng.choice([0, _A1])) << 15 | funct3 << 12 | int(rng.choice([0, _A2])) << 7 | 0x73


def random_vtype(rng):
    if rng.random() < 0.03:
        return int(rng.integers(1 << 10))
    vsew = int(rng.integers(4))
    return int(rng.integers(4)) << 6 | vsew << 3 | int(rng.integers(vsew - 3, 4)) % 8


def random_trial(number, word, encoding, vlen, rng):
    size = vlen // 8
    data = rng.integers(256, size=REGISTERS_AT + (32 + MEMORY_REGISTERS) * size, dtype=np.uint8)
    header, registers = header_of(data), data[REGISTERS_AT:][: 32 * size]
    vtype = random_vtype(rng)
    sew = 8 << (vtype >> 3 & 3)
    vlmax = max(1, vlen * 2 ** ((vtype + 4) % 8) // 16 // sew)
    for group in registers.reshape(4, -1):
        if (style := rng.integers(4)) == 0:
            group[:] = rng.choice([0, 0, 1, 0x7F, 0x80, 0xFF, 0xFF], group.size)
        elif style == 1:
            group.view(f"u{sew // 8}")[:] = rng.integers(vlmax + 2, size=8 * group.size // sew)
    header["stub"], header["vtype"], header["trapped"] = 8 * number, vtype, 0
    header["avl"] = rng.choice([0, 1, vlmax, 3 * vlmax, *rng.integers(1, vlmax + 1, 8)])
    header["fcsr"], header["vcsr"] = rng.choice([0] * 8 + [1, 2, 3, 4] * 4 + [5]) << 5, rng.integers(4) << 1
    header["vstart"] = 0
    if rng.random() < 0.6:
        header["scalar"] = rng.integers(vlmax + 2)
    if rng.random() < 0.9:
        header["float"] = int(header["float"]) | (1 << 64) - (1 << sew)
    if encoding is not None and "(rs1)" in encoding.syntax:
        header["scalar"] = 8 * int(rng.integers(-2, 3)) % (1 << 64)
        if rng.random() < 0.2 and encoding.name not in ("vlm.v", "vsm.v"):
            header["vstart"] = rng.integers(min(vlmax, vlen // 64))
        if "vs2" in encoding.syntax:
            width = {0: 1, 5: 2, 6: 4, 7: 8}[word >> 12 & 7]
            offsets = registers[(word >> 20 & 31) * size :][: 8 * size].view(f"u{width}")
            offsets[:] = 8 * rng.integers(32, size=offsets.size)
    return Trial(word, data)


def run_in_qemu(program, trials, vlen, folder, fills_with_ones=False):
    """What each trial's bytes become."""
    elf, given = folder / "trials", folder / "input"
    elf.write_bytes(program.image.elf)
    elf.chmod(0o755)
    given.write_bytes(b"".join(trial.data.tobytes() for trial in trials))
    cpu = f"rv64,v=true,Zfh=true,vlen={vlen},elen=64,vext_spec=v1.0"
    cpu += ",rvv_ta_all_1s=true,rvv_ma_all_1s=true" * fills_with_ones
    with given.open("rb") as file:
        done = subprocess.run(["qemu-riscv64", "-cpu", cpu, elf], stdin=file, capture_output=True, timeout=300)
    assert done.returncode == 0, f"{len(done.stdout) // trials[0].data.size} trials ran: {done.stderr}"
    return np.frombuffer(done.stdout, np.uint8).reshape(len(trials), -1)
