"""Time and peak memory of a 1x112x112x64 average pool with default recording. Exits with 1 if over budget."""

import resource
import sys
import time

import numpy as np
from lanescope.emulator import Machine
from lanescope.kernels import avgpool2d

MOST_SECONDS, MOST_MEGABYTES = 5, 300

x = np.random.default_rng(0).standard_normal((1, 112, 112, 64), np.float32)
started = time.perf_counter()
run = avgpool2d(Machine("rvv", vlen=256), x, (3, 3), stride=(2, 2), padding=(1, 1), lmul=4)
seconds = time.perf_counter() - started
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6

padded = np.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
expected = sum(padded[:, row : row + 112 : 2, column : column + 112 : 2] for row in range(3) for column in range(3)) / 9
np.testing.assert_allclose(run.result, expected, atol=1e-6)

print(f"{len(run.trace):,} instructions in {seconds:.2f} s (budget {MOST_SECONDS} s)")
print(f"peak memory of the process: {megabytes:.0f} MB (budget {MOST_MEGABYTES} MB)")
sys.exit(seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES)
