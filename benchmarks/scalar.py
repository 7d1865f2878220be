"""Scalar instructions a second of CPU time, with checks and cycles on. Exits with 1 if any is under budget."""

import sys
import time
import tracemalloc
from pathlib import Path

from lanescope.emulator import Machine
from lanescope.isa.compiled import build

LEAST_MILLIONS = 2
WORK = {
    "integer": 300_000,
    "branches": 12_000,
    "memory": 150,
    "heap": 300_000,
    "singles": 100,
    "doubles": 600_000,
    "halves": 600_000,
    "calls": 27,
    "library": 6000,
}
UNTRANSLATED = {"padding": 500, "allocations": 10_000}  # These leave translated code all the time, and have no budget.

source = Path(__file__).with_suffix(".c")
slowest = float("inf")
for level in ("-O2", "-O0"):
    program = build(source, flags=[level, "-fno-vectorize", "-fno-slp-vectorize"])
    for name, size in (WORK | UNTRANSLATED).items():
        started = time.process_time()
        run = Machine("rvv", step_limit=10**8).run(program[name], size)
        millions = run.instructions / (time.process_time() - started) / 1e6
        slowest = min(slowest, millions) if name in WORK else slowest
        print(f"{level} {name:<11} {run.instructions:>11,} instructions {millions:5.1f} million a second")
        assert not run.findings

tracemalloc.start()
for size in (10_000, 100_000):
    tracemalloc.reset_peak()
    run = Machine("rvv", record="none").run(program["integer"], size)
    print(f'record="none": {run.instructions:,} instructions, peak {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB')
print(f"slowest with a budget: {slowest:.1f} million a second (budget {LEAST_MILLIONS})")
sys.exit(slowest < LEAST_MILLIONS)
