"""Says what a word is, when it is no instruction of this core."""

from typing import NoReturn

from ....emulator.core import Core
from .encoding import Encoding

_MODELLED = "Lanescope runs RV64GCV with Zfh, Zba, Zbb, Zbs and Zicond"
_PRIVILEGED = "the privileged architecture"

_OTHER_EXTENSIONS = {
    "Zbc (carry-less multiplication)": ["0000101 rs2 rs1 0.. rd 0110011"],
    "Zbkb (bit manipulation for cryptography)": ["0000100 rs2 rs1 1.. rd 011.011", "0110100 00111 rs1 101 rd 0010011"],
    "Zbkx (crossbar permutations)": ["0010100 rs2 rs1 ..0 rd 0110011"],
    "Zkn or Zks (scalar cryptography)": [
        "..11... rs2 rs1 000 rd 0110011",
        "0001000 0.... rs1 001 rd 0010011",
        "0011000 rs2 rs1 001 rd 0010011",
    ],
    "Zcb (more compressed instructions)": ["100 0.. ... .. ... 00", "100 1 11 ... 1. ... 01"],
    "Zcmop (may-be-operations)": ["011 0 0...1 00000 01"],
    "Zimop (may-be-operations)": ["1.00... rs2 rs1 100 rd 1110011"],
    "Q (quadruple precision)": [
        "..... 11 fs2 fs1 rm fd 1010011",
        "01000 .. 00011 fs1 rm fd 1010011",
        "fs3 11 fs2 fs1 rm fd 100..11",
        "............ rs1 100 ..... 0.00111",
    ],
    "Zfbfmin (scalar bfloat16)": ["01000 10 01000 fs1 rm fd 1010011", "01000 00 00110 fs1 rm fd 1010011"],
    "Zfa (more floating-point instructions)": [
        "11110 .. 00001 ..... 000 fd 1010011",
        "00101 .. fs2 fs1 01. fd 1010011",
        "01000 .. 0010. fs1 rm fd 1010011",
        "11000 01 01000 fs1 001 rd 1010011",
        "10100 .. fs2 fs1 10. rd 1010011",
    ],
    "Zabha (byte and halfword atomics)": ["..... order rs2 rs1 00. rd 0101111"],
    "Zacas (compare and swap)": ["00101 order rs2 rs1 ... rd 0101111"],
    "Zawrs (waiting on a reservation)": ["0000000 .1101 00000 000 00000 1110011"],
    "Zicbom or Zicboz (cache blocks)": ["000000000... rs1 010 00000 0001111"],
    _PRIVILEGED: ["0...... ..... rs1 000 00000 1110011"],
    "a vendor's own extension": ["......................... 0.01011", "......................... 1.11011"],
}


def refuse(core: Core, word: int) -> NoReturn:
    bits = 32 if word & 3 == 3 else 16
    shown = f"{word:#0{bits // 4 + 2}x}"
    for extension, patterns in _OTHER_EXTENSIONS.items():
        if any(encoding.bits == bits and encoding.matches(word) for encoding in map(Encoding, patterns)):
            if extension == _PRIVILEGED:
                core.fail("illegal-instruction", f"instruction {shown} is privileged, and a program runs in user mode")
            message = f"instruction {shown} belongs to {extension}, which is not modelled"
            core.fail("unsupported", message, f"build without it: {_MODELLED}")
    core.fail("illegal-instruction", f"{shown} is not an instruction\n{_MODELLED}", "look for a jump into data")
