"""Fill, which sets global memory."""

import numpy as np
import pytest
from ascend_harness import error_of, global_tensor
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac


@pytest.mark.parametrize(("chip", "size"), [("ascend910b", 5003), ("ascend310p", 5000)])
def test_only_the_given_elements_are_set(chip, size):
    y = np.zeros(5100, np.float32)
    Machine(chip).run(lambda y: ac.Fill(global_tensor(y), size, 2.5), y)
    assert y.tolist() == [2.5] * size + [0] * (y.size - size)


def test_part_of_a_block_is_refused_on_the_310p():
    finding = error_of(lambda y: ac.Fill(global_tensor(y), 3, 0), np.ones(8, np.float32), chip="ascend310p")
    assert finding.code == "unsupported"
