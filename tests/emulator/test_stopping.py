"""Loops that issue no instruction, and Ctrl-C."""

import numpy as np
import pytest
from lanescope.emulator import Machine
from lanescope.isa import ascendc as asc


def poll(flag):
    while not flag[0]:
        pass


def test_a_loop_that_only_polls_stops_at_the_step_limit():
    [finding] = Machine("rvv", step_limit=5000, strict=False).run(poll, np.zeros(1, np.int32)).findings
    assert (finding.code, finding.source) == ("step-limit", "while not flag[0]:")


def test_scalar_work_within_the_limit_ends():
    def fill(x):
        for index in range(10_000):
            x[index] = index

    assert Machine("rvv", step_limit=10_000).run(fill, np.zeros(10_000, np.int32)).findings == []


def test_a_block_that_polls_lets_the_writer_run():
    def kernel(flag):
        if asc.GetBlockIdx():
            flag[0] = 1
        poll(flag)
        return flag[0]

    assert Machine("ascend910b", step_limit=50_000).run(kernel, np.zeros(1, np.int32), blocks=2).result == 1


def test_an_interrupt_is_told_where_the_kernel_was():
    def kernel():
        asc.PipeBarrier(asc.PIPE_ALL)
        if asc.GetBlockIdx() == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        Machine("ascend910b").run(kernel, blocks=4)
    headline, line = caught.value.__notes__[0].split("\n")
    assert headline == "kernel on ascend910b was interrupted after 3 instructions, in block 2 of 4"
    assert line.startswith(f"  {__file__}:") and line.endswith("raise KeyboardInterrupt")
