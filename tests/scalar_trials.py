"""Scalar instruction words with seeded operands, in one program that both Lanescope and QEMU run.

A row is three operands and fcsr. Running it leaves the result in the first, and the third is the memory operand.
"""

import random
import re
import shutil
import subprocess
from typing import NamedTuple

import numpy as np
import pytest
from lanescope.isa.compiled.scalar.decoding import decode, disassemble
from lanescope.isa.compiled.scalar.float_form import Float
from lanescope.isa.compiled.scalar.instructions import COMPRESSED, DEFINITIONS
from lanescope.isa.compiled.scalar.registers import NAMES

needs_llvm = pytest.mark.skipif(
    not (shutil.which("llvm-mc") and shutil.which("llvm-objdump")), reason="llvm-mc and llvm-objdump are not installed"
)
needs_qemu = pytest.mark.skipif(not shutil.which("qemu-riscv64"), reason="qemu-riscv64 is not installed")

# These do not return, or are too new for Debian's QEMU. test_scalar_faults.py and test_scalar_instructions.py run them.
NOT_TRIED = {"ecall", "ebreak", "unimp", "c.ebreak", "c.unimp", "czero.eqz", "czero.nez", "fence.i"}
_ALL = (1 << 64) - 1
_RESERVED = {3, 4, 29, 30, 31}
_SAVED = [
    *(("d", name) for name in ("ra", "sp")),
    *((kind, f"{kind[:-1]}s{n}") for n in range(12) for kind in ("d", "fd")),
]
_INTEGERS = [0, 1, 2, 31, 32, 63, 64, *(2**n + d for n in (7, 11, 15, 16, 24, 31, 32, 53, 63) for d in (-1, 0, 1))]


class Trial(NamedTuple):
    text: str
    code: list[str]
    rows: list[list[int]]


def run_in_qemu(elf, folder, *arguments, vlen=128, given=b""):
    path = folder / "program.elf"
    path.write_bytes(elf)
    path.chmod(0o700)
    (folder / "input").write_bytes(given)
    cpu = f"rv64,v=true,vext_spec=v1.0,vlen={vlen},zba=true,zbb=true,zbs=true"
    for half_precision in (",Zfh=true", ",zfh=true"):  # QEMU 8 changed its spelling.
        with open(folder / "input", "rb") as file:
            command = ["qemu-riscv64", "-cpu", cpu + half_precision, path, *arguments]
            done = subprocess.run(command, stdin=file, capture_output=True, timeout=60)
        if b"not found" not in done.stderr:
            break
    return done


def trials(words_each, rows_each, seed=0):
    """The words follow from `seed` alone, so one build serves any rows."""
    words, values = random.Random(0), random.Random(seed)
    return [
        _trial(_word_of(row, words), rows_each * (3 if isinstance(row, Float) else 1), values)
        for row in (*DEFINITIONS.values(), *COMPRESSED)
        if row.name not in NOT_TRIED
        for _ in range(words_each * (3 if "rm" in row.encoding.operand_names else 1))
    ]


def source_of(trials):
    """`f(rows)` runs every trial. `_start` does that from standard input to standard output."""
    size = 32 * sum(len(trial.rows) for trial in trials)

    def registers(verb):
        moves = [f"{kind[:-1]}{verb}d {name}, {8 * n}(t4)" for n, (kind, name) in enumerate(_SAVED)]
        return ["lla t4, saved", *moves]

    def system_call(number, file):
        return [f"li a7, {number}", f"li a0, {file}", "lla a1, rows", f"li a2, {size}", "ecall"]

    lines = [".option norelax", f".lcomm rows, {size}", ".lcomm saved, 256", ".text", ".globl _start", "_start:"]
    lines += [*system_call(63, 0), "lla a0, rows", "call f", *system_call(64, 1), *system_call(93, 0)]
    lines += [".globl f", ".type f, @function", "f: mv t6, a0", *registers("s")]
    for trial in trials:
        lines += [f"li t5, {32 * len(trial.rows)}", "add t5, t5, t6", "1: ld t4, 24(t6)", "fscsr t4", *trial.code]
        lines += ["frcsr t4", "sd t4, 24(t6)", "addi t6, t6, 32", "bne t6, t5, 1b"]
    lines += ["fscsr zero", *registers("l"), "ret", ""]
    return "\n".join(lines).replace(".lcomm", ".bss\n.balign 8\n.lcomm")


def _word_of(row, rng):
    encoding = row.encoding
    for _ in range(10_000):
        word = rng.getrandbits(encoding.bits) & ~encoding.mask | encoding.match
        if "csr" in encoding.operand_names:
            word = word & 0xFFFFF | rng.randint(1, 3) << 20
        if "rm" in encoding.operand_names and rng.random() < 0.5:
            word |= 7 << 12
        if row.name == "fence":
            word &= 0x0FF0007F
        instruction = decode(word, 0)
        if instruction is None or not re.match(rf"{row.name}(\.(aq)?(rl)?)?( |$)", disassemble(word, 0)):
            continue
        definition, operands = instruction[:2]
        base = operands["rs1"] if definition.address or definition.name == "jalr" else None
        if _RESERVED.isdisjoint((*instruction.reads, instruction.destination)) and base not in (
            0,
            operands.get("rs2", 0),
        ):
            return word
    raise AssertionError(f"found no word for {row.name}")


def _trial(word, count, rng):
    instruction, text = decode(word, 0), disassemble(word, 0)
    definition, operands = instruction[:2]
    itself = f".{2 if word & 3 != 3 else 4}byte {word:#x}"
    code = [
        f"{'f' * (operands[name] > 31)}ld {NAMES[operands[name]]}, {8 * n}(t6)"
        for n, name in enumerate(definition.sources)
    ]
    if definition.address:
        base = NAMES[operands["rs1"]]
        code += [f"addi {base}, t6, 16", f"li t4, {operands.get('imm', 0)}", f"sub {base}, {base}, t4"]
        if definition.name.startswith("sc."):
            code += ["ld t4, 0(t6)", "bltz t4, 2f", f"lr.{definition.name[-1]} t4, ({base})", "2:"]
        code += [itself] + ["sc.d t4, zero, (t5)"] * definition.name.startswith("lr.")
    elif definition.name == "jalr":
        code += ["lla t4, 2f + 1", f"addi t4, t4, {-operands['imm'] // 2}"]
        code += [f"addi {NAMES[operands['rs1']]}, t4, {-operands['imm'] + operands['imm'] // 2 + operands['imm'] % 2}"]
        code += [itself, "sd zero, 16(t6)", "2:"]
    elif definition.ends_block:
        code += [f"{text.rpartition(' ')[0]} 2f", "sd zero, 16(t6)", "2:"]
    else:
        code.append(itself)
    code.append(f"{'f' * (instruction.destination > 31)}sd {NAMES[instruction.destination]}, 0(t6)")
    letter = next((part for part in reversed(definition.name.split(".")) if part in ("h", "s", "d")), "s")
    is_float = definition.sources and definition.sources[0].startswith("f")
    dtype = {"h": np.float16, "s": np.float32, "d": np.float64}[letter] if is_float else None
    return Trial(text, code, [[*_operands(dtype, rng), _fcsr(rng)] for _ in range(count)])


def _fcsr(rng):
    return rng.choice((0, 0, 0, 0, 0, 1, 2, 3, 4)) << 5 | rng.choice((0, 0, 1, 1, rng.getrandbits(5)))


def _operands(dtype, rng):
    if dtype is None:
        a, b, c = (_integer(rng) for _ in range(3))
        return [a, rng.choice((a, b, b, b, b, c)), c]
    with np.errstate(all="ignore"):
        a, b, c = (_float(dtype, rng) for _ in range(3))
        limits = np.finfo(dtype)
        b = rng.choice((b, b, b, b, a, -a, limits.max / a, limits.smallest_normal / a, a / limits.smallest_normal))
        c = rng.choice((c, c, -a * b, np.spacing(a * b) / dtype(2)))
    boxing = _ALL << 8 * a.itemsize & _ALL
    bits = [int.from_bytes(dtype(each).tobytes(), "little") for each in (a, b, c)]
    return [each | (boxing if rng.random() < 0.98 else boxing & rng.getrandbits(64)) for each in bits]


def _integer(rng):
    magnitude = rng.choice((rng.choice(_INTEGERS), rng.getrandbits(rng.randint(1, 64)), rng.getrandbits(64)))
    return rng.choice((magnitude, -magnitude)) & _ALL


def _float(dtype, rng):
    limits, size = np.finfo(dtype), np.dtype(dtype).itemsize

    def of_bits(bits):
        return np.frombuffer(bits.to_bytes(size, "little"), dtype)[0]

    infinity = int.from_bytes(dtype(np.inf).tobytes(), "little")
    edges = (0, 1, limits.max, limits.smallest_normal, limits.smallest_subnormal, 65504, 65520, 2.0**-14, 2.0**-126)
    value = rng.choice(
        (
            lambda: of_bits(rng.getrandbits(8 * size)),
            lambda: of_bits(rng.getrandbits(limits.nmant + 1) | rng.choice((0, 0, infinity))),
            lambda: dtype(rng.choice((*edges, np.inf, 0))),
            lambda: np.nextafter(dtype(rng.choice((*edges, *_INTEGERS))), dtype(rng.choice((0, np.inf)))),
            lambda: dtype(rng.choice(_INTEGERS) + rng.choice((0, 0.5))),
            lambda: dtype(rng.randint(0, 40) / 4),
            lambda: dtype(rng.uniform(0, 4)),
            lambda: dtype(rng.lognormvariate(0, 5)),
        )
    )()
    return rng.choice((value, -value))
