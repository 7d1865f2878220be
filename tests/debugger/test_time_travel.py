"""Properties of the public API on random kernels, against what the kernels themselves saw while they ran."""

import os
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lanescope.emulator import Run
from lanescope.tools import Debugger
from random_kernels import ascend_witness, rvv_witness

EFFORT = int(os.environ.get("LANESCOPE_EFFORT", "1"))
seeds = given(seed=st.integers(0, 2**32 - 1))
few = settings(max_examples=6 * EFFORT, phases=[Phase.generate])  # A smaller seed is no simpler kernel.
machines = pytest.mark.parametrize("witness_of", [rvv_witness, ascend_witness])


def positions_of_moments(witness):
    trace = witness.run.trace
    if witness.run.chip == "rvv":
        return list(range(len(trace) + 1))
    return [event.number for event in trace if event.name == "PipeBarrier"]


def everything_at(debugger, expressions):
    seen = {"position": debugger.position, "frames": debugger.frames, "state": debugger.state()} | debugger.locals()
    for text in expressions:
        try:
            seen[f"{text} in full"] = (
                debugger.evaluate(text).tobytes(),
                debugger.evaluate(f"undefined({text})").tobytes(),
            )
        except ValueError as error:
            seen[f"{text} in full"] = str(error)
    return seen


def stops(move):
    found = []
    while (stop := move()).breakpoint:
        found.append(stop.position)
    return found


@machines
@few
@seeds
def test_stepping_back_gives_the_state_that_stepping_forward_gave(witness_of, seed):
    run = witness_of(seed).run
    expressions = ["a", "b", "m", "::x", "::y"] if run.chip == "rvv" else ["a", "b", "::result", "ub[0:2048]"]
    debugger = Debugger(run)
    forwards = [everything_at(debugger, expressions)]
    while debugger.event:
        debugger.step()
        forwards.append(everything_at(debugger, expressions))
    assert len(forwards) == len(run.trace) + 1
    for expected in reversed(forwards):
        assert everything_at(debugger, expressions) == expected
        debugger.back()
    fresh = Debugger(run)
    for position in np.random.default_rng(seed).integers(len(forwards), size=10):
        fresh.goto(position)
        assert everything_at(fresh, expressions) == forwards[position]


@machines
@pytest.mark.parametrize("is_saved", [False, True])
@few
@seeds
def test_the_state_is_what_the_kernel_saw(witness_of, is_saved, tmp_path_factory, seed):
    witness = witness_of(seed)
    if is_saved:
        witness.run.save(path := tmp_path_factory.mktemp("saved") / "run.trace")
    debugger = Debugger(Run.load(path) if is_saved else witness.run)
    for position, moment in reversed(list(zip(positions_of_moments(witness), witness.moments, strict=True))):
        debugger.goto(position)
        for name, value in moment.items():
            np.testing.assert_array_equal(debugger.evaluate(name), value, f"{name} at {position}")


@machines
@few
@seeds
def test_why_names_the_true_inputs(witness_of, seed):
    witness = witness_of(seed)
    debugger = Debugger(witness.run)
    debugger.goto(len(witness.run.trace))
    for (name, index), expected in list(witness.data.items())[:: 1 + len(witness.data) // 50]:
        tree = debugger.why(f"{name}[{index}]", limit=100_000)
        named = {cause.element for cause in tree.walk() if cause.how == "input"}
        assert expected <= named <= expected | witness.steering, tree
        assert tree.value == witness.moments[-1][name][index] or witness.run.chip != "rvv"


@few
@seeds
def test_a_watchpoint_stops_at_every_change_and_nowhere_else(seed):
    witness = rvv_witness(seed)
    debugger = Debugger(witness.run)
    debugger.watch("y[5:9]")
    pairs = enumerate(pairwise(witness.moments), 1)
    changes = [position for position, (old, new) in pairs if (old["y"][5:9] != new["y"][5:9]).any()]
    assert stops(debugger.resume) == changes
    assert stops(debugger.reverse) == [position - 1 for position in reversed(changes)]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("n == 3", lambda n, turn, a, x, **_: n == 3),
        ("n > 4 && turn % 2 == 0", lambda n, turn, a, x, **_: n > 4 and turn % 2 == 0),
        ("n < 3 or a[0] > 0", lambda n, turn, a, x, **_: n < 3 or a[0] > 0),
        ("x[6] > n", lambda n, turn, a, x, **_: x[6] > n),
    ],
)
@few
@seeds
def test_conditions_stop_where_they_hold(condition, holds, seed):
    witness = rvv_witness(seed)
    truths = ["n" in moment and holds(**moment) for moment in witness.moments]
    turning = [position for position, (old, new) in enumerate(pairwise(truths), 1) if new and not old]
    adding = [event.number for event in witness.run.trace if truths[event.number] and event.name.startswith("vs")]
    for where, expected in ((f"if {condition}", turning), (f"vs* if {condition}", adding)):
        debugger = Debugger(witness.run)
        debugger.break_at(where)
        assert stops(debugger.resume) == expected
        assert stops(debugger.reverse) == expected[::-1]
