"""Auto-vectorised loops draw no finding, and give what the same C gives without vectors."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

EFFORT = int(os.environ.get("LANESCOPE_EFFORT", "1"))
SOURCE = Path(__file__).with_name("loops.c")
LOOPS = re.findall(r"^(?:MAP|FOLD|LOOP|FIXED)\((\w+), (\w+), (\w+)", SOURCE.read_text(), re.MULTILINE)
FLOATS = {"_Float16": "float16", "float": "float32", "double": "float64"}
# The flags, and the VLEN that they are run with.
BUILDS = [
    ("-O2", 128),
    ("-O3 -mrvv-vector-bits=zvl -mllvm -prefer-predicate-over-epilogue=scalar-epilogue", 128),
    ("-O3 -mllvm -riscv-v-register-bit-width-lmul=8", 256),
    ("-Os", 512),
    ("-O3 -mllvm -scalable-vectorization=off", 256),
    ("-O3 -mllvm -force-vector-interleave=4 -mllvm -prefer-predicate-over-epilogue=scalar-epilogue", 128),
    ("-O3 -mllvm -force-tail-folding-style=data", 1024),
]


@pytest.fixture(scope="module")
def scalar_program():
    return build(SOURCE, flags="-O1 -fwrapv -ffp-contract=off -fno-vectorize -fno-slp-vectorize")


def array_of(c_type, rng):
    dtype = np.dtype(FLOATS.get(c_type, c_type.removesuffix("_t")))
    return (9 * rng.normal(size=400)).astype(dtype) if dtype.kind == "f" else np.frombuffer(rng.bytes(3200), dtype)


@pytest.mark.parametrize(("flags", "vlen"), BUILDS if EFFORT > 1 else BUILDS[:2])
def test_no_false_alarm(scalar_program, flags, vlen):
    program, rng, vectorised = (
        build(SOURCE, flags=f"{flags} -fwrapv -ffp-contract=off"),
        np.random.default_rng(vlen),
        set(),
    )
    for name, out_type, in_type in LOOPS * EFFORT:
        a, b, want = array_of(in_type, rng), array_of(in_type, rng), array_of(out_type, rng).copy()
        got, n = want.copy(), int(rng.integers(17, 80))
        Machine("rvv", record="none").run(scalar_program[name], want, a, b, n)
        run = Machine("rvv", vlen=vlen, agnostic="random").run(program[name], got, a, b, n)
        assert not run.findings, name
        assert got.tobytes() == want.tobytes(), name
        vectorised |= {name for event in run.trace if event.pipe == "vector"}
    assert len(vectorised) > len(LOOPS) // 2
