"""Random kernels that note, while they run, what a debugger must later show and which inputs each element came from.

A `Witness` has a `moment` for some positions: expressions and their values. Its `data` are the inputs that each output
element was computed from, and its `steering` those that only chose among values. Neither is taken from the recording.
"""

import random
from typing import NamedTuple

import numpy as np
from lanescope.emulator import Machine, Run
from lanescope.isa import ascendc as asc
from lanescope.isa import rvv

LANES, SIZE = 8, 24
TILE = 128


class Witness(NamedTuple):
    run: Run
    moments: list[dict]
    data: dict[tuple[str, int], frozenset]
    steering: frozenset


def own_sources(name, size):
    return [frozenset({(name, index)}) for index in range(size)]


def rvv_witness(seed, steps=30):
    """There is one moment for each event."""
    chance = random.Random(seed)
    arrays = {name: np.random.default_rng([seed, ord(name)]).integers(-99, 99, SIZE, np.int32) for name in "xy"}
    memory = {name: own_sources(name, SIZE) for name in arrays}
    moments, steering = [], set()

    def note(**values):
        moments.append({name: np.array(value) for name, value in (values | arrays).items()})

    def kernel(x, y):
        note()
        a = rvv.vle32_v_i32m2(x, LANES)
        note(a=a)
        b = rvv.vle32_v_i32m2(y, LANES)
        note(a=a, b=b)
        m = rvv.vmslt(a, b, LANES)
        of_a, of_b = memory["x"][:LANES], memory["y"][:LANES]
        steering.update(*of_a, *of_b)
        for turn in range(steps):
            a, b, of_a, of_b = (b, a, of_b, of_a) if chance.random() < 0.5 else (a, b, of_a, of_b)
            n, k, name = chance.randint(1, LANES), chance.randrange(LANES), chance.choice("xy")
            p, mask, new = {"x": x, "y": y}[name] + k, np.asarray(m), list(of_a)
            note(a=a, b=b, m=m, n=n, turn=turn)
            match chance.randrange(9):
                case 0:
                    a = rvv.vle32_v_i32m2_tu(a, p, n)
                    new[:n] = memory[name][k : k + n]
                case 1:
                    a = rvv.vadd_tu(a, a, b, n)
                    new[:n] = [of_a[i] | of_b[i] for i in range(n)]
                case 2:
                    a = rvv.vadd_tumu(m, a, b, 3, n)
                    new[:n] = [of_b[i] if mask[i] else of_a[i] for i in range(n)]
                case 3:
                    a = rvv.vslideup_tu(a, b, k, n)
                    new[k:n] = of_b[: max(n - k, 0)]
                case 4:
                    a = rvv.vrgather_vx_i32m2_tu(a, b, k, n)
                    new[:n] = [of_b[k]] * n
                case 5:
                    m = rvv.vmslt(a, b, LANES)
                    steering.update(*of_a, *of_b)
                case 6:
                    a = rvv.vcompress_tu(a, b, m, n)
                    packed = [of_b[i] for i in range(n) if mask[i]]
                    new[: len(packed)] = packed
                case 7:
                    rvv.vsse32(p, 8, a, n)
                    memory[name][k : k + 2 * n : 2] = of_a[:n]
                case 8:
                    rvv.vse32(m, p, a, n)
                    for i in np.flatnonzero(mask[:n]):
                        memory[name][k + i] = of_a[i]
            of_a = new

    run = Machine("rvv", record="values").run(kernel, *arrays.values())
    note()
    data = {(name, index): sources for name in memory for index, sources in enumerate(memory[name])}
    return Witness(run, moments, data, frozenset(steering))


def ascend_witness(seed, steps=12, blocks=2):
    """There is one moment for each barrier, in order."""
    x = np.random.default_rng(seed).integers(-99, 99, 2 * blocks * TILE).astype(np.int32)
    y = np.zeros(blocks * TILE, np.int32)
    moments, data = [], {}

    def kernel(source, result):
        block = asc.GetBlockIdx()
        chance = random.Random(seed * blocks + block)
        x_gm, y_gm = asc.GlobalTensor(np.int32), asc.GlobalTensor(np.int32)
        x_gm.SetGlobalBuffer(source)
        y_gm.SetGlobalBuffer(result + block * TILE, TILE)
        a, b = (asc.LocalTensor(np.int32, asc.TPosition.VECCALC, 4 * TILE * each, TILE) for each in range(2))
        inputs = own_sources("source", x.size)[2 * block * TILE :]
        asc.DataCopy(a, x_gm[2 * block * TILE], TILE)
        asc.DataCopy(b, x_gm[(2 * block + 1) * TILE], TILE)
        of_a, of_b = inputs[:TILE], inputs[TILE : 2 * TILE]
        for turn in range(steps + 1):
            a, b, of_a, of_b = (b, a, of_b, of_a) if chance.random() < 0.5 else (a, b, of_a, of_b)
            n, k = chance.randint(1, TILE // 2), 8 * chance.randrange(8)
            moments.append({"a": np.array(a), "b": np.array(b), "result": y.copy(), "n": n, "turn": turn})
            asc.PipeBarrier(asc.PIPE_ALL)
            match chance.randrange(6) if turn < steps else 5:
                case 0:
                    asc.Add(a, a, b[k], n)
                    of_a[:n] = [of_a[i] | of_b[k + i] for i in range(n)]
                case 1:
                    asc.Duplicate(a[k], turn, n)
                    of_a[k : k + n] = [frozenset()] * n
                case 2:
                    bits = chance.getrandbits(64) | 1
                    asc.Adds(a, b, 5, [bits, 0], 2, asc.UnaryRepeatParams(1, 1, 8, 0))
                    of_a[:] = [of_b[i % 64] if bits >> i % 64 & 1 else of_a[i] for i in range(TILE)]
                case 3:
                    asc.Muls(a, b, 3, n, 1, asc.UnaryRepeatParams(1, 2, 8, 8))
                    of_a[:n] = [of_b[i // 8 * 16 + i % 8] for i in range(n)]
                case 4:
                    asc.DataCopy(a[k], x_gm[2 * block * TILE + n], 32)
                    of_a[k : k + 32] = inputs[n : n + 32]
                case 5:
                    asc.DataCopy(y_gm, a, TILE)
                    data.update({("result", block * TILE + i): of_a[i] for i in range(TILE)})

    run = Machine("ascend910b", record="values").run(kernel, x, y, blocks=blocks)
    return Witness(run, moments, data, frozenset())
