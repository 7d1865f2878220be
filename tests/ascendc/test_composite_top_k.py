"""TopK against NumPy's stable sort, with the least temporaries that the vendor allows."""

import numpy as np
import pytest
from ascend_harness import error_of, local
from lanescope.isa import ascendc as ac

from .test_composite_sizes import CHIPS, FLOATS, with_least


def least_bytes(chip, rows, inner, itemsize, small, has_index, largest):
    if chip == "ascend310p":
        return 16 * inner * itemsize * rows if small else (16 * itemsize + 4) * inner
    return rows * inner * (16 - 4 * has_index - 4 * largest) + 64 if small else (20 - 4 * has_index) * inner


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("rows", "inner", "k", "small", "has_index", "largest"),
    [
        (2, 160, 19, False, False, False),
        (2, 32, 30, False, True, True),
        (1, 32, 5, True, False, False),
        (5, 32, 17, True, True, True),
    ],
)
def test_top_k(rows, inner, k, small, has_index, largest, dtype, chip):
    random, n, sign = np.random.default_rng(0), inner - 2, -1 if largest else 1
    x = random.integers(-9, 9, (rows, inner)).astype(dtype)
    x[:, n:], x[0, 7] = sign * np.inf, np.nan
    labels = random.integers(2048, size=(rows if small else 1, inner), dtype=np.int32)
    values, indices = (np.zeros((rows, k if small else -(-k // (32 // size)) * (32 // size)), kind)
                       for kind, size in ((dtype, x.itemsize), (np.int32, 4)))  # fmt: skip
    finish, mode = np.arange(rows) == (-1 if small else 1), ac.TopKMode(int(small))

    def body(*tensors):
        rest = k, ac.TopkTiling(), ac.TopKInfo(rows, inner, n), largest
        ac.TopK(*tensors, *rest, isInitIndex=has_index, isHasfinish=not small, topkMode=mode)

    size = least_bytes(chip, rows, inner, x.itemsize, small, has_index, largest)
    with_least(size, body, values, indices, x, labels, finish, chip=chip)
    order = np.argsort(np.nan_to_num(sign * x, nan=-99), kind="stable")[:, :k]
    np.testing.assert_array_equal(values[:, :k], np.take_along_axis(x, order, 1))
    expected = np.take_along_axis(labels, order, 1) if has_index else order
    np.testing.assert_array_equal(indices[:, :k], np.where(finish[:, None], n, expected))


@pytest.mark.parametrize(
    ("k", "inner", "words"),
    [(31, 32, "they are 31, 30 and 32"), (1, 48, "inner is 48"), (1, 64, "but tmpLocal has 256")],
)
def test_mistakes_are_named(k, inner, words):
    def kernel():
        values, indices, x = (local(each, 1024 * n) for n, each in enumerate((np.float32, np.int32, np.float32)))
        unused = ac.LocalTensor(np.int32), ac.LocalTensor(np.bool_)
        ac.TopK(values, indices, x, *unused, local(np.uint8, 4096), k, ac.TopkTiling(), ac.TopKInfo(1, inner, 30))

    assert words in error_of(kernel).message
