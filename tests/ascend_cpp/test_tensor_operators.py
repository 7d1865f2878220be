"""`dst = src0 + src1` and its kin."""

import operator

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa.compiled import build

SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "and_": "&", "or_": "|"}
COMPARISONS = {"lt": "<", "gt": ">", "le": "<=", "ge": ">=", "eq": "==", "ne": "!="}
KERNEL = """
extern "C" __global__ __aicore__ void run_{name}(__gm__ {In}* x, __gm__ {Out}* y) {{
    AscendC::LocalTensor<{In}> a(AscendC::TPosition::VECCALC, 0, 512);
    AscendC::LocalTensor<{Out}> c(AscendC::TPosition::VECCALC, 2048, {count});
    AscendC::GlobalTensor<{In}> from;
    AscendC::GlobalTensor<{Out}> to;
    from.SetGlobalBuffer(x), to.SetGlobalBuffer(y);
    DataCopy(a, from, 512), AscendC::PipeBarrier<PIPE_ALL>();
    auto b = a[256];
    a.SetSize(256);
    c = a {symbol} b;
    AscendC::PipeBarrier<PIPE_ALL>(), DataCopy(to, c, {count});
}}
"""


def test_each_operator_covers_the_whole_tensor(tmp_path):
    kernels = ['#include "kernel_operator.h"']
    for name, symbol in (SYMBOLS | COMPARISONS).items():
        kind = "int16_t" if symbol in "&|" else "half"
        out, count = ("uint8_t", 32) if name in COMPARISONS else (kind, 256)
        kernels.append(KERNEL.format(name=name, symbol=symbol, In=kind, Out=out, count=count))
    (tmp_path / "operators.cpp").write_text("\n".join(kernels))
    program = build(tmp_path / "operators.cpp")
    for name, symbol in (SYMBOLS | COMPARISONS).items():
        x = np.random.default_rng(0).integers(1, 9, (2, 256)).astype(np.int16 if symbol in "&|" else np.float16)
        expected = getattr(operator, name)(*x)
        expected = np.packbits(expected, bitorder="little") if name in COMPARISONS else expected
        y = np.zeros_like(expected)
        run = Machine("ascend910b").run(program[f"run_{name}"], x, y)
        assert (y == expected).all() and not run.findings
        assert [event.source for event in run.trace if event.pipe == "V"] == [f"c = a {symbol} b;"]
