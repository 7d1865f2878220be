"""The `onnx` package's own node cases, on every machine that has the operator."""

import importlib
import warnings

import numpy as np
import pytest
from kernel_strategies import ASCEND_CHIPS
from lanescope import kernels
from lanescope.emulator import Machine


def cases_of(module, operator):
    """Name, attributes, inputs and expected output. Importing a module of cases registers them."""
    from onnx.backend.test.case import node
    from onnx.helper import get_attribute_value

    with warnings.catch_warnings(action="ignore"):
        importlib.import_module(f"{node.__name__}.{module}")
    for case in node._NodeTestCases:
        first, *others = case.model.graph.node
        if first.op_type == operator and not others:
            ((inputs, (expected,)),) = case.data_sets
            yield case.name, {each.name: get_attribute_value(each) for each in first.attribute}, inputs, expected


def test_average_pool():
    """Left out: three dimensions, dilations, and windows that leave padding out of their count."""
    tried = 0
    for name, attributes, (x,), expected in cases_of("averagepool", "AveragePool"):
        pads = attributes.get("pads", [0] * 4)
        if x.ndim > 4 or attributes.keys() & {"dilations", "auto_pad"}:
            continue
        if not attributes.get("count_include_pad") and (any(pads) or attributes.get("ceil_mode")):
            continue
        window, stride = ([1, *attributes.get(key, [1])][-2:] for key in ("kernel_shape", "strides"))
        images = np.moveaxis(x, 1, -1).reshape(len(x), -1, x.shape[-1], x.shape[1])
        result = kernels.avgpool2d(Machine("rvv", record="none"), images, window, stride, pads[:2]).result
        # Some expected values are written out to four places.
        np.testing.assert_allclose(
            np.moveaxis(result, -1, 1).reshape(expected.shape), expected, 1e-3, 1e-6, err_msg=name
        )
        tried += 1
    assert tried >= 6


@pytest.mark.parametrize("chip", ["rvv", *ASCEND_CHIPS])
def test_not(chip):
    cases = list(cases_of("not_", "Not"))
    assert len(cases) >= 3
    for name, _, (x,), expected in cases:
        np.testing.assert_array_equal(kernels.logical_not(Machine(chip), x).result, expected, name, strict=True)


@pytest.mark.parametrize("chip", ["rvv", *ASCEND_CHIPS])
def test_reduce_min(chip):
    """A minimum is above a threshold when all elements are, so the float cases apply as well as the boolean one."""
    cases = list(cases_of("reducemin", "ReduceMin"))
    assert any(inputs[0].dtype == bool for _, _, inputs, _ in cases)
    for name, attributes, (x, *axes), expected in cases:
        threshold = np.median(expected) if x.size and x.dtype != bool else 0
        run = kernels.reduce_all(Machine(chip), x > threshold, *axes, keep_dims=bool(attributes.get("keepdims", 1)))
        np.testing.assert_array_equal(run.result, expected > threshold, name, strict=True)
