import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac


def messages_of(kernel):
    return [str(finding) for finding in Machine("ascend910b").run(kernel).findings]


def tensors():
    x, y, shared = (ac.LocalTensor(np.float32, ac.TPosition.VECCALC, address, 256) for address in (0, 1024, 2048))
    ac.Duplicate(x, 1.0, 8)
    ac.Duplicate(shared, 1.0, 256)
    return x, y, shared


@pytest.mark.parametrize("lane", [0, 1])
def test_a_result_outside_the_manuals_range_is_undefined(lane):
    def kernel():
        x, y, _ = tensors()
        x.SetValue(1, 1e6)
        ac.Sin(y, x, 8)
        y.GetValue(lane)

    assert ["beyond +-65504" in each for each in messages_of(kernel)] == [True] * lane


@pytest.mark.parametrize(("element", "findings"), [(0, 1), (255, 0)])
def test_temporaries_are_undefined_afterwards(element, findings):
    def kernel():
        x, y, shared = tensors()
        ac.Sin(y, x, shared.ReinterpretCast(np.uint8), 8)
        shared.GetValue(element)

    assert ["Sin leaves its temporaries undefined" in each for each in messages_of(kernel)] == [True] * findings
