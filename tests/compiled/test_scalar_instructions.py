"""Every scalar instruction against QEMU, and its disassembly against LLVM."""

import os
import random
import re
import subprocess

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled.scalar.decoding import disassemble
from lanescope.isa.compiled.scalar.instructions import DEFINITIONS
from lanescope.isa.compiled.scalar.registers import CSR_NAMES
from scalar_trials import needs_llvm, needs_qemu, run_in_qemu, source_of, trials

pytestmark = pytest.mark.slow

EFFORT = int(os.environ.get("LANESCOPE_EFFORT", "1"))


@needs_qemu
@pytest.mark.parametrize(("record", "words", "rows"), [("none", 2, 24), ("values", 1, 3)])
@pytest.mark.parametrize("seed", range(EFFORT))
def test_every_instruction_gives_the_bits_and_flags_that_qemu_does(compile_c, tmp_path, record, words, rows, seed):
    """Recording values turns translation off, so the two levels try both ways of running an instruction."""
    tried = trials(words, rows, seed)
    program = compile_c(source_of(tried), "-march=rv64gc_zfh_zba_zbb_zbs", name="trials.S")
    given = np.array([row for trial in tried for row in trial.rows] + [[0] * 4], np.uint64)
    done = run_in_qemu(program.image.elf, tmp_path, given=given[:-1].tobytes())
    assert done.returncode == 0, done.stderr
    expected, ours = np.frombuffer(done.stdout, np.uint64).reshape(-1, 4), given.copy()

    run = Machine("rvv", record=record).run(program["f"], ours)

    texts = [trial.text for trial in tried for _ in trial.rows]
    wrong = {
        texts[row]: [" ".join(f"{number:x}" for number in each[row]) for each in (given, expected, ours)]
        for row in np.flatnonzero((ours[:-1] != expected).any(axis=1))
        if not texts[row].startswith("ctzw") or given[row, 0] % (1 << 32)  # QEMU 7.2 counts on into the upper word.
    }
    assert wrong == {}
    assert run.findings == []


@pytest.mark.parametrize("record", ["none", "values"])
@pytest.mark.parametrize(
    ("instruction", "a", "b", "expected"),
    [
        ("czero.eqz %0, %0, %1", 7, 0, 0),
        ("czero.eqz %0, %0, %1", 7, 1 << 40, 7),
        ("czero.nez %0, %0, %1", 7, 0, 7),
        ("czero.nez %0, %0, %1", 7, -1, 0),
        ("ctzw %0, %1", 0, 1 << 40, 32),
    ],
)
def test_what_qemu_7_cannot_judge_is_as_specified(compile_c, record, instruction, a, b, expected):
    text = f'long f(long a, long b) {{ asm("{instruction}" : "+r"(a) : "r"(b)); return a; }}'
    program = compile_c(text, "-march=rv64gc_zbb_zicond")
    assert Machine("rvv", record=record).run(program["f"], a, b).result == expected


ONE, TWO, QUIET_NAN = 0x3F80_0000, 0x4000_0000, 0x7FC0_0000


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("nop", TWO),
        ("fmv.d.x ft0, t0", QUIET_NAN),
        ("fld ft0, -8(sp)", QUIET_NAN),
        ("fcvt.d.s ft0, ft0", QUIET_NAN),
        ("fcvt.d.s ft0, ft0; fcvt.s.d ft0, ft0", TWO),
        ("fld ft0, -8(sp); flw ft0, -8(sp)", TWO),
    ],
)
def test_a_block_keeps_track_of_which_registers_are_boxed(assemble, between, expected):
    body = f"li t0, {ONE}; sd t0, -8(sp); flw ft0, -8(sp); {between}; fadd.s ft0, ft0, ft0; fmv.x.d a0, ft0"
    assert Machine("rvv").run(assemble(body)["f"]).result == expected - (1 << 32)


def llvm_texts(words, folder):
    """For each word: its address, and LLVM's text or None."""
    source, code = folder / "words.s", folder / "words.o"
    source.write_text("".join(f".{4 if word & 3 == 3 else 2}byte {word}\n" for word in words))
    subprocess.run(["llvm-mc", "-triple=riscv64", "-filetype=obj", source, "-o", code], check=True)
    features = "--mattr=+m,+a,+f,+d,+c,+zfh,+zba,+zbb,+zbs"
    command = [
        "llvm-objdump",
        "-Dz",
        "-j.text",
        "-Mno-aliases",
        "--no-show-raw-insn",
        "--no-print-imm-hex",
        features,
        code,
    ]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    found = re.findall(r"^ +(\w+):\s+(.*?)(?: <.*>)?$", listing, re.MULTILINE)
    return [(int(address, 16), None if text == "<unknown>" else " ".join(text.split())) for address, text in found]


@needs_llvm
def test_disassembly_is_llvms(tmp_path):
    rng = random.Random(0)
    words = [word for word in range(1 << 16) if word & 3 != 3]
    for row in DEFINITIONS.values():
        words += [rng.getrandbits(32) & ~row.encoding.mask | row.encoding.match for _ in range(20 * EFFORT)]
    words += [word for _ in range(20_000 * EFFORT) if (word := rng.getrandbits(32) | 3) & 0x1F != 0x1F]
    differences = {}
    for word, (pc, theirs) in zip(words, llvm_texts(words, tmp_path), strict=True):
        ours = disassemble(word, pc)
        if ours != theirs and not is_beyond_comparison(word, ours or "", theirs or ""):
            differences.setdefault(((ours or "?").split()[0], (theirs or "?").split()[0]), (hex(word), ours, theirs))
    assert differences == {}


def is_beyond_comparison(word, ours, theirs):
    """Where LLVM's releases disagree with each other, or name what a program cannot use."""
    name = (ours or theirs).split()[0]
    if not theirs:  # LLVM 14 lacks Zicond, and refuses fields that a core must ignore.
        return name.startswith(("czero", "fence")) or bool(re.fullmatch(r"fcvt\.(d\.(h|s|wu?)|s\.h)", name))
    is_hint = name.startswith("c.") and (" zero," in ours or (ours or theirs).endswith(", 0")) and "(" not in ours
    return is_hint or (name.startswith("csr") and word >> 20 not in CSR_NAMES) or name in ("sfence.vma", "wfi")
