from pathlib import Path

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

OPERATOR = Path(__file__).parent
TILE = 512


def leaky_relu(x, slope):
    """Does what the host's tiling function does, and launches."""
    program = build(
        OPERATOR / "op_kernel/leaky_relu.cpp",
        tiling=OPERATOR / "op_host/leaky_relu_tiling.h",
        tiling_key=2 if slope else 1,
        dtypes={"x": x.dtype, "y": x.dtype},
    )
    tiling = {"length": x.size, "tileLength": TILE, "slope": slope}
    machine, y = Machine("ascend910b"), np.zeros_like(x)
    run = machine.run(program["leaky_relu"], x, y, None, tiling, blocks=min(machine.cores, -(-x.size // TILE)))
    assert not run.findings
    return y


@pytest.mark.parametrize("dtype, slope", [(np.float16, 0.25), (np.float32, 0.25), (np.float32, 0)])
@pytest.mark.parametrize("length", [1, 513, 30_000])
def test_leaky_relu(dtype, slope, length):
    x = np.random.default_rng(0).standard_normal(length).astype(dtype)
    np.testing.assert_array_equal(leaky_relu(x, slope), np.where(x > 0, x, x * dtype(slope)))
