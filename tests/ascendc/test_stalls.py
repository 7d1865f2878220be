import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac


@pytest.mark.parametrize("blocks", [1, 5])
def test_a_poll_that_nobody_answers_is_a_deadlock(blocks):
    def kernel(flag):
        while ac.ReadGmByPassDCache(flag + 2) == 0:
            pass

    [finding] = Machine("ascend910b", strict=False).run(kernel, np.zeros(4, np.int32), blocks=blocks).findings
    assert (finding.code, finding.source) == ("flags", "while ac.ReadGmByPassDCache(flag + 2) == 0:")
    assert finding.related[0].message == f"element 2 of `flag`: polled by {'blocks 0-4' if blocks > 1 else 'block 0'}"


def test_a_poll_outlasts_another_blocks_long_work():
    def kernel(flag):
        if ac.GetBlockIdx() == 1:
            work = ac.LocalTensor(np.int32, ac.TPosition.VECCALC, 0, 8)
            for value in range(9000):
                work.SetValue(0, value)
            ac.WriteGmByPassDCache(flag, 7)
        while (seen := ac.ReadGmByPassDCache(flag)) == 0:
            pass
        return seen

    assert Machine("ascend910b").run(kernel, np.zeros(1, np.int32), blocks=2).result == 7
