"""Random kernels against a real write-back cache under random schedules: what can go wrong there is reported."""

import random

import numpy as np
from ascend_harness import global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

WORDS, LINE, COPY = 32, 16, 8


def emulated(phases):
    """`phases[i][block]` is a list of steps, and a barrier follows each phase."""

    def kernel(pointer):
        block, memory, tensor = ac.GetBlockIdx(), global_tensor(pointer), local(np.int32, 0, COPY)
        for phase in phases:
            for step, at, value in phase[block]:
                if step == "set":
                    memory.SetValue(at, value)
                elif step == "get":
                    seen[value] = memory.GetValue(at)
                elif step == "flush":
                    ac.DataCacheCleanAndInvalid(ac.CacheLine.SINGLE_CACHE_LINE, memory[at])
                elif step == "out":
                    ac.Duplicate(tensor, value, COPY)
                    ac.PipeBarrier(ac.PIPE_ALL)
                    ac.DataCopy(memory[at], tensor, COPY)
                else:
                    ac.DataCopy(tensor, memory[at], COPY)
                    seen[value] = tensor.GetValue(0)
                ac.PipeBarrier(ac.PIPE_ALL)
            ac.SyncAll()

    seen, array = {}, np.zeros(WORDS, np.int32)
    run = Machine("ascend910b", strict=False).run(kernel, array, blocks=len(phases[0]))
    return {finding.code for finding in run.findings}, (array.tolist(), seen)


def simulated(phases, rng, cached):
    memory, seen, copies, dirty = [0] * WORDS, {}, {}, set()
    last_flush = [[("flush", at, 0) for at in range(0, WORDS, LINE)] for _ in phases[0]]
    for phase in [*phases, last_flush]:
        turns = [block for block, steps in enumerate(phase) for _ in steps]
        rng.shuffle(turns)
        remaining = [iter(steps) for steps in phase]
        for block in turns:
            step, at, value = next(remaining[block])
            key, line = (block, at // LINE), slice(at - at % LINE, at - at % LINE + LINE)
            target = copies.setdefault(key, memory.copy()) if cached and step in ("set", "get") else memory
            if step == "set":
                target[at] = value
                dirty.add(key)
            elif step == "out":
                memory[at : at + COPY] = [value] * COPY
            elif step == "flush":
                copy = copies.pop(key, memory)
                if key in dirty:
                    memory[line] = copy[line]
                dirty.discard(key)
            else:
                seen[value] = target[at]
    return memory, seen


def test_a_kernel_that_a_cache_can_break_is_reported():
    rng, labels, outcomes = random.Random(0), iter(range(1, 1 << 30)), []

    def steps():
        kinds = rng.choices(["set", "get", "flush", "out", "in"], k=rng.randrange(4))
        return [(kind, rng.randrange(0, WORDS, COPY), next(labels)) for kind in kinds]

    for _ in range(400):
        blocks = rng.choice([1, 2, 2, 3])
        phases = [[steps() for _ in range(blocks)] for _ in range(rng.randint(1, 3))]
        codes, result = emulated(phases)
        if any(simulated(phases, rng, cached=False) != result for _ in range(40)):
            continue  # A plain race, which no flush would mend.
        breaks = any(simulated(phases, rng, cached=True) != result for _ in range(40))
        outcomes.append((breaks, "scalar-cache" in codes))

    assert outcomes.count((True, False)) == 0
    assert outcomes.count((True, True)) > 30 and outcomes.count((False, False)) > 100
    # A write can be lost and then overwritten, which the final memory does not show.
    assert outcomes.count((False, True)) < 5
