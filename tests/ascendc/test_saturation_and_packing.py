"""The control register's saturation bit, and overlap in the calls that pack their results."""

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac


@pytest.mark.parametrize(("bit", "want"), [(0, 65504), (1, np.inf)])
def test_bit_48_turns_saturation_off(bit, want):
    def body(x):
        ac.SetCtrlSpr(48, 48, bit)
        ac.Add(x, x, x, 16)
        return ac.GetCtrlSpr(48, 48), ac.GetSaturationFlag(ac.SaturationMode.FLOAT)

    data = np.full(16, 60000, np.float16)
    assert in_buffer(body, data).result == (bit, not bit)
    assert data.tolist() == [want] * 16


def test_widening_from_the_upper_half_of_the_destination():
    def kernel(first):
        wide = local(np.float32, 0, 128)
        narrow = wide.ReinterpretCast(np.float16)[first]
        ac.CreateVecIndex(narrow, 0, 128)
        ac.Cast(wide, narrow, ac.RoundMode.CAST_NONE, 128)
        return np.asarray(wide).tolist()

    assert Machine("ascend910b").run(kernel, 128).result == list(range(128))
    assert error_of(kernel, 112).code == "operand-overlap"


def test_other_bits_are_refused():
    assert error_of(lambda: ac.SetCtrlSpr(6, 8, 1)).code == "unsupported"


def test_int4_results_may_not_land_on_later_repeats():
    def kernel():
        ac.Cast(local(ac.int4b_t, 256), local(np.float16), ac.RoundMode.CAST_NONE, 256)

    assert error_of(kernel).code == "operand-overlap"


def test_dequantised_results_may_not_land_on_later_repeats():
    def kernel():
        ac.SetDeqScale(1.0, 0, True)
        ac.CastDequant(local(np.int8, 256, 512), local(np.int16), 256, isVecDeq=False)

    assert error_of(kernel).code == "operand-overlap"
