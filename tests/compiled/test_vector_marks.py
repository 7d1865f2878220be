"""A bit that an instruction leaves unmarked does not depend on any bit that was marked."""

import os

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.emulator.undefined import Origin
from lanescope.isa.compiled.vector import VectorUnit, disassemble
from lanescope.isa.compiled.vector.registers import Marks, RegisterFile
from lanescope.isa.rvv.encodings import all_encodings
from vector_trials import random_word

pytestmark = pytest.mark.slow

EFFORT = int(os.environ.get("LANESCOPE_EFFORT", "1"))
ENCODINGS = [each for each in all_encodings() if not each.example.instruction.moves_memory]
ORIGINS = [Origin("agnostic-tail", (), help) for help in ("one", "other")]
BYTES, FILLINGS = 32 * 16, 4


def sparse_bits(rng):
    return np.packbits(rng.random(8 * BYTES) < rng.choice([0.005, 0.03, 0.2]))


@pytest.fixture
def run_on(monkeypatch):
    """Runs on registers with these bytes and planes. Gives their bytes and undefined bits, or None if illegal."""

    def run(kernel, arguments, data, planes):
        files = []

        def registers(unit):
            if not files:
                files.append(file := RegisterFile(unit.hart.state))
                file.bytes[:] = data
                for number, rows in enumerate(zip(*(each.reshape(32, -1) for each in planes), strict=True)):
                    bits = [int.from_bytes(row.tobytes(), "little") for row in rows]
                    file.marks[number] = Marks.of(zip(ORIGINS, bits, strict=True))
            return files[0]

        monkeypatch.setattr(VectorUnit, "registers", property(registers))
        done = Machine("rvv", strict=False, record="none").run(kernel, *arguments)
        if any(each.code == "illegal-instruction" for each in done.findings):
            return None
        marks = b"".join(each.bits.to_bytes(16, "little") for each in files[0].marks)
        return files[0].bytes, np.frombuffer(marks, np.uint8)

    return run


@pytest.mark.parametrize("seed", range(EFFORT))
def test_unmarked_bits_are_the_same_whatever_the_marked_ones_held(compile_c, run_on, seed):
    rng, legal = np.random.default_rng(seed), 0
    words = [random_word(each, rng) for each in ENCODINGS]
    text = "".join(f".globl f{n}; f{n}: vsetvl zero, a0, a1; .word {word:#x}; ret\n" for n, word in enumerate(words))
    program = compile_c(text, name="marks.S")
    for number, word in enumerate(words):
        vtype = int(rng.integers(4) << 6 | rng.integers(4) << 3 | rng.choice([0, 0, 0, 1, 7]))
        arguments = int(rng.integers(1, 17)), vtype
        data, planes = np.frombuffer(rng.bytes(BYTES), np.uint8), [sparse_bits(rng), sparse_bits(rng)]
        data = data & rng.choice([0xFF, 0x03]).astype(np.uint8)  # Small numbers make indices that are in range.
        if (first := run_on(program[f"f{number}"], arguments, data, planes)) is None:
            continue
        legal += 1
        for _ in range(FILLINGS):
            refilled = data ^ np.frombuffer(rng.bytes(BYTES), np.uint8) & (planes[0] | planes[1])
            other, _ = run_on(program[f"f{number}"], arguments, refilled, planes)
            assert not ((first[0] ^ other) & ~first[1]).any(), f"{disassemble(word)} with vl and vtype {arguments}"
    assert legal > len(words) // 3
