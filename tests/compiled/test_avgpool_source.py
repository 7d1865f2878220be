"""XNNPACK's average pool, as its authors wrote it, against the library's Python kernel."""

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled import build
from lanescope.kernels.riscv.avgpool import PARAMS, avgpool_9x

HEADER = """
#include <stddef.h>
#include <stdint.h>
#define XNN_MIN_ELEMENTS(count) static count
#define XNN_LOG2_SIZEOF_FLOAT 2
struct xnn_f32_scaleminmax_params { struct { float scale, min, max; } scalar; };
"""


@pytest.mark.parametrize("lmul", [1, 2, 4, 8])
def test_the_same_bits(shared, tmp_path, lmul):
    lines = (shared / "sources/xnnpack_avgpool_9x_rvv.c.in").read_text().splitlines()
    source = tmp_path / "avgpool.c"
    source.write_text("\n".join(line for line in lines if not line.startswith("$")).replace("${LMUL}", str(lmul)))
    (tmp_path / "xnnpack").mkdir()
    (tmp_path / "xnnpack/avgpool.h").write_text(HEADER)
    kernel = build(source)[f"xnn_f32_avgpool_minmax_ukernel_9x__rvv_c{lmul}v"]
    random = np.random.default_rng(lmul)
    for vlen, taps, channels, offset in [(128, 9, 37, 0), (256, 4, 70, 2), (1024, 1, 3, 0), (512, 7, 129, 1)]:
        rows = (random.normal(size=(3 * taps, channels + offset)) * 10.0 ** random.integers(-3, 3)).astype(np.float32)
        rows[0, -3:] = np.nan, np.inf, -0.0
        zero = np.zeros(channels, np.float32)
        table = [zero if index % 5 == 4 else row for index, row in enumerate(rows)]
        params = np.array([(1 / taps, -50, 40)], PARAMS)
        outputs = np.zeros((2, 3, channels + 1), np.float32)
        for each, out, more in zip((kernel, avgpool_9x), outputs, ((), (lmul,)), strict=True):
            run = Machine("rvv", vlen=vlen).run(
                each, 3, taps, channels, table, 4 * offset, zero, out, 8 * taps, 4, params, *more
            )
            assert run.findings == []
        assert outputs[0].any()
        assert outputs[0].tobytes() == outputs[1].tobytes()
