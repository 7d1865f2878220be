"""`tensor[i]` is a view, so using it as a number must be a finding and never a quiet answer."""

import math
import operator

import numpy as np
import pytest
from ascend_harness import error_of, global_tensor, local
from lanescope.emulator import Machine

BINARY = "eq ne lt le gt ge add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift iadd"
UNARY = [bool, int, float, abs, round, range, math.sqrt, math.floor, operator.neg, operator.invert, operator.not_]


@pytest.mark.parametrize("name", BINARY.split())
def test_an_operator_on_a_tensor_is_a_finding(name):
    use = getattr(operator, name)
    for kernel in (
        lambda x: use(global_tensor(x)[1], 0),
        lambda x: use(2, local(np.float32)[8]),
        lambda x: use(np.float32(2), local(np.float32)),
        lambda x: use(global_tensor(x)[0], global_tensor(x)[1]),
    ):
        finding = error_of(kernel, np.zeros(8, np.float32))
        assert (finding.code, finding.file, "GetValue" in finding.help) == ("bad-argument", __file__, True)


@pytest.mark.parametrize("use", UNARY)
def test_a_tensor_is_no_number(use):
    finding = error_of(lambda x: use(global_tensor(x)[1]), np.zeros(8, np.float32))
    assert (finding.code, "GetValue" in finding.help) == ("bad-argument", True)


def test_arithmetic_names_the_call_to_use():
    assert "Add(dst, a, b, count)" in error_of(lambda: local(np.float32) + local(np.float32)).help


def test_tensors_are_keys_by_identity():
    def kernel():
        a, b = local(np.float32), local(np.float32)
        return {a: 1, b: 2}[b], a in {b}

    assert Machine("ascend910b").run(kernel).result == (2, False)
