"""Softmax on the tile layer: a few lines of tensor arithmetic become AscendC calls on eight cores."""

from collections import Counter

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa.tiles import Amax, Assemble, Exp, Function, Loop, SetVecTile, Sum, Tensor, View


def softmax(x, out, rows, columns):
    x, out = Tensor(x, (rows, columns)), Tensor(out, (rows, columns))
    with Function("softmax"):
        SetVecTile(4, columns)
        for row in Loop("rows", 0, rows, 16):
            part = View(x, (16, columns), (row, 0))
            powers = Exp(part - Amax(part, -1, keep_dims=True))
            Assemble(powers / Sum(powers, -1, keep_dims=True), (row, 0), out)


x = np.random.default_rng(0).normal(size=(30, 100)).astype(np.float32)
out = np.zeros_like(x)
run = Machine("ascend910b").run(softmax, x, out, *x.shape, blocks=8)
np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(-1, keepdims=True), rtol=1e-5)

print(f"{run.instructions} instructions in {run.cycles} cycles. Core 0 ran:")
for scope, count in Counter(event.scope for event in run.trace if event.core == 0).items():
    print(f"{count:4} in {scope}")
