"""Broadcast against NumPy's, and Sort against a stable argsort."""

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, local
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

CHIPS = ["ascend910b", "ascend310p"]
SHAPES = [
    ([37], [1]), ([37], [37]), ([3, 5], [3, 5]), ([3, 5], [1, 1]), ([7, 32], [1, 32]), ([32, 32], [32, 1]),
    ([32, 7], [32, 1]), ([288, 16], [288, 1]), ([96, 203], [96, 1]), ([0, 32], [1, 32]),
]  # fmt: skip
ODD_ROWS = [([5, 96], [5, 1]), ([19, 3], [19, 1]), ([2, 4800], [2, 1])]


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.float16, np.float32])
@pytest.mark.parametrize(
    ("chip", "to", "shape"), [(chip, *each) for chip in CHIPS for each in SHAPES + ODD_ROWS * (chip == CHIPS[0])]
)
def test_broadcast_moves_bits_and_stops_at_the_end(chip, to, shape, dtype):
    size, total = np.dtype(dtype).itemsize, int(np.prod(to))
    src = np.random.default_rng(0).integers(256, size=np.prod(shape) * size, dtype=np.uint8).view(dtype)
    expected = np.concatenate([np.broadcast_to(src.reshape(shape), to).ravel(), np.full(40, 7, dtype)])
    shared = np.zeros(2048 + (size == 1) * 2 * (total + src.size), np.uint8)
    for body in (
        lambda dst, src, _: ac.Broadcast(len(to), int(to[1:] != shape[1:]), dst, src, to, shape),
        lambda dst, src, shared: ac.BroadCast(dst, src, to, shape, shared),
    ):
        dst = np.full(total + 40, 7, dtype)
        assert in_buffer(body, dst, src, shared, chip=chip).findings == []
        assert dst.tobytes() == expected.tobytes()


def sort_kernel(full, repeats, dtype):
    def body(values, indices):
        count, start = values.GetSize(), indices.GetPhyAddr() + indices.GetLength()
        size = ac.GetSortLen(dtype, count)
        assert ac.GetSortTmpSize(count, values.dtype.itemsize) == size * values.dtype.itemsize
        records, tmp = (local(dtype, start + n * size * values.dtype.itemsize, size) for n in range(2))
        concat = ac.LocalTensor(dtype)
        ac.Concat(concat, values, tmp, min(count // 16, 255))
        ac.Sort(full, records, concat, indices, tmp, repeats)
        ac.Extract(values, indices, records, repeats)

    return body


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize(("chip", "run"), [("ascend910b", 32), ("ascend310p", 16)])
@pytest.mark.parametrize(("full", "repeats"), [(False, 3), *((True, n) for n in (1, 2, 4, 5, 7, 16, 17, 22, 65, 200))])
def test_sort_is_stable_and_descends(full, repeats, chip, run, dtype):
    random = np.random.default_rng(repeats)
    values = random.choice([*range(-20, 20), np.inf, -np.inf], repeats * run).astype(dtype)
    indices = random.integers(1 << 32, size=values.size, dtype=np.uint32)
    groups = values.reshape(1 if full else repeats, -1)
    order = (np.argsort(-groups, kind="stable") + np.arange(len(groups))[:, None] * run).ravel()
    expected = values[order].tolist(), indices[order].tolist()
    assert in_buffer(sort_kernel(full, repeats, dtype), values, indices, chip=chip).findings == []
    assert (values.tolist(), indices.tolist()) == expected


@pytest.mark.parametrize(("chip", "expected"), [("ascend910b", [40, 20, 0]), ("ascend310p", [80, 80, 320])])
def test_record_sizes(chip, expected):
    def kernel():
        assert [ac.GetSortLen(np.float16, 10), ac.GetSortOffset(np.float32, 10), ac.GetConcatTmpSize(10, 4)] == expected

    Machine(chip).run(kernel)


@pytest.mark.parametrize(
    ("chip", "body", "words"),
    [
        (0, lambda a, b, c, i: ac.Broadcast(2, 0, a, b, [4, 8], [4, 1]), "does not broadcast to [4, 8] along axis 0"),
        (0, lambda a, b, c, i: ac.Broadcast(2, 0, a, b, [4, 5], [1, 5]), "whole 32-byte blocks"),
        (1, lambda a, b, c, i: ac.Broadcast(2, 1, a, b, [4, 8], [4, 1]), "whole 32-byte blocks"),
        (0, lambda a, b, c, i: ac.Broadcast(a, b, [2, 2, 8], [1, 1, 8]), "dim must be 1 or 2"),
        (0, lambda a, b, c, i: ac.Broadcast(2, 2, a, b, [4, 8], [4, 1]), "axis is 2"),
        (0, lambda a, b, c, i: ac.Sort(True, a, b, i, c[192], 2), "Sort: writes 64 elements past the end of tmp"),
        (0, lambda a, b, c, i: ac.Sort(True, a, b, i, a, 2), "Sort: tmp and dst share memory"),
        (0, lambda a, b, c, i: ac.Sort(True, a, b, c, c, 2), "index must hold uint32"),
        (0, lambda a, b, c, i: ac.Extract(a, i, b, 5), "Extract: reads 64 elements past the end of sorted"),
    ],
)
def test_mistakes_are_named(chip, body, words):
    def kernel():
        body(*(local(np.float32, 1024 * number) for number in range(3)), local(np.uint32, 3072))

    assert words in error_of(kernel, chip=CHIPS[chip]).message
