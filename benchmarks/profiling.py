"""CPU time of the profile and of the Perfetto export on long runs."""

import tempfile
import time
from pathlib import Path

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa.compiled import build
from lanescope.kernels import add, saxpy
from lanescope.tools import profile_of, write_perfetto


def seconds(function, *args):
    start = time.process_time()
    function(*args)
    return time.process_time() - start


def compiled():
    program = build(Path(__file__).parents[1] / "examples" / "norm.c")
    return Machine("spacemit-x60").run(program["sum_of_squares"], 1_000_000, np.ones(1_000_000, np.int32))


RUNS = {
    "RVV, Python": lambda: saxpy(Machine("rvv"), 2.0, *np.ones((2, 800_000), np.float32), lmul=1),
    "RVV, compiled": compiled,
    "AscendC, 48 cores": lambda: add(Machine("ascend910b"), *np.ones((2, 8_000_000), np.float16), tile=128),
}

with tempfile.TemporaryDirectory() as folder:
    for name, make in RUNS.items():
        run, path = make(), Path(folder, "run.pftrace")
        times = f"profile {seconds(profile_of, run):.1f} s, export {seconds(write_perfetto, run, path):.1f} s"
        print(f"{name}: {run.instructions:,} instructions; {times} ({path.stat().st_size >> 20} MiB)", flush=True)
