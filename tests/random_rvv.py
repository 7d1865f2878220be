"""Random RVV kernels, drawn from every intrinsic, that note the machine's true state as they go."""

import sys
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np
from lanescope.emulator import Machine, pointer
from lanescope.emulator.core import running_core
from lanescope.isa import rvv
from lanescope.isa.rvv.prototypes import FAMILIES, prototypes_like
from lanescope.isa.rvv.types import PointerType, VectorType

CSRS = ("vl", "vtype", "frm", "fflags", "vxrm", "vxsat")
MOVERS = [name for name, rows in FAMILIES.items() if rows[0].moves_memory]
BYTES = 3000  # Several of the journal's pages.


class Moment(NamedTuple):
    """What held just before one instruction. `vectors` has the lanes of each local that is a vector."""

    memory: list[bytes]
    undefined: list[bytes]
    csrs: dict[str, int]
    numbers: dict[str, int]
    vectors: dict[str, bytes]
    line: int


@cache
def prototypes_in(family):
    return list(prototypes_like(family).values())


def load_name(of):
    return (
        f"vlm_v_{of}" if of.is_mask else f"vlseg{of.fields}e{of.sew}_v_{of}" if of.fields > 1 else f"vle{of.sew}_v_{of}"
    )


def pointer_for(of, place):
    return place.cast(np.uint8 if of.is_mask else of.element.dtype)


def scalar_for(rng, prototype, name, c_type, vlmax):
    if name in ("vl", "avl"):
        return rng.choice((vlmax, vlmax, rng.randint(0, vlmax), rng.randint(1, 2 * vlmax)))
    if name in ("frm", "vxrm", "index"):
        return rng.randrange(2 if name == "index" else 4)
    if prototype.instruction.moves_memory:
        return rng.randint(-1, 1) * prototype.base.sew // 8 * rng.choice((1, 1, 2))
    return rng.uniform(-9, 9) if c_type.is_float else rng.randint(0, vlmax + 1)


class RandomKernel:
    def __init__(self, seed, length, record):
        self.rng = rng = Random(seed)
        self.length, self.vlen = length, rng.choice((64, 128, 256))
        self.moments, self.values = [], {}
        data = np.random.default_rng(seed)
        self.arrays = [data.integers(0, 256, BYTES, np.uint8), np.zeros(BYTES, np.uint8)]
        offsets = data.integers(0, 32, 256) * 8
        self.offsets = {sew: pointer(offsets.astype(f"uint{sew}")) for sew in (8, 16, 32, 64)}
        agnostic = rng.choice(("ones", "random", "undisturbed"))
        machine = Machine("rvv", vlen=self.vlen, agnostic=agnostic, record=record, strict=False)
        self.run = machine.run(self.kernel, *self.arrays, self.arrays[1][1000:2600])

    def kernel(self, first, second, view):
        rng, self.whole = self.rng, (first, second)
        self.places = (first + 1000, first + 2000, second + 600, second + 1016, view + 600)
        for count in range(self.length):
            self.meddle()
            prototype = rng.choice(prototypes_in(rng.choice(MOVERS if count % 3 else list(FAMILIES))))
            arguments = [self.argument(prototype, *each) for each in prototype.parameters]
            latest = self.call(prototype.name, *arguments)
            if isinstance(prototype.result, VectorType):
                self.values[prototype.result] = latest
        self.meddle()
        if rng.random() < 0.3:
            self.call("vse8_v_u8m1", view + 1599, self.call("vid_v_u8m1", 2), 2)  # Out of bounds.
        self.note()

    def meddle(self):
        """Change things by means that are no instruction."""
        rng = self.rng
        match rng.randrange(12):
            case 0 | 1:
                rng.choice(self.places).cast(np.uint32)[rng.randrange(16)] = rng.getrandbits(32)
            case 2:
                start = rng.randrange(BYTES)
                rng.choice(self.arrays)[start : start + rng.choice((1, 50, 1500))] += 1
            case 3 if self.moments:
                rvv.csrw(*rng.choice((("fflags", 0), ("frm", rng.randrange(5)), ("vcsr", rng.randrange(8)))))

    def argument(self, prototype, name, c_type):
        rng, vlmax = self.rng, self.vlen // prototype.base.ratio
        if isinstance(c_type, PointerType):
            return rng.choice(self.places).cast(c_type.target.dtype)
        if not isinstance(c_type, VectorType):
            return scalar_for(rng, prototype, name, c_type, vlmax)
        if prototype.instruction.moves_memory and name in ("rs2", "vs2"):
            return self.call(load_name(c_type), self.offsets[c_type.sew], vlmax)
        if c_type not in self.values or rng.random() < 0.3:
            length = rng.choice((self.vlen // c_type.ratio, rng.randint(1, vlmax)))
            self.values[c_type] = self.call(load_name(c_type), pointer_for(c_type, rng.choice(self.places)), length)
        return self.values[c_type]

    def call(self, name, *arguments):
        self.note()
        return getattr(rvv, name)(*arguments)

    def note(self):
        frame, core = sys._getframe(), running_core()
        while frame.f_code.co_name != "kernel":
            frame = frame.f_back
        marks = [core.launch.marks.read(each._buffer, np.arange(BYTES), core) for each in self.whole]
        self.moments.append(
            Moment(
                [array.tobytes() for array in self.arrays],
                [np.logical_or.reduce([np.zeros(BYTES, bool), *each.values()]).tobytes() for each in marks],
                {name: rvv.csrr(name) for name in CSRS},
                {name: value for name, value in frame.f_locals.items() if type(value) is int},
                {name: np.asarray(each).tobytes() for name, each in frame.f_locals.items() if hasattr(each, "_lanes")},
                frame.f_lineno,
            )
        )
