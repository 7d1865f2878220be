"""Launches the kernels in this folder: queues, a template, a barrier between cores, and tiling data."""

from pathlib import Path

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

HERE = Path(__file__).parent
SYSTEM_WORKSPACE = 16 << 20

machine = Machine("ascend910b")
x = np.arange(2048, dtype=np.float32) % 50

squares = np.zeros_like(x)
print(machine.run(build(HERE / "square.cpp")["square"], x, squares, x.size // 256, blocks=4))
assert (squares == x * x).all()

y = np.ones(x.size, np.float16)
print(machine.run(build(HERE / "axpy.asc")["axpy<half, 1024>"], 0.5, x.astype(np.float16), y, blocks=2))
assert (y == 0.5 * x + 1).all()

matrix, sums = x.reshape(-1, 64), np.zeros(64, np.float32)
workspace = np.zeros(SYSTEM_WORKSPACE + 8 * sums.nbytes, np.uint8)
print(machine.run(build(HERE / "column_sums.cpp")["column_sums"], matrix, sums, workspace, len(matrix), blocks=8))
assert (sums == matrix.sum(axis=0)).all()

source, header = HERE / "leaky_relu/op_kernel/leaky_relu.cpp", HERE / "leaky_relu/op_host/leaky_relu_tiling.h"
operator = build(source, tiling=header, tiling_key=2, dtypes={"x": np.float32})
results, tiling = np.zeros_like(x), {"length": x.size, "tileLength": 512, "slope": 0.25}
print(machine.run(operator["leaky_relu"], -x, results, None, tiling, blocks=2))
assert (results == -0.25 * x).all()
