"""Edit to result for a small AscendC kernel: a new process builds a changed source, runs it and checks it."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "examples" / "ascendc" / "square.cpp"
LAUNCH = """
import sys
import numpy as np
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

x = np.arange(48 * 256, dtype=np.float32)
y = np.zeros_like(x)
Machine("ascend910b").run(build(sys.argv[1])["square"], x, y, 48, blocks=int(sys.argv[2]))
assert (y == x * x).all()
"""


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def edit_to_result(folder, blocks):
    """CPU time, the compiler's included, and time on the clock."""
    edited = Path(folder, SOURCE.name)
    edited.write_text(f"{SOURCE.read_text()}\nlong edited = {time.time_ns()};\n")
    cpu, clock = children_seconds(), time.perf_counter()
    subprocess.run([sys.executable, "-c", LAUNCH, edited, str(blocks)], check=True)
    return children_seconds() - cpu, time.perf_counter() - clock


with tempfile.TemporaryDirectory() as scratch:
    edit_to_result(scratch, 1)  # The toolchain's first use.
    for count in (1, 8, 48):
        cpu_seconds, clock_seconds = min(edit_to_result(scratch, count) for _ in range(3))
        print(f"blocks={count}: {cpu_seconds:.1f} s of CPU time, {clock_seconds:.1f} s on the clock")
