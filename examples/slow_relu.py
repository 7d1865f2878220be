"""A ReLU with room to improve. Try `lanescope profile examples/slow_relu.py`, and then add `--buffers 2`."""

import argparse

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc


def relu(n, x, y, tile, buffers):
    x_gm, y_gm, pipe = asc.GlobalTensor(np.float32), asc.GlobalTensor(np.float32), asc.TPipe()
    x_gm.SetGlobalBuffer(x, n)
    y_gm.SetGlobalBuffer(y, n)
    inputs, outputs = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, buffers, tile * 4)
    pipe.InitBuffer(outputs, buffers, tile * 4)

    for start in range(0, n, tile):
        x_tile = inputs.AllocTensor(np.float32)
        asc.DataCopy(x_tile, x_gm[start], tile)
        inputs.EnQue(x_tile)

        x_tile, y_tile = inputs.DeQue(np.float32), outputs.AllocTensor(np.float32)
        asc.Relu(y_tile, x_tile, tile)
        outputs.EnQue(y_tile)
        inputs.FreeTensor(x_tile)

        y_tile = outputs.DeQue(np.float32)
        asc.DataCopy(y_gm[start], y_tile, tile)
        outputs.FreeTensor(y_tile)


parser = argparse.ArgumentParser()
parser.add_argument("--tile", type=int, default=2048, choices=[256, 512, 1024, 2048, 4096, 8192])
parser.add_argument("--buffers", type=int, default=1)
options, _ = parser.parse_known_args()

x = np.random.default_rng(0).standard_normal(65536, np.float32)
y = np.zeros_like(x)
run = Machine("ascend910b").run(relu, x.size, x, y, options.tile, options.buffers)
assert (y == np.maximum(x, 0)).all()
print(f"{x.size} elements in {run.cycles} cycles")
