"""Random programs, judged by a graph with a node for the start and for the end of every step."""

import random
from collections import defaultdict
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
import pytest
from ascend_harness import global_tensor, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

PIPES = ["S", "V", "MTE2", "MTE3"]


class Step(NamedTuple):
    """It starts once the pipes in `drains` are idle and the steps that post `awaits` are over."""

    source: str
    pipe: str
    reads: frozenset = frozenset()
    writes: frozenset = frozenset()
    drains: tuple = ()
    posts: object = None
    awaits: object = None
    atomic: str = ""


def rows(memory, start, count, size, pitch):
    return frozenset((memory, start + row * pitch + byte) for row in range(count) for byte in range(size))


def access(rng, block):
    here, there, far, count, gap = (
        8 * rng.randrange(8),
        64 + 8 * rng.randrange(4),
        rng.randrange(160),
        *rng.choices([1, 2], k=2),
    )
    here, there = rng.sample([here, there], 2)
    match rng.choice(["in", "out", "vector", "get", "set"]):
        case "in":
            source = f"ac.DataCopy(ub[{here}], gm[{far}], ac.DataCopyParams({count}, 1, {gap}, 1))"
            return Step(source, "MTE2", rows("gm", far, count, 8, 8 + 8 * gap), rows(block, here, count, 8, 16))
        case "out":
            size, atomic = rng.randint(1, 8), rng.choice(["", "", "Add", "Max"])
            source = f"ac.DataCopyPad(gm[{far}], ub[{here}], ac.DataCopyExtParams({count}, {4 * size}, 0, {12 * gap}))"
            source = f"ac.SetAtomic{atomic}(np.float32); {source}; ac.SetAtomicNone()" if atomic else source
            written = rows("gm", far, count, size, size + 3 * gap)
            return Step(source, "MTE3", rows(block, here, count, size, 8), written, atomic=atomic)
        case "vector":
            lanes, there = rng.sample(range(8), rng.randint(1, 8)), rng.choice([here, there])
            mask = sum(1 << lane for lane in lanes)
            source = f"ac.Abs(ub[{here}], ub[{there}], [{mask}, 0], 1, ac.UnaryRepeatParams(1, 1, 8, 8))"
            return Step(source, "V", *(frozenset((block, at + lane) for lane in lanes) for at in (there, here)))
        case "get":
            return Step(f"ub.GetValue({here + gap})", "S", reads=rows(block, here + gap, 1, 1, 0))
    return Step(f"ub.SetValue({here + gap}, 1)", "S", writes=rows(block, here + gap, 1, 1, 0))


def pair(rng, block, number):
    """Two steps that come in this order, with anything between."""
    if number < 8:
        source, target = rng.choice(list(permutations(PIPES, 2)))
        flag, key = f"(ac.HardEvent.{source}_{target}, {number})", (block, number)
        return Step(f"ac.SetFlag{flag}", source, posts=key), Step(f"ac.WaitFlag{flag}", target, awaits=key)
    pipe = rng.choice(PIPES[1:])
    post = Step(f"ac.CrossCoreSetFlag(0, ac.PIPE_{pipe}, 1)", pipe, posts=number)
    return post, Step("ac.CrossCoreWaitFlag(1)", "S", awaits=number)


def program(rng, block, meetings):
    steps = [access(rng, block) for _ in range(rng.randint(2, 12))]
    for pipe in rng.choices([*PIPES[1:], "ALL"], k=rng.randrange(4)):
        own, drains = ("S", tuple(PIPES)) if pipe == "ALL" else (pipe, (pipe,))
        steps.insert(rng.randint(0, len(steps)), Step(f"ac.PipeBarrier(ac.PIPE_{pipe})", own, drains=drains))
    for number in [*range(rng.randint(0, 8)), *[8] * meetings]:
        first, second = pair(rng, block, number)
        place = rng.randint(0, len(steps))
        steps[place:place] = [first]
        steps.insert(min(place + rng.choice([1, 1, 2, 4]), len(steps)), second)
    return steps


def conflict(one, other):
    if one.atomic and one.atomic == other.atomic:
        return False
    return bool(one.writes & (other.reads | other.writes) or one.reads & other.writes)


def true_races(lines, auto_sync):
    """Pairs of line numbers. `lines` has the block and the step of each."""
    edges = defaultdict(set)

    def reaches(first, second):
        seen, front = set(), {("end", first)}
        while front:
            seen |= front
            front = set().union(*(edges[node] for node in front)) - seen
        return ("start", second) in seen

    def earlier(line):
        return {n: step for n, (block, step) in lines.items() if n < line and block == lines[line][0]}

    def stall(line, pipe, nodes):
        """From this line on, `pipe` starts nothing before `nodes`. While S is stalled, nothing is issued."""
        for n, (block, step) in lines.items():
            if n >= line and block == lines[line][0] and pipe in ("S", step.pipe):
                for node in nodes:
                    edges[node].add(("start", n))

    def ends(line, pipes):
        return [("end", n) for n, step in earlier(line).items() if step.pipe in pipes]

    for line, (_, step) in lines.items():
        edges["start", line].add(("end", line))
        stall(line, step.pipe, ends(line, step.drains))
        if step.posts is not None:
            for node in ends(line, [step.pipe]):
                edges[node].add(("end", line))
        if step.awaits is not None:
            stall(line, step.pipe, [("end", n) for n, (_, other) in lines.items() if other.posts == step.awaits])
    for line, (_, step) in lines.items() if auto_sync else ():
        for pipe in {
            other.pipe for n, other in earlier(line).items() if conflict(step, other) and not reaches(n, line)
        }:
            if pipe != step.pipe and "S" in (pipe, step.pipe):
                stall(line, step.pipe, ends(line, [pipe]))
    in_order = [("S", "S"), *[("V", "V")] * auto_sync]
    return {
        (a, b)
        for a, b in combinations(lines, 2)
        if conflict(lines[a][1], lines[b][1]) and (lines[a][1].pipe, lines[b][1].pipe) not in in_order
        if not reaches(a, b) and not reaches(b, a)
    }


@pytest.mark.parametrize("seed", range(300))
def test_the_checker_agrees_with_the_graph(seed):
    rng = random.Random(seed)
    blocks, auto_sync, meetings = rng.choice([1, 1, 2, 3]), rng.random() < 0.5, rng.random() < 0.7
    lines = dict(enumerate(((block, step) for block in range(blocks) for step in program(rng, block, meetings)), 2))
    source = "def steps(block, ub, gm):\n" + "".join(f" if block == {b}: {step.source}\n" for b, step in lines.values())
    names = {"ac": ac, "np": np}
    exec(source, names)

    def kernel(x):
        ac.Duplicate(local(np.float32), 1, 256)
        ac.PipeBarrier(ac.PIPE_ALL)
        names["steps"](ac.GetBlockIdx(), local(np.float32), global_tensor(x))

    machine = Machine("ascend910b", strict=False, auto_sync=auto_sync)
    found = machine.run(kernel, np.ones(256, np.float32), blocks=blocks).findings
    reported = {(each.related[0].line, each.line): each.code for each in found if each.severity == "error"}
    expected = true_races(lines, auto_sync)
    assert reported.keys() <= expected, source
    for a, b in expected:
        is_within_block = lines[a][0] == lines[b][0]
        code = "pipe-race" if is_within_block else "core-overlap"
        assert reported.get((a, b), code) == code
        # An access that has been written over is forgotten, so the later one may be reported with another partner.
        assert any(b in each or (a in each and not is_within_block) for each in reported), source
