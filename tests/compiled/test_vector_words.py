"""The disassembly of vector words, against LLVM."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from lanescope.isa.compiled.vector import disassemble
from lanescope.isa.rvv.encodings import LOAD_FP, OP_V, STORE_FP, all_encodings
from lanescope.isa.rvv.prototypes import all_prototypes

ALIASES = {"vneg", "vnot", "vfneg", "vfabs", "vwcvt", "vwcvtu", "vncvt", "vmmv", "vmnot", "vmclr", "vmset"}
SWAPPED = {"vmsgt", "vmsgtu", "vmsge", "vmsgeu", "vmfgt", "vmfge"}


def test_the_assembler_turns_each_disassembly_back_into_its_word(compile_c):
    words = []
    for encoding in all_encodings():
        for vm in (0, 1 << 25):
            free = vm | 16 << 20 | 24 << 15 | 8 << 7
            words.append(encoding.pattern | free & ~encoding.fixed)
    text = "\n".join(map(disassemble, words))
    image = compile_c(f".option arch, +zvfbfwma\n.globl f\nf:\n{text}\n", name="words.S").image
    assembled = np.frombuffer(image.code_at(image.symbols["f"], 4 * len(words)), np.uint32)
    assert assembled.tolist() == words


@pytest.mark.skipif(not shutil.which("llvm-mc"), reason="llvm-mc is not installed")
def test_llvm_knows_the_same_words_and_spells_them_alike():
    rng = np.random.default_rng(0)
    # Every funct6, vm and funct3; every code that a source field may hold; and every vtype.
    words = [
        upper << 25 | vs2 << 20 | vs1 << 15 | funct3 << 12 | int(rng.integers(32)) << 7 | opcode
        for opcode, widths in ((OP_V, range(8)), (LOAD_FP, (0, 5, 6, 7)), (STORE_FP, (0, 5, 6, 7)))
        for funct3 in widths
        for upper in range(128)
        for code in range(32)
        for vs2, vs1 in [(code, int(rng.integers(32))) if opcode != OP_V or funct3 == 7 else (code % 2 * 9, code)]
    ]
    words += [word & ~(31 << 20) for word in words if word & 0x7F == OP_V]
    given = "\n".join(" ".join(map(hex, word.to_bytes(4, "little"))) for word in words)
    command = ["llvm-mc", "--disassemble", "--show-encoding", "-triple=riscv64", "-mattr=+v", "-M", "no-aliases"]
    output = subprocess.run(command, input=given, capture_output=True, text=True, timeout=120).stdout
    known = {
        int.from_bytes(bytes(int(byte, 16) for byte in code.split(",")), "little"): " ".join(text.split())
        for text, code in re.findall(r"(.*)# encoding: \[(.*)\]", output)
    }
    assert len(known) > 20_000
    for word in words:
        ours, theirs = disassemble(word), known.get(word)
        if ours != theirs:
            assert theirs is None and is_excused(ours), f"{word:#x} is {theirs}, not {ours}"


def is_excused(text):
    """LLVM is not asked for bfloat16, and takes a misaligned whole-register group for no instruction at all."""
    whole = re.match(r"v(?:l|s|mv)([248])r", text)
    return "bf16" in text or (whole and any(int(each) % int(whole[1]) for each in re.findall(r" v(\d+)", text)))


def test_every_instruction_that_an_intrinsic_names_has_a_word():
    stems = {each.stem for each in all_encodings()}
    real = [each for each in all_prototypes() if each.instruction.cost not in (None, "configure")]
    assert {each.mnemonic for each in real if each.stem not in stems} <= ALIASES | SWAPPED | {"vmslt", "vmsltu"}
