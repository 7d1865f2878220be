"""Drives the terminal application, and reads its screen as a user would."""

import asyncio
import functools
from contextlib import asynccontextmanager

import numpy as np
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv
from lanescope.tools import Debugger
from lanescope.tools.tui.app import DebuggerApp
from textual.events import Key

SMALL, LARGE = (80, 24), (160, 48)


def driven(test):
    return functools.wraps(test)(lambda *args, **kwargs: asyncio.run(test(*args, **kwargs)))


@asynccontextmanager
async def opened(run, size=SMALL):
    app = DebuggerApp(Debugger(run))
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield User(app, pilot)


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.debugger = app, pilot, app.debugger

    def send(self, *keys):
        """All at once, as from a fast typist."""
        for key in keys:
            self.app.post_message(Key(key, " " if key == "space" else key if len(key) == 1 else None))

    async def press(self, keys):
        self.send(*keys.split())
        await self.wait()

    async def command(self, *commands):
        self.send(":", *(key for text in commands for key in (*text, "enter")))
        await self.wait()
        await self.press("escape")

    async def wait(self):
        await self.pilot.pause()
        while self.app.is_busy:
            await self.pilot.pause(0.02)
        await self.pilot.pause()

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        """With each run of spaces as one."""
        return "\n".join(" ".join(strip.text.replace("│", " ").split()) for strip in self.strips)

    def line(self, text):
        return next(line for line in self.screen.splitlines() if text in line)

    async def click(self, text, times=1):
        y, strip = next((y, strip) for y, strip in enumerate(self.strips) if text in strip.text)
        await self.pilot.click(offset=(strip.text.index(text), y), times=times)
        await self.wait()


def record(kernel, *args, chip="rvv", blocks=1, **options):
    return Machine(chip, record="values", strict=False, **options).run(kernel, *args, blocks=blocks)


def leaky_relu(n, slope, x):
    while n:
        vl = rvv.vsetvl_e32m2(n)
        vx = rvv.vle32_v_f32m2(x, vl)
        negative = rvv.vmflt_vf_f32m2_b16(vx, 0.0, vl)
        scaled = rvv.vfmul_vf_f32m2_mu(negative, vx, vx, slope, vl)
        rvv.vse32_v_f32m2(x, scaled, vl)
        x, n = x + vl, n - vl


def relu_run():
    """Two passes of five instructions, with vl = 8 and then 6."""
    return record(leaky_relu, 14, 0.25, np.array([1, 2, 3, 4, 5, 6, 7, -8, 9, -10, 11, -12, -14, 15], np.float32))


def doubled(x, z):
    start = 256 * asc.GetBlockIdx()
    x_gm, z_gm = asc.GlobalTensor(np.int16), asc.GlobalTensor(np.int16)
    x_gm.SetGlobalBuffer(x + start, 256)
    z_gm.SetGlobalBuffer(z + start, 256)
    pipe = asc.TPipe()
    inputs, outputs = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.InitBuffer(inputs, 1, 512)
    pipe.InitBuffer(outputs, 1, 512)
    tile = inputs.AllocTensor(np.int16)
    asc.DataCopy(tile, x_gm, 256)
    inputs.EnQue(tile)
    tile, out = inputs.DeQue(np.int16), outputs.AllocTensor(np.int16)
    asc.Duplicate(out, 7, 256)
    asc.Add(out, tile, tile, [0b0101, 0], 2, asc.BinaryRepeatParams(1, 1, 1, 8, 8, 8))
    outputs.EnQue(out)
    out = outputs.DeQue(np.int16)
    asc.DataCopy(z_gm, out, 256)
    inputs.FreeTensor(tile)
    outputs.FreeTensor(out)


def doubled_run():
    """On each of two cores, lanes 0 and 2 of two repeats are doubled and the rest are 7."""
    return record(doubled, np.arange(100, 612, dtype=np.int16), np.zeros(512, np.int16), chip="ascend910b", blocks=2)
