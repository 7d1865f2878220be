"""Compiled code on the scalar pipe."""

import pytest
from lanescope.emulator.chips import load_chip
from lanescope.emulator.events import Stretch
from lanescope.emulator.timing.rvv.work import ScalarStep, ScalarWork

COUNT, BRANCH = ScalarStep("alu", (5,), (5,)), ScalarStep("branch", (5, 6), ())
MULTIPLY, ADD = ScalarStep("float", (32, 33), (32,)), ScalarStep("float", (32, 34), (32,))
FUSED = ScalarStep("float", (32, 33, 34), (32,))
PASSES = 100


def cycles(*stretches):
    model = load_chip("ascend910b3").timing_model(None, 1, 0)
    model.advance([(Stretch(()), 0, "", ScalarWork(steps), (), None) for steps in stretches] * PASSES)
    return model.finish_time


@pytest.mark.parametrize("arithmetic", [(MULTIPLY, ADD), (FUSED,)])
def test_a_dependent_multiply_and_add_take_the_measured_six_cycles(arithmetic):
    assert cycles((*arithmetic, COUNT, BRANCH)) == 6 * PASSES


def test_it_does_not_matter_where_stretches_end():
    steps = (COUNT, MULTIPLY, COUNT, ADD, BRANCH)
    assert cycles(steps) == cycles(steps[:2], steps[2:]) == cycles(*((step,) for step in steps))
