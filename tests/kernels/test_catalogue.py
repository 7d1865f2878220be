"""What every operator promises. A new one is covered as soon as it is catalogued."""

import numpy as np
import pytest
from lanescope import kernels
from lanescope.emulator import Machine
from lanescope.emulator.capture import capture_runs
from lanescope.kernels.catalogue import CATALOGUE

RVV = Machine("rvv")
EVERYWHERE = [(name, chip) for name, entry in CATALOGUE.items() for chip in entry.chips.values()]


def arrays_of(result):
    return result if isinstance(result, tuple) else (result,)


def test_the_catalogue_is_what_the_library_exports():
    assert sorted(CATALOGUE) == sorted(kernels.__all__)
    assert all(getattr(kernels, name) is entry.operator and entry.meaning for name, entry in CATALOGUE.items())


@pytest.mark.parametrize(("name", "chip"), EVERYWHERE)
def test_the_sample_runs_on_instructions_and_agrees_with_numpy(name, chip):
    entry = CATALOGUE[name]
    arguments = entry.sample()
    run = entry.operator(Machine(chip), **arguments)
    assert run.findings == []
    assert len(run.trace) == run.instructions > 0
    for ours, theirs in zip(arrays_of(run.result), arrays_of(entry.expected(entry.sample())), strict=True):
        assert ours.shape == np.shape(theirs)
        theirs = np.asarray(theirs).astype(ours.dtype)
        np.testing.assert_allclose(ours.astype(float), theirs.astype(float), entry.tolerance, entry.tolerance)
    np.testing.assert_equal(arguments, entry.sample())


@pytest.mark.parametrize(("name", "chip"), EVERYWHERE)
def test_out_is_checked_and_then_filled(name, chip):
    entry = CATALOGUE[name]
    result = entry.operator(Machine(chip), **entry.sample()).result
    if isinstance(result, tuple):
        pytest.skip("several outputs")
    frozen = np.zeros_like(result)
    frozen.flags.writeable = False
    for bad in (np.zeros(result.shape, np.complex64), np.zeros((2, *result.shape), result.dtype), frozen, [0]):
        with capture_runs() as runs, pytest.raises(ValueError, match="`out`"):
            entry.operator(Machine(chip), **entry.sample(), out=bad)
        assert not runs
    out = np.ones_like(result)
    assert entry.operator(Machine(chip), **entry.sample(), out=out).result is out
    assert out.tobytes() == result.tobytes()


@pytest.mark.parametrize(("name", "chip"), EVERYWHERE)
def test_any_layout_of_the_input_gives_the_same_result(name, chip):
    entry = CATALOGUE[name]
    odd = {
        key: np.stack([value, value], -1).astype(value.dtype.newbyteorder())[..., 0]
        for key, value in entry.sample().items()
        if isinstance(value, np.ndarray)
    }
    expected = entry.operator(Machine(chip), **entry.sample()).result
    np.testing.assert_equal(entry.operator(Machine(chip), **entry.sample() | odd).result, expected)


@pytest.mark.parametrize(("name", "chip"), EVERYWHERE)
def test_nonsense_in_any_parameter_is_refused_by_name(name, chip):
    entry = CATALOGUE[name]
    for parameter in entry.parameters:
        for nonsense in ("nonsense", np.array([object()])):
            with pytest.raises(ValueError, match=f"`{parameter}`"):
                entry.operator(Machine(chip), **entry.sample() | {parameter: nonsense})


@pytest.mark.parametrize(
    ("name", "changes", "complaint"),
    [
        ("avgpool2d", {"x": np.zeros((1, 4, 4, 1))}, "`x` must have dtype float32, not float64"),
        ("avgpool2d", {"x": np.zeros((4, 4), np.float32)}, "`x` must have rank 4"),
        ("avgpool2d", {"window": (7, 1)}, "`window` .* does not fit"),
        ("avgpool2d", {"stride": (0, 1)}, "`stride`"),
        ("avgpool2d", {"padding": 10**9}, "limit"),
        ("avgpool2d", {"clamp": (1, 0)}, "`clamp`"),
        ("avgpool2d", {"lmul": 3}, "`lmul`"),
        ("maxpool2d", {"padding": 3}, "`padding`"),
        ("saxpy", {"y": np.zeros(3, np.float32)}, "`y` must have shape"),
        ("saxpy", {"a": 10**400}, "`a` is too large"),
        ("sgemm", {"b": np.zeros((4, 4), np.float32)}, "`b` must have as many rows"),
        ("strlen", {"text": np.ones(4, np.uint8)}, "`text` must hold a zero"),
        ("softmax", {"x": np.zeros((), np.float32)}, "`x` must have at least one axis"),
        ("requantise", {"scale": 0}, "`scale`"),
        ("rgb_to_grey", {"x": np.zeros((2, 4), np.uint8)}, "`x` must have red"),
        ("logical_not", {"x": np.zeros(4, np.uint8)}, "`x` must have dtype bool"),
    ],
)
def test_refusals(name, changes, complaint):
    with pytest.raises(ValueError, match=complaint):
        getattr(kernels, name)(RVV, **CATALOGUE[name].sample() | changes)


def test_an_output_that_partly_overlaps_an_input_is_refused():
    x = np.zeros(9, bool)
    with pytest.raises(ValueError, match="`out` overlaps `x`"):
        kernels.logical_not(RVV, x[:-1], out=x[1:])


def test_a_machine_without_the_kernel_is_refused():
    with pytest.raises(ValueError, match="strlen has no kernel for chip ascend910b"):
        kernels.strlen(Machine("ascend910b"), np.zeros(1, np.uint8))
    with pytest.raises(ValueError, match="`machine` must be a Machine"):
        kernels.strlen("rvv", np.zeros(1, np.uint8))


def test_a_run_that_is_cut_short_has_no_result():
    run = kernels.logical_not(Machine("rvv", step_limit=5, strict=False), np.zeros(999, bool))
    assert run.result is None
    assert [finding.code for finding in run.findings] == ["step-limit"]
