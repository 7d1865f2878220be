"""Masks, repeats and strides, against a model that goes element by element."""

import numpy as np
import pytest
from ascend_harness import in_buffer, lane_index
from hypothesis import given
from hypothesis import strategies as st
from lanescope.isa import ascendc as ac

SIZE = 2048
words = st.integers(0, 2**64 - 1)
masks = st.integers(0, 140) | st.lists(words, min_size=2, max_size=2)
repeat_counts = st.integers(0, 4)
dst_strides = st.tuples(st.integers(1, 3), st.integers(0, 24))
src_strides = st.tuples(st.integers(0, 3), st.integers(0, 24))
dtypes = st.sampled_from([np.float16, np.float32, np.int16, np.int32])


def arrays(*types):
    rng = np.random.default_rng(0)
    return [rng.integers(-99, 99, SIZE).astype(dtype) for dtype in types]


def masked(mask, repeats, lanes):
    bits = (1 << mask) - 1 if isinstance(mask, int) else mask[0] | mask[1] << 64
    return [(repeat, lane) for repeat in range(repeats) for lane in range(lanes) if bits >> lane & 1]


def counted(count, lanes):
    return [divmod(number, lanes) for number in range(count)]


def model(function, positions, arrays, strides):
    expected = arrays[0].copy()
    for position in positions:
        to, *sources = (lane_index(*position, a.itemsize, *each) for a, each in zip(arrays, strides, strict=True))
        expected[to] = function(*(array[i] for array, i in zip(arrays[1:], sources, strict=True)))
    return expected


def params(kind, strides):
    return kind(*(block for block, _ in strides), *(repeat for _, repeat in strides))


@given(dtypes, masks, repeat_counts, st.tuples(dst_strides, src_strides, src_strides), st.booleans())
def test_mask_forms(dtype, mask, repeats, strides, is_set_mask):
    data = arrays(dtype, dtype, dtype)
    expected = model(np.subtract, masked(mask, repeats, 256 // data[0].itemsize), data, strides)

    def body(*tensors):
        if not is_set_mask:
            ac.SetVectorMask(dtype, *([mask] if isinstance(mask, int) else mask[::-1]))
        argument = mask if is_set_mask else ac.MASK_PLACEHOLDER
        ac.Sub(*tensors, argument, repeats, params(ac.BinaryRepeatParams, strides), isSetMask=is_set_mask)

    in_buffer(body, *data)
    np.testing.assert_array_equal(data[0], expected)


@given(dtypes, st.integers(0, 300), st.tuples(dst_strides, src_strides), st.booleans())
def test_counter_mode_ignores_repeat_time_and_keeps_strides(dtype, count, strides, is_set_mask):
    data = arrays(dtype, dtype)
    expected = model(lambda x: x + 3, counted(count, 256 // data[0].itemsize), data, strides)

    def body(*tensors):
        ac.SetMaskCount()
        ac.SetVectorMask(dtype, 1 if is_set_mask else count, mode=ac.MaskMode.COUNTER)
        ac.Adds(*tensors, 3, [count, 0], 1, params(ac.UnaryRepeatParams, strides), isSetMask=is_set_mask)

    in_buffer(body, *data)
    np.testing.assert_array_equal(data[0], expected)


@given(st.permutations([np.float16, np.float32]), masks, repeat_counts, st.tuples(dst_strides, src_strides))
def test_the_wider_type_sets_the_lane_count(types, mask, repeats, strides):
    data = arrays(*types)
    expected = model(lambda x: x, masked(mask, repeats, 64), data, strides)
    repeat_params = params(ac.UnaryRepeatParams, strides)
    in_buffer(lambda dst, src: ac.Cast(dst, src, ac.RoundMode.CAST_NONE, mask, repeats, repeat_params), *data)
    np.testing.assert_array_equal(data[0], expected)


@given(dtypes, masks, repeat_counts, dst_strides)
def test_duplicate(dtype, mask, repeats, strides):
    data = arrays(dtype)
    expected = model(lambda: 100, masked(mask, repeats, 256 // data[0].itemsize), data, [strides])
    in_buffer(lambda dst: ac.Duplicate(dst, 100, mask, repeats, *strides), *data)
    np.testing.assert_array_equal(data[0], expected)


@given(dtypes, masks, st.none() | st.integers(0, 140), repeat_counts, st.tuples(dst_strides, src_strides))
def test_copy_counts_within_each_repeat_in_counter_mode(dtype, mask, count, repeats, strides):
    data = arrays(dtype, dtype)
    lanes = (mask, repeats, 256 // data[0].itemsize) if count is None else (count, repeats, count)
    expected = model(lambda x: x, masked(*lanes), data, strides)

    def body(dst, src):
        if count is not None:
            ac.SetMaskCount()
        ac.Copy(dst, src, mask if count is None else [count, 0], repeats, params(ac.CopyRepeatParams, strides))

    in_buffer(body, *data)
    np.testing.assert_array_equal(data[0], expected)


@given(st.sampled_from([np.float16, np.float32]), masks, repeat_counts, st.sampled_from(list(ac.SELMODE)))
def test_select(dtype, mask, repeats, mode):
    dst, a, b, bits = arrays(dtype, dtype, dtype, np.uint8)
    lanes, expected = 256 // dst.itemsize, dst.copy()
    with_scalar = mode is ac.SELMODE.VSEL_TENSOR_SCALAR_MODE
    for repeat, lane in masked(mask, repeats, lanes):
        i = repeat * lanes + lane
        bit = lane if mode is ac.SELMODE.VSEL_CMPMASK_SPR else i
        expected[i] = a[i] if bits[bit // 8] >> bit % 8 & 1 else 0.5 if with_scalar else b[i]

    def body(dst, a, b, bits):
        ac.Select(dst, bits, a, 0.5 if with_scalar else b, mode, mask, repeats, ac.BinaryRepeatParams())

    in_buffer(body, dst, a, b, bits)
    np.testing.assert_array_equal(dst, expected)


@given(dtypes, masks, repeat_counts, st.tuples(dst_strides, src_strides), st.integers(0, 2), st.booleans())
def test_vector_padding_is_numpys_padding_by_one_block(dtype, mask, repeats, strides, mode, right):
    dst, src = arrays(dtype, dtype)
    n = 32 // dst.itemsize
    width = n - (mode == 2)
    padded = np.pad(src.reshape(-1, n), [(0, 0), (width, width)], ["edge", "symmetric", "reflect"][mode])
    padded = np.pad(padded, [(0, 0), (n - width, n - width)])
    beside = (padded[:, -n:] if right else padded[:, :n]).reshape(-1)
    expected = model(lambda x: x, masked(mask, repeats, 8 * n), [dst, beside], strides)
    repeat_params = params(ac.UnaryRepeatParams, strides)
    in_buffer(lambda *t: ac.VectorPadding(*t, mode, right, mask, repeats, repeat_params), dst, src, chip="ascend310p")
    np.testing.assert_array_equal(dst, expected)


def test_vector_padding_reads_whole_blocks_for_a_partial_count():
    dst, src = np.zeros(16, np.int32), np.arange(16, dtype=np.int32)
    in_buffer(lambda dst, src: ac.VectorPadding(dst, src, 1, False, 10), dst, src, chip="ascend310p")
    assert dst.tolist() == [7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("earlier", "lanes"),
    [
        (lambda t: ac.Abs(t, t, 5, 1, ac.UnaryRepeatParams()), 5),
        (lambda t: (ac.SetMaskCount(), ac.SetVectorMask(np.float32, 0, 7), ac.Abs(t, t, 3)), 64),
        (lambda t: (ac.SetVectorMask(np.float32, 9), ac.Adds(t, t, 0, 3, isSetMask=False)), 9),
        (lambda t: (ac.SetMaskCount(), ac.SetVectorMask(np.float32, 0, 7), ac.SetMaskNorm()), 3),
        (lambda t: (ac.SetMaskCount(), ac.Abs(t, t, 3, 1, ac.UnaryRepeatParams())), 7),
        (
            lambda t: (
                ac.SetVectorMask(np.float32, 9),
                ac.Compare(t[64].ReinterpretCast("u1"), t, t, ac.CMPMODE.EQ, 64),
            ),
            9,
        ),
        (lambda t: (ac.SetVectorMask(np.float32, 9), ac.ResetMask()), 64),
    ],
)
def test_what_a_call_leaves_in_the_mask_register(earlier, lanes):
    dst, scratch = np.zeros(128, np.float32), np.zeros(128, np.float32)
    in_buffer(lambda dst, t: (earlier(t), ac.Duplicate(dst, 1, 0, 1, 1, 8, isSetMask=False)), dst, scratch)
    assert dst.sum() == lanes


def test_repeats_accumulate_in_order_over_src1():
    rows = np.random.default_rng(1).normal(size=(9, 128)).astype(np.float16)
    total = np.zeros(128, np.float16)
    in_buffer(lambda t, x: ac.Add(t, x, t, 128, 9, ac.BinaryRepeatParams(1, 1, 1, 0, 8, 0)), total, rows.reshape(-1))
    np.testing.assert_array_equal(total, np.add.accumulate(rows)[-1])


def test_a_narrowing_cast_may_work_in_place():
    x = np.arange(200, dtype=np.float32)
    in_buffer(lambda t: ac.Cast(t.ReinterpretCast(np.float16), t, ac.RoundMode.CAST_NONE, 200), x)
    np.testing.assert_array_equal(x.view(np.float16)[:200], np.arange(200))
