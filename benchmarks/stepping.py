"""How quickly the debugger answers on a run of a million instructions, and in how much memory.

    python benchmarks/stepping.py [rvv|ascend|compiled] [INSTRUCTIONS]

An answer is a move, and then the frames, locals and machine state there and 64 elements of the output.
Times are the process's CPU time. Exits with 1 if over budget.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import rvv
from lanescope.kernels import add
from lanescope.tools import Debugger

MOST_MILLISECONDS, MOST_MEGABYTES = 100, 2000
SAXPY = """
#include <riscv_vector.h>
void saxpy(size_t n, float a, const float *x, float *out) {
    for (size_t vl; n; n -= vl, x += vl, out += vl) {
        vl = __riscv_vsetvl_e32m4(n);
        vfloat32m4_t vx = __riscv_vle32_v_f32m4(x, vl);
        __riscv_vse32_v_f32m4(out, __riscv_vfmacc_vf_f32m4(__riscv_vle32_v_f32m4(out, vl), a, vx, vl), vl);
    }
}
"""


def saxpy(n, a, x, out):
    for done in range(0, n, 32):
        vl = rvv.vsetvl_e32m4(n - done)
        vx = rvv.vle32_v_f32m4(x + done, vl)
        total = rvv.vfmacc_vf_f32m4(rvv.vle32_v_f32m4(out + done, vl), a, vx, vl)
        rvv.vse32_v_f32m4(out + done, total, vl)


def run_saxpy(kernel, strips):
    x, out = np.random.default_rng(0).standard_normal((2, 32 * strips), np.float32)
    return Machine("rvv", vlen=256, record="values").run(kernel, x.size, 2.5, x.copy(), out.copy())


def run_compiled(strips):
    from lanescope.isa.compiled import build

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "saxpy.c").write_text(SAXPY)
        return run_saxpy(build(Path(folder, "saxpy.c"))["saxpy"], strips)


def run_ascend(tiles):
    x, y = (np.random.default_rng(seed).integers(0, 1000, 256 * tiles, np.int16) for seed in (0, 1))
    return add(Machine("ascend910b", record="values"), x, y, tile=256)


CASES = {"rvv": lambda strips: run_saxpy(saxpy, strips), "ascend": run_ascend, "compiled": run_compiled}


def timed(action, *args):
    started = time.process_time()
    result = action(*args)
    return result, time.process_time() - started


def measure(case, instructions):
    each_pass = (len(CASES[case](960).trace) - len(CASES[case](480).trace)) / 480
    run, recording = timed(CASES[case], int(instructions / each_pass) + 1)
    debugger, opening = timed(Debugger, run)
    random, length = Random(0), len(run.trace)

    def answer(move):
        move()
        seen = debugger.frames, debugger.locals(), debugger.state()
        return seen, debugger.evaluate("out[0:64]") if 100 < debugger.position < length - 100 else None

    moves = {"jump": lambda: debugger.goto(random.randrange(length)), "step": debugger.step, "back": debugger.back}
    moves |= {"next": debugger.next, "reverse-next": debugger.reverse_next}
    times = {name: [] for name in moves}
    for _ in range(200):
        for name, move in moves.items():
            times[name].append(1000 * timed(answer, move)[1])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6

    print(f"{case}: {length:,} instructions, recorded in {recording:.0f} s and opened in {opening:.1f} s")
    for name, each in times.items():
        print(f"  {name}: median {np.median(each):.1f} ms, slowest {max(each):.1f} ms (budget {MOST_MILLISECONDS} ms)")
    print(f"  peak memory of the process: {megabytes:.0f} MB (budget {MOST_MEGABYTES} MB)")
    return max(map(max, times.values())) <= MOST_MILLISECONDS and megabytes <= MOST_MEGABYTES


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(not measure(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000))
    sys.exit(max(subprocess.run([sys.executable, __file__, case]).returncode for case in CASES))
