import ml_dtypes
import numpy as np
import pytest
from ascend_harness import global_tensor, local, queued_add
from hypothesis import given
from hypothesis import strategies as st
from lanescope.emulator import Machine
from lanescope.isa import ascendc as ac

SIZE = 1024
dtypes = st.sampled_from([np.int8, np.float16, ml_dtypes.bfloat16, np.int32, np.int64])
small = st.integers(0, 4)


def contents(dtype):
    rng = np.random.default_rng(0)
    return [rng.integers(1, 100, SIZE).astype(dtype) for _ in range(2)]


def run_copy(copy, in_ub, in_gm):
    """The local tensor's contents after `copy(local, global)`."""

    def kernel(initial, memory):
        tensor = local(in_ub.dtype, 0, SIZE)
        ac.DataCopy(tensor, global_tensor(initial), SIZE)
        ac.PipeBarrier(ac.PIPE_ALL)
        copy(tensor, global_tensor(memory))
        return np.array(tensor)

    return Machine("ascend910b").run(kernel, in_ub, in_gm).result


@given(dtypes, small, small, small, small, st.booleans())
def test_data_copy_gaps(dtype, count, length, src_gap, dst_gap, inwards):
    dst, src = contents(dtype)
    expected, n = dst.copy(), 32 // dst.itemsize
    for row in range(count):
        for i in range(length * n):
            expected[row * (length + dst_gap) * n + i] = src[row * (length + src_gap) * n + i]
    shape = ac.DataCopyParams(count, length, srcStride=src_gap, dstGap=dst_gap)
    if inwards:
        dst = run_copy(lambda ub, gm: ac.DataCopy(ub, gm, shape), dst, src)
    else:
        run_copy(lambda ub, gm: ac.DataCopy(gm, ub, shape), src, dst)
    np.testing.assert_array_equal(dst, expected)


@given(dtypes, small, st.integers(1, 40), st.integers(0, 9), small, small, small, st.booleans())
def test_data_copy_pad_in(dtype, count, length, src_gap, dst_gap, left, right, is_pad):
    dst, src = contents(dtype)
    size, value = dst.itemsize, 0 if dst.itemsize == 8 else -7
    expected, at = dst.copy(), 0
    for row in range(count):
        data = np.frombuffer(src.tobytes(), dtype, length, row * (length * size + src_gap))
        filler = data[0] if left == right == 0 else value if is_pad else np.frombuffer(b"\xff" * 8, dtype)[0]
        elements = [filler] * left + list(data) + [filler] * right
        while len(elements) * size % 32:
            elements.append(filler)
        for element in elements:
            expected[at], at = element, at + 1
        at += dst_gap * 32 // size
    shape = ac.DataCopyExtParams(count, length * size, src_gap, dst_gap, 0)
    padding = ac.DataCopyPadExtParams(is_pad, left, right, value)
    assert run_copy(lambda ub, gm: ac.DataCopyPad(ub, gm, shape, padding), dst, src).tobytes() == expected.tobytes()


@given(dtypes, small, st.integers(0, 40), small, st.integers(0, 9), st.booleans())
def test_data_copy_pad_out(dtype, count, length, src_gap, dst_gap, extended):
    dst, src = contents(dtype)
    expected, source, size = bytearray(dst.tobytes()), src.tobytes(), length * dst.itemsize
    for row in range(count):
        for i in range(size):
            expected[row * (size + dst_gap) + i] = source[row * ((size + 31) // 32 + src_gap) * 32 + i]
    shape = (ac.DataCopyExtParams if extended else ac.DataCopyParams)(count, size, src_gap, dst_gap)
    run_copy(lambda ub, gm: ac.DataCopyPad(gm, ub, shape), src, dst)
    assert dst.tobytes() == expected


@pytest.mark.parametrize("padding", [ac.DataCopyPadParams(False, 1, 0), ac.DataCopyPadParams(True, 1, 0, 0x4000)])
def test_padding_from_the_register_or_from_bits(padding):
    def copy(ub, gm):
        ac.SetPadValue(np.float16, 9 if padding.isPad else 2)
        ac.DataCopyPad(ub, gm, ac.DataCopyParams(1, 4, 0, 0), padding)

    dst, src = contents(np.float16)
    assert run_copy(copy, dst, src)[:16].tolist() == [2, src[0], src[1]] + [2] * 13


def test_atomic_add_gathers_every_block_until_it_is_switched_off():
    def kernel(out):
        tensor = local(np.int32, 0, 8)
        ac.Duplicate(tensor, ac.GetBlockIdx() + 1, 8)
        ac.PipeBarrier(ac.PIPE_ALL)
        ac.SetAtomicAdd(np.int32)
        ac.DataCopyPad(global_tensor(out), tensor, ac.DataCopyExtParams(1, 12))
        ac.SetAtomicNone()
        ac.DataCopyPad(global_tensor(out)[3 + ac.GetBlockIdx()], tensor, ac.DataCopyExtParams(1, 4))

    out = np.full(7, 100, np.int32)
    Machine("ascend910b").run(kernel, out, blocks=4)
    assert out.tolist() == [110, 110, 110, 1, 2, 3, 4]


@pytest.mark.parametrize(("chip", "blocks"), [("ascend910b", 1), ("ascend910b3", 5), ("ascend310p", 11)])
@pytest.mark.parametrize("buffers", [1, 2])
def test_the_textbook_kernel(chip, blocks, buffers):
    x, y = np.random.default_rng(0).normal(size=(2, 24 * 128)).astype(np.float16)
    z = np.zeros_like(x)
    assert not Machine(chip).run(queued_add, x, y, z, x.size, 128, buffers, blocks=blocks).findings
    np.testing.assert_array_equal(z, x + y)


def test_in_place_queue_forms_and_chosen_positions():
    def kernel(x, y):
        pipe, queue = ac.TPipe(), ac.TQueBind(ac.TPosition.VECIN, ac.TPosition.VECOUT, 0)
        pipe.InitBuffer(queue, 1, 32)
        tensor = ac.LocalTensor(np.float32)
        queue.AllocTensor(tensor)
        ac.DataCopy(tensor, global_tensor(x), 8)
        queue.EnQue(ac.TPosition.GM, ac.TPosition.VECIN, tensor)
        queue.DeQue(ac.TPosition.GM, ac.TPosition.VECIN, tensor)
        ac.Muls(tensor, tensor, 2, 8)
        queue.EnQue(ac.TPosition.VECOUT, ac.TPosition.GM, tensor)
        queue.DeQue(ac.TPosition.VECOUT, ac.TPosition.GM, tensor)
        ac.DataCopy(global_tensor(y), tensor, 8)
        queue.FreeTensor(tensor)

    x, y = np.arange(8, dtype=np.float32), np.zeros(8, np.float32)
    run = Machine("ascend910b").run(kernel, x, y)
    np.testing.assert_array_equal(y, 2 * x)
    assert [e.operands["event"] for e in run.trace if e.name == "EnQue"] == ["MTE2_V", "V_MTE3"]


def test_buffers_event_ids_and_reset():
    def kernel():
        pipe, first, second = ac.TPipe(), ac.TBuf(), ac.TBuf(ac.TPosition.VECCALC)
        pipe.InitBuffer(first, 33)
        pipe.InitBuffer(second, len=64)
        part = second.GetWithOffset(np.int16, 4, 32)
        part.SetValue(1, 70000)
        assert (first.Get(np.float32).GetSize(), part.GetPhyAddr(), part.GetSize(), part[1](0)) == (16, 96, 4, 4464)
        assert np.isnan(first.Get(np.float16).GetValue(0))
        event = ac.HardEvent.V_S
        assert [pipe.FetchEventID(event), pipe.AllocEventID(event), ac.GetTPipePtr().FetchEventID(event)] == [0, 0, 1]
        pipe.ReleaseEventID(event, 0)
        pipe.Reset()
        pipe.InitBuffer(second, 32)
        return second.Get(np.int8).GetPhyAddr(), pipe.AllocEventID(event)

    assert Machine("ascend910b").run(kernel).result == (0, 0)
