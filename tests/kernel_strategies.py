"""Strategies that the kernel tests share."""

import numpy as np
from hypothesis import strategies as st
from lanescope.emulator import Machine

rvv_machines = st.builds(
    Machine,
    st.just("rvv"),
    vlen=st.sampled_from([64, 128, 256, 512, 1024, 4096]),
    vl_rule=st.sampled_from(["max", "balanced"]),
    agnostic=st.sampled_from(["ones", "undisturbed", "random"]),
    record=st.just("none"),
)
ASCEND_CHIPS = ["ascend910b", "ascend910b3", "ascend310p"]
ascend_machines = st.builds(Machine, st.sampled_from(ASCEND_CHIPS), record=st.just("none"), auto_sync=st.booleans())
lmuls = st.sampled_from([1, 2, 4, 8])
generators = st.integers(0, 2**32).map(np.random.default_rng)


def result_of(run):
    assert run.findings == []
    return run.result


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
