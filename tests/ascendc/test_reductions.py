"""Reductions against a model that adds one pair of elements at a time."""

import numpy as np
import pytest
from ascend_harness import error_of, in_buffer, lane_index, local
from ascend_masks import lanes_left_in_register, random_masking, same_bits
from lanescope.isa import ascendc as ac

SUM, MAX, MIN = ac.ReduceType.SUM, ac.ReduceType.MAX, ac.ReduceType.MIN
ORDER = ac.ReduceOrder
FLOATS = (np.float16, np.float32)


def tree(values):
    """The sum of a list in which None is a masked lane."""
    while len(values) > 1:
        pairs = zip(values[::2], [*values[1::2], None], strict=False)
        values = [a if b is None else b if a is None else a + b for a, b in pairs]
    return values[0]


def extreme(kind, values):
    """The value, and the lowest position that holds it."""
    best = (max if kind is MAX else min)(value for value in values if value is not None)
    return best, next(at for at, value in enumerate(values) if value is not None and value == best)


def as_float(index, dtype):
    return np.array(index, f"u{np.dtype(dtype).itemsize}").view(dtype)[()]


def rows_of(src, active, block_stride, repeat_stride):
    rows = {}
    for repeat, lane in active:
        row = rows.setdefault(repeat, [None] * (256 // src.itemsize))
        row[lane] = src[lane_index(repeat, lane, src.itemsize, block_stride, repeat_stride)]
    return rows


def numbers(rng, size, dtype, kind=SUM):
    """Sums get values that round; extremes get many ties."""
    return (rng.normal(size=size) * 9 if kind is SUM else rng.integers(-40, 40, size)).astype(dtype)


@pytest.mark.parametrize("seed", range(120))
def test_pairs_and_blocks(seed):
    rng, dtype = np.random.default_rng(seed), FLOATS[seed % 2]
    pairs, kind = (True, SUM) if seed % 8 < 2 else (False, (SUM, MAX, MIN)[seed % 3])
    src, dst = numbers(rng, 1536, dtype, kind), numbers(rng, 1024, dtype)
    lanes, group = 256 // src.itemsize, 2 if pairs else 32 // src.itemsize
    masking = random_masking(rng, lanes)
    strides = int(rng.integers(4)), int(rng.integers(4)), int(rng.integers(17))
    want = dst.copy()
    for repeat, row in rows_of(src, masking.active, *strides[1:]).items():
        for number in range(lanes // group):
            part = row[number * group :][:group]
            if any(value is not None for value in part):
                result = tree(part) if kind is SUM else extreme(kind, part)[0]
                want[repeat * strides[0] * lanes // group + number] = result

    def body(dst, src):
        masking.prepare()
        if seed % 5:
            call = ac.ReducePairElem if pairs else ac.ReduceDataBlock
            call(kind, dst, src, masking.mask, masking.repeats, *strides, **masking.keywords)
        else:
            old = getattr(ac, f"{'Pair' if pairs else 'Block'}Reduce{kind.name.title()}")
            old(dst, src, masking.repeats, masking.mask, *strides, **masking.keywords)

    in_buffer(body, dst, src, record="values")
    same_bits(dst, want)


@pytest.mark.parametrize("seed", range(160))
def test_whole_repeats(seed):
    rng, dtype, kind = np.random.default_rng(seed), FLOATS[seed % 2], (SUM, MAX, MIN)[seed % 3]
    src, dst = numbers(rng, 1536, dtype, kind), numbers(rng, 64, dtype)
    masking, order = random_masking(rng, 256 // src.itemsize), ORDER(rng.integers(4))
    strides = int(rng.integers(4)), int(rng.integers(4)), int(rng.integers(17))
    want = dst.copy()
    for repeat, row in rows_of(src, masking.active, *strides[1:]).items():
        at = repeat * strides[0]
        value, lane = (tree(row), 0) if kind is SUM else extreme(kind, row)
        if kind is SUM or order is ORDER.ORDER_ONLY_VALUE:
            want[at] = value
        elif order is ORDER.ORDER_ONLY_INDEX:
            want.view(np.uint32)[at] = lane
        else:
            want[2 * at : 2 * at + 2] = [value, as_float(lane, dtype)][:: 1 if order is ORDER.ORDER_VALUE_INDEX else -1]

    def body(dst, src):
        masking.prepare()
        mask, repeats, keywords = masking.mask, masking.repeats, masking.keywords
        if seed % 5 > 1:
            ac.ReduceRepeat(kind, dst, src, mask, repeats, *strides, order, **keywords)
        elif kind is not SUM:
            getattr(ac, f"WholeReduce{kind.name.title()}")(dst, src, mask, repeats, *strides, order, **keywords)
        elif seed % 5:
            ac.WholeReduceSum(dst, src, mask, repeats, *strides, **keywords)
        else:
            ac.RepeatReduceSum(dst, src, repeats, mask, 99, strides[1], strides[0], strides[2], **keywords)

    in_buffer(body, dst, src, record="values")
    same_bits(dst, want)


@pytest.mark.parametrize("seed", range(60))
def test_whole_tensors_by_mask(seed):
    rng, dtype, kind = np.random.default_rng(seed), FLOATS[seed % 2], (SUM, MAX, MIN)[seed % 3]
    most, indexed = (3, 300)[seed % 5 == 0], bool(rng.integers(2))
    masking, stride = random_masking(rng, 256 // dtype(0).itemsize, ("length", "bits"), most), int(rng.integers(10))
    src, dst, work = numbers(rng, 160 * most + 128, dtype, kind), numbers(rng, 16, dtype), np.zeros(768, dtype)
    want, rows = dst.copy(), rows_of(src, masking.active, 1, stride)
    if rows and kind is SUM:
        want[0] = tree([tree(row) for row in rows.values()])
    elif rows:
        elements = [lane_index(*each, src.itemsize, 1, stride) for each in masking.active]
        value, at = extreme(kind, list(src[elements]))
        want[: 1 + indexed] = [value, as_float(elements[at], dtype)][: 1 + indexed]
    call, last = getattr(ac, f"Reduce{kind.name.title()}"), [] if kind is SUM else [indexed]
    in_buffer(lambda *tensors: call(*tensors, masking.mask, masking.repeats, stride, *last), dst, src, work)
    same_bits(dst, want)


@pytest.mark.parametrize("chip", ["ascend910b", "ascend310p"])
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("count", [1, 63, 64, 128, 129, 500, 4160, 20011])
def test_whole_tensors_by_count(chip, dtype, count):
    src, work = numbers(np.random.default_rng(count), count, dtype), np.zeros(768, dtype)
    total, high, low = np.zeros((3, 16), dtype)

    def body(total, high, low, src, work):
        ac.ReduceSum(total, src, work, count)
        ac.ReduceMax(high, src, work, count, True)
        ac.ReduceMin(low, src, src, count, calIndex=True)

    values, lanes = list(src), 256 // src.itemsize
    in_buffer(body, total, high, low, src, work, chip=chip, record="values")
    sums = [tree(values[start : start + lanes]) for start in range(0, count, lanes)]
    whole = max(count // lanes, 1)
    assert total[0] == (sum(sums, dtype(0)) if chip == "ascend910b" else tree([tree(sums[:whole]), *sums[whole:]]))
    for got, kind in ((high, MAX), (low, MIN)):
        value, at = extreme(kind, values)
        same_bits(got[:2], np.array([value, as_float(at, dtype)]))


def test_sum_takes_its_count_from_the_register_and_leaves_its_result_in_another():
    def body(dst, src):
        ac.SetMaskCount()
        ac.SetVectorMask(np.float32, ac.MaskMode.COUNTER, 100)
        ac.ReduceSum(dst[3], src, src, 1, isSetMask=False)
        return ac.GetAccVal(np.float32), ac.GetReduceRepeatSumSpr(np.float32)

    dst = np.zeros(8, np.float32)
    assert in_buffer(body, dst, np.arange(200, dtype=np.float32)).result == (4950, 4950)
    assert dst.tolist() == [0, 0, 0, 4950, 0, 0, 0, 0]


def test_the_extreme_register_covers_all_repeats():
    def body(dst, src):
        ac.WholeReduceMax(dst, src, 128, 3, 1, 1, 8)
        return ac.GetReduceMaxMinCount(np.float16)

    src = np.zeros(384, np.float16)
    src[[200, 300]] = 7
    value, index = in_buffer(body, np.zeros(16, np.float16), src).result
    assert (value, index.view(np.uint16)) == (7, 200)
    assert in_buffer(body, np.zeros(16, np.float16), src, chip="ascend310p").result == 7


def test_a_masked_lane_is_never_the_index():
    dst, src = np.zeros(8, np.float32), np.full(64, -np.inf, np.float32)
    in_buffer(lambda dst, src: ac.WholeReduceMax(dst, src, [0b1100, 0], 1, 1, 1, 8), dst, src)
    assert dst.view(np.uint32)[1] == 2


def test_rows_reduce_in_place():
    data = np.arange(256, dtype=np.float32)
    want = data.reshape(4, 64).sum(axis=1)
    assert not in_buffer(lambda x: ac.WholeReduceSum(x, x, 64, 4, 1, 1, 8), data).findings
    same_bits(data[:4], want)


@pytest.mark.parametrize(
    ("name", "count", "left"), [("ReduceSum", 200, 128), ("ReduceMax", 200, 2), ("ReduceMin", 9, 9)]
)
def test_what_the_count_form_leaves_in_the_mask_register(name, count, left):
    def body(data, work, spare):
        getattr(ac, name)(work, data, work, count)
        return lanes_left_in_register(spare)

    assert in_buffer(body, np.ones(256, np.float16), np.ones(16, np.float16), np.zeros(128, np.int16)).result == left


def half(address=0, count=1024):
    return local(np.float16, address, count)


@pytest.mark.parametrize(
    ("code", "words", "kernel"),
    [
        ("ub-alignment", "4 bytes", lambda: ac.WholeReduceMax(half(4096)[1], half(), 128, 1, 1, 1, 8)),
        ("ub-alignment", "16 bytes", lambda: ac.BlockReduceSum(half(4096)[4], half(), 1, 128, 1, 1, 8)),
        ("repeat-range", "256", lambda: ac.WholeReduceSum(half(4096), half(), 128, 256, 1, 1, 0)),
        ("operand-overlap", "repeat 1", lambda: ac.WholeReduceSum(half()[128], half(), 128, 2, 1, 1, 8)),
        ("tensor-overrun", "sharedTmp", lambda: ac.ReduceMax(half(4096), half(), half(8192, 16), 1024, True)),
        ("unsupported", "summed", lambda: ac.ReducePairElem(MAX, half(4096), half(), 128, 1, 1, 1, 8)),
        ("unsupported", "int32", lambda: ac.ReduceSum(*[local(np.int32)] * 3, 8)),
        ("bad-argument", "no defined", lambda: ac.GetAccVal(np.float16)),
        ("bad-argument", "counter", lambda: (ac.SetMaskCount(), ac.ReduceMax(half(), half(), half(), 8))),
        ("bad-argument", "no memory", lambda: ac.WholeReduceSum(ac.LocalTensor(np.float16), half(), 8, 2, 1, 1, 0)),
        ("out-of-bounds", "dst", lambda: ac.BlockReduceSum(half(), half(), 255, 128, 65535, 1, 0)),
        ("out-of-bounds", "repeats", lambda: ac.ReduceSum(half(), half(), half(), 1, 2**31 - 1, 0)),
    ],
)
def test_misuse(code, words, kernel):
    finding = error_of(kernel)
    assert finding.code == code and words in finding.message


def test_the_310p_always_stores_value_and_index():
    def kernel():
        ac.WholeReduceMax(half(4096), half(), 128, 1, 1, 1, 8, ORDER.ORDER_ONLY_VALUE)

    assert error_of(kernel, chip="ascend310p").code == "unsupported"
