"""The bytes of the scratch area that each call overwrites, as the vendor's headers have them."""

import numpy as np
import pytest
from ascend_harness import local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

SCRATCH = {"ascend910b": 184 * 1024, "ascend310p": 248 * 1024}


def add_deq_relu(*extent):
    ac.SetDeqScale(1)
    ac.AddDeqRelu(local(np.float16, 32768, 4096), local(np.int32, 0, 4096), local(np.int32, 16384, 4096), *extent)


def select(dtype):
    ac.Select(local(dtype), local(np.uint8, 4096), local(dtype), 0, ac.SELMODE.VSEL_TENSOR_SCALAR_MODE, 16)


def brcb(dtype, block_stride=1):
    ac.Brcb(local(dtype), local(dtype, 4096), 1, ac.BrcbRepeatParams(block_stride, 8))


@pytest.mark.parametrize(
    ("chip", "call", "overwritten"),
    [
        ("ascend910b", lambda: add_deq_relu(1024), range(4096)),
        ("ascend910b", lambda: add_deq_relu(4096), range(8192)),
        ("ascend910b", lambda: add_deq_relu(64, 3, ac.BinaryRepeatParams(1, 1, 1, 4, 8, 8)), range(768)),
        ("ascend310p", lambda: add_deq_relu(1024), range(0)),
        ("ascend910b", lambda: select(np.float16), range(64)),
        ("ascend910b", lambda: select(np.float32), range(128)),
        ("ascend310p", lambda: brcb(np.float32), range(256)),
        ("ascend310p", lambda: brcb(np.float16), range(1024, 1792)),
        ("ascend310p", lambda: brcb(np.float16, 2), range(0)),
    ],
)
def test_a_tensor_is_reported_only_where_it_is_overwritten(chip, call, overwritten):
    def kernel(offset):
        local(np.uint8, SCRATCH[chip] + offset, 32)
        call()

    for offset in (0, 32, 64, 96, 128, 224, 256, 736, 768, 992, 1024, 1760, 1792, 4064, 4096, 8160):
        findings = Machine(chip, strict=False).run(kernel, offset).findings
        assert ["scratch area" in each.message for each in findings] == [True] * (offset in overwritten), offset
