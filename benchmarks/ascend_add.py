"""Time and peak memory of an 8192x8192 half add on 48 blocks, with default recording. Exits with 1 if over budget."""

import resource
import sys
import time

import numpy as np
from lanescope.emulator import Machine
from lanescope.kernels import add

MOST_SECONDS, MOST_MEGABYTES = 10, 1000

random = np.random.default_rng(0)
x, y, out = np.empty((3, 8192, 8192), np.float16)
for row in (*x, *y):  # A row at a time, so that making the input sets no peak of its own.
    row[:] = random.standard_normal(row.size, np.float32)

started = time.perf_counter()
run = add(Machine("ascend910b"), x, y, buffers=2, tile=16384, out=out)
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
megabytes = (peak - 3 * x.nbytes) / 1e6

assert run.options["blocks"] == 48 and not run.findings
assert all(np.array_equal(a + b, total) for a, b, total in zip(x, y, out, strict=True))

print(f"{len(run.trace):,} instructions in {seconds:.2f} s (budget {MOST_SECONDS} s)")
print(f"peak memory of the process, beyond the three arrays: {megabytes:.0f} MB (budget {MOST_MEGABYTES} MB)")
sys.exit(seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES)
