"""Calls of every library operator, and tile programs, at sizes that leave ragged tails and reuse every buffer."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import ml_dtypes
import numpy as np
from lanescope.emulator import Machine, Run
from lanescope.isa import tiles
from lanescope.kernels.catalogue import CATALOGUE

RVV_CHIPS = ("rvv", "spacemit-x60", "xuantie-c908", "sifive-x280", "spacemit-x100")
ASCEND_CHIPS = ("ascend910b", "ascend910b3", "ascend310p")


class TwoCores(Machine):
    """Operators start a block for each core, so with two a modest input gives each block several tiles."""

    cores = 2


class Workload(NamedTuple):
    name: str
    chips: tuple[str, ...]
    run: Callable[[Machine], Run]


def floats(*shape, dtype=np.float32):
    return np.random.default_rng(0).uniform(1, 9, shape).astype(dtype)


def flags(*shape):
    return np.random.default_rng(0).random(shape) < 0.999


def _library(name, chips, **arguments):
    operator = CATALOGUE[name].operator
    return Workload(name, chips, lambda machine: operator(machine, **arguments))


def _normalise(x, out, shape):
    """Reductions along both axes, a broadcast, a select, and steps that read what other blocks wrote."""
    x, out = tiles.Tensor(x, shape), tiles.Tensor(out, shape)
    with tiles.Function("normalise"):
        tiles.SetVecTile(4, 48)
        centred = x - tiles.Amax(x, -1, keep_dims=True)
        scaled = centred / tiles.Sum(x, 0, keep_dims=True)
        tiles.Assemble(tiles.Where(tiles.Compare(scaled, 0.0, "<"), scaled, x), (0, 0), out)


def _tile_program(machine):
    x = floats(9, 101)
    return machine.run(_normalise, x, np.zeros_like(x), x.shape, blocks=3)


def _rvv():
    call = partial(_library, chips=RVV_CHIPS)
    for n in (0, 1, 37, 261):
        x = floats(n)
        yield call("saxpy", a=2.0, x=x, y=x)
        yield call("dot", x=x, y=x)
        yield call("sgemm", a=floats(5, 2), b=floats(2, n))
        yield call("softmax", x=floats(2, n))
        yield call("layer_norm", x=floats(2, n), weight=x, bias=x)
        yield call("memcpy", x=x)
        yield call("strlen", text=np.append(np.ones(n, np.uint8), np.uint8(0)))
        yield call("compact", x=x, keep=x > 5)
        yield call("requantise", x=floats(n, dtype=np.int32), scale=0.3, zero_point=3)
        yield call("rgb_to_grey", x=floats(n, 3, dtype=np.uint8))
        yield call("logical_not", x=flags(n))
        yield call("reduce_all", x=flags(3, 2, n), axes=[0, 2])
        yield call("reduce_all", x=flags(3, n), axes=0)
        yield call("avgpool2d", x=floats(1, 2, 3, n), window=(4, 5), padding=(1, 1), lmul=4)
        yield call("maxpool2d", x=floats(1, 2, 3, n), window=(3, 3), stride=(2, 2), padding=(1, 1), lmul=4)


def _ascend():
    call = partial(_library, chips=ASCEND_CHIPS)
    yield call("transpose", x=floats(2, 67, 131))
    yield call("transpose", x=floats(3, 1, dtype=np.float16))
    for n in (20_011, 1, 0):
        yield call("add", x=floats(n), y=floats(n), tile=2048)
        yield call("add", x=floats(n, dtype=np.int16), y=floats(n, dtype=np.int16), buffers=1)
        yield call("gelu", x=floats(n, dtype=np.float16))
        yield call("logical_not", x=flags(2 * n + 1))
        yield call("reduce_sum", x=floats(n))
        yield _library("pad_blocks", ("ascend310p",), x=floats(n + -n % 8), mode=2, right=True)
    for shape in ((5, 77), (3, 8203), (1, 1)):
        yield call("softmax", x=floats(*shape))
        yield call("rms_norm", x=floats(*shape), weight=floats(shape[1]))
        yield call("quantise", x=floats(*shape))
    for shape, k in (((5, 77), 5), ((3, 2051), 33), ((1, 1), 1)):
        yield call("top_k", x=floats(*shape), k=k)
    for shape, axes in (((21, 4101), 0), ((131, 1100), 1), ((3, 5, 7), [0, 2]), ((150, 3), 1), ((0, 3), 0)):
        yield call("reduce_all", x=flags(*shape), axes=axes)

    call = partial(_library, chips=ASCEND_CHIPS[:2])
    for dtype in (np.float32, np.float16, ml_dtypes.bfloat16, np.int32, np.int16):
        yield call("remainder", a=floats(5, 37, dtype=dtype), b=floats(37, dtype=dtype), tile=(2, 32))
    yield call("remainder", a=floats(5, 1), b=3.0)
    yield Workload("tiles", ASCEND_CHIPS[:2], _tile_program)


WORKLOADS = [*_rvv(), *_ascend()]
