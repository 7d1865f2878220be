"""The size of the page of 20,000 instructions on random data, and the CPU time that writing it takes."""

import tempfile
import time
from pathlib import Path

import numpy as np
from lanescope import kernels
from lanescope.emulator import Machine
from lanescope.isa import rvv
from lanescope.isa.compiled import build
from lanescope.tools import write_page

INSTRUCTIONS = 20_000
RANDOM = np.random.default_rng(0)
C = """
void scale(long n, float *restrict z, const float *x) {
    for (long i = 0; i < n; i++) z[i] += 3 * x[i];
}
"""


def shuffle(n, x, order):
    while n:
        vl = rvv.vsetvl_e16m8(n)
        index = rvv.vle16_v_u16m8(order, vl)
        rvv.vse16(x, rvv.vrgather(rvv.vle16_v_u16m8(x, vl), index, vl), vl)
        x, order, n = x + vl, order + vl, n - vl


def gathers(vlen):
    count = INSTRUCTIONS // 5 * vlen // 2
    x, order = RANDOM.integers(0, 1 << 16, count, np.uint16), RANDOM.integers(0, vlen // 2, count, np.uint16)
    return Machine("rvv", vlen=vlen, record="values").run(shuffle, count, x, order)


def on_ascend():
    x, y = RANDOM.standard_normal((2, 2000 * 2048), np.float32)
    return kernels.remainder(Machine("ascend910b", record="values"), x, y, tile=2048)


def compiled(folder):
    (folder / "scale.c").write_text(C)
    z, x = RANDOM.standard_normal((2, 250_000), np.float32)
    return Machine("rvv", vlen=1024, record="values").run(build(folder / "scale.c")["scale"], x.size, z, x)


def main(folder):
    cases = {
        "gathers, VLEN 128, LMUL 8": lambda: gathers(128),
        "gathers, VLEN 4096, LMUL 8": lambda: gathers(4096),
        "remainder on Ascend, 8 KiB tiles": on_ascend,
        "C, VLEN 1024": lambda: compiled(folder),
    }
    for name, record in cases.items():
        run, start = record(), time.process_time()
        held = write_page(run, folder / "run.html")
        seconds, size = time.process_time() - start, (folder / "run.html").stat().st_size
        print(f"{name:34} {len(held):,} instructions {size / 1e6:5.1f} MB {seconds:5.1f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
