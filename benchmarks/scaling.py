"""What recording costs, and how time and memory grow with the length of a run. Exits with 1 if a target is missed.

Each kernel makes a number of passes over the same small arrays, so that only the run itself can take more memory.
Times are CPU times. Each long run has a process of its own, whose peak resident memory is reported.
"""

import argparse
import gc
import resource
import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from lanescope.emulator import Machine, Run
from lanescope.isa import ascendc, rvv
from lanescope.isa.compiled import build

MOST_OVERHEAD, MOST_BYTES, MOST_TIME_RATIO, MOST_MEMORY_RATIO = 0.30, 100, 11, 1.1
LENGTH, TILE = 4096, 256
TRIAL_INSTRUCTIONS, TRIALS = 20_000, 15

SOURCE = """
#include <riscv_vector.h>
void saxpy(int passes, size_t length, float *x, float *y) {
  while (passes--)
    for (size_t i = 0, vl; i < length; i += vl) {
      vl = __riscv_vsetvl_e32m4(length - i);
      vfloat32m4_t sum = __riscv_vle32_v_f32m4(y + i, vl);
      __riscv_vse32(y + i, __riscv_vfmacc(sum, 2.0f, __riscv_vle32_v_f32m4(x + i, vl), vl), vl);
    }
}
"""


def saxpy(passes, length, x, y):
    for _ in range(passes):
        i = 0
        while i < length:
            vl = rvv.vsetvl_e32m4(length - i)
            total = rvv.vfmacc_vf_f32m4(rvv.vle32_v_f32m4(y + i, vl), 2.0, rvv.vle32_v_f32m4(x + i, vl), vl)
            rvv.vse32_v_f32m4(y + i, total, vl)
            i += vl


def double(passes, length, x, y):
    pipe, source, result = ascendc.TPipe(), ascendc.GlobalTensor(np.float32), ascendc.GlobalTensor(np.float32)
    source.SetGlobalBuffer(x, length)
    result.SetGlobalBuffer(y, length)
    arriving, leaving = ascendc.TQue(ascendc.TPosition.VECIN, 2), ascendc.TQue(ascendc.TPosition.VECOUT, 2)
    for queue in (arriving, leaving):
        pipe.InitBuffer(queue, 2, 4 * TILE)
    for _ in range(passes):
        for i in range(0, length, TILE):
            tile = arriving.AllocTensor(np.float32)
            ascendc.DataCopy(tile, source[i], TILE)
            arriving.EnQue(tile)
            tile, doubled = arriving.DeQue(np.float32), leaving.AllocTensor(np.float32)
            ascendc.Muls(doubled, tile, 2.0, TILE)
            leaving.EnQue(doubled)
            arriving.FreeTensor(tile)
            doubled = leaving.DeQue(np.float32)
            ascendc.DataCopy(result[i], doubled, TILE)
            leaving.FreeTensor(doubled)
        ascendc.PipeBarrier(ascendc.PIPE_ALL)


@cache
def compiled_saxpy():
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "saxpy.c")).write_text(SOURCE)
        return build(source)["saxpy"]


FRONT_ENDS = {
    "python": ("RVV from Python", "rvv", lambda: saxpy),
    "c": ("RVV from C", "rvv", compiled_saxpy),
    "ascendc": ("AscendC", "ascend910b", lambda: double),
}


def timed_run(front_end, passes, **options):
    _, chip, find_kernel = FRONT_ENDS[front_end]
    kernel, machine = find_kernel(), Machine(chip, **options)
    x, y = np.ones((2, LENGTH), np.float32)
    started = time.process_time()
    run = machine.run(kernel, passes, LENGTH, x, y)
    seconds = time.process_time() - started
    assert not run.findings and (y == (2 if chip == "ascend910b" else 1 + 2 * passes)).all()
    return run, seconds


def passes_for(front_end, instructions):
    one, two = (timed_run(front_end, passes, record="none")[0].instructions for passes in (1, 2))
    return -(-instructions // (two - one))


def cost_of_events(front_end):
    """Microseconds an instruction without events and with them, and the bytes that the finished run holds for each."""
    passes = passes_for(front_end, TRIAL_INSTRUCTIONS)
    trials = [[timed_run(front_end, passes, record=each)[1] for each in ("none", "events")] for _ in range(TRIALS)]
    tracemalloc.start()
    run, _ = timed_run(front_end, passes)
    count, with_run = run.instructions, held_bytes()
    del run
    size = with_run - held_bytes()
    tracemalloc.stop()
    return *(1e6 * np.min(trials, axis=0) / count), size / count


def held_bytes():
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def long_run(front_end, instructions, path):
    """Instructions, seconds and peak megabytes."""
    options = {"save": path} if path else {"record": "none"}
    run, seconds = timed_run(front_end, passes_for(front_end, instructions), **options)
    return run.instructions, seconds, peak_megabytes()


def reopen(path):
    """Seconds to open a file and reach its last event, and peak megabytes."""
    started = time.process_time()
    run = Run.load(path)
    assert run.trace[-1].number == run.instructions - 1
    return time.process_time() - started, peak_megabytes()


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def alone(function, *args):
    # Forked from a bare server: a process that this one started would inherit its peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        return process.submit(function, *args).result()


def report_costs(front_ends):
    print("Microseconds an instruction    none  events   added  bytes an instruction")
    is_met = True
    for each in front_ends:
        none, events, size = alone(cost_of_events, each)
        print(f"{FRONT_ENDS[each][0]:28} {none:6.2f}  {events:6.2f}  {events / none - 1:6.0%}  {size:5.0f}", flush=True)
        is_met &= events / none - 1 <= MOST_OVERHEAD and size < MOST_BYTES
    return is_met


def report_growth(front_ends, instructions, folder):
    print(f"\n{'':26} {instructions:>12,} {10 * instructions:>18,}      time for")
    print(f"{'':26} {'s':>6} {'MB':>5} {'s':>12} {'MB':>5}  10 times as many  the file")
    is_met = True
    for each in front_ends:
        for kept, path in (("nowhere", None), ("in a file", Path(folder, "run.trace"))):
            short, long = (alone(long_run, each, count, path) for count in (instructions, 10 * instructions))
            ratio = 10 * (long[1] / long[0]) / (short[1] / short[0])
            line = f"{FRONT_ENDS[each][0] + ', ' + kept:26} {short[1]:6.1f} {short[2]:5.0f}"
            line += f" {long[1]:12.1f} {long[2]:5.0f}  {ratio:16.1f}"
            if path:
                seconds, megabytes = alone(reopen, path)
                line += f"  {path.stat().st_size / 1e6:.1f} MB, opens in {seconds:.1f} s and {megabytes:.0f} MB"
            print(line, flush=True)
            is_met &= ratio <= MOST_TIME_RATIO and long[2] <= MOST_MEMORY_RATIO * short[2]
    return is_met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the size")
    parser.add_argument("--only", choices=FRONT_ENDS, help="one front end")
    arguments = parser.parse_args()
    front_ends = [arguments.only] if arguments.only else list(FRONT_ENDS)
    are_costs_met = report_costs(front_ends)
    with tempfile.TemporaryDirectory() as folder:
        is_growth_met = report_growth(front_ends, 100_000 if arguments.quick else 1_000_000, folder)
    sys.exit(not (are_costs_met and is_growth_met))


if __name__ == "__main__":
    main()
