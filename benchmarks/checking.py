"""CPU time and peak memory of fully checked runs of 10^5 and 10^6 instructions, with record="none".

Each runs in a process of its own. Exits with 1 if an instruction gets dearer, or memory grows, in the longer run.
The race checks keep a record for each distinct range of global memory, so the last workload, whose every tile is new
memory, shows what that costs and may grow.
"""

import math
import multiprocessing
import resource
import sys
import time
from functools import partial

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from lanescope.kernels.ascend.copies import copy_in, copy_out, global_tensor

SIZES = (10**5, 10**6)
MOST_SLOWDOWN, MOST_GROWTH_MB = 1.5, 5
BLOCKS, TILE, PASSES_PER_BARRIER = 8, 64, 100


def carry_undefined_lanes(passes, x, scratch, out):
    """Tail and masked-off lanes go through arithmetic, a slide and memory in every pass, and never reach `out`."""
    sums = rvv.vmv_v_x_i32m2(0, 8)
    low = rvv.vmsltu(rvv.vid_v_u32m2(8), 5, 8)
    for i in range(passes):
        short = rvv.vle32_v_i32m2(x + i, 7)
        masked = rvv.vadd(low, short, 1, 8)
        rvv.vse32_v_i32m2(scratch, rvv.vslidedown(masked, 1, 8), 8)
        sums = rvv.vadd(sums, rvv.vle32_v_i32m2(scratch, 8), 8)
    rvv.vse32_v_i32m2(scratch, rvv.vmv_v_x_i32m2(0, 8), 8)
    rvv.vse32_v_i32m2(out, sums, 4)


def stream_tiles(passes, rows, x, out):
    """Blocks share out the tiles of `rows` rows, over and over, and meet now and then. Tiles have unwritten lanes."""
    x_gm, out_gm, pipe = global_tensor(x), global_tensor(out), asc.TPipe()
    x_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(x_queue, 2, 2 * TILE * 4)
    pipe.InitBuffer(out_queue, 2, 2 * TILE * 4)
    for number in range(passes):
        start = (number % rows * BLOCKS + asc.GetBlockIdx()) * TILE
        copy_in(x_queue, x_gm[start], TILE)
        x_tile, out_tile = x_queue.DeQue(np.int32), out_queue.AllocTensor(np.int32)
        asc.Adds(out_tile, x_tile, 1, 2 * TILE)
        out_queue.EnQue(out_tile)
        x_queue.FreeTensor(x_tile)
        copy_out(out_queue, out_gm[start], TILE)
        if (number + 1) % PASSES_PER_BARRIER == 0:
            asc.SyncAll()


def on_rvv(instructions):
    passes = instructions // 6
    x, scratch, out = np.ones(passes + 7, np.int32), np.ones(8, np.int32), np.ones(4, np.int32)
    run = Machine("rvv", record="none").run(carry_undefined_lanes, passes, x, scratch, out)
    assert (out == 2 * passes).all()
    return run, x.nbytes


def on_ascend(instructions, most_rows):
    passes = instructions // (11 * BLOCKS)
    rows = min(passes, most_rows)
    x, out = np.ones((2, rows * BLOCKS * TILE), np.int32)
    run = Machine("ascend910b", record="none").run(stream_tiles, passes, rows, x, out, blocks=BLOCKS)
    assert out.min() == out.max() == 2
    return run, 2 * x.nbytes


WORKLOADS = [
    ("RVV", on_rvv, MOST_GROWTH_MB),
    ("Ascend", partial(on_ascend, most_rows=PASSES_PER_BARRIER), MOST_GROWTH_MB),
    ("Ascend, new tiles", partial(on_ascend, most_rows=math.inf), math.inf),
]


def measure(workload, instructions):
    """Instructions, CPU seconds, and the process's peak megabytes beyond the arrays."""
    workload(1000)  # Leaves imports and first uses out of the time.
    started = time.process_time()
    run, array_bytes = workload(instructions)
    seconds = time.process_time() - started
    assert not run.findings
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return run.instructions, seconds, (peak - array_bytes) / 1e6


def main():
    print("workload           instructions  CPU seconds  microseconds each  peak MB beyond the arrays")
    is_within = True
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, workload, most_growth in WORKLOADS:
            costs, peaks = [], []
            for size in SIZES:
                count, seconds, peak = pool.apply(measure, (workload, size))
                costs.append(seconds / count * 1e6)
                peaks.append(peak)
                print(f"{name:18} {count:12,} {seconds:12.1f} {costs[-1]:18.0f} {peak:26.0f}", flush=True)
            is_within &= costs[1] <= MOST_SLOWDOWN * costs[0] and peaks[1] <= peaks[0] + most_growth
    sys.exit(not is_within)


if __name__ == "__main__":
    main()
